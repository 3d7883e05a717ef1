"""Notes and progress on stderr, and tables on stdout."""

import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

# How often a log file, which cannot show a bar, gets a line of progress.
_SECONDS_BETWEEN_LINES = 15


class Console:
    def __init__(self, verbose: bool) -> None:
        self.verbose = verbose
        self.notes: list[str] = []
        self._bar: Any = None
        self._title = ""
        self._started = self._last_line = 0.0
        self._first_share: float | None = None

    def note(self, message: object) -> None:
        message = str(message)
        self.notes.append(message)
        self._last_line = time.monotonic()
        if self.verbose:
            print(message, file=sys.stderr, flush=True)

    @contextmanager
    def task(self, title: str) -> Iterator[None]:
        """Show `progress` under this title until the block ends."""
        self._title, self._last_line, self._first_share = title, time.monotonic(), None
        if not (self.verbose and sys.stderr.isatty()):
            yield
            return
        from rich.console import Console as Terminal
        from rich.progress import BarColumn, Progress, TextColumn

        columns = (TextColumn("{task.description}"), BarColumn(), TextColumn("{task.fields[left]}"))
        terminal = Terminal(stderr=True, force_jupyter=False)
        with Progress(*columns, console=terminal, transient=True, redirect_stdout=False) as bar:
            bar.add_task(title, total=None, left="")
            self._bar = bar
            try:
                yield
            finally:
                self._bar = None

    def progress(self, share: float | None) -> None:
        if self._first_share is None:
            # The pace is taken from here, since what comes before is setting up.
            self._first_share, self._started = share, time.monotonic()
        if self._bar is not None:
            total = None if share is None else 1
            left = self.time_left(share).lstrip(", ")
            self._bar.update(self._bar.task_ids[0], completed=share, total=total, left=left)
        elif self.verbose and share and time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self.note(f"{self._title}: {share:.0%}{self.time_left(share)}")

    def time_left(self, share: float | None) -> str:
        """A clause to end a line with, once there is a pace to go by."""
        if share is None or self._first_share is None or share - self._first_share < 0.005:
            return ""
        pace = (time.monotonic() - self._started) / (share - self._first_share)
        minutes, seconds = divmod(round(pace * (1 - share)), 60)
        return f", up to {minutes}:{seconds:02} left"


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back until the block ends, so that it cannot lose a finished model."""
    usual = signal.getsignal(signal.SIGINT)
    if not callable(usual) or threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: held.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if held:
        signal.raise_signal(signal.SIGINT)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """A table on stdout, aligned for double-width characters."""
    from rich.console import Console as Terminal
    from rich.table import Table

    table = Table(*header, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    Terminal(markup=False, emoji=False, highlight=False, width=200).print(table)
