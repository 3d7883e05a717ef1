"""All that a person has said in a project, as it stood at one moment."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from bushu.analysis.codebook.topics import Codebook, Kind, Topic
from bushu.analysis.mentions.columns import Measure
from bushu.studio.storage.database import Connection, read_settings
from bushu.studio.storage.labels import Answer, Category, Labels, Source

# A row of a table after its id, or `None` where there is no such row.
Values = Sequence[Any] | None


class StoredTopic(NamedTuple):
    name: str
    kind: Kind = "own"
    words: tuple[str, ...] = ()
    exceptions: tuple[str, ...] = ()
    parent: int | None = None
    is_deleted: bool = False

    @property
    def is_sum(self) -> bool:
        return self.kind != "built_in" and not self.words


class StoredCorrection(NamedTuple):
    sentiment: str | None = None
    # Each topic's id with its polarity, or with `None` if the row is not about it.
    topics: tuple[tuple[int, str | None], ...] = ()
    is_counted: bool = False


class StoredCheck(NamedTuple):
    rule: str = ""
    verdicts: tuple[tuple[int, bool], ...] = ()


@dataclass(frozen=True, eq=False)
class Work:
    """A part that an action leaves alone stays the same object, and keeps what it has cached."""

    labels: Labels
    revision: int = -1
    measure: Measure = "complaints"
    # The deleted ones too.
    every_topic: dict[int, StoredTopic] = field(default_factory=dict)
    corrections: dict[int, StoredCorrection] = field(default_factory=dict)
    checks: dict[int, StoredCheck] = field(default_factory=dict)

    @classmethod
    def read(cls, db: Connection) -> "Work":
        tables = ("topics", "corrections", "checks", "categories", "answers")
        rows = {t: {own[0]: own[1:] for own in db.execute(f"SELECT * FROM {t}")} for t in tables}
        settings = read_settings(db)
        return cls(Labels.blank(settings["next_row"])).updated(settings, rows)

    def updated(
        self, settings: Mapping[str, Any], rows: Mapping[str, Mapping[int, Values]]
    ) -> "Work":
        """With these rows of each table in place of its own."""

        def merged(table: str, old: dict[int, Any], parse: Any) -> dict[int, Any]:
            if table not in rows:
                return old
            new = old | {key: values and parse(*values) for key, values in rows[table].items()}
            return {key: new[key] for key in sorted(new) if new[key] is not None}

        labels = self.labels
        if "categories" in rows or settings["multi_label"] != labels.multi_label:
            categories = merged("categories", labels.categories, _category)
            labels = replace(labels, multi_label=settings["multi_label"], categories=categories)
        if "answers" in rows:
            answers = rows["answers"].items()
            labels = labels.with_answers({r: _answer(*v) if v else Answer() for r, v in answers})
        return Work(
            labels,
            settings["revision"],
            settings["measure"],
            merged("topics", self.every_topic, _topic),
            merged("corrections", self.corrections, _correction),
            merged("checks", self.checks, _check),
        )

    @cached_property
    def topics(self) -> dict[int, StoredTopic]:
        return {own: topic for own, topic in self.every_topic.items() if not topic.is_deleted}

    @cached_property
    def topic_ids(self) -> dict[str, int]:
        return {topic.name: own for own, topic in self.topics.items()}

    @cached_property
    def codebook(self) -> Codebook:
        """As its download reads back: a found topic that is kept is one's own."""
        names = {own: topic.name for own, topic in self.topics.items()}
        return Codebook(
            tuple(
                Topic(name, "own" if kind == "found" else kind, words, others, names.get(up or 0))
                for name, kind, words, others, up, _ in self.topics.values()
            )
        )


def _topic(
    name: str, kind: Kind, words: str, exceptions: str, parent: int | None, is_deleted: int
) -> StoredTopic:
    lists = tuple(json.loads(words)), tuple(json.loads(exceptions))
    return StoredTopic(name, kind, *lists, parent, bool(is_deleted))


def _correction(sentiment: str | None, topics: str, is_counted: int) -> StoredCorrection:
    return StoredCorrection(sentiment, tuple(map(tuple, json.loads(topics))), bool(is_counted))


def _check(rule: str, verdicts: str) -> StoredCheck:
    return StoredCheck(rule, tuple(map(tuple, json.loads(verdicts))))


def _category(name: str, merged_into: int | None, is_deleted: int) -> Category:
    return Category(name, merged_into, bool(is_deleted))


def _answer(source: str, categories: str, is_complete: int) -> Answer:
    return Answer(Source[source.upper()], frozenset(json.loads(categories)), bool(is_complete))
