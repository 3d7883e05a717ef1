"""Rows that stand among the records but are none: totals, and repeats of the header."""

import re
from collections.abc import Iterable, Iterator

from bushu.tables.detect.content import is_words
from bushu.tables.table import Row, extent

_TOTAL = re.compile(
    r"(?i)\W*(?:(?:[合总總総小共累]\s*)+[计計]|計|汇总|匯總|集計|(?:grand |sub ?)?totals?)"
    r"(?:\W*\d[\d,.]*\s*[条條件行]?)?\W*"
)
_may_be_total = re.compile("[计計总總tT]").search
_AROUND_A_NAME = '\ufeff"'  # files that were joined keep their BOMs
_COUNT = re.compile(r"\W*|共?\s*[\d,.]+\s*[条條件行人个個]")


def mark_non_records(rows: Iterable[Row], headers: list[Row], width: int) -> Iterator[Row]:
    repeats = {names_in(header) for header in headers}
    starts = {next(filter(None, names), "") for names in repeats}
    for row in rows:
        # This runs on every row of a table, so it makes few calls.
        for first in row.cells:
            if first is not None and first != "":
                break
        else:
            first = ""
        if type(first) is not str:
            first = str(first)
        is_repeat = first.strip().strip(_AROUND_A_NAME) in starts and names_in(row) in repeats
        is_short = width > 1 and len(first) <= 30
        if is_repeat or (is_short and _may_be_total(first) and _is_total(first, row)):
            row = row._replace(is_record=False)
        yield row


def _is_total(first: str, row: Row) -> bool:
    if not _TOTAL.fullmatch(first):
        return False
    others = list(filter(None, map(row.text, range(len(row.cells)))))[1:]
    return all(_COUNT.fullmatch(cell[:200]) or not is_words(cell.strip()) for cell in others)


def names_in(row: Row) -> tuple[str, ...]:
    return tuple(_name(row.text(column)) for column in range(extent(row)))


def _name(cell: str) -> str:
    return cell.strip().strip(_AROUND_A_NAME)
