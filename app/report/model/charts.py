"""Geometry for the report's line charts. They are SVG, so the browser's fonts draw every glyph."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

Points = Sequence[tuple[float, float]]

LEFT, RIGHT, TOP, BOTTOM = 52, 440, 12, 190


@dataclass(frozen=True)
class Chart:
    lines: dict[str, list[tuple[float, float]]]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def line_chart(lines: Mapping[str, Points], x_format: str, y_format: str, x_step: float) -> Chart:
    xs, ys = zip(*(point for line in lines.values() for point in line), strict=True)
    x_values, y_values = _ticks(min(xs), max(xs), x_step), _ticks(min(ys), max(ys), 0.01)

    def across(x: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * _place(x, x_values), 1)

    def down(y: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * _place(y, y_values), 1)

    return Chart(
        {name: [(across(x), down(y)) for x, y in line] for name, line in lines.items()},
        [(across(x), format(x, x_format)) for x in x_values],
        [(down(y), format(y, y_format)) for y in y_values],
    )


def _ticks(low: float, high: float, least_step: float) -> list[float]:
    steps = (least_step * size * 10**power for power in range(9) for size in (1, 2, 5))
    step = next(step for step in steps if high - low <= 7 * step)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return [step * number for number in range(min(first, last - 1), last + 1)]


def _place(value: float, ticks: Sequence[float]) -> float:
    return (value - ticks[0]) / (ticks[-1] - ticks[0])
