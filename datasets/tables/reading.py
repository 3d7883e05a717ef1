"""The one reader: it tells the format, and opens a table with its text column found."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from bushu.datasets.errors import BushuError
from bushu.datasets.files import StrPath
from bushu.datasets.tables import limits
from bushu.datasets.tables.columns import find_text_columns
from bushu.datasets.tables.delimited import find_dialect, read_delimited
from bushu.datasets.tables.lines import read_fasttext, read_json_lines, read_plain_lines
from bushu.datasets.tables.names import TEXT, name_key
from bushu.datasets.tables.streams import Stream, open_stream, read_lines
from bushu.datasets.tables.table import Notify, ReadOptions, Table
from bushu.datasets.tables.workbooks import read_workbook

_OTHER_FORMATS = [
    (rb"\xd0\xcf\x11\xe0", "an old .xls workbook, or one with a password"),
    (rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)\b", "a web page or XML"),
    (rb"%PDF-", "a PDF"),
    (rb"PAR1\x15", "a Parquet file"),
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
                    f"{stream.source} is {kind}, which bushu does not read. "
                    "Save its table as .xlsx or CSV, with no password, and give that file."
                )
        if stream.head.startswith(b"PK\x03\x04"):
            table = read_workbook(stream, options, notify)
        else:
            table = _read_text(stream, format_suffix(path), options, notify)
        if not 0 < len(table.header) <= limits.MAX_COLUMNS:
            raise BushuError(
                f"{table.source} has {len(table.header):,} columns, and a table may have 1 to "
                f"{limits.MAX_COLUMNS:,}. Put each text in a row of its own."
            )
        table.text_columns = find_text_columns(table, options)
        notify(f"{table.source}: {_layout(table)}.")
        yield table, stream.share_read


def format_suffix(path: StrPath) -> str:
    """The suffix that names the format: ".csv" for "a.CSV.gz"."""
    return Path(re.sub(r"\.(gz|xz)$", "", Path(path).name.lower())).suffix


def _layout(table: Table) -> str:
    if len(table.header) == 1 and table.header_row is None:
        return "each row is a text"
    layout = f"the text is in {table.names(table.text_columns)}"
    if len(table.header) == 1 and name_key(table.header[0]) not in TEXT:
        return f"{layout} (if that is a text itself, use --no-header)"
    return layout + (f", under row {table.header_row}" if table.titles else "")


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
        raise BushuError(f"{source} is empty. Check that it was saved or exported with its rows.")
    lines = chain(head, lines)
    if suffix in (".jsonl", ".ndjson", ".json") or re.match(r'\[?\{\s*"[^"]*"\s*:', first):
        return read_json_lines(source, lines)
    if first.startswith("__label__"):
        return read_fasttext(source, lines)
    if dialect := find_dialect(head, suffix, options):
        return read_delimited(source, lines, dialect, options)
    return read_plain_lines(source, lines)
