"""One project's files, settings and caches. `WorkStore` keeps what a person says of its rows."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import IO, Any, NamedTuple

from bushu.core.errors import BushuError
from bushu.core.files import atomic_write
from bushu.report.web.sent_file import SentFile
from bushu.studio.errors import NotFound
from bushu.studio.limits import MAX_NAME
from bushu.studio.storage.copies import on_disk
from bushu.studio.storage.database import (
    Connection,
    count_revision,
    create_tables,
    read_settings,
    transaction,
    write_settings,
)
from bushu.studio.storage.names import check_name
from bushu.tables import ReadOptions


@dataclass(frozen=True)
class Columns:
    """How a file is read. Columns go by name or number, as in `bushu.analyze`."""

    text: tuple[str, ...] = ()
    date: str | None = None
    groups: tuple[str, ...] = ()
    rating: str | None = None
    sheet: str | None = None
    # Also read the other sheets that have the same header.
    all_sheets: bool = False
    encoding: str | None = None
    no_header: bool = False
    count_all: bool = False

    @classmethod
    def from_json(cls, text: str) -> "Columns":
        stored = json.loads(text)
        return cls(**stored | {name: tuple(stored[name]) for name in ("text", "groups")})

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(
            list(self.text) or None, sheet=self.sheet, encoding=self.encoding,
            no_header=self.no_header,
        )  # fmt: skip

    def reads_same_texts(self, other: "Columns") -> bool:
        return (self.options, self.all_sheets) == (other.options, other.all_sheets)


class File(NamedTuple):
    id: int
    name: str
    columns: Columns | None


class Project:
    """It holds nothing but a path, so any thread or process may use it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def create(cls, path: Path, content: IO[bytes], file_name: str) -> "Project":
        sent = SentFile(file_name, b"")
        name = " ".join(sent.stem.split())[:MAX_NAME] or sent.name[:MAX_NAME]
        with atomic_write(path) as draft:
            draft.chmod(0o600)
            with transaction(draft, write=True, is_new=True) as db:
                create_tables(db)
                write_settings(
                    db, name=name, multi_label=False, measure="complaints", next_row=0, revision=0
                )
                _insert_file(db, content, sent)
        return cls(path)

    @property
    def id(self) -> str:
        return self.path.stem

    def settings(self) -> dict[str, Any]:
        with transaction(self.path) as db:
            return read_settings(db)

    def rename(self, name: str) -> None:
        with transaction(self.path, write=True) as db:
            write_settings(db, name=check_name(name))

    def files(self) -> list[File]:
        """The oldest first."""
        with transaction(self.path) as db:
            return read_files(db)

    def file(self, file_id: int) -> File:
        for file in self.files():
            if file.id == file_id:
                return file
        raise NotFound("That file is no longer in the project.")

    def add_file(self, content: IO[bytes], file_name: str) -> int:
        """A file that the project has already is not added again."""
        with transaction(self.path, write=True) as db:
            same = db.execute("SELECT id FROM files WHERE sha256 = ?", [sha256(content)]).fetchone()
            return same[0] if same else _insert_file(db, content, SentFile(file_name, b""))

    def remove_file(self, file_id: int) -> None:
        """With its rows, and what a person said of them."""
        with transaction(self.path, write=True) as db:
            files = {file.id: file for file in read_files(db)}
            if file_id not in files:
                return
            if len(files) == 1:
                raise BushuError("This is the project's only file. Delete the project instead.")
            db.execute("DELETE FROM files WHERE id = ?", (file_id,))
            db.execute("DELETE FROM caches WHERE name = ?", (f"clauses {file_id}",))
            if files[file_id].columns:
                db.execute("DELETE FROM history")
                count_revision(db)

    @contextmanager
    def upload(self, file: File) -> Iterator[tuple[Path, SentFile]]:
        """A temporary copy of a file, which keeps no writer waiting."""
        with ExitStack() as kept:
            with (
                transaction(self.path) as db,
                db.blobopen("uploads", "content", file.id, readonly=True) as blob,
            ):
                copy = kept.enter_context(on_disk(blob, file.name))
            yield copy

    def cached(self, name: str, key: str) -> bytes | None:
        with transaction(self.path) as db:
            found = db.execute("SELECT content FROM caches WHERE name = ? AND key = ?", (name, key))
            return next(found, [None])[0]

    def store_cache(self, name: str, key: str, content: bytes) -> None:
        with transaction(self.path, write=True) as db:
            write_cache(db, name, key, content)


def read_files(db: Connection) -> list[File]:
    found = db.execute("SELECT id, name, columns FROM files ORDER BY id")
    return [File(own, name, text and Columns.from_json(text)) for own, name, text in found]


def write_cache(db: Connection, name: str, key: str, content: bytes) -> None:
    db.execute("INSERT OR REPLACE INTO caches VALUES (?, ?, ?)", (name, key, content))


def sha256(content: IO[bytes]) -> str:
    """It leaves the file at its end."""
    content.seek(0)
    digest = hashlib.sha256()
    while chunk := content.read(1 << 20):
        digest.update(chunk)
    return digest.hexdigest()


def _insert_file(db: Connection, content: IO[bytes], sent: SentFile) -> int:
    # A platform's export has the same name every month, and the summary tells files apart by name.
    taken, ending = {file.name for file in read_files(db)}, sent.name.removeprefix(sent.stem)
    names = (f"{sent.stem} ({number}){ending}" for number in count(2))
    name = sent.name if sent.name not in taken else next(n for n in names if n not in taken)
    new = db.execute("INSERT INTO files VALUES (NULL, ?, ?, NULL)", (name, sha256(content)))
    assert new.lastrowid is not None
    db.execute("INSERT INTO uploads VALUES (?, zeroblob(?))", (new.lastrowid, content.tell()))
    content.seek(0)
    with db.blobopen("uploads", "content", new.lastrowid) as blob:
        shutil.copyfileobj(content, blob)
    return new.lastrowid
