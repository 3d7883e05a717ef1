"""A sheet that a caller adds to a workbook, such as a summary."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

Value = str | int | float | None


@dataclass(frozen=True)
class Cell:
    """A value with a format. `percent` shows 0.256 as 25.6%, and `wrap` folds a long text."""

    value: Value
    bold: bool = False
    percent: bool = False
    wrap: bool = False


@dataclass(frozen=True)
class NewSheet:
    """`widths` are those of the first columns, in Latin characters: a Han character takes two.

    Example:
        >>> rows = [heading("topic", "share"), ["price", Cell(0.256, percent=True)]]
        >>> NewSheet("Summary", rows, widths=[20, 10])
    """

    name: str
    rows: Sequence[Sequence[Value | Cell]]
    widths: Sequence[float] = ()


AddSheet = Callable[[], NewSheet]


def heading(*values: Value) -> list[Cell]:
    """A row in bold."""
    return [Cell(value, bold=True) for value in values]
