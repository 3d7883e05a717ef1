"""Days gathered into months, or into weeks where there are too few months to show a trend."""

from bisect import bisect_left
from calendar import monthrange
from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import date, timedelta
from itertools import accumulate
from typing import Literal

from bushu.analysis.tally import TEXTS, Mark

Unit = Literal["month", "week"]
MOST_DAYS_BY_WEEK = 120


def unit_for(days: Mapping[date, Counter[Mark]]) -> Unit:
    if all(day.day == 1 for day in days):  # the cells held only months
        return "month"
    ordered = sorted(days)
    texts = list(accumulate(days[day][TEXTS] for day in ordered))
    # A few mistyped years do not lengthen the span.
    first, last = (ordered[bisect_left(texts, share * texts[-1])] for share in (0.01, 0.99))
    return "week" if (last - first).days < MOST_DAYS_BY_WEEK else "month"


def gather(
    days: Mapping[date, Counter[Mark]], unit: Unit
) -> list[tuple[tuple[date, date], Counter[Mark]]]:
    """The first and last day of each period that has texts, in order, with its counts."""
    periods: defaultdict[tuple[date, date], Counter[Mark]] = defaultdict(Counter)
    for day in sorted(days):
        if unit == "week":
            monday = day - timedelta(days=day.weekday())
            bounds = monday, monday + timedelta(days=6)
        else:
            bounds = day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1])
        periods[bounds].update(days[day])
    return list(periods.items())
