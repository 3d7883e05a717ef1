"""The columns that bushu adds to a table, and the summary of what went into them."""

import threading
from collections import Counter
from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from bushu.classify.results import Flag
from bushu.classify.runtime.predictor import Predictor
from bushu.core.errors import BushuError
from bushu.core.files import StrPath
from bushu.core.messages import Counted, Message
from bushu.core.progress import Monitor
from bushu.tables import ReadOptions, extend_table
from bushu.tables.examples import is_path
from bushu.tables.label_lists import NONE

_FIELDS = ("label", "confidence", "flags")
_LABELS_IN_SUMMARY = 12


class Labelling:
    def __init__(self, predictor: Predictor, explain: bool) -> None:
        self._predictor, self._explain = predictor, explain
        self.columns = ["prediction", "confidence", "flags", *(["evidence"] if explain else [])]
        self._lock = threading.Lock()
        # The rows with each tuple of labels, or with `None`, and those with each tuple of flags.
        self._labels: Counter[tuple[str, ...] | None] = Counter()
        self._flags: Counter[tuple[str, ...]] = Counter()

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
                threads=self._predictor.threads,
            )
        monitor.note(self.summary())
        return rows

    def cells(self, texts: list[str]) -> list[Sequence[str | float | None]]:
        explanations = self._predictor.explain(texts) if self._explain else []
        predictions = [
            each.prediction for each in explanations
        ] or self._predictor.predict_with_scores(texts)[0]
        labels, confidence, flags = (list(map(attrgetter(name), predictions)) for name in _FIELDS)
        examples = dict(zip(labels, predictions, strict=True))
        with self._lock:
            for label, rows in Counter(labels).items():
                self._labels[None if label is None else examples[label].labels] += rows
            self._flags.update(flags)
        columns = [labels, np.round(confidence, 4).tolist(), map(" ".join, flags)]
        return list(
            zip(*columns, *([map(str, explanations)] if self._explain else []), strict=True)
        )

    def _cancellable_cells(
        self, texts: list[str], monitor: Monitor
    ) -> list[Sequence[str | float | None]]:
        cells: list[Sequence[str | float | None]] = []
        # Explaining a whole batch can take minutes, which is too long to wait for a cancellation.
        step = self._predictor.affordable_explanations // 8 if self._explain else len(texts)
        for start in range(0, len(texts), step):
            monitor.check()
            cells += self.cells(texts[start : start + step])
        return cells

    def summary(self) -> Message:
        by_label: Counter[str] = Counter()
        for labels, rows in self._labels.items():
            by_label.update(dict.fromkeys(() if labels is None else labels or [NONE], rows))
        shown = [f"{name} {rows:,}" for name, rows in by_label.most_common()]
        if len(shown) > _LABELS_IN_SUMMARY:
            shown[_LABELS_IN_SUMMARY:] = ["…"]
        by_flag = {
            flag: sum(rows for flags, rows in self._flags.items() if flag in flags)
            for flag in (~Flag(0)).names
        }
        return Message(
            "{rows}. Labels: {labels}. Flags: {flags}.",
            rows=Counted(self._labels.total(), "row"),
            labels=", ".join(shown) or Message("none"),
            flags=", ".join(f"{flag} {n:,}" for flag, n in by_flag.items() if n) or Message("none"),
        )
