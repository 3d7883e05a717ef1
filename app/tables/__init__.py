"""Tables as users bring them: read as they are, and given back with new columns."""

from bushu.core.values import as_text
from bushu.tables.detect.columns import find_column
from bushu.tables.extending import extend_table
from bushu.tables.formats import format_suffix
from bushu.tables.frames import as_texts, extend_frame
from bushu.tables.table import ReadOptions, Row, Table
from bushu.tables.write.new_sheet import Cell, NewSheet, heading
from bushu.tables.write.writing import write_rows

__all__ = [
    "Cell",
    "NewSheet",
    "ReadOptions",
    "Row",
    "Table",
    "as_text",
    "as_texts",
    "extend_frame",
    "extend_table",
    "find_column",
    "format_suffix",
    "heading",
    "write_rows",
]
