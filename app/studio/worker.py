"""A second process for slow work, so that the next row never waits for Python's lock."""

import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeVar

from bushu.core.errors import BushuError
from bushu.core.messages import Message
from bushu.studio.memory import hide_pandas, release_freed_memory

T = TypeVar("T")


class Worker:
    """It starts at the first call, runs one call at a time, and ends with this process."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock, self._is_closed = threading.Lock(), False

    def call(
        self,
        function: Callable[..., T],
        *arguments: Any,
        progress: Callable[..., None] | None = None,
    ) -> T:
        """If `progress` is given, the function gets one too, whose calls are passed back."""
        with self._lock:
            process = self._process = self._process or _start()
            assert process.stdin and process.stdout
            try:
                if self._is_closed:
                    raise EOFError
                _send(process.stdin, (function, arguments, progress is not None))
                while (answer := pickle.load(process.stdout))[0] == "progress":
                    assert progress
                    progress(answer[1])
            except (OSError, EOFError, pickle.UnpicklingError):
                self._end()
                answer = "error", _failed()
            except Exception:
                # Half a message may be in the pipe.
                self._end()
                raise
        kind, value = answer
        if kind == "error":
            raise BushuError(value.template, **value.fields)
        return value

    def close(self) -> None:
        """A call that is under way raises, as does any later one."""
        self._is_closed = True
        if process := self._process:
            process.kill()
        with self._lock:
            self._end()

    def _end(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()


def _start() -> "subprocess.Popen[bytes]":
    # In a group of its own, so that Ctrl-C reaches only the studio, which then ends it.
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _send(pipe: IO[bytes], value: object) -> None:
    # This protocol sends an array without copying it.
    pickle.dump(value, pipe, protocol=5)
    pipe.flush()


def _failed() -> Message:
    return Message("The work in the background stopped, perhaps for lack of memory. Try again.")


def serve() -> None:
    """The worker's own loop."""
    hide_pandas()
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    calls: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        # The pipe closes even if the studio is killed, and then the work is of no use.
        try:
            with suppress(EOFError):
                while True:
                    calls.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    def progress(share: float) -> None:
        _send(answers, ("progress", share))

    threading.Thread(target=listen, daemon=True).start()
    with suppress(BrokenPipeError):
        while True:
            function, arguments, reports = calls.get()
            _send(answers, _run(function, arguments, {"progress": progress} if reports else {}))
            release_freed_memory()


def _run(function: Callable[..., Any], arguments: Any, options: dict[str, Any]) -> tuple[str, Any]:
    try:
        return "result", function(*arguments, **options)
    except BushuError as error:
        return "error", error.message
    except Exception as error:
        if not isinstance(error, MemoryError | BrokenPipeError):
            traceback.print_exc()
        return "error", _failed()
