"""The keyword arguments of every function that reads a table."""

from collections.abc import Sequence
from typing import TypedDict


class TableOptions(TypedDict, total=False):
    """How to read a table. An ordinary file needs none of these."""

    text_column: str | Sequence[str] | None
    label_column: str | Sequence[str] | None
    sheet: str | None
    encoding: str | None
    no_header: bool
