"""Keeping the summary up with a project's columns and topics."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from zipfile import BadZipFile

from bushu.studio import understanding
from bushu.studio.background import Background
from bushu.studio.database import StorageError
from bushu.studio.memory import release_freed_memory
from bushu.studio.project import Project
from bushu.studio.understanding import Understanding
from bushu.studio.worker import Worker

_CACHE = "analysis"
# Each has a process of its own, whose memory goes back afterwards. One at a time bounds the sum.
_one_at_a_time = threading.Lock()


class Analysing:
    def __init__(
        self, project: Project, rows_version: int, lang: str, new_worker: Callable[[], Worker]
    ) -> None:
        self._project, self._rows_version, self._new_worker = project, rows_version, new_worker
        self.is_possible = lang in understanding.LANGUAGES
        # The latest. While a change of topics is being worked out, it is the one from before.
        self.result: Understanding | None = None
        self.key = ""
        self.share, self.seconds_left = 0.0, float("nan")
        self._worker: Worker | None = None
        self.background = Background(self._step)
        self._load(self._wanted_key())

    @property
    def is_behind(self) -> bool:
        return self.is_possible and self.key != self._wanted_key()

    def close(self) -> None:
        self.background.close()
        if worker := self._worker:
            worker.close()

    def _wanted_key(self) -> str:
        return understanding.cache_key(self._rows_version, self._project.topics())

    def _step(self) -> bool:
        topics = self._project.topics()
        key = understanding.cache_key(self._rows_version, topics)
        if key == self.key or not self.is_possible or self._load(key):
            return False
        self.share, self.seconds_left = 0.0, float("nan")
        with _one_at_a_time:
            worker = self._worker = self._new_worker()
            try:
                result = worker.call(
                    understanding.understand, self._project, topics, progress=self._timer()
                )
            finally:
                worker.close()
        # Even with a full disk there is a summary to read.
        with suppress(StorageError):
            self._project.store_cache(_CACHE, key, result.to_bytes())
        self.result, self.key = result, key
        release_freed_memory()
        return True

    def _load(self, key: str) -> bool:
        content = self._project.cached(_CACHE, key)
        with suppress(ValueError, KeyError, EOFError, OSError, BadZipFile):
            self.result, self.key = Understanding.from_bytes(content or b""), key
        return self.key == key

    def _timer(self) -> Callable[[float], None]:
        first: list[float] = []

        def progress(share: float) -> None:
            first[:] = first or [share, time.monotonic()]
            self.share = share
            if share > first[0]:
                self.seconds_left = (time.monotonic() - first[1]) / (share - first[0]) * (1 - share)

        return progress
