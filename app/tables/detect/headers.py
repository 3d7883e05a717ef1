"""Where the header of a grid of cells is: perhaps under a title, perhaps nowhere."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile
from statistics import multimode

from bushu.core.errors import BushuError
from bushu.core.messages import Listed, Option
from bushu.tables.detect import names
from bushu.tables.detect.content import (
    NUMBER_OR_DATE,
    SENTENCE_MARK,
    holds_words,
    is_sentence,
    is_words,
)
from bushu.tables.detect.names import name_key
from bushu.tables.detect.survey_headers import label_rows, wordings
from bushu.tables.detect.totals import mark_non_records, names_in
from bushu.tables.table import ReadOptions, Row, Table, extent, peek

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
    if options.no_header:
        header, labels = None, []
    elif labels := label_rows(filled[0], filled[1:]):
        header = filled[0]
    elif header := _find_header(source, filled, options):
        labels = label_rows(header, filled[filled.index(header) + 1 :])
    if header is None:
        width = max(len(row.cells) for row in filled)
        made_up = ["text"] if width == 1 else [f"column_{n + 1}" for n in range(width)]
        return Table(source, made_up, sample, rows)
    headers = [header] if labels else _with_other_level(header, filled)
    header = headers[-1]
    own = [header.text(column) for column in range(max(len(row.cells) for row in headers))]
    # With one column, a first row that was only guessed to be a name may well recur as a text.
    repeatable = headers if len(own) > 1 or name_key(own[0]) in names.TEXT else []
    below = dropwhile(lambda row: row.number <= header.number, rows)
    records, rows = peek(mark_non_records(below, [*repeatable, *labels], len(own)))
    return Table(
        source,
        own if len(headers) == 1 else _joined_names(headers[0], header, len(own)),
        sample=[row for row in records if row.is_record],
        rows=rows,
        header_row=header.number,
        titles=[row for row in sample if row.number < header.number],
        header_cells=None if len(headers) == 1 else own,
        wordings=wordings(header, labels),
    )


def table_from_ragged_grid(source: str, rows: Iterator[Row], options: ReadOptions) -> Table:
    """For a sheet, where a row may reach past the last heading."""
    table = table_from_grid(source, rows, options)
    table.widen(max(map(extent, table.sample), default=0))
    return table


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
    if all(map(_is_name, cells)):  # then its copies may be repeats of a header
        others = [other for other in others if names_in(other) != names_in(row)]
    return any(
        cell and cell == other.text(n).strip() for n, cell in enumerate(cells) for other in others
    )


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


def _with_other_level(header: Row, filled: list[Row]) -> list[Row]:
    """The header's one row, or its two where the upper has headings over groups of columns."""
    at = filled.index(header)
    for start in (at, at - 1):
        pair = filled[max(start, 0) : start + 2]
        is_adjacent = len(pair) == 2 and pair[0].number + 1 == pair[1].number
        # A title over a whole header adds no name to it.
        if not is_adjacent or (start < at and not _fills_gaps(pair[0], header)):
            continue
        copies = [names_in(row) for row in pair]
        data = [row for row in filled[start + 2 : start + 50] if names_in(row) not in copies]
        if _are_two_levels(pair[0], pair[1], data):
            return pair
    return [header]


def _fills_gaps(upper: Row, lower: Row) -> bool:
    is_lacking = (upper.text(n).strip() and not lower.text(n).strip() for n in range(extent(upper)))
    return len(_keys(upper)) > 1 and (any(is_lacking) or len(set(_keys(lower))) < len(_keys(lower)))


def _are_two_levels(upper: Row, lower: Row, data: list[Row]) -> bool:
    width = max(extent(upper), extent(lower))
    top, under = ([row.text(n).strip() for n in range(width)] for row in (upper, lower))
    # A merged heading is saved in its first cell, or in all of them.
    spanned = {n for n in range(1, width) if top[n] in ("", top[n - 1]) and under[n]}
    groups = [n - 1 for n in spanned if n - 1 not in spanned and top[n - 1] and under[n - 1]]
    if not groups or not all(map(_is_name, filter(None, under))):
        return False
    columns = [[value for row in data if (value := row.text(n).strip())] for n in range(width)]
    if any(under[n] in columns[n] for n in range(width)):  # then it is a value
        return False
    return (
        len(groups) > 1
        or any(name_key(name) in names.KNOWN for name in under)
        # A heading as tall as both rows, or a name above numbers.
        or any(
            top[n] and under[n] in ("", top[n]) and 2 * len(columns[n]) > len(data)
            for n in range(width)
        )
        or any(under[n] and columns[n] and not holds_words(columns[n]) for n in range(width))
    )


def _is_name(cell: str) -> bool:
    return could_be_name(cell) and not is_sentence(cell) and (is_words(cell) or cell[:1].isalpha())


def _joined_names(upper: Row, lower: Row, width: int) -> list[str]:
    """A column goes by its lower heading, after its group's where that is not unique."""
    top, under = ([row.text(n).strip() for n in range(width)] for row in (upper, lower))
    counts, group, joined = Counter(under), "", []
    for above, name in zip(top, under, strict=True):
        group = above or group
        joined.append(f"{group} {name}".strip() if name and counts[name] > 1 else name or above)
    return joined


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
