"""A project's categories and a person's labels, as they stood at one moment."""

import enum
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bushu.studio.assignment import Assignment, Categories


class Source(enum.IntEnum):
    """Where a row's answer came from. The file has these names in lower case."""

    NONE = 0
    STUDIO = 1
    COLUMN = 2
    SKIPPED = 3


class Category(NamedTuple):
    id: int
    name: str
    merged_into: int | None = None
    is_deleted: bool = False

    @property
    def is_live(self) -> bool:
        return self.merged_into is None and not self.is_deleted


Answer = tuple[Source, Categories]
NO_ANSWER: Answer = Source.NONE, frozenset()


@dataclass(frozen=True, eq=False)
class Labels:
    revision: int
    multi_label: bool
    categories: dict[int, Category]
    sources: NDArray[np.int8]
    # As they were given. `given` has them as they count after merging and deleting.
    stored: Assignment
    # The entry of the history that undo would take back.
    last_action: int | None = None

    def __getstate__(self) -> dict[str, object]:
        # A copy, since another thread may cache a property while this is sent to the worker.
        return vars(self).copy()

    @cached_property
    def names(self) -> dict[int, str]:
        """Of the categories in use."""
        return {each.id: each.name for each in self.categories.values() if each.is_live}

    @cached_property
    def given(self) -> Assignment:
        return self.stored.mapped(self.resolve)

    @cached_property
    def lesson(self) -> str:
        """It changes with whatever a model would learn from, and not with a name or a skip."""
        sets = [None if own is None else sorted(own) for own in self.given.sets]
        return blake2b(self.given.codes.tobytes() + repr([self.scheme, sets]).encode()).hexdigest()

    @cached_property
    def scheme(self) -> tuple[bool, tuple[tuple[int, int | None], ...]]:
        """A model's answers keep their meaning for as long as this stays the same."""
        retired = (each.id for each in self.categories.values() if not each.is_live)
        return self.multi_label, tuple((each, self.successor(each)) for each in retired)

    def resolve(self, categories: Categories) -> Categories | None:
        """With one label a text, a row whose category is deleted is unlabelled again."""
        live = frozenset(filter(None, map(self.successor, categories)))
        return live if self.multi_label or len(live) == 1 else None

    def successor(self, category: int) -> int | None:
        found = self.categories.get(category)
        while found and found.merged_into is not None:
            found = self.categories.get(found.merged_into)
        return found.id if found and not found.is_deleted else None

    def answer(self, row: int) -> Answer:
        return Source(self.sources[row]), self.stored[row] or frozenset()

    def with_answers(self, answers: Mapping[int, Answer]) -> "Labels":
        sources = self.sources.copy()
        sources[list(answers)] = [source for source, _ in answers.values()]
        sets = {
            row: own if own or source in (Source.STUDIO, Source.COLUMN) else None
            for row, (source, own) in answers.items()
        }
        return replace(self, sources=sources, stored=self.stored.with_rows(sets))

    @property
    def skipped(self) -> NDArray[np.bool_]:
        return (self.sources == Source.SKIPPED) & ~self.given.answered

    @cached_property
    def is_done(self) -> NDArray[np.bool_]:
        return self.given.answered | self.skipped
