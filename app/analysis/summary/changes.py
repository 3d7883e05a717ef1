"""When a share changed: a step, a peak or a slow drift in one series of periods."""

from math import log
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.summary.statistics import log_fisher_p, log_trend_p, trend_z_scores, z_scores

# With very many rows, a difference too small to act on is beyond chance too.
SMALLEST_ODDS_RATIO = 1.1
FEWEST_HITS = 3
_FEWEST_HITS_FOR_DRIFT = 10
# A z-score is only near the exact test, so it passes over what falls well short.
_SCREENING = 0.75
_EXACT_TESTS = 3


class Change(NamedTuple):
    """Periods `start:stop` against the others from `other_start`, to the end only for a peak."""

    log_p: float
    kind: Literal["rise", "fall", "peak"]
    other_start: int
    start: int
    stop: int
    is_gradual: bool = False


def comparisons_in(periods: int) -> int:
    """A rise and a fall at each boundary and as a drift, and a peak in each inner period."""
    return max(3 * periods - 4, 0) + 2 * (periods > 2)


def least_z(alpha: float) -> float:
    return -_SCREENING * NormalDist().inv_cdf(alpha)


def log_p_higher(hits: int, rows: int, other_hits: int, other_rows: int) -> float:
    """Zero unless the first share is higher by enough to matter."""
    if hits * (other_rows - other_hits) <= SMALLEST_ODDS_RATIO * other_hits * (rows - hits):
        return 0.0
    return log_fisher_p(int(hits), int(rows), int(other_hits), int(other_rows))


def find_changes(
    hits: NDArray, rows: NDArray, times: NDArray, alpha: float
) -> list[tuple[int, Change]]:
    """For each column of `hits`, whose rows are the periods. `alpha` is what each column may spend.

    Half of it goes to the drift, and half to the many steps and peaks. `log_p` allows for that.
    """
    if len(rows) < 2 or not rows.sum():
        return []
    steps, peaks = _z_scores(hits, rows)
    is_promising = np.maximum(abs(steps).max(axis=0), peaks.max(axis=0)) > least_z(
        alpha / _step_cost(len(rows))
    )
    is_promising |= abs(trend_z_scores(hits, rows, times)) > least_z(alpha / 4)
    return [
        (column, change)
        for column in np.flatnonzero(is_promising & (hits.sum(axis=0) >= FEWEST_HITS)).tolist()
        for change in _changes(hits[:, column], rows, times, log(alpha))
    ]


def _step_cost(periods: int) -> int:
    return (3 * periods - 4) * (2 if periods > 2 else 1)


def _z_scores(hits: NDArray, rows: NDArray) -> tuple[NDArray, NDArray]:
    """Of the periods from each one on, and of each one alone."""
    later_hits, later_rows = hits[::-1].cumsum(axis=0)[::-1], rows[::-1].cumsum()[::-1, None]
    peaks = z_scores(hits, rows[:, None], later_hits[0], later_rows[0])
    peaks[[0, -1]] = 0
    return z_scores(later_hits, later_rows, later_hits[0], later_rows[0]), peaks


def _changes(hits: NDArray, rows: NDArray, times: NDArray, log_alpha: float) -> list[Change]:
    """The strongest change, and a later one of another kind, such as a fresh rise after a fall."""
    cost = log(_step_cost(len(rows)))
    first, drift = _strongest(hits, rows, 0, cost), _drift(hits, rows, times)
    if drift and drift.log_p < min(first.log_p, log_alpha):
        return [drift]
    if first.log_p > log_alpha:
        return []
    later = _strongest(hits, rows, first.start + (first.kind == "peak"), cost)
    if later.log_p > log_alpha or later.kind == first.kind:
        return [first]
    if {first.kind, later.kind} == {"rise", "fall"}:
        # The first change lasted only until the second.
        first = first._replace(stop=later.start)
    return [first, later]


def _strongest(hits: NDArray, rows: NDArray, since: int, cost: float) -> Change:
    hits, rows, end = hits[since:], rows[since:], len(rows)
    steps, peaks = (each[:, 0] for each in _z_scores(hits[:, None], rows))
    found = [Change(0.0, "rise", since, since, end)]
    kinds: list[Literal["rise", "fall", "peak"]] = ["rise", "fall", "peak"]
    for kind, scores in zip(kinds, (steps, -steps, peaks), strict=True):
        for at in np.argsort(-scores, kind="stable")[:_EXACT_TESTS].tolist():
            if scores[at] > 1:
                stop = at + 1 if kind == "peak" else len(rows)
                log_p = _log_p(hits, rows, at, stop, kind == "fall")
                found.append(Change(log_p + cost, kind, since, since + at, since + stop))
    return min(found)


def _log_p(hits: NDArray, rows: NDArray, start: int, stop: int, is_lower: bool) -> float:
    own = hits[start:stop].sum(), rows[start:stop].sum()
    others = hits.sum() - own[0], rows.sum() - own[1]
    return log_p_higher(*others, *own) if is_lower else log_p_higher(*own, *others)


def _drift(hits: NDArray, rows: NDArray, times: NDArray) -> Change | None:
    if np.count_nonzero(rows) < 3 or min(hits.sum(), (rows - hits).sum()) < _FEWEST_HITS_FOR_DRIFT:
        return None
    is_fall = trend_z_scores(hits[:, None], rows, times)[0] < 0
    # It is told as an earlier part against a later one, neither of them small if that can be.
    earlier = (rows.cumsum() - rows) / rows.sum()
    scores = _z_scores(hits[:, None], rows)[0][:, 0] * (-1 if is_fall else 1)
    start = int(np.argmax(scores * np.where(abs(earlier - 0.5) <= 0.25, 1, 0.1)))
    if not _log_p(hits, rows, start, len(rows), is_fall):
        return None
    log_p = log_trend_p(hits, rows, times) + log(4)
    # Where one step tells it better, it is no drift, though the drift's test is what showed it.
    is_gradual = abs(trend_z_scores(hits[:, None], rows, times)[0]) > scores.max()
    return Change(log_p, "fall" if is_fall else "rise", 0, start, len(rows), bool(is_gradual))
