"""Tables as users bring them: read as they are, and given back with new columns."""

from bushu.datasets.tables.cells import as_text
from bushu.datasets.tables.columns import find_column
from bushu.datasets.tables.extending import extend_table
from bushu.datasets.tables.frames import as_texts, extend_frame
from bushu.datasets.tables.table import ReadOptions
from bushu.datasets.tables.writing import write_rows

__all__ = [
    "ReadOptions",
    "as_text",
    "as_texts",
    "extend_frame",
    "extend_table",
    "find_column",
    "write_rows",
]
