"""Tests of proportions, which hold for small groups and rare topics too."""

from math import erfc, inf, lgamma, log, pi, sqrt

import numpy as np
from numpy.typing import NDArray

from bushu.classify.tasks.metrics import wilson_interval


def log_fisher_p(hits: int, rows: int, other_hits: int, other_rows: int) -> float:
    """Fisher's one-sided test that the first share is the higher, as the logarithm of p.

    Where it is not the higher, p is given as 1. The logarithm still ranks what would round to 0.
    """
    if hits * other_rows <= other_hits * rows:
        return 0.0
    log_first = (
        _log_choose(rows, hits)
        + _log_choose(other_rows, other_hits)
        - _log_choose(rows + other_rows, hits + other_hits)
    )
    # The hypergeometric tail, relative to its first term. Each term gives the next.
    total = term = 1.0
    while hits < rows and other_hits and term > 1e-12 * total:
        term *= (rows - hits) * other_hits / ((hits + 1) * (other_rows - other_hits + 1))
        total += term
        hits, other_hits = hits + 1, other_hits - 1
    return min(log_first + log(total), 0.0)


def _log_choose(total: int, chosen: int) -> float:
    return lgamma(total + 1) - lgamma(chosen + 1) - lgamma(total - chosen + 1)


def z_scores(hits: NDArray, rows: NDArray, all_hits: NDArray, all_rows: NDArray) -> NDArray:
    """Some rows against all the others. It only picks which comparisons deserve the exact test."""
    mean = all_hits / np.maximum(all_rows, 1)
    variance = mean * (1 - mean) * rows * (all_rows - rows) / np.maximum(all_rows, 1)
    return (hits - rows * mean) / np.sqrt(np.maximum(variance, 1e-9))


def trend_z_scores(hits: NDArray, rows: NDArray, times: NDArray) -> NDArray:
    """Cochran and Armitage's test, for each column of `hits`. Its rows are the periods."""
    centred = times - rows @ times / rows.sum()
    mean = hits.sum(axis=0) / rows.sum()
    return centred @ hits / np.sqrt(np.maximum(mean * (1 - mean) * (rows @ centred**2), 1e-9))


def log_trend_p(hits: NDArray, rows: NDArray, times: NDArray) -> float:
    """One-sided, for a straight line in the log odds, as the logarithm of p.

    The score test alone is too bold for a rare topic, so the likelihood ratio must agree with it.
    """
    design = np.stack([np.ones(len(rows)), (times - times.mean()) / times.std()], axis=1)
    mean = hits.sum() / rows.sum()
    flat = weights = np.array([log(mean / (1 - mean)), 0.0])
    for _ in range(12):
        fitted = 1 / (1 + np.exp(-(design @ weights).clip(-30, 30)))
        curvature = design.T * (rows * fitted * (1 - fitted)) @ design + 1e-6 * np.eye(2)
        weights = weights + np.linalg.solve(curvature, design.T @ (hits - rows * fitted)).clip(
            -1, 1
        )
    best, null = (
        hits @ (design @ each) - rows @ np.logaddexp(0, design @ each) for each in (weights, flat)
    )
    z = min(sqrt(max(2 * (best - null), 0)), abs(trend_z_scores(hits[:, None], rows, times)[0]))
    return log(erfc(z / sqrt(2)) / 2) if z < 30 else -z * z / 2 - log(z * sqrt(2 * pi))


def difference_within(
    hits: NDArray, rows: NDArray, other_hits: NDArray, other_rows: NDArray
) -> tuple[float, float]:
    """Mantel and Haenszel's difference of proportions within groups, and its standard error."""
    both = np.maximum(rows + other_rows, 1)
    weights, pooled = rows * other_rows / both, (hits + other_hits + 0.5) / (both + 1)
    if not weights.any():
        return 0.0, inf
    difference = ((hits * other_rows - other_hits * rows) / both).sum() / weights.sum()
    return difference, sqrt(weights @ (pooled * (1 - pooled))) / weights.sum()


def share_of(count: int, texts: int) -> tuple[float, tuple[float, float]]:
    """With Wilson's interval, at 95%."""
    if not texts:
        return 0.0, (0.0, 1.0)
    low, high = wilson_interval(count / texts, texts)
    return count / texts, (round(low, 6), round(high, 6))
