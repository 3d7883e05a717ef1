"""A project's categories and a person's labels, as they stood at one moment."""

import enum
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from bushu.studio.storage.assignment import Assignment, Categories


class Source(enum.IntEnum):
    """Where a row's answer came from. The file has these names in lower case."""

    NONE = 0
    STUDIO = 1
    COLUMN = 2
    SKIPPED = 3


class Category(NamedTuple):
    name: str
    merged_into: int | None = None
    is_deleted: bool = False

    @property
    def is_live(self) -> bool:
        return self.merged_into is None and not self.is_deleted


class Answer(NamedTuple):
    source: Source = Source.NONE
    categories: Categories = frozenset()
    # It was given with several per text, so no other category applies.
    is_complete: bool = False


# In a stored set, it stands for `Answer.is_complete`. No category has this id.
_COMPLETE = 0


@dataclass(frozen=True, eq=False)
class Labels:
    multi_label: bool
    categories: dict[int, Category]
    sources: NDArray[np.int8]
    # As they were given. `given` has them as they count after merging and deleting.
    stored: Assignment

    @classmethod
    def blank(cls, rows: int) -> "Labels":
        return cls(False, {}, np.zeros(rows, np.int8), Assignment.blank(rows))

    def __getstate__(self) -> dict[str, object]:
        # A copy, since another thread may cache a property while this is sent to the worker.
        return vars(self).copy()

    @cached_property
    def names(self) -> dict[int, str]:
        """Of the categories in use."""
        return {own: each.name for own, each in self.categories.items() if each.is_live}

    @cached_property
    def given(self) -> Assignment:
        return self.stored.mapped(self.resolve)

    @cached_property
    def lesson(self) -> str:
        """It changes with whatever a model would learn from, and not with a skip."""
        # Not by the sets' codes, which depend on the order in which the labels were given or read.
        sets = [0 if own is None else crc32(ascii(sorted(own)).encode()) for own in self.given.sets]
        rows, facts = np.array(sets, "<u4")[self.given.codes], [self.multi_label, self.names]
        return blake2b(rows.tobytes() + ascii(facts).encode()).hexdigest()

    @cached_property
    def scheme(self) -> tuple[bool, tuple[tuple[int, int | None], ...]]:
        """A model's answers keep their meaning for as long as this stays the same."""
        retired = (own for own, each in self.categories.items() if not each.is_live)
        return self.multi_label, tuple((each, self.successor(each)) for each in retired)

    def resolve(self, stored: Categories) -> Categories | None:
        """A row whose one category is deleted is unlabelled: nobody said that none applies."""
        live = frozenset(filter(None, map(self.successor, stored)))
        if self.multi_label:
            return live if live or _COMPLETE in stored else None
        return live if len(live) == 1 else None

    def successor(self, category: int) -> int | None:
        """The category in use that has this one's rows."""
        while (found := self.categories.get(category)) and found.merged_into is not None:
            category = found.merged_into
        return category if found and not found.is_deleted else None

    def answer(self, row: int) -> Answer:
        stored = self.stored[row] or frozenset()
        return Answer(Source(self.sources[row]), stored - {_COMPLETE}, _COMPLETE in stored)

    def with_answers(self, answers: Mapping[int, Answer]) -> "Labels":
        sources = self.sources.copy()
        sources[list(answers)] = [each.source for each in answers.values()]
        sets = {
            row: (own | {_COMPLETE} if is_complete else own) or None
            for row, (_, own, is_complete) in answers.items()
        }
        return replace(self, sources=sources, stored=self.stored.with_rows(sets))

    @property
    def lacks_a_category(self) -> bool:
        """Whether a row has a category that was never made, as after undoing its making."""
        known = {_COMPLETE, *self.categories}
        return bool(self.stored.where(lambda own: not own <= known).any())

    @property
    def skipped(self) -> NDArray[np.bool_]:
        return (self.sources == Source.SKIPPED) & ~self.given.answered

    @cached_property
    def is_done(self) -> NDArray[np.bool_]:
        return self.given.answered | self.skipped
