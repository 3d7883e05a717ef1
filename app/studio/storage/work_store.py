"""Every change to a person's work: checked, stored once with its undo, and only then seen."""

import json
import secrets
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar
from zlib import crc32

from bushu.studio import limits
from bushu.studio.errors import Conflict, NotFound
from bushu.studio.storage.consistency import built_upon, check_change
from bushu.studio.storage.database import (
    Connection,
    as_json,
    count_revision,
    read_settings,
    transaction,
)
from bushu.studio.storage.descriptions import Description
from bushu.studio.storage.project import Project
from bushu.studio.storage.work import Values, Work

# The tables that an action may change, each with its first column.
_KEYS = dict.fromkeys(["topics", "corrections", "checks", "categories", "answers"], "id")
_KEYS["settings"] = "name"


class Change(NamedTuple):
    table: str
    key: Any
    before: Values
    after: Values


class Action(NamedTuple):
    """What was done. One that changed nothing has no `key`, and nothing to undo."""

    key: str | None
    description: Description
    is_undone: bool = False


class Draft:
    """One action while it is made. `work` is the project as it was before."""

    def __init__(self, db: Connection, work: Work) -> None:
        self.work, self._db = work, db
        self._values: dict[tuple[str, Any], Values] = {}

    def put(self, table: str, key: Any, values: Iterable[Any] | None) -> None:
        """A tuple or list among the values is stored as JSON."""
        self._values[table, key] = None if values is None else list(map(_stored, values))

    def new_id(self, table: str) -> int:
        """An id is never used twice, so a stale page cannot act on the wrong thing."""
        query = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = ?"
        drafted = (key for own, key in self._values if own == table)
        return max([*self._db.execute(query, (table,)).fetchone(), *drafted]) + 1

    def row(self, row: int) -> tuple[int, str]:
        """The number and the text of a row that has a text."""
        query = "SELECT number, text FROM rows WHERE id = ?"
        found = 0 <= row < len(self.work.labels.sources) and self._db.execute(query, [row])
        if not found or not (own := found.fetchone()) or not own[1].strip():
            raise NotFound("That row has no text to label.")
        return own

    def changes(self) -> list[Change]:
        found = (Change(*at, _read(self._db, *at), new) for at, new in self._values.items())
        return [change for change in found if change.before != change.after]


class WorkStore:
    """Safe to share between threads, and beside another studio that has the same file open."""

    def __init__(self, project: Project) -> None:
        self._path, self._lock = project.path, threading.Lock()
        self._work: Work | None = None

    def current(self) -> Work:
        with self._lock, transaction(self._path) as db:
            return self._fresh(db)

    def apply(self, key: str, edit: Callable[[Draft], Description]) -> Action:
        """An action whose key is known has been done, and is only reported again."""
        with self._lock:
            with transaction(self._path, write=True) as db:
                if done := _actions(db, "WHERE key = ?", [key]):
                    return done[0]
                draft = Draft(db, self._fresh(db))
                description = edit(draft)
                if not (changes := draft.changes()):
                    return Action(None, description)
                work = _write(db, draft.work, changes)
                entry = db.execute(
                    "INSERT INTO history VALUES (NULL, ?, ?, ?, 0, ?)",
                    (key, description.kind, as_json(description.facts), as_json(changes)),
                )
                query = "DELETE FROM history WHERE id <= ? - ?"
                db.execute(query, (entry.lastrowid, limits.UNDO_STEPS))
            self._work = work
        return Action(key, description)

    def trial(self, edit: Callable[[Draft], object]) -> Work:
        """The work as that edit would leave it. Nothing is stored."""
        with self._lock, transaction(self._path) as db:
            edit(draft := Draft(db, self._fresh(db)))
            return _updated(draft.work, read_settings(db), draft.changes())

    def begin(self, edit: Callable[[Draft], object]) -> None:
        """A change that no person made, and that has no undo."""
        with self._lock, transaction(self._path, write=True) as db:
            edit(draft := Draft(db, self._fresh(db)))
            _write(db, draft.work, draft.changes())

    def set_undone(self, key: str, is_undone: bool) -> tuple[Action, list[Change]]:
        """Undo or redo that very action, unless a later one has changed what it changed."""
        with self._lock:
            with transaction(self._path, write=True) as db:
                if not (found := _actions(db, "WHERE key = ?", [key])):
                    raise Conflict("That step is no longer in the project's history.")
                (text,) = db.execute("SELECT changes FROM history WHERE key = ?", [key]).fetchone()
                changes = [Change(*each) for each in json.loads(text)]
                if is_undone:
                    changes = [Change(table, at, new, old) for table, at, old, new in changes]
                work = self._fresh(db)
                if found[0].is_undone != is_undone:
                    if any(_read(db, each.table, each.key) != each.before for each in changes):
                        raise built_upon()
                    work = _write(db, work, changes)
                    db.execute("UPDATE history SET is_undone = ? WHERE key = ?", (is_undone, key))
            self._work = work
        return found[0]._replace(is_undone=is_undone), changes

    def history(self) -> list[Action]:
        """The latest first."""
        with transaction(self._path) as db:
            return _actions(db, "ORDER BY id DESC")

    def _fresh(self, db: Connection) -> Work:
        if self._work is None or self._work.revision != read_settings(db)["revision"]:
            self._work = Work.read(db)
        return self._work


