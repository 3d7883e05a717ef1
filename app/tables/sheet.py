"""A sheet of a workbook, whatever its format."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple


class Region(NamedTuple):
    """A rectangle of cells, numbered from 1."""

    left: int
    top: int
    right: int
    bottom: int


class Survey(NamedTuple):
    """What only a look at the whole sheet can tell."""

    last_row: int
    last_column: int
    uncomputed_texts: int = 0  # formulas with no saved value


class Sheet(ABC):
    name: str
    is_visible: bool
    is_xlsx = False

    @abstractmethod
    def filled_rows(self) -> Iterator[tuple[int, list[Any]]]:
        """The number of each row that holds a value, and its cells up to the last value."""

    @abstractmethod
    def merged_regions(self) -> list[Region]: ...

    @abstractmethod
    def survey(self, known_width: int, text_columns: Collection[int]) -> Survey: ...

    def tables_with_totals(self) -> list[Region]:
        """The Excel tables whose last row holds totals."""
        return []

    def merged_rows(self, column: int) -> dict[int, int]:
        """The last row of each merged range that starts in this column, by its first row."""
        return {each.top: each.bottom for each in self.merged_regions() if each.left == column + 1}
