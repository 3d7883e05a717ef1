"""The one reader: it tells the format, and opens a table with its text column found."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain

from bushu.core.errors import BushuError, require
from bushu.core.files import StrPath
from bushu.core.messages import Message, Notify, Option
from bushu.tables import formats, limits
from bushu.tables.detect.columns import find_text_columns
from bushu.tables.detect.names import TEXT, name_key
from bushu.tables.detect.voices import unread_columns
from bushu.tables.formats import format_suffix, not_a_table
from bushu.tables.read.decoding import Block, decode, whole_lines
from bushu.tables.read.delimited import find_dialect, read_delimited
from bushu.tables.read.json_array import read_json_array
from bushu.tables.read.lines import read_fasttext, read_json_lines, read_plain_lines
from bushu.tables.read.streams import Stream, open_stream
from bushu.tables.read.workbooks import in_sheet, read_workbook
from bushu.tables.table import ReadOptions, Table

_HEAD_LINES = 300
_JSON_START = re.compile(
    r'\s*(?:\[\s*)?\{\s*"[^"]*"\s*:|\s*\[\s*"(?:[^"\\]|\\.)*+"\s*(?:,|\]\s*\Z)'
)


@contextmanager
def open_table(
    path: StrPath, options: ReadOptions, notify: Notify
) -> Iterator[tuple[Table, Callable[[], float | None]]]:
    """Yield the table, and a function that gives the share of the file read so far."""
    with open_stream(path) as stream:
        table = _read(stream, format_suffix(path), options, notify)
        if not 0 < len(table.header) <= limits.MAX_COLUMNS:
            raise BushuError(
                "{source} has {count:,} columns, and a table may have 1 to {limit:,}. "
                "Put each text in a row of its own.",
                source=table.source,
                count=len(table.header),
                limit=limits.MAX_COLUMNS,
            )
        try:
            table.text_columns = find_text_columns(table, options)
        except BushuError as error:
            if table.sheet is None:
                raise
            raise in_sheet(error, table.sheet.name) from None
        for note in _layout(table):
            notify(note)
        if not options.joins_texts and not options.text_column:
            for note in unread_columns(table):
                notify(note)
        yield table, stream.share_read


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


def _read(stream: Stream, suffix: str, options: ReadOptions, notify: Notify) -> Table:
    # Each reader is imported when it is needed, since some are slow to load.
    source, head = stream.source, stream.head
    if head.startswith(formats.ZIP):
        from bushu.tables.ooxml.package import Package
        from bushu.tables.read.xlsx import xlsx_sheets

        package = Package(source, stream.as_file())
        if kind := formats.kind_of_zip(package, package.workbook):
            raise not_a_table(source, kind)
        return read_workbook(source, xlsx_sheets(package, notify), options, notify)
    if head.startswith(formats.OLE):
        from bushu.tables.read.xls import xls_sheets

        return read_workbook(source, xls_sheets(source, stream.load()), options, notify)
    if head.startswith(formats.PARQUET):
        require("parquet", "Reading Parquet", "pyarrow")
        from bushu.tables.read.parquet import read_parquet

        return read_parquet(source, stream.as_file())
    if kind := formats.known_kind(head):
        raise not_a_table(source, kind)
    return _read_text(source, decode(stream, options.encoding, notify), suffix, options, notify)


def _read_text(
    source: str, blocks: Iterator[Block], suffix: str, options: ReadOptions, notify: Notify
) -> Table:
    head: Block = []
    for block in blocks:
        head += block
        if len(head) >= _HEAD_LINES or sum(map(len, head)) >= limits.MAX_ROW_CHARACTERS:
            break
    blocks, head = chain([head], blocks), head[:_HEAD_LINES]
    filled = list(filter(None, map(str.strip, head)))
    if not filled:
        raise BushuError(
            "{source} is empty. Check that it was saved or exported with its rows.", source=source
        )
    first, start, pieces = filled[0], "".join(head), chain.from_iterable(blocks)
    if formats.is_markup(start, suffix):
        from bushu.tables.read.web_page import read_web_page

        if kind := formats.kind_of_markup(start):
            raise not_a_table(source, kind)
        return read_web_page(source, pieces, options)
    lines = chain.from_iterable(whole_lines(source, blocks))
    if suffix in (".jsonl", ".ndjson") and not first.startswith("["):
        return read_json_lines(source, lines)
    if suffix in (".jsonl", ".ndjson", ".json") or _JSON_START.match(start):
        if (
            first.startswith("{")
            and first.endswith("}")
            and filled[1:]
            and filled[1][0] not in ",]}"
        ):
            return read_json_lines(source, lines)
        return read_json_array(source, pieces, options, notify)
    if first.startswith("__label__"):
        return read_fasttext(source, lines)
    if dialect := find_dialect(next(whole_lines(source, [head])), suffix, options):
        return read_delimited(source, whole_lines(source, blocks), dialect, options)
    return read_plain_lines(source, lines)