class Editor:
    """A set of actions. `key` names the one that a page is sending."""

    def __init__(self, store: WorkStore, key: str | None = None) -> None:
        self._store, self._key = store, key

    def _apply(self, edit: Callable[[Draft], Description]) -> Action:
        return self._store.apply(self._key or secrets.token_hex(8), edit)


_E = TypeVar("_E", bound=Editor)
_P = ParamSpec("_P")


def action(
    edit: Callable[Concatenate[_E, Draft, _P], Description],
) -> Callable[Concatenate[_E, _P], Action]:
    """Makes one transaction, and one step of the history, of a method that fills a draft."""

    @wraps(edit)
    def run(editor: _E, /, *arguments: _P.args, **options: _P.kwargs) -> Action:
        return editor._apply(lambda draft: edit(editor, draft, *arguments, **options))

    return run


def fingerprint(*state: object) -> str:
    """A page sends this back with an action, to say which state the person saw."""
    return f"{crc32(ascii(state).encode()):08x}"


def _stored(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return as_json(value)
    return int(value) if isinstance(value, bool) else value


def _read(db: Connection, table: str, key: Any) -> Values:
    found = db.execute(f"SELECT * FROM {table} WHERE {_KEYS[table]} = ?", (key,)).fetchone()
    return found and list(found[1:])


def _write(db: Connection, old: Work, changes: Sequence[Change]) -> Work:
    count_revision(db)
    new = _updated(old, read_settings(db), changes)
    for table, key, _, values in changes:
        if values is None:
            db.execute(f"DELETE FROM {table} WHERE {_KEYS[table]} = ?", (key,))
        else:
            db.execute(f"REPLACE INTO {table} VALUES (?{', ?' * len(values)})", (key, *values))
    return new


def _updated(old: Work, settings: dict[str, Any], changes: Sequence[Change]) -> Work:
    rows: dict[str, dict[Any, Values]] = defaultdict(dict)
    for table, key, _, values in changes:
        if table == "settings" and values:
            settings[key] = json.loads(values[0])
        else:
            rows[table][key] = values
    check_change(old, new := old.updated(settings, rows))
    return new


def _actions(db: Connection, clause: str, values: Sequence[Any] = ()) -> list[Action]:
    found = db.execute(f"SELECT key, kind, facts, is_undone FROM history {clause}", values)
    return [
        Action(key, Description(kind, **json.loads(facts)), bool(is_undone))
        for key, kind, facts, is_undone in found
    ]
