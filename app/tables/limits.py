"""Sizes past which a table is refused. docs/tables.md states them."""

MAX_ROW_CHARACTERS = 10_000_000
MAX_COLUMNS = 16_384
MAX_BLANK_LINES = 1_100_000  # in a run; Excel may save a whole sheet of them

# Training and evaluation hold every text in memory. Prediction streams, and has no such limit.
MAX_HELD_ROWS = 3_000_000
MAX_HELD_CHARACTERS = 250_000_000
MAX_CLASSES = 1_000

MAX_WORKBOOK_BYTES = 500_000_000  # also Parquet that is packed or piped, and so held whole
MAX_XLS_CELLS = 20_000_000
MAX_JSON_CHARACTERS = 100_000_000

# Real tables pack 3 to 30 times. Below these sizes any ratio is harmless.
MAX_PACKING_RATIO = 200
HARMLESS_STREAM_BYTES = 250_000_000
HARMLESS_WORKBOOK_BYTES = 20_000_000

EXCEL_ROWS = 1_048_576
EXCEL_CELL_CHARACTERS = 32_767  # in UTF-16 units
