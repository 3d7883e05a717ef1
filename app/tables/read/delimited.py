"""CSV and its relatives."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from typing import NamedTuple

from bushu.core.errors import BushuError
from bushu.tables import limits
from bushu.tables.detect import names
from bushu.tables.detect.headers import could_be_name, named_header, table_from_grid
from bushu.tables.table import ReadOptions, Row, Table, as_list, extent

_SEPARATOR_LINE = re.compile(r"sep=([^\"\r\n])\s*")
_NO_SEPARATOR = "\uffff"
_TABLE_SUFFIXES = {".csv": ",", ".tsv": "\t"}


class Dialect(NamedTuple):
    separator: str
    skips_spaces: bool = False


def find_dialect(head: list[str], suffix: str, options: ReadOptions) -> Dialect | None:
    """The dialect under which the first lines form a table, or None if each is just a text."""
    if declared := _SEPARATOR_LINE.fullmatch(head[0]):
        return Dialect(declared[1])
    dialects = [*map(Dialect, ",\t;|"), Dialect(",", True), Dialect(";", True)]
    fits = {dialect: _fit(head, dialect, suffix, options) for dialect in dialects}
    best = max(dialects, key=fits.__getitem__)
    if fits[best]:
        return best
    first = Row(1, [next(line for line in head if line.strip())])
    is_one_column = suffix in _TABLE_SUFFIXES or named_header([first], options)
    return Dialect(_NO_SEPARATOR) if is_one_column else None


def read_delimited(
    source: str, lines: Iterator[str], dialect: Dialect, options: ReadOptions
) -> Table:
    misquoted: list[int] = []
    records = _within_limit(source, _records(lines, dialect, misquoted))
    try:
        table = table_from_grid(source, records, options)
    except BushuError:
        if misquoted:
            raise _misquoted(source, misquoted[0]) from None
        raise
    # A title is free text, and may hold any quotation mark.
    misquoted[:] = [number for number in misquoted if number >= (table.header_row or 0)]
    if misquoted:
        raise _misquoted(source, misquoted[0])
    table.rows = _checked(source, table.rows, len(table.header), misquoted)
    return table


def _fit(head: list[str], dialect: Dialect, suffix: str, options: ReadOptions) -> float:
    """0 if there are no columns; else the share of regular rows, plus 1 for a known header."""
    rows = list(filter(extent, _records(iter(head), dialect, [], is_head=True)))
    if not rows:
        return 0
    header = named_header(rows, options)
    if header and len(header.cells) > 1:
        below = [row for row in rows if row.number >= header.number]
        share = sum(len(row.cells) == len(header.cells) for row in below) / len(below)
        is_expected = suffix in _TABLE_SUFFIXES or (suffix != ".txt" and header is rows[0])
        return 1 + share if is_expected or (share > 0.9 and 2 * len(below) >= len(rows)) else 0
    widths = Counter(len(row.cells) for row in rows)
    width = max(widths, key=lambda n: (widths[n], n))
    share = widths[width] / len(rows)
    if header is rows[0]:  # one name: a title, or a single column whose texts hold separators
        if names.name_key(header.text(0)) in map(names.name_key, as_list(options.text_column)):
            return 0
        return share if width > 2 and widths[width] == len(rows) - 1 > 2 else 0
    if suffix in _TABLE_SUFFIXES:
        own_separator = dialect.separator == _TABLE_SUFFIXES[suffix]
        if width == 1:
            return 0.01 if own_separator and len(rows[0].cells) > 1 else 0
        return share + own_separator / 100
    is_regular = width > 1 and share > 0.9
    return share if is_regular and _is_more_than_prose(rows, dialect, suffix, options) else 0


def _is_more_than_prose(
    rows: list[Row], dialect: Dialect, suffix: str, options: ReadOptions
) -> bool:
    """Sentences hold commas too, so a file that is not called a table needs another sign."""
    first = rows[0].cells
    return (
        dialect.separator == "\t"
        or options.no_header
        or bool(options.asked_names())
        or any(names.name_key(cell) in names.KNOWN for cell in first)
        or (len(rows) > 2 and all(row.cells[0].isdecimal() for row in rows[1:]))
        or (len(rows) > 3 and suffix != ".txt" and all(map(could_be_name, first)))
    )


def _records(
    lines: Iterator[str], dialect: Dialect, misquoted: list[int], is_head: bool = False
) -> Iterator[Row]:
    """A line that breaks the rules of quoting is split as it stands, and listed in `misquoted`."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_ROW_CHARACTERS))
    taken: list[str] = []
    put_back: deque[str] = deque()
    has_ended = has_columns = False

    def feed() -> Iterator[str]:
        nonlocal has_ended
        size = 0
        while line := put_back.popleft() if put_back else next(lines, ""):
            size = len(line) + (size if taken else 0)
            taken.append(line)
            if size > limits.MAX_ROW_CHARACTERS:
                raise csv.Error("a quoted cell that does not end")
            yield line
        has_ended = True

    number = 0
    while True:
        try:
            for cells in csv.reader(
                feed(),
                delimiter=dialect.separator,
                skipinitialspace=dialect.skips_spaces,
                strict=True,
            ):
                if len(taken) > 1 and dialect.separator == "\t" and _are_rows(taken, cells):
                    raise csv.Error("a quotation mark that is part of a text")
                if number or not _SEPARATOR_LINE.fullmatch(taken[0]):
                    number += 1
                    has_columns = has_columns or len(cells) > 1
                    yield Row(number, cells)
                taken.clear()
            return
        except csv.Error:
            if is_head and has_ended and has_columns and dialect.separator != "\t":
                return  # the head may end inside a quoted cell
            number += 1
            # Tabs and single columns are often written with no quoting at all.
            if dialect.separator not in ("\t", _NO_SEPARATOR):
                misquoted.append(number)
            yield Row(number, taken[0].rstrip("\r\n").split(dialect.separator))
            put_back.extendleft(reversed(taken[1:]))
            taken.clear()
            has_ended = False


def _are_rows(lines: list[str], cells: list[str]) -> bool:
    """A quoted cell seldom holds just the tabs that make each of its lines a whole row."""
    return len({line.count("\t") for line in lines}) == 1 and any("\t" in cell for cell in cells)


def _within_limit(source: str, rows: Iterator[Row]) -> Iterator[Row]:
    for row in rows:
        if len(row.cells) > limits.MAX_COLUMNS:
            raise BushuError(
                "{source}, row {row}: {count:,} cells, and the limit is {limit:,}. "
                "Put each text in a row of its own.",
                source=source,
                row=row.number,
                count=len(row.cells),
                limit=limits.MAX_COLUMNS,
            )
        yield row


def _misquoted(source: str, number: int) -> BushuError:
    return BushuError(
        "{source}, row {row}: a quotation mark is out of place or never closed. "
        'Put the cell in quotes and double each " inside it.',
        source=source,
        row=number,
    )


def _checked(source: str, rows: Iterator[Row], width: int, misquoted: list[int]) -> Iterator[Row]:
    for row in rows:
        if misquoted:
            raise _misquoted(source, misquoted[0])
        if len(row.cells) > width:
            if extent(row) > width:
                raise BushuError(
                    "{source}, row {row}: {count} cells, but the table has {width} columns. "
                    "Put quotes around a text that holds the separator, or name every column. "
                    "A file of one text a line should end in .txt.",
                    source=source,
                    row=row.number,
                    count=extent(row),
                    width=width,
                )
            row = row._replace(cells=row.cells[:width])
        yield row
