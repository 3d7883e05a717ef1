"""CSV and its relatives."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from functools import partial
from itertools import chain, count, repeat
from typing import NamedTuple

from bushu.core.errors import BushuError
from bushu.tables import formulas, limits
from bushu.tables.detect import names
from bushu.tables.detect.headers import could_be_name, named_header, table_from_grid
from bushu.tables.read.decoding import Block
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
    source: str, blocks: Iterator[Block], dialect: Dialect, options: ReadOptions
) -> Table:
    misquoted: list[int] = []
    records = chain.from_iterable(_numbered(source, _records(blocks, dialect, misquoted)))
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
    records = chain.from_iterable(_records(iter([head]), dialect, [], is_head=True))
    rows = list(filter(extent, map(Row, count(1), records)))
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
    blocks: Iterator[Block], dialect: Dialect, misquoted: list[int], is_head: bool = False
) -> Iterator[list[list[str]]]:
    """The cells of some records at a time, with the escapes of `formulas` taken out.

    A line that breaks the rules of quoting is split as it stands, and listed in `misquoted`.
    """
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_ROW_CHARACTERS))
    separator = dialect.separator
    read = partial(
        csv.reader, delimiter=separator, skipinitialspace=dialect.skips_spaces, strict=True
    )
    waiting: deque[str] = deque()
    taken: list[str] = []
    has_ended = has_columns = False
    number = 0

    def feed() -> Iterator[str]:
        """The lines of one record, which may reach into later blocks."""
        nonlocal has_ended
        size = 0
        while True:
            waiting.extend(() if waiting else next(blocks, ()))
            if not waiting:
                has_ended = True
                return
            taken.append(waiting.popleft())
            size += len(taken[-1])
            if size > limits.MAX_ROW_CHARACTERS:
                raise csv.Error("a quoted cell that does not end")
            yield taken[-1]

    def one_by_one() -> Iterator[list[str]]:
        nonlocal has_ended, has_columns, number
        while waiting:
            taken.clear()
            try:
                cells = next(read(feed()))
                if len(taken) > 1 and separator == "\t" and _are_rows(taken, cells):
                    raise csv.Error("a quotation mark that is part of a text")
                has_columns = has_columns or len(cells) > 1
            except csv.Error:
                if is_head and has_ended and has_columns and separator != "\t":
                    return  # the head may end inside a quoted cell
                # Tabs and single columns are often written with no quoting at all.
                if separator not in ("\t", _NO_SEPARATOR):
                    misquoted.append(number + 1)
                cells = taken[0].rstrip("\r\n").split(separator)
                waiting.extendleft(reversed(taken[1:]))
                has_ended = False
            number += 1
            yield list(map(formulas.unescaped, cells))

    for block in blocks:
        if not number and _SEPARATOR_LINE.fullmatch(block[0]):
            block = block[1:]
        try:
            records = list(read(block))
        except csv.Error:
            records = None
        if records is None or (separator == "\t" and len(records) < len(block)):
            waiting.extend(block)
            yield from ([cells] for cells in one_by_one())
            continue
        if "'" in "".join(block):
            records = [list(map(formulas.unescaped, cells)) for cells in records]
        number += len(records)
        yield records


def _are_rows(lines: list[str], cells: list[str]) -> bool:
    """A quoted cell seldom holds just the tabs that make each of its lines a whole row."""
    return len({line.count("\t") for line in lines}) == 1 and any("\t" in cell for cell in cells)


def _numbered(source: str, groups: Iterator[list[list[str]]]) -> Iterator[Iterator[Row]]:
    number = 1
    for records in groups:
        if (widest := max(map(len, records), default=0)) > limits.MAX_COLUMNS:
            raise BushuError(
                "{source}, row {row}: {count:,} cells, and the limit is {limit:,}. "
                "Put each text in a row of its own.",
                source=source,
                row=number + list(map(len, records)).index(widest),
                count=widest,
                limit=limits.MAX_COLUMNS,
            )
        # This is `Row` without a call in Python for each.
        fields = zip(count(number), records, repeat(None), repeat(True))
        yield map(tuple.__new__, repeat(Row), fields)
        number += len(records)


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
