"""Days gathered into weeks, months, quarters or years: enough to show a trend, and few to read."""

from datetime import date, timedelta
from typing import Literal

import numpy as np

from bushu.analysis.records.record import UNREAD_DAY
from bushu.analysis.summary.counts import Integers

Unit = Literal["week", "month", "quarter", "year"]
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
# The longest span, in days, that each unit is used for.
_LONGEST: dict[Unit, int] = {"week": 119, "month": 1096, "quarter": 3653}
_EPOCH = date(1970, 1, 1).toordinal()


def unit_for(days: Integers, texts: Integers) -> Unit:
    """`days` are ordinals in order, each with its number of texts."""
    # A few mistyped years do not lengthen the span.
    first, last = days[np.searchsorted(texts.cumsum(), np.array([0.01, 0.99]) * texts.sum())]
    units = [unit for unit, most in _LONGEST.items() if last - first <= most]
    unit: Unit = units[0] if units else "year"
    only_months = (first_days(days, "month") == days).all()
    return "month" if unit == "week" and only_months else unit


def first_days(days: Integers, unit: Unit) -> Integers:
    """Of the period that each day is in. What stands for no date stays as it is."""
    if unit == "week":
        firsts = days - (days - 1) % 7
    else:
        months = (days - _EPOCH).astype("M8[D]").astype("M8[M]").astype(np.int64)
        months -= months % MONTHS_IN[unit]
        firsts = months.astype("M8[M]").astype("M8[D]").astype(np.int64) + _EPOCH
    return np.where(days > UNREAD_DAY, firsts, days)


def coarsened(days: Integers) -> Integers:
    """Fewer distinct days, each still in its own week and its own month."""
    return np.maximum(first_days(days, "week"), first_days(days, "month"))


def last_day(first: date, unit: Unit) -> date:
    if unit == "week":
        return first + timedelta(days=6)
    years, month = divmod(first.month - 1 + MONTHS_IN[unit], 12)
    return date(first.year + years, month + 1, 1) - timedelta(days=1)


def period_number(day: date, unit: Unit) -> int:
    """Periods since the calendar began."""
    if unit == "week":
        return (day.toordinal() - 1) // 7
    return (12 * day.year + day.month - 1) // MONTHS_IN[unit]
