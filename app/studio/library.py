"""The folder of projects."""

import os
import secrets
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import IO

from bushu.core.errors import BushuError
from bushu.core.files import StrPath
from bushu.core.messages import Message
from bushu.studio import limits
from bushu.studio.database import StorageError, read_settings, transaction
from bushu.studio.project import Project, sha256
from bushu.studio.reading import check_readable

SUFFIX = ".sqlite"


class NotFound(BushuError):
    """A project, row or category is no longer there."""


@dataclass(frozen=True)
class Entry:
    """A project in the list. One that cannot be opened has a `problem`."""

    id: str
    name: str
    modified: float
    file_name: str = ""
    rows: int = 0
    labelled: int = 0
    problem: Message | None = None


class Library:
    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder).expanduser().absolute()
        try:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise BushuError(
                "Cannot keep projects in {path}: {reason}.", path=self.folder, reason=error.strerror
            ) from error

    def entries(self) -> list[Entry]:
        """The one that was changed last comes first."""
        return sorted(map(_entry, self._paths()), key=lambda entry: -entry.modified)

    def open(self, project_id: str) -> Project:
        # By the folder's own list, so that no id can name a path outside it.
        for path in self._paths():
            if path.stem == project_id:
                return Project(path)
        raise NotFound("This project has been deleted or moved.")

    def add(self, file: IO[bytes], file_name: str) -> Project:
        """A new project, unless the file holds no table or too large a one."""
        if file.seek(0, os.SEEK_END) > limits.MAX_FILE_BYTES:
            raise BushuError(too_large().template, **too_large().fields)
        check_readable(file, file_name)
        path = self.folder / f"{date.today()}-{secrets.token_hex(4)}{SUFFIX}"
        return Project.create(path, file, file_name)

    def add_or_reopen(self, path: StrPath) -> Project:
        """So that the same command, given again, goes on with the same work."""
        try:
            with Path(path).open("rb") as file:
                digest = sha256(file)
                earlier = (self.open(entry.id) for entry in self.entries() if not entry.problem)
                same = next((each for each in earlier if each.digest() == digest), None)
                return same or self.add(file, Path(path).name)
        except OSError as error:
            raise BushuError(
                "Cannot read {source}: {reason}. Check the path.",
                source=str(path),
                reason=error.strerror,
            ) from error

    def delete(self, project_id: str) -> None:
        path = self.open(project_id).path
        path.unlink()
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)

    def _paths(self) -> list[Path]:
        return [path for path in self.folder.glob(f"[!.]*{SUFFIX}") if path.is_file()]


def too_large() -> Message:
    return Message(
        "The file is over the limit of {megabytes} MB. Split it, or delete columns that you do not "
        "need.",
        megabytes=limits.MAX_FILE_BYTES // 10**6,
    )


def _entry(path: Path) -> Entry:
    modified = path.stat().st_mtime
    try:
        with transaction(path) as db:
            settings = read_settings(db)
            (rows,) = db.execute("SELECT coalesce(max(id) + 1, 0) FROM rows").fetchone()
            (labelled,) = db.execute(
                "SELECT count(*) FROM answers WHERE source != 'skipped'"
            ).fetchone()
    except StorageError as error:
        return Entry(path.stem, path.name, modified, problem=error.message)
    return Entry(path.stem, settings["name"], modified, settings["file_name"], rows, labelled)
