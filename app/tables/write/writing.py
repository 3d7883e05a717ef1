"""Writing rows and their added cells as a new table, to a file or stdout."""

import codecs
import csv
import gzip
import json
import lzma
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

from bushu.core.errors import BushuError, require
from bushu.core.files import StrPath, atomic_write
from bushu.core.messages import Counted, Listed, Message, Notify, ignore
from bushu.core.values import as_plain, as_text
from bushu.tables.detect.names import unused_names
from bushu.tables.formats import format_suffix
from bushu.tables.table import Results, Row, Table
from bushu.tables.write.new_sheet import AddSheet

_FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?\Z)[=+\-@\t\r]")


def output_format(output: StrPath | None) -> str:
    suffix = ".csv" if output is None else format_suffix(output)
    is_binary = str(output).lower().endswith((".xlsx", ".xlsm", ".parquet"))
    if suffix not in (".csv", ".tsv", ".jsonl") and not is_binary:
        raise BushuError(
            "Cannot write {output}: its name gives no format. "
            "End it in .xlsx or .parquet, or in .csv, .tsv or .jsonl, "
            "perhaps followed by .gz or .xz.",
            output=str(output),
        )
    if suffix == ".parquet":
        require("parquet", "Writing Parquet", "pyarrow")
    return suffix


def write_rows(
    output: StrPath | None, header: Sequence[str], rows: Iterable[Sequence[Any]], added_columns: int
) -> None:
    """Write a small new table, of which the last `added_columns` columns are bushu's own."""
    own = len(header) - added_columns
    results = ((Row(number, row[:own]), row[own:]) for number, row in enumerate(rows, 1))
    table = Table("", list(header[:own]), [], iter(()))
    write_table(output, table, header[own:], results, None, ignore)


def write_table(
    output: StrPath | None,
    table: Table,
    columns: Sequence[str],
    results: Results,
    add_sheet: AddSheet | None,
    notify: Notify,
) -> None:
    suffix = output_format(output)
    results = _within_width(table, results, keeps_keys=suffix == ".jsonl")
    grid = _grid(table, columns, results, escape=suffix != ".xlsx")
    if output is None:
        _write_to_stdout(grid)
        return
    if suffix == ".xlsm":
        raise BushuError(
            "Cannot write {output}: the input has no macros. End the name in .xlsx.",
            output=str(output),
        )
    titles = sum(any(row.cells) for row in table.titles) - bool(table.header_cells)
    if titles and suffix in (".jsonl", ".parquet"):
        notify(
            Message(
                "A {suffix} file has no place for the {rows} above the header.",
                suffix=suffix,
                rows=Counted(titles, "row"),
            )
        )
    with open_output(output) as file:
        if suffix == ".xlsx":
            from bushu.tables.write.new_workbook import write_new_workbook

            write_new_workbook(file, grid, add_sheet, notify)
        elif suffix == ".parquet":
            from bushu.tables.read.parquet import write_parquet

            write_parquet(file, table, _keys(table, columns), columns, results)
        elif suffix == ".jsonl":
            file.writelines(map(_encoded, _json_lines(table, columns, results)))
        else:
            file.write(codecs.BOM_UTF8)  # without it, Excel garbles Chinese and Japanese
            separator = "\t" if suffix == ".tsv" else ","
            _write_delimited(lambda line: file.write(_encoded(line)), grid, separator)


@contextmanager
def open_output(output: StrPath) -> Iterator[IO[bytes]]:
    path = Path(output)
    packers: dict[str, Callable[..., Any]] = {
        ".gz": lambda file: gzip.GzipFile(path.stem, "wb", 6, file),  # not the draft's name
        ".xz": partial(lzma.LZMAFile, mode="wb", preset=2),
    }
    pack = packers.get(path.suffix.lower(), nullcontext)
    with atomic_write(output) as draft, draft.open("wb") as plain, pack(plain) as file:
        yield file


def _within_width(table: Table, results: Results, keeps_keys: bool) -> Results:
    """A cell past the header would take the place of an added one."""
    for row, added in results:
        if len(row.cells) > len(table.header):
            if not row.json_line:
                raise BushuError(
                    "{source}, row {row}: {count} cells, but the table has {width} columns. "
                    "Give every column a heading.",
                    source=table.source,
                    row=row.number,
                    count=len(row.cells),
                    width=len(table.header),
                )
            if not keeps_keys:
                raise BushuError(
                    "{source}, line {line}: the key {keys} is in none of the first lines, "
                    "so it has no column. Write a .jsonl file, which keeps every key.",
                    source=table.source,
                    line=row.number,
                    keys=Listed(row.cells[-1]),
                )
        yield row, added


def _grid(
    table: Table, columns: Sequence[str], results: Results, escape: bool
) -> Iterator[Sequence[Any]]:
    yield from (row.cells for row in table.titles)
    width = len(table.header)
    for row, added in chain([(Row(0, table.header_cells or table.header), columns)], results):
        padding = [None] * (width - len(row.cells)) if added else []
        yield [*row.cells, *padding, *(map(_escaped, added) if escape else added)]


def _keys(table: Table, columns: Sequence[str]) -> list[str]:
    """A unique name for each of the table's own columns."""
    return unused_names((n or f"column_{i}" for i, n in enumerate(table.header, 1)), columns)


def _escaped(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _write_delimited(
    write: Callable[[str], object], grid: Iterable[Sequence[Any]], separator: str
) -> None:
    writer = csv.writer(SimpleNamespace(write=write), delimiter=separator)
    writer.writerows([cell if type(cell) is str else as_text(cell) for cell in row] for row in grid)


def _write_to_stdout(grid: Iterable[Sequence[Any]]) -> None:
    binary = getattr(sys.stdout, "buffer", None)  # a notebook's stdout takes only text

    def write(line: str) -> None:
        # The writer keeps its CRLF ending, because that is what makes it quote a lone CR.
        data = _encoded(line.removesuffix("\r\n") + "\n")
        if binary:
            binary.write(data)
        else:
            sys.stdout.write(data.decode())

    try:
        sys.stdout.flush()
        _write_delimited(write, grid, ",")
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise BushuError(
            "Cannot write to standard output: {reason}.", reason=error.strerror
        ) from error


def _json_lines(table: Table, columns: Sequence[str], results: Results) -> Iterator[str]:
    keys = _keys(table, columns)
    for row, added in results:
        new = dict(zip(columns, map(as_plain, added), strict=False))
        if row.json_line:
            if len(row.cells) > len(keys) and (clash := new.keys() & row.cells[-1].keys()):
                raise BushuError(
                    "{source}, line {line}: the key {keys} would be overwritten. "
                    "Rename it, or put it in the first line too.",
                    source=table.source,
                    line=row.number,
                    keys=Listed(clash),
                )
            start = row.json_line[:-1].rstrip()
            yield start + ("" if start == "{" else ", ") + _json(new)[1:] + "\n"
        elif row.cells or added:
            yield _json({key: _finite(row.value(n)) for n, key in enumerate(keys)} | new) + "\n"


def _finite(value: Any) -> Any:
    """JSON has no NaN."""
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _json(record: dict[str, Any]) -> str:
    return json.dumps(record, ensure_ascii=False, default=as_text)


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")  # half a surrogate pair has no UTF-8 form
