"""Every change to the categories and labels: checked, stored with its undo, and only then seen."""

import json
import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from bushu.core.errors import BushuError
from bushu.core.messages import Counted, Listed
from bushu.studio import limits
from bushu.studio.assignment import Assignment, Categories
from bushu.studio.database import Connection, read_settings, transaction, write_settings
from bushu.studio.labels import NO_ANSWER, Answer, Category, Labels, Source
from bushu.studio.library import NotFound
from bushu.studio.names import check_name
from bushu.studio.project import Project
from bushu.tables.label_lists import check_label_name
from bushu.tables.labels import label_key


class Conflict(BushuError):
    """The action rests on something that another tab has changed since."""


@dataclass
class _Change:
    """A draft of one action. It starts as a copy of `labels`."""

    db: Connection
    labels: Labels
    multi_label: bool
    categories: dict[int, Category]
    answers: dict[int, Answer] = field(default_factory=dict)
    undoes: int | None = None

    def live(self, category: int) -> Category:
        if category not in self.categories or not self.categories[category].is_live:
            raise Conflict("That category has just been merged or deleted. Choose again.")
        return self.categories[category]

    def add(self, name: str) -> int:
        # An id is never used twice, so a stale tab cannot label with the wrong category.
        query = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'categories'"
        new = max([*self.db.execute(query).fetchone(), *self.categories]) + 1
        self.categories[new] = Category(new, check_name(name))
        return new

    def given(self, row: int) -> Categories | None:
        query = "SELECT 1 FROM rows WHERE id = ? AND draw IS NOT NULL"
        if not 0 <= row < len(self.labels.sources) or not self.db.execute(query, (row,)).fetchone():
            raise NotFound("That row has no text to label.")
        return self.labels.given[row]


class LabelBook:
    """Safe to share between threads, and beside another studio that has the same file open."""

    def __init__(self, project: Project) -> None:
        self._path, self._lock = project.path, threading.Lock()
        self._labels: Labels | None = None

    def current(self) -> Labels:
        with self._lock, transaction(self._path) as db:
            return self._fresh(db)

    def label(
        self, row: int, categories: Collection[int] | None, *, seen: Collection[int] | None = None
    ) -> None:
        """With `None`, take the label away. `seen` is the label that the user saw it to have."""
        with self._change() as change:
            expected = [None, *(frozenset(each) for each in (seen, categories) if each is not None)]
            if change.given(row) not in expected:
                raise Conflict(
                    "This row has just been labelled in another tab. To change that, choose again."
                )
            if categories is None:
                change.answers[row] = NO_ANSWER
                return
            chosen = frozenset(change.live(category).id for category in categories)
            if len(chosen) != 1 and not change.multi_label:
                raise Conflict("Choose one category for this row.")
            # A deleted category keeps its rows, in case it is restored.
            hidden = {c for c in change.labels.answer(row)[1] if not change.labels.successor(c)}
            change.answers[row] = Source.STUDIO, chosen | hidden if change.multi_label else chosen

    def skip(self, row: int) -> None:
        """A row that has a label keeps it."""
        with self._change() as change:
            if change.given(row) is None:
                # It may hold a deleted category, which restoring should bring back.
                change.answers[row] = Source.SKIPPED, change.labels.answer(row)[1]

    def fill(self, names: Mapping[int, Collection[str]], multi_label: bool) -> int:
        """Label rows by their categories' names, except those that have a label. Gives how many."""
        with self._change() as change:
            change.multi_label |= multi_label
            ids = {label_key(name): own for own, name in change.labels.names.items()}
            spelt = dict.fromkeys(name for own in names.values() for name in own)
            for name in spelt:
                if label_key(name) not in ids:
                    ids[label_key(name)] = change.add(name)
            by_name = {name: ids[label_key(name)] for name in spelt}
            for row, own in names.items():
                if change.labels.given[row] is None:
                    change.answers[row] = Source.COLUMN, frozenset(map(by_name.__getitem__, own))
        return len(change.answers)

    def add_categories(self, names: Iterable[str]) -> None:
        with self._change() as change:
            for name in names:
                change.add(name)

    def rename(self, category: int, name: str) -> None:
        with self._change() as change:
            change.categories[category] = change.live(category)._replace(name=check_name(name))

    def merge(self, category: int, into: int) -> None:
        with self._change() as change:
            if change.live(into).id != category:
                change.categories[category] = change.live(category)._replace(merged_into=into)

    def delete(self, category: int) -> None:
        with self._change() as change:
            change.categories[category] = change.live(category)._replace(is_deleted=True)

    def restore(self, category: int) -> None:
        """Bring back a deleted or merged category, with the rows that were given it."""
        with self._change() as change:
            if found := change.categories.get(category):
                change.categories[category] = Category(found.id, found.name)

    def set_multi_label(self, multi_label: bool) -> None:
        with self._change() as change:
            change.multi_label = multi_label
            others = int(change.labels.given.where(lambda own: len(own) != 1).sum())
            if others and not multi_label:
                raise BushuError(
                    "You gave {rows} several categories or none. Give each exactly one first.",
                    rows=Counted(others, "row"),
                )

    def undo(self, action: int | None) -> int | None:
        """Take back the last action, if it is that one. Gives its row, if it was about one."""
        with self._change() as change:
            if action is None or action != change.labels.last_action:
                raise Conflict(
                    "The project has just changed in another tab, so nothing was undone."
                )
            entry = change.db.execute("SELECT before FROM history WHERE id = ?", (action,))
            before = json.loads(entry.fetchone()[0])
            change.undoes = action
            change.multi_label = before.get("multi_label", change.multi_label)
            if "categories" in before:
                change.categories = {own[0]: Category(*own) for own in before["categories"]}
            for row, source, categories in before.get("answers", ()):
                change.answers[row] = Source[(source or "none").upper()], frozenset(categories)
        return next(iter(change.answers)) if before.keys() == {"answers"} else None

    @contextmanager
    def _change(self) -> Iterator[_Change]:
        with self._lock:
            with transaction(self._path, write=True) as db:
                old = self._fresh(db)
                change = _Change(db, old, old.multi_label, dict(old.categories))
                yield change
                new = _store(change)
            self._labels = new

    def _fresh(self, db: Connection) -> Labels:
        settings = read_settings(db)
        if self._labels is None or self._labels.revision != settings["revision"]:
            self._labels = _load(db, settings)
        return self._labels


