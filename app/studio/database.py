"""A project's SQLite file: one transaction for each action, and its faults as messages."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import resources
from pathlib import Path
from typing import Any

from bushu.core.errors import BushuError

APPLICATION_ID = int.from_bytes(b"bshu")
SCHEMA_VERSION = 1
_SECONDS_TO_WAIT = 15

Connection = sqlite3.Connection


class StorageError(BushuError):
    """The file could not be read or written, and is as it was."""


def create_schema(path: Path) -> None:
    """In an empty file."""
    schema = (resources.files(__package__) / "schema.sql").read_text("utf-8")
    marks = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION};"
    with _explaining_faults(path), closing(connect(path)) as database:
        database.executescript(f"BEGIN; {marks} {schema} COMMIT;")


@contextmanager
def transaction(path: Path, *, write: bool = False) -> Iterator[Connection]:
    """What the block wrote is on the disk when it ends. If it raises, none of it is."""
    with _explaining_faults(path), closing(connect(path)) as database:
        database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        _check_version(database, path)
        yield database
        database.execute("COMMIT")


def connect(path: Path) -> Connection:
    # `rw`, so that a deleted project is not made anew.
    address = f"{path.absolute().as_uri()}?mode=rw"
    database = sqlite3.connect(address, _SECONDS_TO_WAIT, isolation_level=None, uri=True)
    # The journal is SQLite's default. A write-ahead log would keep labels in a second file.
    for setting in ("synchronous = EXTRA", "foreign_keys = ON", "trusted_schema = OFF"):
        database.execute(f"PRAGMA {setting}")
    return database


def read_settings(database: Connection) -> dict[str, Any]:
    found = database.execute("SELECT name, value FROM settings")
    return {name: json.loads(value) for name, value in found}


def write_settings(database: Connection, **settings: Any) -> None:
    database.executemany(
        "INSERT OR REPLACE INTO settings VALUES (?, ?)",
        [(name, json.dumps(value)) for name, value in settings.items()],
    )


def storable(text: str) -> str:
    """SQLite's text is UTF-8, which has no form for half a surrogate pair."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def disk_full() -> StorageError:
    return StorageError(
        "The disk is full or cannot be written, so this was not saved. Your earlier work is safe. "
        "Free some space, and try again."
    )


def _check_version(database: Connection, path: Path) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise _damaged(path)
    if database.execute("PRAGMA user_version").fetchone()[0] > SCHEMA_VERSION:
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
                raise StorageError(
                    "{file} is gone or read-only, so nothing can be saved in it.", file=path.name
                ) from error
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                raise _damaged(path) from error
        raise


def _damaged(path: Path) -> StorageError:
    return StorageError("{file} is damaged, or is not a bushu project.", file=path.name)
