"""Bringing a project from its files to its records, its clauses and its first codebook."""

import time
from concurrent.futures import CancelledError
from contextlib import suppress

from bushu.analysis.codebook.topics import Codebook
from bushu.analysis.records.record import Records
from bushu.analysis.starting import starting_codebook
from bushu.core.messages import Message, ignore
from bushu.datasets.text.characters import chunks
from bushu.studio.errors import StorageError
from bushu.studio.jobs import reading
from bushu.studio.jobs.background import Background
from bushu.studio.jobs.index import AnalysisIndex
from bushu.studio.jobs.memory import release_freed_memory
from bushu.studio.jobs.packed_clauses import (
    PackedClauses,
    bundle,
    clauses_key,
    read_packed,
    unbundle,
)
from bushu.studio.jobs.rows import Rows, unpack_rows
from bushu.studio.jobs.worker import Worker
from bushu.studio.storage.project import Project
from bushu.studio.storage.topic_store import put_topics_by_name
from bushu.studio.storage.work_store import Draft, WorkStore

_CHARACTERS_AT_ONCE = 100_000


class AnalysisScheduler:
    """`rows` is there first, and `index` later. Neither changes once it is there."""

    def __init__(
        self, project: Project, key: str, store: WorkStore, worker: Worker, rows: Rows | None
    ) -> None:
        self._project, self._key, self._store, self._worker = project, key, store, worker
        self.rows = rows
        self.index: AnalysisIndex | None = None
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

    def _step(self) -> bool:
        if not self.is_behind:
            return False
        if self.rows is None:
            cached = unpack_rows(self._project.cached(reading.CACHE, self._key))
            self.rows = cached or reading.read_rows(self._project, self._worker)
        else:
            self.index = self._analyse(self.rows)
        release_freed_memory()
        return True

    def _analyse(self, rows: Rows) -> AnalysisIndex:
        self._begin(Message("Analysing"))
        files = dict.fromkeys(table.file for table in rows.tables)
        clauses = PackedClauses.joining([own for f in files for own in self._clauses(rows, f)])
        release_freed_memory()
        index = AnalysisIndex(rows, clauses)
        if not self._store.current().every_topic:
            self._begin(Message("Finding the topics"))
            codebook = self._worker.call(starting_codebook, *index.sample(), ignore)
            self._worker.unload_for(len(rows))
            self._store.begin(lambda draft: _start(draft, codebook))
        return index

    def _clauses(self, rows: Rows, file: int) -> list[PackedClauses]:
        tables = [table for table in rows.tables if table.file == file]
        first, records = tables[0].start, rows.records.items[tables[0].start : tables[-1].stop]
        name, key = f"clauses {file}", clauses_key(records)
        if cached := unbundle(self._project.cached(name, key)):
            return cached
        batches = []
        for own in chunks([record.text for record in records], _CHARACTERS_AT_ONCE):
            if self.background.is_closed:
                raise CancelledError
            batches.append(self._worker.call(read_packed, Records(records[own])))
            self._advance((first + own.stop) / len(rows))
        self._worker.unload_for(len(records))
        content = bundle(batches)
        # Even with a full disk there is a summary to read.
        with suppress(StorageError):
            self._project.store_cache(name, key, content)
        return unbundle(content)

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
