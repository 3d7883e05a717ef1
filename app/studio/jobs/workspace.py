"""The projects that are open, with what is being worked out for them."""

import threading
from pathlib import Path
from typing import IO

from bushu.core.errors import BushuError
from bushu.core.files import StrPath
from bushu.studio.jobs.admission import check_readable
from bushu.studio.jobs.analysis import AnalysisScheduler
from bushu.studio.jobs.columns import check_holds_words
from bushu.studio.jobs.reading import read_rows
from bushu.studio.jobs.rows import Rows, rows_key
from bushu.studio.jobs.training import TrainingScheduler
from bushu.studio.jobs.worker import Worker
from bushu.studio.storage.folder import ProjectFolder
from bushu.studio.storage.project import Columns, Project
from bushu.studio.storage.work_store import WorkStore

_MOST_OPEN, _MOST_OPEN_ROWS = 8, 200_000


class Workspace:
    """A project with one choice of files and columns, for which `key` stands."""

    def __init__(self, project: Project, key: str, worker: Worker, rows: Rows | None) -> None:
        self.project, self.key, self.store = project, key, WorkStore(project)
        self.analysis = AnalysisScheduler(project, key, self.store, worker, rows)
        self._worker, self._lock = worker, threading.Lock()
        self._training: TrainingScheduler | None = None

    @property
    def training(self) -> TrainingScheduler:
        """Ask only once the rows are there."""
        with self._lock:
            assert self.analysis.rows is not None
            self._training = self._training or TrainingScheduler(
                self.project, self.key, self.analysis.rows, self.store, self._worker
            )
            return self._training

    def catch_up(self, retry: bool = False) -> None:
        """With an action, with work that was reopened, or with another studio."""
        analysing = self.analysis.background
        if self.analysis.is_behind and (retry or not analysing.problem):
            analysing.wake()
        if self.analysis.rows is not None and (labels := self.store.current().labels).names:
            learning = self.training.background
            if self.training.is_behind(labels) and (retry or not learning.problem):
                learning.wake()

    def close(self) -> None:
        if self._training:
            self._training.background.close()
        self.analysis.background.close()


class Studio:
    def __init__(self, folder: ProjectFolder, worker: Worker | None = None) -> None:
        self.folder, self.worker = folder, worker or Worker()
        self._open: dict[str, Workspace] = {}  # the one used last comes last
        self._lock = threading.Lock()

    def add(self, content: IO[bytes], file_name: str) -> Project:
        check_readable(content, file_name)
        return self.folder.add(content, file_name)

    def add_or_reopen(self, path: StrPath) -> Project:
        """So that the same command, given again, resumes the same work."""
        try:
            with Path(path).open("rb") as content:
                return self.folder.holding(content) or self.add(content, Path(path).name)
        except OSError as error:
            raise BushuError(
                "Cannot read {source}: {reason}. Check the path.",
                source=str(path),
                reason=error.strerror,
            ) from error

    def workspace(self, project: Project, rows: Rows | None = None) -> Workspace:
        key = rows_key(project.files())
        with self._lock:
            found, stale = self._open.pop(project.id, None), []
            if found is None or found.key != key or rows is not None:
                found, stale = Workspace(project, key, self.worker, rows), [found] if found else []
            held = len(found.analysis.rows or ())
            for count, other in enumerate(reversed(list(self._open.values())), 2):
                held += len(other.analysis.rows or ())
                # Two stay, or two tabs would keep closing each other's project.
                if count > _MOST_OPEN or (held > _MOST_OPEN_ROWS and count > 2):
                    stale.append(self._open.pop(other.project.id))
            self._open[project.id] = found
        for workspace in stale:
            workspace.close()
        return found

    def choose_columns(self, project: Project, file_id: int, columns: Columns) -> None:
        file = project.file(file_id)
        if columns != file.columns:
            if not (file.columns and columns.reads_same_texts(file.columns)):
                check_holds_words(project, file, columns)
            rows = read_rows(project, self.worker, file._replace(columns=columns))
            self.workspace(project, rows).catch_up()

    def delete(self, project_id: str) -> None:
        self._close(project_id)
        self.folder.delete(project_id)

    def close(self) -> None:
        for project_id in list(self._open):
            self._close(project_id)
        self.worker.close()

    def _close(self, project_id: str) -> None:
        with self._lock:
            workspace = self._open.pop(project_id, None)
        if workspace:
            workspace.close()
