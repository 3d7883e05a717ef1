"""Each row's group and day, from the columns beside its text."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date

from bushu.analysis.records.dates import DateReader, without_time
from bushu.core.errors import BushuError
from bushu.core.messages import Option
from bushu.tables import Row, Table

_MOST_REMEMBERED = 20_000


def texts_in(rows: list[Row], column: int) -> list[str]:
    """`Row.text` for each row, and quicker where they are all strings, as in a CSV."""
    with suppress(IndexError):
        cells = [row.cells[column] for row in rows]
        if set(map(type, cells)) == {str}:
            return cells
    return [row.text(column) for row in rows]


class Column:
    """One column's cells, read from top to bottom."""

    def __init__(self, table: Table, index: int) -> None:
        self.name, self._index = table.choices([index])[0], index
        # A merged cell shows beside every row that it spans, and is stored in the first.
        self._merged = table.sheet.merged_rows(index) if table.sheet else {}
        self._cell, self._last_row = "", 0

    def cell(self, row: Row) -> str:
        if row.number > self._last_row:
            self._cell = row.text(self._index).strip()
            self._last_row = self._merged.get(row.number, 0)
        return self._cell

    def cells(self, rows: list[Row]) -> list[str]:
        if self._merged:
            return list(map(self.cell, rows))
        return list(map(str.strip, texts_in(rows, self._index)))


class DateColumn(Column):
    """`every_row` reads the table from its start, and is called only for ambiguous dates."""

    def __init__(self, table: Table, index: int, every_row: Callable[[], Iterable[Row]]) -> None:
        super().__init__(table, index)

        def whole_column() -> Iterator[tuple[int, str]]:
            return ((row.number, row.text(index)) for row in every_row())

        self._reader = DateReader(table.source, whole_column)
        self._days: dict[str, date | None] = {}
        self._lang = "zh"
        # A fault that the first rows show is raised before the slow work.
        days = self.days([row.text(index) for row in table.sample], table.sample, "zh")
        if table.values(index) and not any(days):
            raise BushuError(
                "{source}: the column {name!r} holds no dates that can be read, but cells such as "
                "{samples}. Give {option} a column of dates such as 2026-03-05.",
                source=table.source,
                name=self.name,
                samples=table.samples([index]),
                option=Option("date_column"),
            )

    def days(self, cells: list[str], rows: list[Row], lang: str) -> list[date | None]:
        if len(self._days) > _MOST_REMEMBERED or lang != self._lang:
            self._days, self._lang = {}, lang
        known, days = self._days, []
        for row, cell in zip(rows, cells, strict=True):
            if cell not in known and (cell := without_time(cell)) not in known:
                known[cell] = self._reader.read(row.number, cell, lang)
            days.append(known[cell])
        return days
