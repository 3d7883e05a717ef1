"""Keeping the suggestions, the quality and the predictions up with a person's labels."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from bushu.studio.jobs import order
from bushu.studio.jobs.background import Background
from bushu.studio.jobs.evaluation import FEWEST_CHECKS, Quality, judge
from bushu.studio.jobs.learning import FOLDS, Learner, Predictions
from bushu.studio.jobs.rows import Rows
from bushu.studio.jobs.worker import Worker
from bushu.studio.storage.assignment import Categories
from bushu.studio.storage.labels import Labels
from bushu.studio.storage.project import Project
from bushu.studio.storage.row_store import read_texts
from bushu.studio.storage.work_store import WorkStore

T = TypeVar("T")

# Suggestions come first. A person who never pauses still gets one other step after so many.
_ROUNDS_BETWEEN_CHORES = 2


@dataclass(frozen=True)
class _Result(Generic[T]):
    """With what it was worked out from, and the number of the step that gave it."""

    value: T
    basis: object = None
    scheme: object = None
    step: int = 0


class TrainingScheduler:
    def __init__(
        self, project: Project, key: str, rows: Rows, store: WorkStore, worker: Worker
    ) -> None:
        self._source = project.path, key, rows.lang
        self._draw_order, self._store, self._worker = rows.draw_order, store, worker
        self._suggested: _Result[list[int]] = _Result([])
        self._predictions: _Result[Predictions | None] = _Result(None)
        self._folds: list[_Result[dict[int, Categories]]] = [_Result({})] * FOLDS
        self._rounds = self.steps_done = 0
        self.background = Background(self._step)

    def has_suggested(self, labels: Labels) -> bool:
        return self._suggested.basis is labels

    def has_learnt(self, labels: Labels) -> bool:
        return not labels.names or self._predictions.basis == labels.lesson

    def is_starting(self, labels: Labels) -> bool:
        """The very first row is worth a short wait, for a suggested one with a guess."""
        is_ready = self._suggested.step and self._predictions.step
        return not (is_ready or labels.is_done.any() or self.background.problem)

    def is_behind(self, labels: Labels) -> bool:
        return bool(self._steps(labels))

    def next_row(self, labels: Labels, only_checks: bool = False) -> order.NextRow | None:
        return order.next_row(self._draw_order, labels, self._suggested.value, only_checks)

    def quality(self, labels: Labels) -> Quality | None:
        truth = labels.given.answers(order.checks(self._draw_order, labels).tolist())
        return judge(truth, self.held_out(labels), labels.names)

    def held_out(self, labels: Labels) -> dict[int, Categories]:
        valid = (fold.value for fold in self._folds if fold.scheme == labels.scheme)
        return {
            row: own for fold in valid for row, own in fold.items() if own <= labels.names.keys()
        }

    def predictions(self, labels: Labels) -> Predictions | None:
        """The latest, which may lag a few labels behind."""
        found = self._predictions
        if found.value is None or found.scheme != labels.scheme:
            return None
        return found.value if set(found.value.ids.values()) <= labels.names.keys() else None

    def settled(self, labels: Labels) -> Predictions | None:
        """Those of a model trained on just these labels."""
        found = self._predictions
        if labels.names and found.basis != labels.lesson:
            found = self._predictions = self._run(Learner.predict, labels, labels.lesson)
        return found.value if labels.names else None

    def _step(self) -> bool:
        steps = self._steps(self._store.current().labels)
        if steps:
            steps[0]()
        return bool(steps)

    def _steps(self, labels: Labels) -> list[Callable[[], None]]:
        """Those that are due, the most urgent first."""
        # A skip can let the draw pass on to rows that have labels already.
        checks = len(order.checks(self._draw_order, labels))
        chores: list[tuple[int, Callable[[], None]]] = [
            (fold.step, partial(self._hold_out, labels, at, (labels.lesson, checks)))
            for at, fold in enumerate(self._folds)
            if fold.basis != (labels.lesson, checks) and checks >= FEWEST_CHECKS
        ]
        if not self.has_learnt(labels):
            chores.insert(0, (self._predictions.step, lambda: self._predict(labels)))
        steps = [chore for _, chore in sorted(chores, key=lambda each: each[0])]
        if not self.has_suggested(labels):
            place = int(self._rounds >= _ROUNDS_BETWEEN_CHORES)
            steps.insert(place, lambda: self._suggest(labels))
        return steps

    def _suggest(self, labels: Labels) -> None:
        self._suggested = self._run(Learner.suggest, labels, labels)
        self._rounds += 1

    def _predict(self, labels: Labels) -> None:
        self.settled(labels)
        self._rounds = 0

    def _hold_out(self, labels: Labels, fold: int, basis: object) -> None:
        self._folds[fold] = self._run(Learner.hold_out, labels, basis, fold)
        self._rounds = 0

    def _run(
        self, method: Callable[..., T], labels: Labels, basis: object, *rest: Any
    ) -> _Result[T]:
        value = self._worker.call(_in_worker, self._source, method, labels, self._draw_order, *rest)
        self.steps_done += 1
        return _Result(value, basis, labels.scheme, self.steps_done)


def _in_worker(source: tuple[Path, str, str], method: Callable[..., T], *arguments: Any) -> T:
    return method(_learner(*source), *arguments)


@lru_cache(maxsize=1)
def _learner(path: Path, rows_key: str, lang: str) -> Learner:
    return Learner(read_texts(Project(path)), lang)
