"""Work that catches up with the user, one step at a time."""

import logging
import threading
from collections.abc import Callable

from bushu.core.errors import BushuError
from bushu.core.messages import Message


class Background:
    """`step` does the most urgent thing that is out of date, and says whether there was one."""

    def __init__(self, step: Callable[[], bool]) -> None:
        self._step, self._changed = step, threading.Condition()
        self._is_wanted = self.is_busy = self.is_closed = False
        # Why it stopped short. It stays until the next `wake`.
        self.problem: Message | None = None

    def wake(self) -> None:
        with self._changed:
            self._is_wanted, self.problem = True, None
            if not self.is_busy:
                self.is_busy = True
                threading.Thread(target=self._run, daemon=True).start()

    def wait(self) -> None:
        """Until nothing is out of date."""
        self.wake()
        with self._changed:
            self._changed.wait_for(lambda: not self.is_busy)
            if self.problem:
                raise BushuError(self.problem.template, **self.problem.fields)

    def linger(self, seconds: float) -> None:
        """Quick work is worth waiting for, to spare a page that only shows its progress."""
        with self._changed:
            self._changed.wait_for(lambda: not self.is_busy, seconds)

    def close(self) -> None:
        self.is_closed = True

    def _run(self) -> None:
        while True:
            with self._changed:
                if not self._is_wanted:
                    self.is_busy = False
                    self._changed.notify_all()
                    return
                self._is_wanted, self.problem = False, None
            try:
                while not self.is_closed and self._step():
                    pass
            except BushuError as error:
                self.problem = error.message
            except Exception:
                if self.is_closed:
                    continue
                logging.getLogger("bushu.studio").exception("A step in the background failed.")
                self.problem = unexpected()


def unexpected() -> Message:
    return Message("Something went wrong in the studio. The terminal says what.")
