"""The projects that are open, with what is being worked out for them."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from bushu.analysis.analyser import sentiment_model
from bushu.core.errors import BushuError
from bushu.studio import reading
from bushu.studio.analysing import Analysing
from bushu.studio.label_book import LabelBook
from bushu.studio.library import Library
from bushu.studio.memory import release_freed_memory
from bushu.studio.project import Columns, Project
from bushu.studio.rows import Rows
from bushu.studio.teaching import Teaching
from bushu.studio.worker import Worker

_MOST_OPEN, _MOST_OPEN_ROWS = 8, 300_000


@dataclass(frozen=True)
class Workspace:
    project: Project
    rows_version: int
    rows: Rows
    book: LabelBook
    analysing: Analysing
    teaching: Teaching

    def catch_up(self) -> None:
        """With work that was reopened, or changed by another studio. What failed is left alone."""
        labels = self.book.current()
        if self.analysing.is_behind and not self.analysing.background.problem:
            self.analysing.background.wake()
        if (
            labels.names
            and self.teaching.is_behind(labels)
            and not self.teaching.background.problem
        ):
            self.teaching.background.wake()

    def close(self) -> None:
        self.teaching.background.close()
        self.analysing.close()


class Studio:
    def __init__(self, library: Library, new_worker: Callable[[], Worker] = Worker) -> None:
        self.library, self._new_worker, self.learning_worker = library, new_worker, new_worker()
        self._open: dict[str, Workspace] = {}  # the one used last comes last
        self._lock, self._opening = threading.Lock(), threading.Lock()
        # How far the reading of each project's rows has come, while it lasts.
        self.reading: dict[str, float | None] = {}

    def workspace(self, project_id: str) -> Workspace:
        project = self.library.open(project_id)
        settings = project.settings()
        if settings["columns"] is None:
            raise BushuError("Choose this project's columns first.")
        if found := self._opened(project_id, settings["rows_version"]):
            return found
        with self._opening:
            return self._opened(project_id, settings["rows_version"]) or self._load(project)

    def read_rows(self, project_id: str, columns: Columns) -> None:
        def progress(share: float | None) -> None:
            self.reading[project_id] = share

        project = self.library.open(project_id)
        progress(0)
        try:
            reading.read_rows(project, columns, progress)
            self.workspace(project_id)
        finally:
            self.reading.pop(project_id, None)

    def delete(self, project_id: str) -> None:
        self._close(project_id)
        self.library.delete(project_id)

    def close(self) -> None:
        for project_id in list(self._open):
            self._close(project_id)
        self.learning_worker.close()

    def _opened(self, project_id: str, rows_version: int) -> Workspace | None:
        with self._lock:
            found = self._open.get(project_id)
            if found is None or found.rows_version < rows_version:
                return None
            self._open[project_id] = self._open.pop(project_id)
            return found

    def _load(self, project: Project) -> Workspace:
        self._close(project.id)
        version, rows, book = (
            project.settings()["rows_version"],
            Rows.of(project),
            LabelBook(project),
        )
        analysing = Analysing(project, version, rows.lang, self._new_worker)
        teaching = Teaching(project, version, rows, book, self.learning_worker)
        analysing.background.wake()
        # What loads at first use does so now, so that no later label or filter waits for it.
        first = rows.searchable[rows.draw_order[0]]
        if analysing.is_possible:
            sentiment_model(rows.lang).explain([first])
        release_freed_memory()
        workspace = Workspace(project, version, rows, book, analysing, teaching)
        with self._lock:
            others = list(self._open.values())
            self._open[project.id] = workspace
        held = len(rows)
        for count, other in enumerate(reversed(others), 2):
            held += len(other.rows)
            if count > _MOST_OPEN or (held > _MOST_OPEN_ROWS and count > 2):
                self._close(other.project.id)
        return workspace

    def _close(self, project_id: str) -> None:
        with self._lock:
            workspace = self._open.pop(project_id, None)
        if workspace:
            workspace.close()
