"""How far to trust a model, in sentences."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bushu.classify.diagnostics import mostly_missed
from bushu.classify.results import Evaluation, LabelScores
from bushu.classify.tasks.metrics import precision_recall_f1, wilson_interval
from bushu.core.messages import Listed, Message

# Closer scores look the same in the report.
_LEVEL = 0.0005


class Verdict:
    """It judges by micro F1, which with one label a text is the accuracy.

    Attributes:
        baseline: The score of the best answer that ignores the text.
    """

    def __init__(self, result: Evaluation) -> None:
        self._result, self._multi_label = result, result.confusion is None
        self.score = result.micro_f1
        rows = np.array([each.rows for each in result.classes.values()], int)
        if self._multi_label:
            self.interval, self.baseline = _f1_interval(result), _constant_f1(rows, result.rows)
        else:
            self.interval, self.baseline = result.accuracy_interval, rows.max() / result.rows

    @property
    def tone(self) -> str:
        if self.score < self.baseline - _LEVEL:
            return "negative"
        return "positive" if self.interval[0] > self.baseline else "warning"

    def headline(self) -> Message:
        if not self._multi_label:
            return Message(
                "The model is right about {times} times in 100.", times=_in_100(self.score)
            )
        hits, missed, wrong = _decisions(self._result)
        precision, recall, _ = precision_recall_f1(hits, hits + missed, hits + wrong)
        return Message(
            "The model finds {recall}% of the true labels, and {precision}% of those it gives "
            "are right.",
            recall=_in_100(recall),
            precision=_in_100(precision),
        )

    def comparisons(self, svm: Evaluation | None) -> list[Message]:
        sentences = [self._against_baseline()]
        if svm is not None:
            sentences.append(self._against_svm(svm.micro_f1))
        if self.interval[1] - self.interval[0] > 0.1:
            sentences.append(Message("With so few rows, these figures are rough."))
        return sentences

    def cautions(self, known: Sequence[str], seen_proportion: float) -> list[Message]:
        """What the headline hides."""
        classes = self._result.classes
        sentences, truth = [], {label for label, each in classes.items() if each.rows}
        if seen_proportion:
            sentences.append(
                Message(
                    "These figures are too high: the model, or one that it started from, was "
                    "trained on about {share:.0%} of these texts.",
                    share=seen_proportion,
                )
            )
        own = {label: each for label, each in classes.items() if label in known}
        if missed := mostly_missed(replace(self._result, classes=own)):
            sentences.append(missed)
        if unchecked := Listed(sorted(set(known) - truth)):
            sentences.append(
                Message("No row of {labels} was among those scored.", labels=unchecked)
            )
        if unknown := Listed(sorted(truth.difference(known))):
            sentences.append(
                Message(
                    "The model has no class {labels}, and misses every such row.", labels=unknown
                )
            )
        return sentences

    def _against_baseline(self) -> Message:
        guess = (
            Message("giving every text the same labels")
            if self._multi_label
            else Message("always giving the commonest label")
        )
        if self.tone == "negative":
            return Message(
                "It is worse than {guess}. Do not rely on it: add rows, or check the labels.",
                guess=guess,
            )
        if self.tone == "warning":
            return Message(
                "It is not clearly better than {guess}. Do not rely on it yet: add rows, or check "
                "the labels.",
                guess=guess,
            )
        if self._multi_label:
            return Message("It is clearly better than {guess}.", guess=guess)
        fewer = _in_100(1 - (1 - self.score) / (1 - self.baseline))
        return Message("It makes {fewer}% fewer mistakes than {guess}.", fewer=fewer, guess=guess)

    def _against_svm(self, svm: float) -> Message:
        lead, margin = self.score - svm, (self.interval[1] - self.interval[0]) / 2
        if abs(lead) < _LEVEL:
            return Message("It is level with a standard SVM.")
        if lead >= margin:
            return Message("It is clearly ahead of a standard SVM.")
        if lead <= -margin:
            return Message("It is clearly behind a standard SVM.")
        if lead > 0:
            return Message("It is ahead of a standard SVM, by less than this test's uncertainty.")
        return Message("It is behind a standard SVM, by less than this test's uncertainty.")


def _in_100(proportion: float) -> int:
    return min(round(100 * proportion), 99) if proportion < 1 else 100


def _decisions(result: Evaluation) -> tuple[int, int, int]:
    """Over all labels: those found, those missed, and those given wrongly."""
    tables = [each.confusion for each in result.classes.values() if isinstance(each, LabelScores)]
    (_, wrong), (missed, hits) = np.array(tables, int).reshape(-1, 2, 2).sum(axis=0).tolist()
    return hits, missed, wrong


def _f1_interval(result: Evaluation) -> tuple[float, float]:
    """F1 is 2J / (1 + J), and the Jaccard index J is a proportion, which has Wilson's interval."""
    decisions = _decisions(result)
    count = max(sum(decisions), 1)
    low, high = wilson_interval(decisions[0] / count, count)
    return 2 * low / (1 + low), 2 * high / (1 + high)


def _constant_f1(rows_by_label: np.ndarray, rows: int) -> float:
    """The best fixed answer is some number of the commonest labels."""
    hits = np.sort(rows_by_label)[::-1].cumsum()
    given = rows * np.arange(1, len(hits) + 1)
    return float(np.max(2 * hits / (given + rows_by_label.sum()), initial=0))
