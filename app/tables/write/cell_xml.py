"""Cells as the XML of a sheet.

openpyxl would refuse control characters, lose carriage returns and take "=…" for a formula.
"""

from bisect import bisect
from itertools import accumulate
from typing import Any

from openpyxl.utils import get_column_letter

from bushu.core.values import as_plain, as_text
from bushu.tables import limits
from bushu.tables.ooxml.markup import escaped

DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'


def cell_xml(row: int, column: int, value: Any, style: str = "", prefix: str = "") -> str:
    """Text is stored as a string, so none of it becomes a formula."""
    start = f'<{prefix}c r="{get_column_letter(column)}{row}"' + (f' s="{style}"' if style else "")
    if type(value) is not str:
        value = as_plain(value)
        if isinstance(value, bool):
            return f'{start} t="b"><{prefix}v>{value:d}</{prefix}v></{prefix}c>'
        # Excel keeps 15 digits, and would round a longer order number.
        if isinstance(value, int | float) and abs(value) < 1e15:
            return f"{start}><{prefix}v>{value}</{prefix}v></{prefix}c>"
        value = as_text(value)
    if not value:
        return ""
    return (
        f'{start} t="inlineStr"><{prefix}is><{prefix}t xml:space="preserve">'
        f"{escaped(within_cell(value))}</{prefix}t></{prefix}is></{prefix}c>"
    )


def within_cell(text: str) -> str:
    """As much as Excel holds. It counts UTF-16 units, of which an emoji has two."""
    if 2 * len(text) <= limits.EXCEL_CELL_CHARACTERS:
        return text
    text = text[: limits.EXCEL_CELL_CHARACTERS]
    units = accumulate(1 + (character > "\uffff") for character in text)
    return text[: bisect(list(units), limits.EXCEL_CELL_CHARACTERS)]
