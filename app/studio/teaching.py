"""Keeping the suggestions, the quality and the predictions up with a person's labels."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from bushu.studio import order
from bushu.studio.assignment import Assignment, Categories
from bushu.studio.background import Background
from bushu.studio.evaluation import Quality, judge
from bushu.studio.label_book import LabelBook
from bushu.studio.labels import Labels
from bushu.studio.learning import FOLDS, Guess, Learner, Predictions
from bushu.studio.project import Project
from bushu.studio.rows import Rows
from bushu.studio.worker import Worker

T = TypeVar("T")

# Suggestions come first. A person who never pauses still gets one other step after so many.
_ROUNDS_BETWEEN_CHORES = 2


@dataclass(frozen=True)
class _Result(Generic[T]):
    """With what it was worked out from."""

    value: T
    basis: object = None
    scheme: object = None
    revision: int = -1


class Teaching:
    def __init__(
        self, project: Project, rows_version: int, rows: Rows, book: LabelBook, worker: Worker
    ) -> None:
        self._source = project.path, rows_version
        self._rows, self._book, self._worker = rows, book, worker
        self._suggested: _Result[dict[int, Guess | None]] = _Result({})
        self._predictions: _Result[Predictions | None] = _Result(None)
        self._folds: list[_Result[dict[int, Categories]]] = [_Result({})] * FOLDS
        self._rounds = 0
        self.background = Background(self._step)

    @property
    def suggested_at(self) -> int:
        """The revision of the labels that the suggestions follow."""
        return self._suggested.revision

    @property
    def predicted_at(self) -> int:
        return self._predictions.revision

    def next_turn(self, labels: Labels, only_checks: bool = False) -> order.Turn | None:
        suggested = list(self._suggested.value)
        return order.next_turn(self._rows.draw_order, labels, suggested, only_checks)

    def guess(self, labels: Labels, row: int) -> Guess | None:
        """A check has none, since a guess on the screen would sway the answer that judges it."""
        found = self._suggested
        guess = found.value.get(row) if found.scheme == labels.scheme else None
        return guess if guess and guess.categories <= labels.names.keys() else None

    def quality(self, labels: Labels) -> Quality | None:
        truth = labels.given.answers(order.checks(self._rows.draw_order, labels).tolist())
        return judge(truth, self.held_out(labels), labels.names)

    def held_out(self, labels: Labels) -> dict[int, Categories]:
        valid = (fold.value for fold in self._folds if fold.scheme == labels.scheme)
        return {row: own for fold in valid for row, own in fold.items()}

    def predictions(self, labels: Labels) -> Predictions | None:
        """The latest, which may lag a few labels behind."""
        found = self._predictions
        if found.value is None or found.scheme != labels.scheme:
            return None
        return found.value if set(found.value.labels) <= labels.names.keys() else None

    def outcome(self, labels: Labels) -> Assignment:
        """A person's label wherever there is one, and otherwise the model's."""
        predictions = self.predictions(labels)
        return labels.given.over(predictions.categories) if predictions else labels.given

    def settled(self) -> tuple[Labels, Predictions | None]:
        """The labels as they are now, and the predictions of a model trained on just those."""
        labels, found = self._book.current(), self._predictions
        if not labels.given.answered.any():
            return labels, None
        if found.basis != labels.lesson:
            found = self._predictions = self._run(Learner.predict, labels, labels.lesson)
        return labels, found.value

    def is_behind(self, labels: Labels) -> bool:
        return bool(self._steps(labels))

    def _step(self) -> bool:
        labels = self._book.current()
        steps = self._steps(labels)
        if steps:
            steps[0]()
        return bool(steps)

    def _steps(self, labels: Labels) -> list[Callable[[], None]]:
        """Those that are due, the most urgent first."""
        # A skip can let the draw pass on to rows that have labels already.
        checks = labels.lesson, len(order.checks(self._rows.draw_order, labels))
        chores: list[tuple[int, Callable[[], None]]] = [
            (fold.revision, partial(self._hold_out, labels, at, checks))
            for at, fold in enumerate(self._folds)
            if fold.basis != checks
        ]
        if self._predictions.basis != labels.lesson:
            chores.insert(0, (self._predictions.revision, lambda: self._predict(labels)))
        steps = [chore for _, chore in sorted(chores, key=lambda each: each[0])]
        if self._suggested.revision != labels.revision:
            place = int(self._rounds >= _ROUNDS_BETWEEN_CHORES)
            steps.insert(place, lambda: self._suggest(labels))
        return steps

    def _suggest(self, labels: Labels) -> None:
        self._suggested = self._run(Learner.suggest, labels, None)
        self._rounds += 1

    def _predict(self, labels: Labels) -> None:
        self._predictions = self._run(Learner.predict, labels, labels.lesson)
        self._rounds = 0

    def _hold_out(self, labels: Labels, fold: int, basis: object) -> None:
        self._folds[fold] = self._run(Learner.hold_out, labels, basis, fold)
        self._rounds = 0

    def _run(
        self, method: Callable[..., T], labels: Labels, basis: object, *rest: Any
    ) -> _Result[T]:
        value = self._worker.call(_in_worker, *self._source, method, labels, *rest)
        return _Result(value, basis, labels.scheme, labels.revision)


def _in_worker(path: Path, rows_version: int, method: Callable[..., T], *arguments: Any) -> T:
    return method(_learner(path, rows_version), *arguments)


@lru_cache(maxsize=1)
def _learner(path: Path, rows_version: int) -> Learner:
    return Learner(Rows.of(Project(path)))
