"""Cells as the XML of a sheet.

openpyxl would refuse control characters, lose carriage returns and take "=…" for a formula.
"""

from typing import Any

from bushu.core.values import as_plain, as_text
from bushu.tables import limits
from bushu.tables.ooxml.markup import escaped
from bushu.tables.ooxml.references import column_letters

DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'


def cell_xml(row: int, column: int, value: Any, style: str = "", prefix: str = "") -> str:
    """Text is stored as a string, so none of it becomes a formula."""
    start = f'<{prefix}c r="{column_letters(column)}{row}"' + (f' s="{style}"' if style else "")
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
        f"{escaped(value[: limits.EXCEL_CELL_CHARACTERS])}</{prefix}t></{prefix}is></{prefix}c>"
    )
