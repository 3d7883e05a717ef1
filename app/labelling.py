"""The columns that bushu adds to a table, and the summary of what went into them."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypedDict

from bushu.console import Console
from bushu.datasets.errors import BushuError
from bushu.datasets.files import StrPath
from bushu.datasets.tables import ReadOptions, extend_table
from bushu.results import FLAGS, Prediction

if TYPE_CHECKING:
    from bushu.classifier import Classifier

_LABELS_IN_SUMMARY = 12


class TableOptions(TypedDict, total=False):
    """How to read a table. An ordinary file needs none of these."""

    text_column: str | None
    label_column: str | None
    sheet: str | None
    encoding: str | None
    no_header: bool


class Labelling:
    def __init__(self, classifier: "Classifier", explain: bool) -> None:
        self._classifier, self._explain = classifier, explain
        self.columns = ["prediction", "confidence", "flags", *(["evidence"] if explain else [])]
        self._labels: Counter[str | None] = Counter()
        self._flags: Counter[str] = Counter()

    def run(
        self, source: StrPath, output: StrPath | None, options: ReadOptions, console: Console
    ) -> int:
        if not isinstance(source, str | os.PathLike):
            raise BushuError(
                f"Expected a file's path, not a {type(source).__name__}. "
                "Use `label_frame` for a DataFrame, and `predict` for texts."
            )
        with console.task("Labelling"):
            rows = extend_table(
                source,
                output,
                self.columns,
                self.cells,
                options,
                notify=console.note,
                progress=console.progress,
            )
        console.note(self.summary())
        return rows

    def cells(self, texts: list[str]) -> list[Sequence[str | float | None]]:
        if not self._explain:
            return [self._counted(prediction) for prediction in self._classifier.predict(texts)]
        explanations = self._classifier.explain(texts)
        return [[*self._counted(each.prediction), str(each)] for each in explanations]

    def _counted(self, prediction: Prediction) -> list[str | float | None]:
        self._labels[prediction.label] += 1
        for flag in prediction.flags:
            self._flags[flag] += 1
        return [prediction.label, round(prediction.confidence, 4), " ".join(prediction.flags)]

    def summary(self) -> str:
        counts = [f"{name} {count:,}" for name, count in self._labels.most_common() if name]
        if len(counts) > _LABELS_IN_SUMMARY:
            counts[_LABELS_IN_SUMMARY:] = [f"{len(counts) - _LABELS_IN_SUMMARY} more labels"]
        flags = [f"{flag} {self._flags[flag]:,}" for flag in FLAGS if self._flags[flag]]
        rows = self._labels.total()
        return (
            f"{rows:,} row{'' if rows == 1 else 's'}. Labels: {', '.join(counts) or 'none'}. "
            f"Flags: {', '.join(flags) or 'none'}."
        )
