"""Parquet files, read and written a batch at a time."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice, tee
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from bushu.core.errors import BushuError
from bushu.core.values import as_plain, as_text
from bushu.tables.table import AddedCells, Results, Row, Table, batches, peek

_ROWS_READ = 1_000
_GROUP_ROWS = 20_000
_GROUP_BYTES = 20_000_000


def read_parquet(source: str, file: IO[bytes]) -> Table:
    try:
        parquet = pq.ParquetFile(file)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise _damaged(source) from error

    def rows() -> Iterator[Sequence[Any]]:
        try:
            for batch in _batches(parquet):
                yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise _damaged(source) from error

    numbered = (Row(*row) for row in enumerate(rows(), 1))
    return Table(source, parquet.schema_arrow.names, *peek(numbered), parquet=parquet)


def write_parquet(
    file: IO[bytes], table: Table, keys: list[str], columns: Sequence[str], results: Results
) -> None:
    """`keys` name the table's own columns, which are text unless they came from Parquet."""
    pieces = _copied(table, results) if table.parquet else _as_text(keys, results)
    types: list[pa.DataType] = []
    with ExitStack() as stack:
        writer = None
        for own, added in pieces:
            values = [
                [as_plain(row[n]) if row else None for row in added] for n in range(len(columns))
            ]
            types = types or list(map(_type_of, values))
            for name, cells, kind in zip(columns, values, types, strict=True):
                array = _strings(cells) if kind == pa.string() else pa.array(cells, kind)
                own = own.append_column(name, array)
            writer = writer or stack.enter_context(pq.ParquetWriter(file, own.schema))
            writer.write_table(own)


def _copied(table: Table, results: Results) -> Iterator[tuple[pa.Table, list[AddedCells]]]:
    """The file's own batches, read a second time, so that no value passes through Python."""
    added = (cells for _, cells in results)
    group: list[pa.RecordBatch] = []
    cells: list[AddedCells] = []
    size = 0
    for batch in _batches(table.parquet):
        if len(cells) >= _GROUP_ROWS or size >= _GROUP_BYTES:
            yield pa.Table.from_batches(group), cells
            group, cells, size = [], [], 0
        cells += islice(added, batch.num_rows)
        group.append(batch)
        size += batch.nbytes
    cells += added  # none are left, but the batch loop has yet to finish
    yield pa.Table.from_batches(group) if group else table.parquet.schema_arrow.empty_table(), cells


def _as_text(keys: list[str], results: Results) -> Iterator[tuple[pa.Table, list[AddedCells]]]:
    # A column's type would have to be guessed from its first rows, and 007 is no number.
    results = ((row, added) for row, added in results if row.cells or added)
    for_rows, for_added = tee(results)
    groups = batches((row for row, _ in for_rows), _GROUP_ROWS, _GROUP_BYTES)
    for group in chain([next(groups, [])], groups):  # a table with no rows still has columns
        arrays = [
            _strings([row.cells[n] if n < len(row.cells) else None for row in group])
            for n in range(len(keys))
        ]
        yield pa.table(arrays, names=keys), [added for _, added in islice(for_added, len(group))]


def _batches(parquet: pq.ParquetFile) -> Iterator[pa.RecordBatch]:
    return parquet.iter_batches(_ROWS_READ, use_threads=False)


def _type_of(values: list[Any]) -> pa.DataType:
    kinds = set(map(type, values)) - {type(None)}
    return pa.float64() if kinds and kinds <= {int, float} else pa.string()


def _strings(values: list[Any]) -> pa.Array:
    # Half a surrogate pair has no UTF-8 form.
    encoded = [v if v is None else as_text(v).encode(errors="backslashreplace") for v in values]
    return pa.array(encoded, pa.string())


def _damaged(source: str) -> BushuError:
    return BushuError(
        "{source} cannot be read as Parquet: it is damaged or cut off. Copy or export it again.",
        source=source,
    )
