"""A second process for slow work, so that no page waits for Python's lock."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from bushu.core.errors import BushuError
from bushu.studio.jobs.memory import keep_heap_small, release_freed_memory

T = TypeVar("T")
_MANY_ROWS = 20_000


class Worker:
    """It starts at the first call, starts again if it dies, and ends with this process.

    All slow work takes turns in this one process, so that the steps' memory never adds up.
    """

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._turn, self._lock, self._is_closed = threading.Lock(), threading.Lock(), False

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        with self._turn:
            return self._call(function, arguments)

    def unload_for(self, rows: int) -> None:
        """Give back all that it has loaded, if a table of so many rows needs the memory."""
        if rows >= _MANY_ROWS:
            with self._turn, self._lock:
                self._end()

    def close(self) -> None:
        """A call that is under way raises, as does any later one."""
        with self._lock:
            self._is_closed = True
            self._end()

    def _call(self, function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        try:
            with self._lock:
                if self._is_closed:
                    raise _stopped()
                self._pool = self._pool or self._start()
                future = self._pool.submit(_run, function, arguments)
            return future.result()
        except (BrokenExecutor, MemoryError) as error:
            with self._lock:
                self._end()
            raise _stopped() from error

    def _start(self) -> ProcessPoolExecutor:
        # Nothing is sent down this pipe. Its closing ends the worker, even if the studio is killed.
        watched, self._lifeline = multiprocessing.Pipe(duplex=False)
        return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _prepare, (watched,))

    def _end(self) -> None:
        if pool := self._pool:
            self._pool = None
            self._lifeline.close()
            pool.shutdown()


def _stopped() -> BushuError:
    return BushuError("The work in the background stopped, perhaps for lack of memory. Try again.")


def _prepare(lifeline: Connection) -> None:
    def exit_with_the_studio() -> None:
        wait([lifeline])
        os._exit(0)

    # Ctrl-C is for the studio, which then ends its worker.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The first is for libraries that are yet to load, and the second for those that have.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    threadpool_limits(1, "blas")
    keep_heap_small()
    threading.Thread(target=exit_with_the_studio, daemon=True).start()


def _run(function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    try:
        return function(*arguments)
    finally:
        release_freed_memory()
