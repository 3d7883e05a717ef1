"""Where the header of a grid of cells is: perhaps under a title, perhaps nowhere."""

import re
from collections.abc import Iterator
from itertools import dropwhile
from statistics import multimode

from bushu.datasets.errors import BushuError
from bushu.datasets.messages import Listed, Option
from bushu.datasets.tables import names
from bushu.datasets.tables.columns import NUMBER_OR_DATE, SENTENCE_MARK
from bushu.datasets.tables.names import name_key
from bushu.datasets.tables.table import ReadOptions, Row, Table, peek

_ROWS_SEARCHED = 30
# The end of a statement, or a date. A question may well be a survey's header.
_VALUE = re.compile(r"[。！!]$|^\d{4}[-/.年]\d\d?[-/.月]\d")


def table_from_grid(source: str, rows: Iterator[Row], options: ReadOptions) -> Table:
    sample, rows = peek(rows)
    filled = [row for row in sample if extent(row)]
    if not filled:
        raise BushuError(
            "{source} is empty. Check that it was saved or exported with its rows.", source=source
        )
    header = None if options.no_header else _find_header(source, filled, options)
    if header is None:
        width = max(len(row.cells) for row in filled)
        made_up = ["text"] if width == 1 else [f"column_{n + 1}" for n in range(width)]
        return Table(source, made_up, sample, rows)
    return Table(
        source,
        [header.text(column) for column in range(len(header.cells))],
        sample=[row for row in sample if row.number > header.number],
        rows=dropwhile(lambda row: row.number <= header.number, rows),
        header_row=header.number,
        titles=[row for row in sample if row.number < header.number],
    )


def named_header(rows: list[Row], options: ReadOptions) -> Row | None:
    """The row that names a text column. A title may do so too, but it names fewer columns."""
    asked = options.asked_names()
    wanted = names.TEXT | {name_key(name) for name in asked if not name.isdecimal()} - {""}
    best, most = None, 0.0
    for row in rows[:_ROWS_SEARCHED]:
        keys = _keys(row)
        known = len(set(keys) & (wanted | names.KNOWN))
        score = known + (len(keys) > 1) / 2
        if score > most and not wanted.isdisjoint(keys) and not _is_data(row, rows, known):
            best, most = row, score
        if best and best.number < row.number and extent(row) == extent(best) > 2:
            break  # the data has begun
    return best


def _is_data(row: Row, rows: list[Row], known_names: int) -> bool:
    """A cell such as 意见 may be a category in a table whose header stands further up."""
    above = [each for each in rows if each.number < row.number and extent(each) >= extent(row)]
    if extent(row) == 1:
        return any(_holds_values(each) for each in above[1:])
    if not above:
        return False
    return _holds_values(row) or (known_names == 1 and (len(above) > 2 or _recurs(row, rows)))


def _holds_values(row: Row) -> bool:
    return any(_VALUE.search(row.text(column).strip()[-200:]) for column in range(extent(row)))


def _recurs(row: Row, rows: list[Row]) -> bool:
    cells = [row.text(column).strip() for column in range(extent(row))]
    others = [other for other in rows if other.number != row.number]
    return any(
        cell and cell == other.text(n).strip() for n, cell in enumerate(cells) for other in others
    )


def extent(row: Row) -> int:
    """The number of cells up to the last that is not blank."""
    return next((n for n in range(len(row.cells), 0, -1) if row.text(n - 1).strip()), 0)


def could_be_name(cell: str) -> bool:
    return len(cell) <= 20 and not SENTENCE_MARK.search(cell)


def _find_header(source: str, filled: list[Row], options: ReadOptions) -> Row | None:
    usual = max(multimode(map(extent, filled)))
    header = named_header(filled, options)
    if header and 2 * extent(header) >= usual:  # else it is a title such as "Reviews"
        return header
    header = next(row for row in filled if extent(row) >= usual)
    keys = _keys(header)
    if any(key in names.KNOWN for key in keys):
        return header
    if max(map(extent, filled)) == 1:
        return header if could_be_name(header.text(0)) and len(filled) > 1 else None
    below = [row for row in filled if row.number > header.number]
    if _looks_like_data(header, below):
        raise BushuError(
            "{source}, row {row}: {cells} look like data, not the names of columns. "
            "Add a header row, or use {option}.",
            source=source,
            row=header.number,
            cells=Listed(map(header.text, range(extent(header))), 4),
            option=Option("no_header"),
        )
    return header


def _looks_like_data(first: Row, below: list[Row]) -> bool:
    if _recurs(first, below) or NUMBER_OR_DATE.fullmatch(first.text(0).strip()[:200]):
        return True
    if below and any(_is_one_of_a_series(first, below, n) for n in range(extent(first))):
        return True
    # A Japanese survey's header asks in full sentences.
    return _holds_values(first) and not any("ください" in str(cell) for cell in first.cells)


def _is_one_of_a_series(first: Row, below: list[Row], column: int) -> bool:
    """Such as A001 above A002 and A003."""
    shape, *others = (re.sub(r"\d", "0", row.text(column)[:200]) for row in [first, *below[:20]])
    return "0" in shape and not shape.isdecimal() and all(other == shape for other in others)


def _keys(row: Row) -> list[str]:
    return [key for column in range(len(row.cells)) if (key := name_key(row.text(column)))]
