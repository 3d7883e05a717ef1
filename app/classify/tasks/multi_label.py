"""Any number of labels a text, each a yes or no of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from bushu.classify.results import (
    ClassScores,
    Evaluation,
    LabelScores,
    MultiLabelEvaluation,
    MultiLabelPrediction,
)
from bushu.classify.tasks.coverage import ConfidenceRanking
from bushu.classify.tasks.metrics import calibration_error, precision_recall_f1, wilson_interval
from bushu.classify.tasks.task import Floats, Task
from bushu.tables.label_lists import join_labels, split_labels

_CANDIDATE_THRESHOLDS = np.linspace(0.05, 0.8, 76)
# So many positive rows count as much as the probabilities' own forecast of F1.
_ROWS_TO_TRUST = 100


@dataclass(frozen=True)
class MultiLabel(Task):
    # A label is given from this probability on. By default, from one half.
    thresholds: tuple[float, ...] = ()

    name = "multi-label"
    multi_label = True
    activation = "sigmoid"
    loss_class = "BinaryCrossentropy"
    prediction_class = MultiLabelPrediction
    needs_calibration = True
    class_weight = "balanced"

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "thresholds", self.thresholds or (0.5,) * len(self.labels))
        if len(self.thresholds) != len(self.labels) or not all(0 < t < 1 for t in self.thresholds):
            raise ValueError("each label has a threshold between 0 and 1")

    def targets(self, truth: Sequence[str]) -> Floats:
        rows = {
            joined: np.isin(self.labels, split_labels(joined)) for joined in dict.fromkeys(truth)
        }
        return np.array([rows[joined] for joined in truth], np.float32)

    def probabilities(self, logits: NDArray) -> NDArray:
        return 1 / (1 + np.exp(-logits.clip(-60, 60)))

    def logits(self, probabilities: NDArray) -> NDArray:
        return np.log(probabilities + 1e-12) - np.log(1 - probabilities + 1e-7)

    def centred(self, logits: NDArray) -> NDArray:
        return logits

    @property
    def blank_probability(self) -> float:
        return 0.0

    def chosen(self, probabilities: NDArray) -> NDArray[np.bool_]:
        return probabilities >= np.array(self.thresholds, np.float32)

    def decide(self, probabilities: NDArray) -> tuple[list[str], NDArray]:
        chosen = self.chosen(probabilities)
        labels = [join_labels(compress(self.labels, row)) for row in chosen.tolist()]
        return labels, np.where(chosen, probabilities, 1 - probabilities).min(axis=1)

    def directions(self, probabilities: NDArray) -> tuple[NDArray[np.intp], Floats]:
        """Each label given. For a text with none, the reasons against its likeliest."""
        signs = self.chosen(probabilities).astype(np.float32)
        bare = np.flatnonzero(~signs.any(axis=1))
        signs[bare, probabilities[bare].argmax(axis=1)] = -1
        rows, columns = np.nonzero(signs)
        return rows, signs[rows] * (columns[:, None] == np.arange(len(self.labels)))

    def loss(self, probabilities: NDArray, targets: NDArray) -> float:
        yes, no = (np.log(each.clip(1e-7)) for each in (probabilities, 1 - probabilities))
        return float(-(targets * yes + (1 - targets) * no).sum(axis=1).mean())

    def loss_and_errors(self, logits: NDArray, targets: NDArray) -> tuple[float, NDArray]:
        loss = (np.logaddexp(0, logits) - targets * logits).sum()
        return loss, self.probabilities(logits) - targets

    def baseline(self, logits: NDArray, targets: NDArray) -> tuple[NDArray, NDArray]:
        """Each label's logits are centred between its two sides, where its odds are the prior's."""
        sides = [
            np.average(logits, 0, np.broadcast_to((w + 1e-9)[..., None], logits.shape))
            for w in (targets, 1 - targets)
        ]
        prevalence = (targets.sum(axis=0) + 0.5) / (len(targets) + 1)
        return (sides[0] + sides[1])[None] / 2, np.log(prevalence / (1 - prevalence))

    def smoothed(self, targets: NDArray, label_smoothing: float) -> NDArray:
        return targets * (1 - 2 * label_smoothing) + label_smoothing

    def evaluate(self, probabilities: NDArray, truth: Sequence[str]) -> Evaluation:
        named = {label for joined in set(truth) for label in split_labels(joined)}
        labels = (*self.labels, *sorted(named.difference(self.labels)))
        actual = MultiLabel(labels).targets(truth) > 0
        unknown = [(0, 0), (0, len(labels) - len(self.labels))]
        predicted = np.pad(self.chosen(probabilities), unknown)
        hits, rows, given = ((each).sum(0) for each in (actual & predicted, actual, predicted))
        classes: dict[str, ClassScores] = {
            labels[at]: _label_scores(int(hits[at]), int(rows[at]), int(given[at]), len(truth))
            for at in np.flatnonzero(rows + given)
        }
        correct = self.is_right(probabilities, truth)
        is_unknown = actual[:, len(self.labels) :].sum(axis=1) > 0
        accuracy = float(correct.mean())
        ranking = ConfidenceRanking(self.decide(probabilities)[1], correct, is_unknown)
        return MultiLabelEvaluation(
            rows=len(truth),
            accuracy=accuracy,
            accuracy_interval=wilson_interval(accuracy, len(truth)),
            macro_f1=float(np.mean([each.f1 for each in classes.values()] or [0])),
            loss=self.loss(np.pad(probabilities, unknown), actual),
            calibration_error=calibration_error(probabilities.ravel(), self.targets(truth).ravel()),
            labels=labels,
            classes=classes,
            confusion=None,
            coverage=ranking.table(),
            thresholds=ranking.safe_thresholds(),
            micro_f1=precision_recall_f1(hits.sum(), rows.sum(), given.sum())[2],
        )

    def is_right(self, probabilities: NDArray, truth: Sequence[str]) -> NDArray[np.bool_]:
        pairs = zip(self.decide(probabilities)[0], truth, strict=True)
        return np.array([set(split_labels(a)) == set(split_labels(b)) for a, b in pairs])

    def strata(self, targets: NDArray) -> NDArray[np.intp]:
        """Each text's rarest label, which a split is likeliest to lose."""
        rarity = 1 / targets.sum(axis=0).clip(1)
        return np.pad(targets * rarity, [(0, 0), (1, 0)]).argmax(axis=1)

    def count_columns(self, targets: Floats) -> Floats:
        """The last column counts every text, so a label's count can be read as a proportion."""
        return np.pad(targets, [(0, 0), (0, 1)], constant_values=1)

    @property
    def thresholds_by_label(self) -> dict[str, float]:
        return dict(zip(self.labels, self.thresholds, strict=True))

    def tuned(self, probabilities: NDArray, targets: NDArray) -> "MultiLabel":
        """The thresholds with the best F1.

        A few positive rows would pick one by luck. So each row's target is mixed with its
        calibrated probability, the more so the fewer they are.
        """
        thresholds = []
        for predicted, actual in zip(probabilities.T, targets.T, strict=True):
            trust = actual.sum() / (actual.sum() + _ROWS_TO_TRUST)
            expected = trust * actual + (1 - trust) * predicted
            given = predicted >= _CANDIDATE_THRESHOLDS[:, None]
            f1 = 2 * (given @ expected) / (given.sum(axis=1) + expected.sum() + 1e-9)
            best = _CANDIDATE_THRESHOLDS[f1 >= f1.max() - 1e-3]
            thresholds.append(round(float(np.median(best)), 3))
        return replace(self, thresholds=tuple(thresholds))


def _label_scores(hits: int, rows: int, given: int, total: int) -> LabelScores:
    confusion = [[total - rows - given + hits, given - hits], [rows - hits, hits]]
    return LabelScores(rows, *precision_recall_f1(hits, rows, given), confusion)
