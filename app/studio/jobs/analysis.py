"""Bringing a project from its files to its records, its clauses and its first codebook."""

import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress

from bushu.analysis.clauses.reading import read_clauses
from bushu.analysis.clauses.table import Clauses
from bushu.analysis.codebook.topics import Codebook
from bushu.analysis.records.record import Records
from bushu.analysis.starting import starting_codebook
from bushu.core.messages import Message, ignore
from bushu.datasets.text.characters import chunks
from bushu.studio.errors import StorageError
from bushu.studio.jobs import reading
from bushu.studio.jobs.background import Background
from bushu.studio.jobs.clause_cache import clauses_key, pack_clauses, unpack_clauses
from bushu.studio.jobs.index import AnalysisIndex
from bushu.studio.jobs.memory import release_freed_memory
from bushu.studio.jobs.rows import Rows, unpack_rows
from bushu.studio.jobs.worker import Worker
from bushu.studio.storage.project import Project
from bushu.studio.storage.topic_store import put_topics_by_name
from bushu.studio.storage.work_store import Draft, WorkStore

_CHARACTERS_AT_ONCE = 100_000
# Each has a process of its own, whose memory goes back afterwards. One at a time bounds the sum.
_one_at_a_time = threading.Lock()


class AnalysisScheduler:
    """`rows` is there first, and `index` later. Neither changes once it is there."""

    def __init__(
        self,
        project: Project,
        key: str,
        store: WorkStore,
        new_worker: Callable[[], Worker],
        rows: Rows | None = None,
    ) -> None:
        self._project, self._key, self._store, self._new_worker = project, key, store, new_worker
        self.rows = rows
        self.index: AnalysisIndex | None = None
        self._worker: Worker | None = None
        self._begin(Message("Opening the project"))
        self.background = Background(self._step)

    @property
    def is_behind(self) -> bool:
        return self.rows is None or (self.index is None and self.rows.lang != "en")

    @property
    def seconds_left(self) -> float | None:
        if self._first is None or self.proportion is None or self.proportion <= self._first[0]:
            return None
        pace = (time.monotonic() - self._first[1]) / (self.proportion - self._first[0])
        return pace * (1 - self.proportion)

    def close(self) -> None:
        self.background.close()
        if worker := self._worker:
            worker.close()

    def _step(self) -> bool:
        if not self.is_behind:
            return False
        if self.rows is None:
            cached = unpack_rows(self._project.cached(reading.CACHE, self._key))
            self.rows = cached or reading.read_rows(self._project, progress=self._advance)
        else:
            with _one_at_a_time, closing(self._new_worker()) as worker:
                self._worker = worker
                self.index = self._analyse(self.rows, worker)
        release_freed_memory()
        return True

    def _analyse(self, rows: Rows, worker: Worker) -> AnalysisIndex:
        self._begin(Message("Analysing"))
        files = dict.fromkeys(table.file for table in rows.tables)
        parts = [self._clauses(rows, file, worker) for file in files]
        index = AnalysisIndex(rows, Clauses.concatenate(parts) if parts[1:] else parts[0])
        del parts
        if not self._store.current().every_topic:
            self._begin(Message("Finding the topics"))
            codebook = worker.call(starting_codebook, *index.sample(), ignore)
            self._store.begin(lambda draft: _start(draft, codebook))
        return index

    def _clauses(self, rows: Rows, file: int, worker: Worker) -> Clauses:
        tables = [table for table in rows.tables if table.file == file]
        first, records = tables[0].start, rows.records.items[tables[0].start : tables[-1].stop]
        name, key = f"clauses {file}", clauses_key(records)
        if (cached := unpack_clauses(self._project.cached(name, key))) is not None:
            return cached
        batches = []
        for own in chunks([record.text for record in records], _CHARACTERS_AT_ONCE):
            batches.append(worker.call(read_clauses, Records(records[own])))
            self._advance((first + min(own.stop, len(records))) / len(rows))
        clauses = Clauses.concatenate(batches)
        del batches
        # Even with a full disk there is a summary to read.
        with suppress(StorageError):
            self._project.store_cache(name, key, pack_clauses(clauses))
        return clauses

    def _begin(self, stage: Message) -> None:
        self.stage = stage
        self.proportion: float | None = None
        # The first progress of the stage, with its time. What comes before it is setting up.
        self._first: tuple[float, float] | None = None

    def _advance(self, proportion: float) -> None:
        self._first, self.proportion = self._first or (proportion, time.monotonic()), proportion


def _start(draft: Draft, codebook: Codebook) -> None:
    # A person, or another studio, may have given it topics meanwhile.
    if not draft.work.every_topic:
        put_topics_by_name(draft, (codebook or Codebook.built_in()).topics)