def _load(db: Connection, settings: dict[str, Any]) -> Labels:
    (rows,) = db.execute("SELECT coalesce(max(id) + 1, 0) FROM rows").fetchone()
    found = db.execute("SELECT id, name, merged_into, is_deleted FROM categories ORDER BY id")
    categories = {own: Category(own, name, into, bool(gone)) for own, name, into, gone in found}
    sets = defaultdict(list)
    for row, category in db.execute("SELECT row, category FROM labels"):
        sets[row].append(category)
    blank = Labels(
        settings["revision"], settings["multi_label"], categories, np.zeros(rows, np.int8),
        Assignment.blank(rows), _last_action(db),
    )  # fmt: skip
    answers = db.execute("SELECT row, source FROM answers")
    return blank.with_answers(
        {row: (Source[source.upper()], frozenset(sets[row])) for row, source in answers}
    )


def _store(change: _Change) -> Labels:
    db, old, before = change.db, change.labels, dict[str, Any]()
    answers = {row: new for row, new in change.answers.items() if new != old.answer(row)}
    if change.multi_label != old.multi_label:
        before["multi_label"] = old.multi_label
    if change.categories != old.categories:
        before["categories"] = list(old.categories.values())
    if before:
        _check_categories(change)
    if answers:
        before["answers"] = [[row, *_plain(old.answer(row))] for row in answers]
    if change.undoes is not None:
        db.execute("DELETE FROM history WHERE id = ?", (change.undoes,))
    elif before:
        entry = db.execute("INSERT INTO history (before) VALUES (?)", (json.dumps(before),))
        db.execute("DELETE FROM history WHERE id <= ? - ?", (entry.lastrowid, limits.UNDO_STEPS))
    else:
        return old
    _write(change, answers)
    write_settings(db, revision=old.revision + 1, multi_label=change.multi_label)
    return replace(
        old.with_answers(answers), revision=old.revision + 1, multi_label=change.multi_label,
        categories=change.categories, last_action=_last_action(db),
    )  # fmt: skip


def _write(change: _Change, answers: dict[int, Answer]) -> None:
    db, old = change.db, change.labels.categories
    db.executemany(
        "INSERT INTO categories VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET "
        "(name, merged_into, is_deleted) = "
        "(excluded.name, excluded.merged_into, excluded.is_deleted)",
        (each for each in change.categories.values() if each != old.get(each.id)),
    )
    db.executemany("DELETE FROM answers WHERE row = ?", zip(answers, strict=True))
    kept = [(row, *_plain(answer)) for row, answer in answers.items() if answer[0]]
    db.executemany("INSERT INTO answers VALUES (?, ?)", (each[:2] for each in kept))
    db.executemany(
        "INSERT INTO labels VALUES (?, ?)", ((row, c) for row, _, own in kept for c in own)
    )
    gone = old.keys() - change.categories.keys()
    db.executemany("DELETE FROM categories WHERE id = ?", zip(gone, strict=True))


def _plain(answer: Answer) -> tuple[str | None, list[int]]:
    source, categories = answer
    return source.name.lower() if source else None, sorted(categories)


def _last_action(db: Connection) -> int | None:
    return db.execute("SELECT max(id) FROM history").fetchone()[0]


def _check_categories(change: _Change) -> None:
    """The names are those of a model's labels, so `bushu train` must tell them apart too."""
    names = [each.name for each in change.categories.values() if each.is_live]
    if len(names) > limits.MAX_CATEGORIES:
        raise BushuError(
            "That makes {count:,} categories, and a project may have {limit}.",
            count=len(names),
            limit=limits.MAX_CATEGORIES,
        )
    keys = set()
    for name in names:
        if not label_key(name):
            raise BushuError("{name} cannot be a category's name.", name=Listed([name]))
        if label_key(name) in keys:
            raise BushuError(
                "There is a category called {name} already. Rename one of them, or merge them.",
                name=Listed([name]),
            )
        keys.add(label_key(name))
        if change.multi_label:
            check_label_name(name)
