"""How a workbook spells a column, or a range of cells."""

import re
from functools import cache

from bushu.tables import limits
from bushu.tables.sheet import Region

_RANGE = re.compile(r"(?i)\$?([A-Z]{0,3})\$?(\d{0,7})(?::\$?([A-Z]{0,3})\$?(\d{0,7}))?")


@cache
def column_letters(number: int) -> str:
    before, last = divmod(number - 1, 26)
    return (column_letters(before) if before else "") + chr(ord("A") + last)


@cache
def column_number(letters: str) -> int:
    """1 for "A" or "$a$", and 0 for no letters."""
    if not re.fullmatch(r"\$?[A-Za-z]{0,3}\$?", letters):
        raise ValueError("not a column")
    number = 0
    for letter in letters.strip("$").upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number


def region_of(reference: str) -> Region | None:
    """Read A1:B5, $a$1:$b$5, A1, A:B or 1:5."""
    match = _RANGE.fullmatch(reference.strip())
    if not match or not any(match.groups()):
        return None
    left, top, right, bottom = match.groups() if ":" in reference else match.groups()[:2] * 2
    return Region(
        column_number(left) or 1,
        int(top or 1),
        column_number(right) or limits.MAX_COLUMNS,
        int(bottom or limits.EXCEL_ROWS),
    )


def with_last_column(reference: str, column: int) -> str:
    """The range, spelled as before, ending in another column."""
    start, _, end = reference.strip().partition(":")
    return f"{start}:{re.sub('[A-Za-z]+', column_letters(column), end or start)}"
