"""How accurate a model is on its surest rows, and from which confidence it can be relied on."""

import math

import numpy as np
from numpy.typing import NDArray

from bushu.classify.results import Coverage, SafeThreshold

_TARGETS, _CONFIDENCE_LEVEL = (0.9, 0.95, 0.99), 0.95
_COVERAGES = (1.0, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01)
_STARTS = 4


class ConfidenceRanking:
    """Scored rows, surest first. `is_unknown` marks those with a label that the model lacks."""

    def __init__(self, confidence: NDArray, is_right: NDArray, is_unknown: NDArray) -> None:
        order = np.argsort(-confidence, kind="stable")
        ranked = confidence[order]
        # Thresholds are short decimals, so that `--min-confidence` with one gives these counts.
        steps = np.where(ranked < 0.99, 1e3, 1e5)
        self._thresholds = np.unique(np.floor(ranked * steps) / steps)[::-1]
        self._rows = np.searchsorted(-ranked, -self._thresholds.astype(ranked.dtype), "right")
        self._errors = np.cumsum(~is_right[order])[self._rows - 1]
        self._unknown = np.cumsum(is_unknown[order])[self._rows - 1]

    def table(self) -> tuple[Coverage, ...]:
        """From all the rows down to the surest hundredth."""
        places = np.searchsorted(self._rows, np.multiply(_COVERAGES, self._rows[-1]))
        return tuple(map(self._coverage, dict.fromkeys(places.tolist())))

    def safe_thresholds(self) -> tuple[SafeThreshold, ...]:
        return tuple(map(self._safe_threshold, _TARGETS))

    def _safe_threshold(self, target: float) -> SafeThreshold:
        """The lowest threshold that an exact binomial test shows to hold the target.

        Of many thresholds, one would pass by luck. So they are tested in order, from a few
        starts that divide the risk among them, and each run ends at its first failure.
        """
        risk, total = (1 - _CONFIDENCE_LEVEL) / _STARTS, int(self._rows[-1])
        # With fewer rows, not even a perfect score passes.
        fewest = min(math.ceil(math.log(risk) / math.log(target)), total)
        starts = np.searchsorted(self._rows, np.geomspace(fewest, total, _STARTS).round())
        best = -1
        for place in starts.tolist():
            place = max(place, best + 1)
            while place < len(self._rows) and self._p_value(place, target) <= risk:
                best, place = place, place + 1
        if best < 0:
            return SafeThreshold(target, _CONFIDENCE_LEVEL, None, 0.0, None)
        found = self._coverage(best)
        return SafeThreshold(
            target, _CONFIDENCE_LEVEL, found.threshold, found.coverage, found.accuracy
        )

    def _p_value(self, place: int, target: float) -> float:
        """The chance of so few errors, were the true accuracy only `target`."""
        rows, errors = int(self._rows[place]), np.arange(self._errors[place])
        ratios = np.log((rows - errors) / (errors + 1) * (1 - target) / target)
        return float(np.exp(rows * math.log(target) + np.append(0, np.cumsum(ratios))).sum())

    def _coverage(self, place: int) -> Coverage:
        rows, unknown = int(self._rows[place]), int(self._unknown[-1])
        return Coverage(
            threshold=float(self._thresholds[place]),
            rows=rows,
            coverage=rows / int(self._rows[-1]),
            accuracy=1 - int(self._errors[place]) / rows,
            unknown_passed=1 - int(self._unknown[place]) / unknown if unknown else None,
        )
