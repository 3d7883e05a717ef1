"""Which categories each row has, whoever gave them."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Categories = frozenset[int]


@dataclass(frozen=True, eq=False)
class Assignment:
    """Row `i` has `sets[codes[i]]`. The first set is `None`, for a row with no answer.

    Many rows share a few sets, so a question about all of them is asked only of those.
    """

    codes: NDArray[np.int32]
    sets: tuple[Categories | None, ...] = (None,)

    @classmethod
    def blank(cls, rows: int) -> "Assignment":
        return cls(np.zeros(rows, np.int32))

    def __getitem__(self, row: int) -> Categories | None:
        return self.sets[self.codes[row]]

    def with_rows(self, answers: Mapping[int, Categories | None]) -> "Assignment":
        places, codes = {own: code for code, own in enumerate(self.sets)}, self.codes.copy()
        sets = list(self.sets)
        for own in dict.fromkeys(answers.values()):
            if places.setdefault(own, len(sets)) == len(sets):
                sets.append(own)
        codes[list(answers)] = [places[own] for own in answers.values()]
        return Assignment(codes, tuple(sets))

    def mapped(self, change: Callable[[Categories], Categories | None]) -> "Assignment":
        return Assignment(self.codes, tuple(None if s is None else change(s) for s in self.sets))

    def over(self, other: "Assignment") -> "Assignment":
        """These answers, and the other's wherever there is none."""
        codes = np.where(self.answered, self.codes, other.codes + len(self.sets))
        return Assignment(codes, self.sets + other.sets)

    def __getstate__(self) -> dict[str, object]:
        # A copy, since another thread may cache a property while this is sent to the worker.
        return vars(self).copy()

    @cached_property
    def answered(self) -> NDArray[np.bool_]:
        return self.where(lambda _: True)

    def where(self, test: Callable[[Categories], bool]) -> NDArray[np.bool_]:
        return np.array([own is not None and test(own) for own in self.sets])[self.codes]

    def having(self, category: int) -> NDArray[np.bool_]:
        return self.where(lambda own: category in own)

    def answers(self, rows: Iterable[int] | None = None) -> dict[int, Categories]:
        chosen = np.flatnonzero(self.answered).tolist() if rows is None else rows
        return {row: own for row in chosen if (own := self[row]) is not None}

    def counts(self) -> Counter[int | None]:
        """The rows of each category. Those to which none applies are under `None`."""
        counts: Counter[int | None] = Counter()
        for own, rows in zip(self.sets, np.bincount(self.codes).tolist(), strict=False):
            if own is not None and rows:
                counts.update(dict.fromkeys(own or [None], rows))
        return counts
