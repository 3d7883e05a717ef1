"""The order in time of the files or sheets that are analysed together."""

import re
from typing import NamedTuple

import numpy as np

from bushu.analysis.records.record import UNREAD_DAY
from bushu.analysis.summary.counts import TEXTS, Cells, CrossCounts


class SourceOrder(NamedTuple):
    """`names` are those with texts, the latest last."""

    names: list[str]
    # False where they cover the same dates, as one sheet for each shop does.
    is_series: bool
    # Where all have dates, the day from which nearly all texts are the latest's.
    latest_start: int | None = None


def source_order(sources: CrossCounts, has_dates: bool) -> SourceOrder:
    """By their mean date where all have dates, and otherwise as they came."""
    cells = sources.cells()
    cells, size = cells.take(cells.column == TEXTS), len(sources.groups)
    dated = cells.take((cells.day > UNREAD_DAY) & has_dates)
    texts, dated_texts = (np.bincount(each.group, each.rows, size) for each in (cells, dated))
    places = {name: at for name, at in sources.groups.items() if texts[at] and name}
    if len(places) < 2 or not all(dated_texts[at] for at in places.values()):
        return SourceOrder(_by_their_numbers(list(places)), len(places) > 1)
    days = np.bincount(dated.group, dated.rows * dated.day, size) / np.maximum(dated_texts, 1)
    names = sorted(places, key=lambda name: (days[places[name]], name))
    is_latest = dated.group == places[names[-1]]
    latest, earlier = dated.take(is_latest), dated.take(~is_latest)
    start = _day_at(latest, 0.02)
    return SourceOrder(
        names,
        _day_at(latest, 0.5) >= _day_at(earlier, 0.8),
        start if start > _day_at(earlier, 0.9) else None,
    )


def _day_at(cells: Cells, quantile: float) -> int:
    return int(np.quantile(cells.day, quantile, weights=cells.rows, method="inverted_cdf"))


def _by_their_numbers(names: list[str]) -> list[str]:
    """A shell lists 10月 before 9月. Any other order is the user's own."""
    if names != sorted(names) or len({re.sub(r"\d+", "0", name) for name in names}) != 1:
        return names
    numbers = {name: list(map(int, re.findall(r"\d+", name))) for name in names}
    ordered = sorted(names, key=numbers.__getitem__)
    months = [own[0] for own in map(numbers.__getitem__, ordered) if len(own) == 1]
    if ordered == names or len(months) < len(names) or months[-1] > 12:
        return ordered
    # Months with no year start after their longest gap: 11, 12, 1.
    first = int(np.diff(months, prepend=months[-1] - 12).argmax())
    return ordered[first:] + ordered[:first]
