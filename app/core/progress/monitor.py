"""A running job's line to its caller."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from bushu.core.errors import BushuError
from bushu.core.messages import Message
from bushu.core.progress.console import Console
from bushu.core.progress.events import Event, Listener


class Cancelled(BushuError):
    """The caller stopped the job before it had a result."""


class Monitor:
    """Sends events, and raises `Cancelled` at the first progress after `cancel` is set."""

    def __init__(
        self,
        verbose: bool = False,
        on_event: Listener | None = None,
        cancel: threading.Event | None = None,
    ) -> None:
        self._listeners = [each for each in (Console() if verbose else None, on_event) if each]
        self._cancel = cancel
        self._stage = Message("Working")
        self._share: float | None = None
        # The first progress of a stage, as its share and time: what comes before is setting up.
        self._origin: tuple[float, float] | None = None

    def note(
        self, message: Message, kind: Literal["note", "epoch", "interrupted"] = "note"
    ) -> None:
        self._emit(Event(kind, message, self._share, self._seconds_left()))

    @contextmanager
    def stage(self, title: Message) -> Iterator[None]:
        self._stage, self._share, self._origin = title, None, None
        self._emit(Event("start", title))
        try:
            yield
        finally:
            self._share = None
            self._emit(Event("end", title))

    def progress(self, share: float | None) -> None:
        self.check()
        self._share = share
        if self._origin is None and share is not None:
            self._origin = share, time.monotonic()
        self._emit(Event("progress", self._stage, share, self._seconds_left()))

    def check(self) -> None:
        if self._cancel is not None and self._cancel.is_set():
            raise Cancelled("The job was cancelled before it had a result.")

    def _seconds_left(self) -> float | None:
        if self._share is None or self._origin is None or self._share - self._origin[0] < 0.005:
            return None
        pace = (time.monotonic() - self._origin[1]) / (self._share - self._origin[0])
        return pace * (1 - self._share)

    def _emit(self, event: Event) -> None:
        for listener in self._listeners:
            listener(event)
