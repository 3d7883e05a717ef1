"""The folder of projects."""

import secrets
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import IO

from bushu.core.errors import BushuError
from bushu.core.files import StrPath
from bushu.core.messages import Message
from bushu.studio.errors import NotFound, StorageError
from bushu.studio.storage.database import read_settings, schema_version, transaction
from bushu.studio.storage.migration import migrate
from bushu.studio.storage.project import Project, sha256

SUFFIX = ".sqlite"


@dataclass(frozen=True)
class Entry:
    """A project in the list. One that cannot be opened has a `problem`."""

    id: str
    name: str
    modified: float
    # Each file's name and digest.
    files: tuple[tuple[str, str], ...] = ()
    rows: int = 0
    labelled: int = 0
    problem: Message | None = None


class ProjectFolder:
    def __init__(self, path: StrPath) -> None:
        self.path = Path(path).expanduser().absolute()
        try:
            self.path.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise BushuError(
                "Cannot keep projects in {path}: {reason}.", path=self.path, reason=error.strerror
            ) from error

    def entries(self) -> list[Entry]:
        """The one that was changed last comes first. Listing a project does not migrate it."""
        return sorted(map(_entry, self._paths()), key=lambda entry: -entry.modified)

    def open(self, project_id: str) -> Project:
        migrate(path := self._path(project_id))
        return Project(path)

    def add(self, content: IO[bytes], file_name: str) -> Project:
        path = self.path / f"{date.today()}-{secrets.token_hex(4)}{SUFFIX}"
        return Project.create(path, content, file_name)

    def holding(self, content: IO[bytes]) -> Project | None:
        """The latest project that has this very file."""
        digest = sha256(content)
        found = (each for each in self.entries() if digest in dict(each.files).values())
        return next((self.open(entry.id) for entry in found), None)

    def delete(self, project_id: str) -> None:
        path = self._path(project_id)
        path.unlink()
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)

    def _path(self, project_id: str) -> Path:
        # By the folder's own list, so that no id can name a path outside it.
        for path in self._paths():
            if path.stem == project_id:
                return path
        raise NotFound("This project has been deleted or moved.")

    def _paths(self) -> list[Path]:
        return [path for path in self.path.glob(f"[!.]*{SUFFIX}") if path.is_file()]


def _entry(path: Path) -> Entry:
    modified = path.stat().st_mtime
    try:
        with transaction(path) as db:
            settings = read_settings(db)
            if schema_version(db) == 1:
                files = db.execute("SELECT ?, sha256 FROM upload", [settings["file_name"]])
            else:
                files = db.execute("SELECT name, sha256 FROM files ORDER BY id")
            counts = db.execute(
                "SELECT (SELECT count(*) FROM rows), count(*) FROM answers "
                "WHERE source != 'skipped'"
            )
            return Entry(path.stem, settings["name"], modified, tuple(files), *counts.fetchone())
    except StorageError as error:
        return Entry(path.stem, path.name, modified, problem=error.message)
