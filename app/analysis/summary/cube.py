"""One way of grouping a tally's texts, as the groups and periods that a summary lists."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.records.record import UNREAD_DAY
from bushu.analysis.summary import periods
from bushu.analysis.summary.counts import (
    COMPLAINTS,
    FIRST_TOPIC,
    TEXTS,
    UNCODED,
    Cells,
    CrossCounts,
    Integers,
)
from bushu.analysis.summary.filters import Filter
from bushu.analysis.summary.results import Group, Period
from bushu.analysis.summary.statistics import share_of


class Calendar:
    """The periods that have texts. With no dates there are none. `unit` suits them by default."""

    def __init__(self, whole: Cells, has_dates: bool, unit: periods.Unit | None) -> None:
        dated = whole.take((whole.column == TEXTS) & (whole.day > UNREAD_DAY) & has_dates)
        self.unit = (unit or periods.unit_for(dated.day, dated.rows)) if dated.day.size else None
        unit = self.unit or "month"
        self.days: tuple[date, date] | None = None
        if dated.day.size:
            self.days = date.fromordinal(dated.day.min()), date.fromordinal(dated.day.max())
        self._firsts = np.unique(periods.first_days(dated.day, unit))
        self.starts = list(map(date.fromordinal, self._firsts.tolist()))
        self.ends = [periods.last_day(start, unit) for start in self.starts]
        self.times = np.array([periods.period_number(day, unit) for day in self.starts], float)

    def __len__(self) -> int:
        return len(self.starts)

    def periods_of(self, days: Integers) -> Integers:
        """An index for each day, or -1."""
        return np.searchsorted(self._firsts, days, "right") - 1


class Cube:
    """Groups by periods by columns. Arrays start with an axis for all texts, and without copies.

    Args:
        by: The column that the groups come from, if they come from one.
        names: Each group's name, by its key.
        rows_of: From a group's name, the filter of its rows and that of all the others.
    """

    def __init__(
        self,
        counts: CrossCounts,
        topics: Sequence[str],
        calendar: Calendar,
        by: str | None,
        names: Mapping[str, str],
        rows_of: Callable[[str], tuple[Filter, Filter]],
    ) -> None:
        self.by, self.rows_of, self.calendar, self._topics = by, rows_of, calendar, topics
        self.names = [names.get(key, key) for key in counts.groups]
        self._width, self._cells = FIRST_TOPIC + 2 * len(topics), counts.cells()
        self._periods = calendar.periods_of(self._cells.day)

    @cached_property
    def totals(self) -> Integers:
        """`(2, groups, columns)`."""
        return self._cells.summed(self._cells.group, len(self.names), self._width)

    def between(self, start: int, stop: int) -> Integers:
        """The same for some of the periods."""
        return self._among((start <= self._periods) & (self._periods < stop))

    def split_at(self, day: int) -> tuple[Integers, Integers]:
        """The same from a day on, and for the dated texts before it."""
        is_later = self._cells.day >= day
        return self._among(is_later), self._among(~is_later & (self._periods >= 0))

    def _among(self, is_inside: NDArray[np.bool_]) -> Integers:
        rows = np.where(is_inside, self._cells.group, -1)
        return self._cells.summed(rows, len(self.names), self._width)

    def series(self, group: int) -> Integers:
        """`(2, periods, columns)`."""
        own = slice(*np.searchsorted(self._cells.group, [group, group + 1]))
        cells = Cells(*(column[own] for column in self._cells))
        return cells.summed(self._periods[own], len(self.calendar), self._width)

    def groups(self) -> list[Group]:
        """Those that have texts, in the order in which they were met."""
        found = []
        for at, (name, counts) in enumerate(zip(self.names, self.totals[0].tolist(), strict=True)):
            if counts[TEXTS]:
                rows = self.rows_of(name)[0]
                trend = self.trend(at, rows, every_topic=False) if self.calendar else []
                found.append(
                    Group(**self._subset(counts, True), filter=rows, name=name, trend=trend)
                )
        return found

    def trend(self, group: int, rows: Filter, every_topic: bool) -> list[Period]:
        series, calendar = self.series(group)[0], self.calendar
        filled = np.flatnonzero(series[:, TEXTS])
        return [
            Period(
                **self._subset(counts, every_topic),
                filter=rows.where(start=calendar.starts[at], end=calendar.ends[at]),
                start=calendar.starts[at],
                end=calendar.ends[at],
            )
            for at, counts in zip(filled.tolist(), series[filled].tolist(), strict=True)
        ]

    def _subset(self, counts: list[int], every_topic: bool) -> dict[str, Any]:
        complaints, mentions = (
            {
                topic: count
                for topic, count in zip(self._topics, counts[first::2], strict=True)
                if count or every_topic
            }
            for first in (FIRST_TOPIC + 1, FIRST_TOPIC)
        )
        share, interval = share_of(counts[COMPLAINTS], counts[TEXTS])
        return {
            "texts": counts[TEXTS],
            "complaints": counts[COMPLAINTS],
            "share": share,
            "interval": interval,
            "uncoded": counts[UNCODED],
            "topics": complaints,
            "mentions": mentions,
        }
