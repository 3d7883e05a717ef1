"""Scores for predictions against true labels, in NumPy so that the base install has them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class ClassScores:
    rows: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Evaluation:
    """Shares run from 0 to 1. `confusion[i][j]` counts rows of `labels[i]` called `labels[j]`."""

    rows: int
    accuracy: float
    accuracy_interval: tuple[float, float]
    macro_f1: float
    loss: float
    calibration_error: float
    labels: tuple[str, ...]
    classes: dict[str, ClassScores]
    confusion: list[list[int]]


def evaluate_scores(scores: NDArray, labels: Sequence[str], truth: Sequence[str]) -> Evaluation:
    """`scores` has a column for each of `labels`. A true label outside them is always missed."""
    labels = (*labels, *sorted(set(truth).difference(labels)))
    number = {label: index for index, label in enumerate(labels)}
    actual, guessed = np.array([number[label] for label in truth]), scores.argmax(axis=1)
    confusion = np.zeros((len(labels), len(labels)), dtype=int)
    np.add.at(confusion, (actual, guessed), 1)
    hits, true_rows, guessed_rows = confusion.diagonal(), confusion.sum(1), confusion.sum(0)
    classes = {
        label: ClassScores(
            rows=int(true_rows[at]),
            precision=float(hits[at] / max(guessed_rows[at], 1)),
            recall=float(hits[at] / max(true_rows[at], 1)),
            f1=float(2 * hits[at] / (true_rows[at] + guessed_rows[at])),
        )
        for at, label in enumerate(labels)
        if true_rows[at] + guessed_rows[at]
    }
    correct = actual == guessed
    return Evaluation(
        rows=len(truth),
        accuracy=float(correct.mean()),
        accuracy_interval=wilson_interval(float(correct.mean()), len(truth)),
        macro_f1=float(np.mean([each.f1 for each in classes.values()])),
        loss=log_loss(np.pad(scores, [(0, 0), (0, len(labels) - scores.shape[1])]), actual),
        calibration_error=calibration_error(scores.max(axis=1), correct),
        labels=labels,
        classes=classes,
        confusion=confusion.tolist(),
    )


def log_loss(scores: NDArray, classes: NDArray) -> float:
    return float(-np.log(scores[np.arange(len(classes)), classes].clip(1e-7)).mean())


def wilson_interval(share: float, rows: int) -> tuple[float, float]:
    """The range that holds the true share 95 times in 100."""
    pull = 1.96**2 / rows
    middle = (share + pull / 2) / (1 + pull)
    reach = (pull * share * (1 - share) + pull**2 / 4) ** 0.5 / (1 + pull)
    return max(middle - reach, 0.0), min(middle + reach, 1.0)


def calibration_error(confidence: NDArray, correct: NDArray, bins: int = 15) -> float:
    """The mean gap between confidence and accuracy, over equally wide bins of confidence."""
    chosen = np.minimum(confidence * bins, bins - 1).astype(int)
    return float(np.abs(np.bincount(chosen, confidence - correct)).sum() / len(correct))
