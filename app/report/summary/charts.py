"""Geometry for a summary's charts, in percent of the plot, so that text keeps its size."""

import math
from dataclasses import dataclass
from datetime import date

from bushu.analysis.summary.periods import period_number
from bushu.analysis.summary.results import Finding, Group, Period, Summary
from bushu.classify.tasks.metrics import wilson_interval

# The share among fewer texts is mostly noise, and would set the scale.
FEWEST_TEXTS = 10
_MOST_X_TICKS = 4


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    low: float
    high: float
    period: Period


@dataclass(frozen=True)
class TrendChart:
    runs: list[list[Point]]  # the line breaks where periods have no texts
    levels: list[tuple[float, float, float, Finding]]  # from x, to x, and y: a finding's two sides
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def scale(highest: float, most_steps: int = 4) -> list[float]:
    """Round shares from 0 to one that is no lower than `highest`."""
    steps = (size * 10**power for power in range(-3, 1) for size in (1, 2, 2.5, 5))
    step = next(step for step in steps if highest <= most_steps * step + 1e-9)
    return [step * number for number in range(max(math.ceil(highest / step - 1e-9), 1) + 1)]


def tick_label(share: float) -> str:
    return f"{round(100 * share, 2):g}%"


def charted_periods(trend: list[Period]) -> list[Period]:
    full = [period for period in trend if period.texts >= FEWEST_TEXTS]
    return full if len(full) > 1 and 2 * len(full) >= len(trend) else trend


def trend_chart(summary: Summary, topic: str | None, group: Group | None = None) -> TrendChart:
    periods = charted_periods(group.trend if group else summary.trend)
    scope = (group.filter.by, group.name) if group else (None, None)
    first, last = (_number(summary, period.start) for period in (periods[0], periods[-1]))
    shares = [period.count(topic, summary.measure) / period.texts for period in periods]
    intervals = [wilson_interval(s, p.texts) for s, p in zip(shares, periods, strict=True)]
    # One wide interval is cut off at the top, or the line would lie flat.
    highest = min(max(high for _, high in intervals), 1.3 * max(shares))
    ticks = scale(highest, 4 if topic is None else 3)

    def across(day: date, shift: float = 0.5) -> float:
        place = (_number(summary, day) - first + shift) / (last - first + 1)
        return round(100 * min(max(place, 0), 1), 2)

    def down(share: float) -> float:
        return round(100 * max(1 - share / ticks[-1], 0), 2)

    runs: list[list[Point]] = []
    for period, share, (low, high) in zip(periods, shares, intervals, strict=True):
        if not runs or (period.start - runs[-1][-1].period.end).days > 1:
            runs.append([])
        runs[-1].append(Point(across(period.start), down(share), down(low), down(high), period))
    levels = []
    for each in summary.findings:
        if (
            (each.topic, each.by, each.group) == (topic, *scope)
            and each.start
            and each.end
            and each.other_start
        ):
            start = across(each.start, 0)
            levels.append((start, across(each.end, 1), down(each.share), each))
            if each.kind != "peak":
                levels.append((across(each.other_start, 0), start, down(each.other_share), each))
    return TrendChart(
        runs,
        levels,
        [
            (across(day), _tick_name(summary, day))
            for day in _x_ticks(summary, periods, first, last)
        ],
        [(down(tick), tick_label(tick)) for tick in ticks],
    )


def _x_ticks(summary: Summary, periods: list[Period], first: int, last: int) -> list[date]:
    per_year = {"quarter": 4, "year": 1}.get(summary.period or "", 12)
    sizes = [size for size in (1, 2, 3, 4, 6) if per_year % size == 0]
    sizes += range(per_year, 10_000, per_year)
    step = next(size for size in sizes if last - first < size * (_MOST_X_TICKS + 0.5))
    days = [period.start for period in periods if _number(summary, period.start) % step == 0]
    return days or [periods[0].start]


def _tick_name(summary: Summary, day: date) -> str:
    if summary.period == "week":
        return f"{day.month}/{day.day}"
    return str(day.year) if summary.period == "year" else f"{day.year}/{day.month}"


def _number(summary: Summary, day: date) -> int:
    return period_number(day, summary.period or "month")
