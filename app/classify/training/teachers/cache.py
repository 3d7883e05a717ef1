"""A teacher's vectors on disk, so that no text goes through it twice, even after a kill."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bushu.core.errors import BushuError
from bushu.datasets.text.characters import chunks

Compute = Callable[[list[str]], NDArray]
# Texts of like length go together, so this is about the size of a padded batch.
_BATCH_CHARACTERS = 1500


def cached_vectors(
    folder: Path,
    teacher: str,
    texts: Sequence[str],
    compute: Compute,
    progress: Callable[[float], None],
) -> NDArray[np.float16]:
    """A vector for each text. `teacher` names whatever `compute` depends on.

    The cache holds hashes of the texts, and not the texts.
    """
    path = folder / f"{_digest(teacher).hex()}.sqlite"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector)")
            vectors = _look_up(database, texts)
            missing = sorted(
                {text for text in texts if text not in vectors}, key=lambda t: (len(t), t)
            )
            done, total = 0, sum(map(len, missing)) or 1
            for batch in (missing[chunk] for chunk in chunks(missing, _BATCH_CHARACTERS)):
                progress(done / total)
                new = {
                    t: v.tobytes() for t, v in zip(batch, compute(batch).astype("<f2"), strict=True)
                }
                with database:
                    rows = [(_digest(text), vector) for text, vector in new.items()]
                    database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
                vectors |= new
                done += sum(map(len, batch))
    except (sqlite3.Error, OSError) as error:
        raise BushuError(
            "Cannot keep the teacher's work in {path}: {reason}. Free some space, or delete that "
            "file.",
            path=path,
            reason=error,
        ) from error
    return np.frombuffer(b"".join(vectors[text] for text in texts), "<f2").reshape(len(texts), -1)


def _look_up(database: sqlite3.Connection, texts: Sequence[str]) -> dict[str, bytes]:
    query = "SELECT vector FROM vectors WHERE key = ?"
    rows = ((text, database.execute(query, [_digest(text)]).fetchone()) for text in set(texts))
    return {text: row[0] for text, row in rows if row}


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).digest()
