"""One project: its upload, settings, rows, topics and caches. `LabelBook` keeps its labels."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from bushu.core.errors import BushuError
from bushu.core.files import atomic_write
from bushu.report.web.sent_file import SentFile, with_fields
from bushu.studio import database
from bushu.studio.database import read_settings, transaction, write_settings
from bushu.studio.limits import MAX_NAME
from bushu.studio.names import check_name
from bushu.tables import ReadOptions

# A reader keeps writers waiting, so a long read is cut into short ones.
_ROWS_AT_ONCE = 5_000
# An unusual one: the draw would put a file that was shuffled with the same seed back in order.
_DRAW_SEED = database.APPLICATION_ID


@dataclass(frozen=True)
class Columns:
    """How the upload is read. Columns go by name or number, as in `bushu.analyze`."""

    text: Sequence[str] = ()
    date: str | None = None
    group: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    no_header: bool = False

    @property
    def options(self) -> ReadOptions:
        text = list(self.text) or None
        return ReadOptions(text, None, self.sheet, self.encoding, self.no_header)


class StoredRow(NamedTuple):
    number: int
    text: str
    group: str = ""
    day: str | None = None
    is_date_unread: bool = False
    draw: int | None = None


class Project:
    """It holds nothing but a path, so any thread or process may use it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def create(cls, path: Path, file: IO[bytes], file_name: str) -> "Project":
        sent, digest = SentFile(file_name, b""), sha256(file)
        name = " ".join(sent.stem.split())[:MAX_NAME] or sent.name[:MAX_NAME]
        with atomic_write(path) as draft:
            draft.chmod(0o600)
            database.create_schema(draft)
            with transaction(draft, write=True) as db:
                write_settings(
                    db, name=name, file_name=sent.name, columns=None, lang=None,
                    multi_label=False, rows_version=0, revision=0,
                )  # fmt: skip
                db.execute("INSERT INTO upload VALUES (?, zeroblob(?))", (digest, file.tell()))
                file.seek(0)
                with db.blobopen("upload", "content", 1) as blob:
                    shutil.copyfileobj(file, blob)
        return cls(path)

    @property
    def id(self) -> str:
        return self.path.stem

    def settings(self) -> dict[str, Any]:
        with transaction(self.path) as db:
            return read_settings(db)

    def columns(self) -> Columns | None:
        stored = self.settings()["columns"]
        return stored and Columns(**stored)

    def rename(self, name: str) -> None:
        with transaction(self.path, write=True) as db:
            write_settings(db, name=check_name(name))

    def digest(self) -> str:
        with transaction(self.path) as db:
            return db.execute("SELECT sha256 FROM upload").fetchone()[0]

    @contextmanager
    def upload(self) -> Iterator[tuple[Path, SentFile]]:
        """A temporary copy of the upload. An error about it goes by the name that it came with."""
        with tempfile.TemporaryDirectory() as folder:
            with (
                transaction(self.path) as db,
                db.blobopen("upload", "content", 1, readonly=True) as blob,
            ):
                sent = SentFile(read_settings(db)["file_name"], blob.read(8))
                blob.seek(0)
                copy = Path(folder, sent.name_on_disk)
                with copy.open("wb") as file:
                    shutil.copyfileobj(blob, file)
            try:
                yield copy, sent
            except BushuError as error:
                message = with_fields(error.message, {"source": sent.name})
                raise type(error)(message.template, **message.fields) from error

    def rows(self) -> Iterator[StoredRow]:
        query = (
            "SELECT number, text, group_name, day, is_date_unread, draw FROM rows "
            "WHERE id >= ? ORDER BY id LIMIT ?"
        )
        done = 0
        while True:
            with transaction(self.path) as db:
                batch = db.execute(query, (done, _ROWS_AT_ONCE)).fetchall()
            if not batch:
                return
            yield from map(StoredRow._make, batch)
            done += len(batch)

    def store_rows(self, rows: Sequence[StoredRow], columns: Columns, lang: str) -> None:
        """Once there are labels, only the groups and days may change."""
        with transaction(self.path, write=True) as db:
            settings = read_settings(db)
            if db.execute("SELECT 1 FROM answers").fetchone():
                _update_rows(db, rows)
            else:
                db.execute("DELETE FROM history")
                db.execute("DELETE FROM rows")
                db.executemany("INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, ?)", _with_draws(rows))
            write_settings(
                db, columns=asdict(columns), lang=lang, rows_version=settings["rows_version"] + 1,
                revision=settings["revision"] + 1,
            )  # fmt: skip

    def topics(self) -> dict[str, list[str]]:
        with transaction(self.path) as db:
            found = db.execute("SELECT name, words FROM topics ORDER BY id")
            return {name: json.loads(words) for name, words in found}

    def store_topic(self, name: str, words: Sequence[str]) -> None:
        with transaction(self.path, write=True) as db:
            db.execute(
                "INSERT INTO topics (name, words) VALUES (?, ?) "
                "ON CONFLICT (name) DO UPDATE SET words = excluded.words",
                (name, json.dumps(list(words), ensure_ascii=False)),
            )

    def delete_topic(self, name: str) -> None:
        with transaction(self.path, write=True) as db:
            db.execute("DELETE FROM topics WHERE name = ?", (database.storable(name),))

    def cached(self, name: str, key: str) -> bytes | None:
        with transaction(self.path) as db:
            found = db.execute("SELECT content FROM caches WHERE name = ? AND key = ?", (name, key))
            return next(found, [None])[0]

    def store_cache(self, name: str, key: str, content: bytes) -> None:
        with transaction(self.path, write=True) as db:
            db.execute("INSERT OR REPLACE INTO caches VALUES (?, ?, ?)", (name, key, content))


def sha256(file: IO[bytes]) -> str:
    """It leaves the file at its end."""
    file.seek(0)
    digest = hashlib.sha256()
    while chunk := file.read(1 << 20):
        digest.update(chunk)
    return digest.hexdigest()


def _with_draws(rows: Sequence[StoredRow]) -> Iterator[tuple[Any, ...]]:
    filled = [at for at, row in enumerate(rows) if row.text]
    places = np.random.default_rng(_DRAW_SEED).permutation(len(filled)).tolist()
    draws = dict(zip(filled, places, strict=True))
    return ((at, *row[:-1], draws.get(at)) for at, row in enumerate(rows))


def _update_rows(db: database.Connection, rows: Sequence[StoredRow]) -> None:
    stored = db.execute("SELECT number, text FROM rows ORDER BY id").fetchall()
    if stored != [row[:2] for row in rows]:
        raise BushuError(
            "The labels belong to the texts that were read before, so those cannot change. "
            "To read other texts, open the file again as a new project."
        )
    db.executemany(
        "UPDATE rows SET group_name = ?, day = ?, is_date_unread = ? WHERE id = ?",
        ((row.group, row.day, row.is_date_unread, at) for at, row in enumerate(rows)),
    )
