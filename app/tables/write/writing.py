"""Writing rows and their added cells as a new table, to a file or stdout."""

import codecs
import gzip
import json
import lzma
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import IO, Any

from bushu.core.errors import BushuError, require
from bushu.core.files import StrPath, atomic_write
from bushu.core.messages import Counted, Listed, Message, Notify, ignore
from bushu.core.terminal import for_terminal
from bushu.core.values import as_plain, as_text
from bushu.tables.detect.names import unused_names
from bushu.tables.formats import format_suffix
from bushu.tables.table import Results, Row, Table
from bushu.tables.write.delimited import write_delimited
from bushu.tables.write.new_sheet import AddSheet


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
    output: StrPath | None,
    header: Sequence[str],
    rows: Iterable[Sequence[Any]],
    added_columns: int,
    notify: Notify = ignore,
) -> None:
    """Write a small new table, of which the last `added_columns` columns are bushu's own."""
    own = len(header) - added_columns
    results = ((Row(number, row[:own]), row[own:]) for number, row in enumerate(rows, 1))
    table = Table("", list(header[:own]), [], iter(()))
    write_table(output, table, header[own:], results, None, notify)


def write_table(
    output: StrPath | None,
    table: Table,
    columns: Sequence[str],
    results: Results,
    add_sheet: AddSheet | None,
    notify: Notify,
) -> None:
    suffix = output_format(output)
    grid = _grid(table, columns, results)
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
    escaped = 0
    with open_output(output) as file:
        if suffix == ".xlsx":
            from bushu.tables.write.new_workbook import write_new_workbook

            write_new_workbook(file, grid, add_sheet, notify)
        elif suffix == ".parquet":
            from bushu.tables.read.parquet import write_parquet

            write_parquet(
                file, table, _keys(table, columns), columns, _within_width(table, results)
            )
        elif suffix == ".jsonl":
            file.writelines(map(_encoded, _json_lines(table, columns, results)))
        else:
            file.write(codecs.BOM_UTF8)  # without it, Excel garbles Chinese and Japanese
            separator = "\t" if suffix == ".tsv" else ","
            escaped = write_delimited(
                lambda lines: file.write(_encoded(lines)), grid, separator, "\r\n", escape=True
            )
    if escaped:
        notify(
            Message(
                "Put ' before {cells} that a spreadsheet would run as a formula. "
                "bushu leaves it out when it reads the file.",
                cells=Counted(escaped, "cell"),
            )
        )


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


def _within_width(table: Table, results: Results) -> Results:
    for row, added in results:
        if len(row.cells) > len(table.header):
            raise _too_wide(table, row)
        yield row, added


def _too_wide(table: Table, row: Row) -> BushuError:
    """A cell past the header would take the place of an added one."""
    if row.json_line:
        return BushuError(
            "{source}, line {line}: the key {keys} is in none of the first lines, "
            "so it has no column. Write a .jsonl file, which keeps every key.",
            source=table.source,
            line=row.number,
            keys=Listed(row.cells[-1]),
        )
    return BushuError(
        "{source}, row {row}: {count} cells, but the table has {width} columns. "
        "Give every column a heading.",
        source=table.source,
        row=row.number,
        count=len(row.cells),
        width=len(table.header),
    )


def _grid(table: Table, columns: Sequence[str], results: Results) -> Iterator[Sequence[Any]]:
    yield from (row.cells for row in table.titles)
    width, header = len(table.header), table.header_cells or table.header
    yield [*header, *[None] * (width - len(header)), *columns]
    for row, added in results:
        cells = row.cells
        if len(cells) != width:
            if len(cells) > width:
                raise _too_wide(table, row)
            cells = [*cells, *[None] * (width - len(cells) if added else 0)]
        yield [*cells, *added]


def _keys(table: Table, columns: Sequence[str]) -> list[str]:
    """A unique name for each of the table's own columns."""
    return unused_names((n or f"column_{i}" for i, n in enumerate(table.header, 1)), columns)


def _write_to_stdout(grid: Iterable[Sequence[Any]]) -> None:
    binary = getattr(sys.stdout, "buffer", None)  # a notebook's stdout takes only text
    is_terminal = sys.stdout.isatty()

    def write(lines: str) -> None:
        data = _encoded(for_terminal(lines) if is_terminal else lines)
        if binary:
            binary.write(data)
        else:
            sys.stdout.write(data.decode())

    try:
        sys.stdout.flush()
        write_delimited(write, grid, ",", "\n", escape=False)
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
        elif len(row.cells) > len(keys):
            raise _too_wide(table, row)
        elif row.cells or added:
            yield _json({key: _finite(row.value(n)) for n, key in enumerate(keys)} | new) + "\n"


def _finite(value: Any) -> Any:
    """JSON has no NaN."""
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _json(record: dict[str, Any]) -> str:
    return json.dumps(record, ensure_ascii=False, default=as_text)


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")  # half a surrogate pair has no UTF-8 form
