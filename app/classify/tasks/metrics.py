"""Scores that both tasks use, in NumPy so that the base install has them."""

import numpy as np
from numpy.typing import NDArray


def precision_recall_f1(hits: float, actual: float, predicted: float) -> tuple[float, float, float]:
    precision, recall = hits / max(predicted, 1), hits / max(actual, 1)
    return float(precision), float(recall), float(2 * hits / max(actual + predicted, 1))


def wilson_interval(proportion: float, rows: int) -> tuple[float, float]:
    """The range that holds the true proportion 95 times in 100."""
    shrinkage = 1.96**2 / rows
    centre = (proportion + shrinkage / 2) / (1 + shrinkage)
    margin = (shrinkage * proportion * (1 - proportion) + shrinkage**2 / 4) ** 0.5 / (1 + shrinkage)
    return max(centre - margin, 0.0), min(centre + margin, 1.0)


def calibration_error(confidence: NDArray, correct: NDArray, bins: int = 15) -> float:
    """The mean gap between confidence and accuracy, over equally wide bins of confidence."""
    chosen = np.minimum(confidence * bins, bins - 1).astype(int)
    return float(np.abs(np.bincount(chosen, confidence - correct)).sum() / len(correct))
