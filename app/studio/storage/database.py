"""A project's SQLite file: one transaction for each action, and its faults as messages."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import resources
from pathlib import Path
from typing import Any

from bushu.studio.errors import StorageError

APPLICATION_ID = int.from_bytes(b"bshu")
SCHEMA_VERSION = 2
_SECONDS_TO_WAIT = 15
# The journal is SQLite's default, since a write-ahead log would keep labels in a second file.
# Only with `fullfsync` does macOS pass a write on from the drive's own cache.
_PRAGMAS = ("synchronous = EXTRA", "fullfsync = ON", "foreign_keys = ON", "trusted_schema = OFF")

Connection = sqlite3.Connection


@contextmanager
def transaction(path: Path, *, write: bool = False, is_new: bool = False) -> Iterator[Connection]:
    """What the block wrote is on the disk when it ends. If it raises, none of it is."""
    with _explaining_faults(path), closing(connect(path)) as db:
        db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        if not is_new:
            _check_version(db, path)
        yield db
        db.commit()


def connect(path: Path) -> Connection:
    # SQLite would make a deleted project anew. Its `mode=rw` needs a URI, and it refuses that of a
    # network share.
    if not path.is_file():
        raise _unwritable(path)
    db = sqlite3.connect(path, timeout=_SECONDS_TO_WAIT, isolation_level=None)
    try:
        for pragma in _PRAGMAS:
            db.execute(f"PRAGMA {pragma}")
    except sqlite3.Error:
        db.close()
        raise
    return db


def create_tables(db: Connection) -> None:
    """One statement at a time, since `executescript` would end the transaction."""
    statement = ""
    for line in (resources.files(__package__) / "schema.sql").read_text("utf-8").splitlines(True):
        if sqlite3.complete_statement(statement := statement + line):
            db.execute(statement)
            statement = ""
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")


def schema_version(db: Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]


def read_settings(db: Connection) -> dict[str, Any]:
    return {name: json.loads(value) for name, value in db.execute("SELECT * FROM settings")}


def write_settings(db: Connection, **settings: Any) -> None:
    db.executemany(
        "INSERT OR REPLACE INTO settings VALUES (?, ?)",
        [(name, as_json(value)) for name, value in settings.items()],
    )


def count_revision(db: Connection) -> None:
    """Whoever holds the project's work in memory tells by this that it has changed."""
    write_settings(db, revision=read_settings(db)["revision"] + 1)


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def storable(text: str) -> str:
    """SQLite's text is UTF-8, which has no form for half a surrogate pair."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def disk_full() -> StorageError:
    return StorageError(
        "The disk is full or cannot be written, so this was not saved. Your earlier work is safe. "
        "Free some space, and try again."
    )


def _check_version(db: Connection, path: Path) -> None:
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise _damaged(path)
    if schema_version(db) > SCHEMA_VERSION:
        raise StorageError(
            "{file} was saved by a newer bushu. Update bushu to open it.", file=path.name
        )


@contextmanager
def _explaining_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                raise disk_full() from error
            case sqlite3.SQLITE_BUSY:
                raise StorageError(
                    "Another program is using {file}. Close it there, and try again.",
                    file=path.name,
                ) from error
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                raise _unwritable(path) from error
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                raise _damaged(path) from error
        raise


def _unwritable(path: Path) -> StorageError:
    return StorageError(
        "{file} is gone or read-only, so nothing can be saved in it.", file=path.name
    )


def _damaged(path: Path) -> StorageError:
    return StorageError("{file} is damaged, or is not a bushu project.", file=path.name)
