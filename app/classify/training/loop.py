"""The one training loop: it keeps the best epoch, reports progress, and knows when to stop."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

from numpy.typing import NDArray

from bushu.classify.tasks import Task
from bushu.core.messages import Message
from bushu.core.progress import Cancelled, Monitor

State = TypeVar("State")


@dataclass(frozen=True)
class Epoch:
    training_loss: float
    validation_loss: float
    validation_accuracy: float

    @classmethod
    def scored(cls, loss: float, task: Task, probabilities: NDArray, targets: NDArray) -> "Epoch":
        return cls(loss, task.loss(probabilities, targets), task.accuracy(probabilities, targets))


@dataclass(frozen=True)
class Best(Generic[State]):
    state: State
    # From 1.
    epoch: int
    curve: list[Epoch]


class Deadline:
    def __init__(self, minutes: float | None) -> None:
        self._time = time.monotonic() + 60 * (minutes or math.inf)

    @property
    def has_passed(self) -> bool:
        return time.monotonic() > self._time


class Trainer:
    def __init__(
        self, monitor: Monitor, max_minutes: float | None, reports_scores: bool = True
    ) -> None:
        self._reports_scores = reports_scores
        self.monitor, self._deadline = monitor, Deadline(max_minutes)
        self.interrupted = self.timed_out = False
        self._done, self._planned = 0.0, 1.0

    @property
    def has_stopped(self) -> bool:
        return self.interrupted or self.timed_out

    def plan(self, epochs_left: float) -> None:
        self._planned = self._done + epochs_left

    def advance(self, epochs: float) -> None:
        """Report some work done. It raises `Cancelled`, or sets `timed_out`, if it is time."""
        self._done += epochs
        self.monitor.progress(min(self._done / self._planned, 1.0))
        self.timed_out = self._deadline.has_passed

    def fit(
        self,
        epochs: Iterable[tuple[Epoch, Callable[[], State]]],
        max_epochs: int,
        patience: int,
        min_epochs: int = 1,
        min_improvement: float = 5e-4,
    ) -> Best[State]:
        """Run until the validation loss stalls.

        Each epoch brings a function that saves its state,
        to be called before the next one starts.
        """
        curve: list[Epoch] = []
        best: Best[State] | None = None
        stalled = 0
        try:
            for number, (epoch, save) in enumerate(islice(epochs, max_epochs), 1):
                lowest = min((earlier.validation_loss for earlier in curve), default=math.inf)
                if best is None or epoch.validation_loss < lowest:
                    best = Best(save(), number, curve)
                stalled = 0 if epoch.validation_loss < lowest - min_improvement else stalled + 1
                curve.append(epoch)
                self._report(number, epoch)
                if self.timed_out or (stalled >= patience and number >= min_epochs):
                    break
        except (KeyboardInterrupt, Cancelled):
            if best is None:
                raise
            self.interrupted = True
        assert best is not None
        return best

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """For work after `fit`: an interruption ends the block, and the result so far stands."""
        try:
            yield
        except (KeyboardInterrupt, Cancelled):
            self.interrupted = True

    def _report(self, number: int, epoch: Epoch) -> None:
        message = Message(
            "Epoch {number}: validation loss {loss:.3f}, accuracy {accuracy:.1%}",
            number=number,
            loss=epoch.validation_loss,
            accuracy=epoch.validation_accuracy,
        )
        if not self._reports_scores:
            message = Message("Epoch {number}", number=number)
        self.monitor.note(message, "epoch")
