"""Events as lines and a bar on stderr."""

import sys
import time
from typing import Any

from bushu.core.messages import Wording
from bushu.core.progress.events import Event
from bushu.core.terminal import for_terminal

# How often a log file, which cannot show a bar, gets a line of progress.
_SECONDS_BETWEEN_LINES = 15


class Console:
    def __init__(self, wording: Wording | None = None) -> None:
        self._wording = wording or Wording()
        self._bar: Any = None
        self._last_line = time.monotonic()

    def __call__(self, event: Event) -> None:
        match event.kind:
            case "start":
                self._start(self._wording.render(event.message))
            case "progress":
                self._advance(event)
            case "end":
                if self._bar is not None:
                    self._bar.stop()
                self._bar = None
            case _:
                left = _time_left(event) if event.kind == "epoch" else ""
                self._print(self._wording.render(event.message) + left)

    def _start(self, title: str) -> None:
        self._last_line = time.monotonic()
        if not sys.stderr.isatty():
            return
        from rich.console import Console as Terminal
        from rich.progress import BarColumn, Progress, TextColumn

        name = TextColumn("{task.description}", markup=False)
        columns = (name, BarColumn(), TextColumn("{task.fields[left]}"))
        terminal = Terminal(stderr=True, force_jupyter=False)
        self._bar = Progress(*columns, console=terminal, transient=True, redirect_stdout=False)
        self._bar.add_task(for_terminal(title), total=None, left="")
        self._bar.start()

    def _advance(self, event: Event) -> None:
        if self._bar is not None:
            total, left = None if event.share is None else 1, _time_left(event).lstrip(", ")
            self._bar.update(self._bar.task_ids[0], completed=event.share, total=total, left=left)
        elif event.share and time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            title = self._wording.render(event.message)
            self._print(f"{title}: {event.share:.0%}{_time_left(event)}")

    def _print(self, line: str) -> None:
        self._last_line = time.monotonic()
        print(for_terminal(line), file=sys.stderr, flush=True)


def _time_left(event: Event) -> str:
    if event.seconds_left is None:
        return ""
    minutes, seconds = divmod(round(event.seconds_left), 60)
    return f", up to {minutes}:{seconds:02} left"
