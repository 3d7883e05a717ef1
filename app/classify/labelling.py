"""The columns that bushu adds to a table, and the summary of what went into them."""

import threading
from collections import Counter
from collections.abc import Sequence

import numpy as np

from bushu.classify.results import Explanation, Flag, Prediction
from bushu.classify.runtime.predictor import Abstention, Decisions, Predictor
from bushu.core.errors import BushuError
from bushu.core.files import StrPath
from bushu.core.messages import Counted, Message
from bushu.core.progress import Monitor
from bushu.core.values import without_invisible
from bushu.tables import ReadOptions, extend_table
from bushu.tables.examples import is_path
from bushu.tables.label_lists import NONE
from bushu.tables.table import AddedCells

_LABELS_IN_SUMMARY = 12


def added_columns(explain: bool) -> list[str]:
    return ["prediction", "confidence", "flags", *(["evidence"] if explain else [])]


def added_cells(decisions: Decisions, explanations: Sequence[Explanation] = ()) -> list[AddedCells]:
    labels, confidence, flags = decisions
    columns = [labels, np.round(confidence, 4).tolist(), map(" ".join, flags)]
    return list(zip(*columns, *([map(str, explanations)] if explanations else []), strict=True))


def as_decisions(predictions: Sequence[Prediction]) -> Decisions:
    return Decisions(
        [each.label for each in predictions],
        [each.confidence for each in predictions],
        [each.flags for each in predictions],
    )


class Labelling:
    def __init__(self, predictor: Predictor, explain: bool, abstention: Abstention) -> None:
        self._predictor, self._explain, self._abstention = predictor, explain, abstention
        self.columns = added_columns(explain)
        self._lock = threading.Lock()
        self._labels: Counter[str | None] = Counter()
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
        if warning := self._warning():
            monitor.note(warning)
        monitor.note(self.summary())
        return rows

    def cells(self, texts: list[str]) -> list[AddedCells]:
        explanations = self._predictor.explain(texts, self._abstention) if self._explain else []
        if explanations:
            decisions = as_decisions([each.prediction for each in explanations])
        else:
            decisions, _ = self._predictor.decide(texts, self._abstention)
        with self._lock:
            self._labels.update(decisions.labels)
            self._flags.update(decisions.flags)
        return added_cells(decisions, explanations)

    def _cancellable_cells(self, texts: list[str], monitor: Monitor) -> list[AddedCells]:
        cells: list[AddedCells] = []
        # Explaining a whole batch can take minutes, which is too long to wait for a cancellation.
        step = self._predictor.affordable_explanations // 8 if self._explain else len(texts)
        for start in range(0, len(texts), step):
            monitor.check()
            cells += self.cells(texts[start : start + step])
        return cells

    def summary(self) -> Message:
        by_label: Counter[str] = Counter()
        for label, rows in self._labels.items():
            if label is not None:
                by_label.update(dict.fromkeys(self._predictor.labels_in(label) or [NONE], rows))
        shown = [f"{without_invisible(name)} {rows:,}" for name, rows in by_label.most_common()]
        if len(shown) > _LABELS_IN_SUMMARY:
            shown[_LABELS_IN_SUMMARY:] = ["…"]
        by_flag = {flag: self._flagged(flag) for flag in (~Flag(0)).names}
        return Message(
            "{rows}. Labels: {labels}. Flags: {flags}.",
            rows=Counted(self._labels.total(), "row"),
            labels=", ".join(shown) or Message("none"),
            flags=", ".join(f"{flag} {n:,}" for flag, n in by_flag.items() if n) or Message("none"),
        )

    def _warning(self) -> Message | None:
        """Why the result as a whole is of little use. `is_warning` lets a page show it as such."""
        texts = self._flags.total() - self._flagged("empty")
        if not texts:
            return Message("No row has a text, so nothing was labelled.", is_warning=True)
        if 10 * (unfamiliar := self._flagged("unfamiliar")) < texts:
            return None
        return Message(
            "{count:,} of {texts} are unlike those that the model learnt from, and may be in "
            "another language.",
            count=unfamiliar,
            texts=Counted(texts, "text"),
            is_warning=True,
        )

    def _flagged(self, flag: str) -> int:
        return sum(rows for flags, rows in self._flags.items() if flag in flags)
