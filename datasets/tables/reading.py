"""The one reader: it tells the format, and opens a table with its text column found."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from bushu.datasets.errors import BushuError
from bushu.datasets.files import StrPath
from bushu.datasets.messages import Message, Notify, Option
from bushu.datasets.tables import limits
from bushu.datasets.tables.columns import find_text_columns
from bushu.datasets.tables.delimited import find_dialect, read_delimited
from bushu.datasets.tables.lines import read_fasttext, read_json_lines, read_plain_lines
from bushu.datasets.tables.names import TEXT, name_key
from bushu.datasets.tables.streams import Stream, open_stream, read_lines
from bushu.datasets.tables.table import ReadOptions, Table
from bushu.datasets.tables.workbooks import read_workbook

_OTHER_FORMATS = [
    (rb"\xd0\xcf\x11\xe0", Message("an old .xls workbook, or one with a password")),
    (rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)\b", Message("a web page or XML")),
    (rb"%PDF-", Message("a PDF")),
    (rb"PAR1\x15", Message("a Parquet file")),
]


@contextmanager
def open_table(
    path: StrPath, options: ReadOptions, notify: Notify
) -> Iterator[tuple[Table, Callable[[], float | None]]]:
    """Yield the table, and a function that gives the share of the file read so far."""
    with open_stream(path) as stream:
        for signature, kind in _OTHER_FORMATS:
            if re.match(signature, stream.head):
                raise BushuError(
                    "{source} is {kind}, which bushu does not read. "
                    "Save its table as .xlsx or CSV, with no password, and give that file.",
                    source=stream.source,
                    kind=kind,
                )
        if stream.head.startswith(b"PK\x03\x04"):
            table = read_workbook(stream, options, notify)
        else:
            table = _read_text(stream, format_suffix(path), options, notify)
        if not 0 < len(table.header) <= limits.MAX_COLUMNS:
            raise BushuError(
                "{source} has {count:,} columns, and a table may have 1 to {limit:,}. "
                "Put each text in a row of its own.",
                source=table.source,
                count=len(table.header),
                limit=limits.MAX_COLUMNS,
            )
        table.text_columns = find_text_columns(table, options)
        for note in _layout(table):
            notify(note)
        yield table, stream.share_read


def format_suffix(path: StrPath) -> str:
    """The suffix that names the format: ".csv" for "a.CSV.gz"."""
    return Path(re.sub(r"\.(gz|xz)$", "", Path(path).name.lower())).suffix


def _layout(table: Table) -> Iterator[Message]:
    source, columns = table.source, table.choices(table.text_columns)
    if len(table.header) == 1 and table.header_row is None:
        yield Message("{source}: each row is a text.", source=source)
        return
    if table.titles:
        yield Message("{source}: the header is row {row}.", source=source, row=table.header_row)
    if any(samples := table.samples(table.text_columns)):
        yield Message(
            "{source}: the text is in {columns}, such as {samples}.",
            source=source,
            columns=columns,
            samples=samples,
        )
    else:
        yield Message("{source}: the text is in {columns}.", source=source, columns=columns)
    if len(table.header) == 1 and name_key(table.header[0]) not in TEXT:
        yield Message(
            "If {columns} is a text itself, use {option}.",
            columns=columns,
            option=Option("no_header"),
        )


def _read_text(stream: Stream, suffix: str, options: ReadOptions, notify: Notify) -> Table:
    source = stream.source
    lines = read_lines(stream, options.encoding, notify)
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line)
        if len(head) >= 300 or size >= limits.MAX_ROW_CHARACTERS:
            break
    first = next(filter(None, map(str.strip, head)), "")
    if not first:
        raise BushuError(
            "{source} is empty. Check that it was saved or exported with its rows.", source=source
        )
    lines = chain(head, lines)
    if suffix in (".jsonl", ".ndjson", ".json") or re.match(r'\[?\{\s*"[^"]*"\s*:', first):
        return read_json_lines(source, lines)
    if first.startswith("__label__"):
        return read_fasttext(source, lines)
    if dialect := find_dialect(head, suffix, options):
        return read_delimited(source, lines, dialect, options)
    return read_plain_lines(source, lines)
