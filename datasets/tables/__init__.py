"""Tables as users bring them: read as they are, and given back with new columns."""

from bushu.datasets.tables.cells import as_text
from bushu.datasets.tables.columns import find_column
from bushu.datasets.tables.extending import extend_table
from bushu.datasets.tables.formats import format_suffix
from bushu.datasets.tables.frames import as_texts, extend_frame
from bushu.datasets.tables.new_sheet import Cell, NewSheet, heading
from bushu.datasets.tables.table import ReadOptions, Row, Table
from bushu.datasets.tables.writing import write_rows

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
