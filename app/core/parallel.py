"""Working on a stream's items in threads, in order and in flat memory."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
# Beyond this many, the one thread that reads and writes cannot keep them busy.
_MAX_THREADS = 8
_is_single_threaded = ContextVar("is_single_threaded", default=False)


@contextmanager
def single_threaded() -> Iterator[None]:
    """For work that gains less from more threads than their heaps cost in memory."""
    token = _is_single_threaded.set(True)
    try:
        yield
    finally:
        _is_single_threaded.reset(token)


def usable_cores() -> int:
    if _is_single_threaded.get():
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_THREADS)


def map_ahead(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """`map`, at most a few items ahead of its reader."""
    if threads == 1:
        yield from map(function, items)
        return
    pool, pending = ThreadPoolExecutor(threads), deque[Future[Result]]()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def quick_thread_switches() -> Iterator[None]:
    """For a command, since it holds for the whole process.

    A worker gives up the GIL at each of NumPy's steps. While another thread is reading rows, it
    would wait 5 ms to get it back each time, and leave its core idle.
    """
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)
