"""Sizes past which the studio refuses. docs/studio.md states them."""

MAX_ROWS = 200_000
MAX_CHARACTERS = 20_000_000
MAX_FILE_BYTES = 100_000_000
MAX_REQUEST_BYTES = 200_000
MAX_CATEGORIES = 100
MAX_NAME = 60
UNDO_STEPS = 1_000
