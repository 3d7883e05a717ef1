"""Long jobs, run one at a time and cancelled when nobody waits for them."""

import asyncio
import threading
from collections.abc import Callable

import anyio
from starlette.types import Receive

from bushu.core.progress import Cancelled


class JobQueue:
    def __init__(self) -> None:
        # Jobs queue among themselves, so that they cannot take every thread.
        self._limiter = anyio.CapacityLimiter(1)
        self._cancellers: set[Callable[[], None]] = set()
        self._closed = False

    async def run(self, job: Callable[[threading.Event], None], receive: Receive) -> None:
        """Raises `Cancelled` if the client leaves or the queue closes, once the job has stopped."""
        event, scope = threading.Event(), anyio.CancelScope()

        def cancel() -> None:
            event.set()  # for a job that runs
            scope.cancel()  # for one that waits

        async def watch() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            cancel()

        if self._closed:
            cancel()
        self._cancellers.add(cancel)
        watcher = asyncio.create_task(watch())
        try:
            with scope:
                return await anyio.to_thread.run_sync(job, event, limiter=self._limiter)
        finally:
            # Another server may cancel this task, which would leave the thread running.
            event.set()
            watcher.cancel()
            self._cancellers.remove(cancel)
        raise Cancelled("The job was cancelled before it had a result.")

    def close(self) -> None:
        """Cancel every job, and each that comes later."""
        self._closed = True
        for cancel in self._cancellers:
            cancel()
