"""One label a text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bushu.classify.results import ClassScores, Evaluation, Prediction
from bushu.classify.tasks.coverage import ConfidenceRanking
from bushu.classify.tasks.metrics import calibration_error, precision_recall_f1, wilson_interval
from bushu.classify.tasks.task import Floats, Task


@dataclass(frozen=True)
class SingleLabel(Task):
    name = "single-label"
    multi_label = False
    activation = "softmax"
    loss_class = "CategoricalCrossentropy"
    prediction_class = Prediction
    needs_calibration = False
    class_weight = None

    def targets(self, truth: Sequence[str]) -> Floats:
        columns = {label: at for at, label in enumerate(self.labels)}
        one_hot = np.eye(len(columns) + 1, len(columns), dtype=np.float32)
        return one_hot[[columns.get(label, -1) for label in truth]]

    def probabilities(self, logits: NDArray) -> NDArray:
        exponentials = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return exponentials / exponentials.sum(axis=-1, keepdims=True)

    def logits(self, probabilities: NDArray) -> NDArray:
        return np.log(probabilities + 1e-12)

    def centred(self, logits: NDArray) -> NDArray:
        # Of all the numbers that could be taken off each row, this one leaves the most zeros.
        two = len(self.labels) == 2
        return logits - (logits[:, :1] if two else np.median(logits, axis=1, keepdims=True))

    @property
    def blank_probability(self) -> float:
        return 1 / len(self.labels)

    def chosen(self, probabilities: NDArray) -> NDArray[np.bool_]:
        return probabilities.argmax(axis=1)[:, None] == np.arange(len(self.labels))

    def decide(self, probabilities: NDArray) -> tuple[list[str], NDArray]:
        best = probabilities.argmax(axis=1).tolist()
        return list(map(self.labels.__getitem__, best)), probabilities.max(axis=1)

    def directions(self, probabilities: NDArray) -> tuple[NDArray[np.intp], Floats]:
        """The likeliest label's logit against those of the others, weighed by their likelihood."""
        chosen = self.chosen(probabilities)
        others = np.where(chosen, 0, probabilities.astype(np.float64) + 1e-12)
        directions = chosen - others / others.sum(axis=1, keepdims=True)
        return np.arange(len(directions)), directions.astype(np.float32)

    def loss(self, probabilities: NDArray, targets: NDArray) -> float:
        # A label that the model lacks has no column, and costs as much as any sure mistake.
        unknown = 1 - targets.sum(axis=1)
        logs = (targets * np.log(probabilities.clip(1e-7))).sum(axis=1) + unknown * np.log(1e-7)
        return float(-logs.mean())

    def loss_and_errors(self, logits: NDArray, targets: NDArray) -> tuple[float, NDArray]:
        shifted = logits - logits.max(axis=1, keepdims=True)
        logs = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
        return -(targets * logs).sum(), np.exp(logs) - targets

    def baseline(self, logits: NDArray, targets: NDArray) -> tuple[NDArray, NDArray]:
        return logits.mean(axis=1, keepdims=True), np.zeros(len(self.labels))

    def smoothed(self, targets: NDArray, label_smoothing: float) -> NDArray:
        each_other = label_smoothing / (len(self.labels) - 1)
        return targets * (1 - label_smoothing) + (1 - targets) * each_other

    def evaluate(self, probabilities: NDArray, truth: Sequence[str]) -> Evaluation:
        labels = (*self.labels, *sorted(set(truth).difference(self.labels)))
        numbers = {label: at for at, label in enumerate(labels)}
        actual, predicted = np.array([numbers[label] for label in truth]), probabilities.argmax(1)
        confusion = np.zeros((len(labels), len(labels)), dtype=int)
        np.add.at(confusion, (actual, predicted), 1)
        totals = zip(confusion.diagonal(), confusion.sum(1), confusion.sum(0), strict=True)
        classes = {
            label: ClassScores(int(rows), *precision_recall_f1(hits, rows, given))
            for label, (hits, rows, given) in zip(labels, totals, strict=True)
            if rows + given
        }
        correct = actual == predicted
        ranking = ConfidenceRanking(probabilities.max(axis=1), correct, actual >= len(self.labels))
        return Evaluation(
            rows=len(truth),
            accuracy=float(correct.mean()),
            accuracy_interval=wilson_interval(float(correct.mean()), len(truth)),
            macro_f1=float(np.mean([each.f1 for each in classes.values()])),
            loss=self.loss(probabilities, self.targets(truth)),
            calibration_error=calibration_error(probabilities.max(axis=1), correct),
            labels=labels,
            classes=classes,
            confusion=confusion.tolist(),
            coverage=ranking.table(),
            thresholds=ranking.safe_thresholds(),
        )

    def strata(self, targets: NDArray) -> NDArray[np.intp]:
        return targets.argmax(axis=1)

    def count_columns(self, targets: Floats) -> Floats:
        return targets

    @property
    def binary_problems(self) -> Sequence[int]:
        return [1] if len(self.labels) == 2 else range(len(self.labels))
