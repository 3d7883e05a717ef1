"""Ranges of cells, as a workbook spells them."""

import re

from openpyxl.utils import get_column_letter, range_boundaries

from bushu.tables import limits
from bushu.tables.sheet import Region


def region_of(reference: str) -> Region | None:
    """Read A1:B5, $a$1:$b$5, A1, A:B or 1:5."""
    try:
        left, top, right, bottom = range_boundaries(reference.strip())
    except ValueError:
        return None
    if left is None and top is None:
        return None
    return Region(left or 1, top or 1, right or limits.MAX_COLUMNS, bottom or limits.EXCEL_ROWS)


def with_last_column(reference: str, column: int) -> str:
    """The range, spelled as before, ending in another column."""
    start, _, end = reference.strip().partition(":")
    return f"{start}:{re.sub('[A-Za-z]+', get_column_letter(column), end or start)}"
