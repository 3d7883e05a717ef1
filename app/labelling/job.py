"""The columns that bushu adds to a table, and the summary of what went into them."""

from collections import Counter
from collections.abc import Sequence
from typing import Protocol

from bushu.datasets.errors import BushuError
from bushu.datasets.examples import is_path
from bushu.datasets.files import StrPath
from bushu.datasets.label_lists import NONE
from bushu.datasets.messages import Counted, Message
from bushu.datasets.tables import ReadOptions, extend_table
from bushu.progress import Monitor
from bushu.results import Explanation, Flag, Prediction

_LABELS_IN_SUMMARY = 12
# Explaining a whole batch can take minutes, which is too long to wait for a cancellation.
_EXPLAINED_AT_ONCE = 32


class Labeller(Protocol):
    def predict(self, texts: list[str]) -> list[Prediction]: ...
    def explain(self, texts: list[str]) -> list[Explanation]: ...


class Labelling:
    def __init__(self, classifier: Labeller, explain: bool) -> None:
        self._classifier, self._explain = classifier, explain
        self.columns = ["prediction", "confidence", "flags", *(["evidence"] if explain else [])]
        self._rows = 0
        self._labels: Counter[str] = Counter()
        self._flags: Counter[str] = Counter()

    def run(
        self, source: StrPath, output: StrPath | None, options: ReadOptions, monitor: Monitor
    ) -> int:
        if not is_path(source):
            raise BushuError(
                "Expected a file's path, not a {kind}. Use `label_frame` for a DataFrame, and "
                "`predict` for texts.",
                kind=type(source).__name__,
            )
        with monitor.stage(Message("Labelling")):
            rows = extend_table(
                source,
                output,
                self.columns,
                lambda texts: self._cancellable_cells(texts, monitor),
                options,
                notify=monitor.note,
                progress=monitor.progress,
            )
        monitor.note(self.summary())
        return rows

    def cells(self, texts: list[str]) -> list[Sequence[str | float | None]]:
        if not self._explain:
            return [self._counted(prediction) for prediction in self._classifier.predict(texts)]
        explanations = self._classifier.explain(texts)
        return [[*self._counted(each.prediction), str(each)] for each in explanations]

    def _cancellable_cells(
        self, texts: list[str], monitor: Monitor
    ) -> list[Sequence[str | float | None]]:
        cells, step = [], _EXPLAINED_AT_ONCE if self._explain else len(texts)
        for start in range(0, len(texts), step):
            monitor.check()
            cells += self.cells(texts[start : start + step])
        return cells

    def _counted(self, prediction: Prediction) -> list[str | float | None]:
        self._rows += 1
        if prediction.label is not None:
            self._labels.update(prediction.labels or [NONE])
        for flag in prediction.flags:
            self._flags[flag] += 1
        return [prediction.label, round(prediction.confidence, 4), " ".join(prediction.flags)]

    def summary(self) -> Message:
        labels = [f"{name} {count:,}" for name, count in self._labels.most_common()]
        if len(labels) > _LABELS_IN_SUMMARY:
            labels[_LABELS_IN_SUMMARY:] = ["…"]
        flags = [f"{flag} {self._flags[flag]:,}" for flag in (~Flag(0)).names if self._flags[flag]]
        return Message(
            "{rows}. Labels: {labels}. Flags: {flags}.",
            rows=Counted(self._rows, "row"),
            labels=", ".join(labels) or Message("none"),
            flags=", ".join(flags) or Message("none"),
        )
