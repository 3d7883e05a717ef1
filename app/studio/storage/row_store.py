"""The table of rows: their lasting ids, their random order, and their cells to show and search."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from bushu.core.errors import BushuError
from bushu.datasets.text.normalise import chinese_folding, normalise_all
from bushu.studio.storage.database import (
    APPLICATION_ID,
    Connection,
    as_json,
    count_revision,
    read_settings,
    transaction,
    write_settings,
)
from bushu.studio.storage.project import Columns, File, Project

# A reader keeps writers waiting, so a long read is cut into short ones.
_ROWS_AT_ONCE = 5_000
_HAS_WORK = "id IN (SELECT id FROM answers UNION SELECT id FROM corrections)"


class StoredRow(NamedTuple):
    file: int
    sheet: str
    number: int
    text: str
    # A JSON list.
    cells: str = "[]"
    # Only a row that Teach may offer has a place in the draw.
    is_drawn: bool = True


def fold(texts: Sequence[str]) -> list[str]:
    """Without the width, case and script, which a search should not mind."""
    return chinese_folding().apply(normalise_all(texts))


def write_columns(db: Connection, file: File, columns: Columns) -> None:
    """Once a person has said anything of a file's rows, its texts stay."""
    if file.columns and not columns.reads_same_texts(file.columns):
        if _has_work(db, file.id):
            raise BushuError(
                "The labels belong to the texts that were read before, so those cannot change. "
                "To read other texts, open the file again as a new project."
            )
        db.execute("DELETE FROM rows WHERE file = ?", (file.id,))
        db.execute("DELETE FROM history")
        # Topics that nobody has touched were found in the wrong texts.
        if not db.execute("SELECT 1 FROM topics WHERE kind = 'own' OR is_deleted").fetchone() and (
            not db.execute("SELECT 1 FROM rows").fetchone()
        ):
            db.execute("DELETE FROM topics")
    db.execute("UPDATE files SET columns = ? WHERE id = ?", (as_json(asdict(columns)), file.id))


def write_rows(db: Connection, rows: Sequence[StoredRow]) -> tuple[list[int], list[float | None]]:
    """In place of all the project's rows. Gives each one's id, and its place in the draw."""
    found = db.execute("SELECT file, sheet, number, id, draw FROM rows")
    known = {own[:3]: own[3:] for own in found}
    next_row, ids, draws = read_settings(db)["next_row"], [], []
    for row in rows:
        row_id, draw = known.pop(row[:3], (next_row, None))
        next_row += row_id == next_row
        ids.append(row_id)
        draws.append(draw if row.is_drawn else None)
    new = [at for at, row in enumerate(rows) if row.is_drawn and draws[at] is None]
    for at, draw in zip(new, _new_draws(db, len(new)), strict=True):
        draws[at] = draw
    # A row that a newer bushu no longer reads stays if it has a label, and still teaches.
    db.executemany(
        f"DELETE FROM rows WHERE id = ? AND NOT {_HAS_WORK}", (own[:1] for own in known.values())
    )
    db.executemany(
        "INSERT INTO rows (id, draw, folded, file, sheet, number, text, cells) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET draw = excluded.draw, "
        "folded = excluded.folded, text = excluded.text, cells = excluded.cells",
        ((*keys, *row[:-1]) for *keys, row in zip(ids, draws, _folded(rows), rows, strict=True)),
    )
    write_settings(db, next_row=next_row)
    count_revision(db)
    return ids, draws


def has_work(project: Project, file: File) -> bool:
    with transaction(project.path) as db:
        return _has_work(db, file.id)


def read_texts(project: Project) -> list[str]:
    """By id. An id that no row has any more has a blank."""
    texts = [""] * project.settings()["next_row"]
    for start in range(0, len(texts), _ROWS_AT_ONCE):
        span = start, min(start + _ROWS_AT_ONCE, len(texts))
        with transaction(project.path) as db:
            for row, text in db.execute("SELECT id, text FROM rows WHERE id >= ? AND id < ?", span):
                texts[row] = text
    return texts


def read_cells(project: Project, rows: Sequence[int]) -> dict[int, list[str]]:
    query = f"SELECT id, cells FROM rows WHERE id IN ({', '.join('?' * len(rows))})"
    with transaction(project.path) as db:
        return {row: json.loads(cells) for row, cells in db.execute(query, rows)}


def search(project: Project, words: Sequence[str]) -> list[int]:
    """The rows that hold every one of the folded words, in their text or in another column."""
    query = f"SELECT id FROM rows WHERE {' AND '.join(['instr(folded, ?)'] * len(words))}"
    with transaction(project.path) as db:
        return [row for (row,) in db.execute(query, words)]


def _has_work(db: Connection, file: int) -> bool:
    return bool(db.execute(f"SELECT 1 FROM rows WHERE file = ? AND {_HAS_WORK}", [file]).fetchone())


def _new_draws(db: Connection, count: int) -> list[float]:
    """Spread among the rows that the draw has yet to reach, so that the checks done still count."""
    first, last = db.execute(
        "SELECT coalesce(min(draw), 0), coalesce(max(draw), 1) FROM rows "
        "WHERE id NOT IN (SELECT id FROM answers)"
    ).fetchone()
    # An unusual seed: the draw would put a file that was shuffled with the same one back in order.
    generator = np.random.default_rng([APPLICATION_ID, read_settings(db)["next_row"]])
    return generator.uniform(first, last if last > first else first + 1, count).tolist()


def _folded(rows: Sequence[StoredRow]) -> Iterator[str]:
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        batch = rows[start : start + _ROWS_AT_ONCE]
        texts = fold([row.text for row in batch])
        cells = fold([" ".join(json.loads(row.cells)) for row in batch])
        yield from map(" ".join, zip(texts, cells, strict=True))
