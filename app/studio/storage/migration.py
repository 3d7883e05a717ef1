"""From schema 1 to schema 2, in one transaction.

Schema 1 had one file, in `upload`, and its name and columns among the settings. Its topics were
added to the built-in ones, and its history held only what each action replaced.
"""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from bushu.studio.storage.database import (
    SCHEMA_VERSION,
    Connection,
    as_json,
    create_tables,
    read_settings,
    schema_version,
    transaction,
    write_settings,
)

# Children come before the tables that they refer to.
_TABLES_1 = (
    "labels", "answers", "categories", "rows", "topics", "history", "caches", "upload", "settings"
)  # fmt: skip
# As they were in schema 1, whatever a later bushu has.
_BUILT_IN_1 = (
    "price", "service", "delivery", "packaging", "quality", "usability", "food", "cleanliness",
    "location", "facilities", "ambience", "waiting",
)  # fmt: skip


def migrate(path: Path) -> None:
    with transaction(path) as db:
        if schema_version(db) == SCHEMA_VERSION:
            return
    with transaction(path, write=True) as db:
        # Another studio may have done it meanwhile.
        if schema_version(db) == 1:
            _from_schema_1(db)


def _from_schema_1(db: Connection) -> None:
    old = read_settings(db)
    for table in _TABLES_1:
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    create_tables(db)
    (next_row,) = db.execute("SELECT coalesce(max(id) + 1, 0) FROM old_rows").fetchone()
    write_settings(
        db, name=old["name"], multi_label=old["multi_label"], measure="complaints",
        next_row=next_row, revision=old["revision"] + 1,
    )  # fmt: skip
    _copy_file(db, old["file_name"], old["columns"])
    _copy_topics(db, is_analysed=old["columns"] is not None)
    db.execute("INSERT INTO categories SELECT * FROM old_categories")
    db.execute("DELETE FROM sqlite_sequence WHERE name = 'categories'")
    db.execute("UPDATE sqlite_sequence SET name = 'categories' WHERE name = 'old_categories'")
    _copy_answers(db, old["multi_label"])
    for table in _TABLES_1:
        db.execute(f"DROP TABLE old_{table}")


def _copy_file(db: Connection, name: str, columns: dict[str, Any] | None) -> None:
    if columns is not None:
        group = columns.pop("group")
        columns["groups"] = [] if group is None else [group]
    db.execute(
        "INSERT INTO files SELECT 1, ?, sha256, ? FROM old_upload",
        (name, columns and as_json(columns)),
    )
    db.execute("INSERT INTO uploads SELECT 1, content FROM old_upload")
    # The cells are filled in when the file is read again, as it is for any new bushu.
    db.execute("INSERT INTO rows SELECT id, 1, '', number, draw, text, '[]', '' FROM old_rows")


def _copy_topics(db: Connection, is_analysed: bool) -> None:
    built_in = [(name, "built_in", "[]") for name in _BUILT_IN_1 if is_analysed]
    own = db.execute("SELECT name, 'own', words FROM old_topics ORDER BY id").fetchall()
    db.executemany(
        "INSERT INTO topics VALUES (NULL, ?, ?, ?, '[]', NULL, 0)",
        [(name, kind, as_json(json.loads(words))) for name, kind, words in [*built_in, *own]],
    )


def _copy_answers(db: Connection, multi_label: bool) -> None:
    """The history is played back to its start, and then forwards into the new tables.

    That gives each action what it wrote, and each answer the mode in which it was given.
    """
    labels = defaultdict(list)
    for row, category in db.execute("SELECT row, category FROM old_labels"):
        labels[row].append(category)
    found = db.execute("SELECT row, source FROM old_answers")
    answers: dict[int, Any] = {row: (source, labels[row]) for row, source in found}
    categories = {own[0]: list(own[1:]) for own in db.execute("SELECT * FROM old_categories")}

    steps = []
    for key, text in db.execute("SELECT id, before FROM old_history ORDER BY id DESC").fetchall():
        before, changes, mode = json.loads(text), list[list[Any]](), multi_label
        if "multi_label" in before:
            multi_label = before["multi_label"]
            changes.append(["settings", "multi_label", [as_json(multi_label)], [as_json(mode)]])
        if "categories" in before:
            earlier = {c: [name, into, int(gone)] for c, name, into, gone in before["categories"]}
            changed = (c for c in categories if earlier.get(c) != categories[c])
            changes += [["categories", c, earlier.get(c), categories[c]] for c in changed]
            categories = earlier
        written = {row: answers.get(row) for row, *_ in before.get("answers", ())}
        answers |= {row: source and (source, own) for row, source, own in before.get("answers", ())}
        steps.append((key, changes, written, mode))

    values = {row: _answer_values(answer, multi_label) for row, answer in answers.items()}
    for key, changes, written, mode in reversed(steps):
        kind, facts = _description(db, changes, written)
        for row, answer in written.items():
            # A skip keeps a deleted category as it was given.
            is_skip = answer and answer[0] == "skipped"
            after = _answer_values(answer, mode and not is_skip)
            changes.append(["answers", row, values[row], after])
            values[row] = after
        db.execute(
            "INSERT INTO history VALUES (?, ?, ?, ?, 0, ?)",
            (key, str(key), kind, as_json(facts), as_json(changes)),
        )
    db.executemany(
        "INSERT INTO answers VALUES (?, ?, ?, ?)",
        ((row, *own) for row, own in values.items() if own),
    )


def _answer_values(answer: tuple[str, list[int]] | None, is_complete: bool) -> list[Any] | None:
    if answer is None:
        return None
    source, categories = answer
    # Only with several per text could a person give no category.
    is_complete = source != "skipped" and (is_complete or len(categories) != 1)
    return [source, as_json(sorted(categories)), int(is_complete)]


def _description(
    db: Connection, changes: list[list[Any]], written: dict[int, Any]
) -> tuple[str, dict[str, Any]]:
    if not written:
        return ("earlier_categories" if changes[-1][0] == "categories" else "earlier_mode"), {}
    if changes or len(written) > 1:
        return "earlier_import", {"count": len(written)}
    query = "SELECT number FROM old_rows WHERE id = ?"
    return "earlier_label", {"row": db.execute(query, list(written)).fetchone()[0]}
