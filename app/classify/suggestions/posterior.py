"""A Gaussian process on the labelled rows: what it expects of others, and which would teach it."""

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from bushu.lexicon.features import Features

_NOISE = 0.3


class Posterior:
    """`targets` are ones and zeros, `(labelled rows, categories)`."""

    def __init__(self, labelled: Features, targets: NDArray) -> None:
        self._labelled = labelled
        kernel = labelled.kernel(labelled) + _NOISE * np.eye(len(labelled), dtype=np.float32)
        self._factor = linalg.cholesky(kernel, lower=True) if len(labelled) else kernel
        self._proportions = targets.sum(axis=0) / max(len(targets), 1)
        self._deviations = targets - self._proportions

    def means(self, rows: Features) -> NDArray:
        """`(rows, categories)`: near 1 where a category is expected, and near 0 where not."""
        weights = linalg.cho_solve((self._factor, True), self._deviations)
        return rows.kernel_times(self._labelled, weights) + self._proportions

    def most_informative(self, rows: Features, weights: NDArray, count: int) -> list[int]:
        """Each in turn is the row whose label would remove the most weighted variance from all.

        That favours typical rows over oddities, and passes over those like one already chosen.
        """
        covariance = rows.kernel(rows)
        if len(self._labelled):
            known = linalg.solve_triangular(self._factor, self._labelled.kernel(rows), lower=True)
            covariance -= known.T @ known
        chosen: list[int] = []
        for _ in range(min(count, len(rows))):
            variances = covariance.diagonal() + _NOISE
            gains = weights * (covariance**2 @ weights) / variances
            gains[chosen] = -1
            chosen.append(best := int(gains.argmax()))
            covariance -= np.outer(covariance[best], covariance[best] / variances[best])
        return chosen
