"""An exact test, which holds for small groups and rare topics too."""

from math import lgamma, log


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
