"""Bounded samples of clauses, to quote and to find phrases in."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.mentions.coded import CodedTexts

LONGEST_CLAUSE = 120
# More is kept than is shown, so that a private number at the cut can still be told.
_KEPT_CHARACTERS = LONGEST_CLAUSE + 40
# These fill the places of clauses that a correction takes out.
_SPARE = 20
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class SampledClause(NamedTuple):
    priority: int
    source: str
    row: int
    text: str
    folded: str
    confidence: float
    topics: int
    groups: tuple[str, ...]


class Sample:
    """The clauses of lowest hash: uniform, and the same however the rows were split or ordered.

    Args:
        is_distinct: A text that several rows have is kept once.
    """

    def __init__(self, size: int, is_distinct: bool = True) -> None:
        self.size, self.is_distinct, self.seen = size, is_distinct, 0
        # No clause of a higher priority can still get in.
        self.cutoff = np.iinfo(np.int64).max
        self._clauses: list[SampledClause] = []
        self._is_trimmed = True

    @property
    def clauses(self) -> list[SampledClause]:
        if not self._is_trimmed:
            self._trim()
        return self._clauses[: self.size]

    def extend(self, clauses: list[SampledClause], seen: int) -> None:
        self.seen += seen
        self._is_trimmed &= not clauses
        self._clauses += [each for each in clauses if each.priority <= self.cutoff]
        if 8 * len(self._clauses) > 9 * (self.size + _SPARE):
            self._trim()

    def remove(self, other: "Sample") -> None:
        self.seen -= other.seen
        gone = {each[:3] for each in other._clauses}
        self._clauses = [each for each in self._clauses if each[:3] not in gone]

    def _trim(self) -> None:
        ordered, self._is_trimmed = sorted(self._clauses), True
        if self.is_distinct:
            ordered = list({each.priority: each for each in reversed(ordered)}.values())[::-1]
        self._clauses = ordered[: self.size + _SPARE]
        if len(ordered) > len(self._clauses):
            self.cutoff = self._clauses[-1].priority


class ClausePool:
    """One batch's clauses, as samples take them."""

    def __init__(self, coded: CodedTexts) -> None:
        self._items, self._clauses = coded.records.items, coded.clauses
        keys = coded.records.hashes[self._clauses.record] << 16 | self._clauses.start.astype("u8")
        self.priorities = ((keys * _MIXER >> 32 ^ keys) * _MIXER >> 1).astype(np.int64)
        self._order = np.argsort(self.priorities, kind="stable")
        self._ranks = np.empty_like(self._order)
        self._ranks[self._order] = np.arange(len(self._order))
        # One object for equal values, which are a third of a sample's memory.
        self._shared: dict[Any, Any] = {}
        mentions = coded.counted_mentions
        is_first = np.diff(mentions.clause << 16 | mentions.topic, prepend=-1) > 0
        self._topics = np.bincount(mentions.clause[is_first], minlength=len(self._clauses))

    def fill(
        self, samples: Sequence[Sample], which: NDArray[np.int64], clauses: NDArray[np.int64]
    ) -> None:
        """Offer each of `clauses` to one of `samples`, which are all of one kind."""
        seen = np.bincount(which, minlength=len(samples)).tolist()
        is_low = self.priorities[clauses] <= np.array([each.cutoff for each in samples])[which]
        which, clauses = which[is_low], clauses[is_low]
        keys = np.sort(which << 32 | self._ranks[clauses])
        which, clauses = keys >> 32, self._order[keys & 0xFFFFFFFF]
        if samples[0].is_distinct:
            is_new = np.diff(self.priorities[clauses], prepend=-1) | np.diff(which, prepend=-1) != 0
            which, clauses = which[is_new], clauses[is_new]
        is_kept = np.arange(len(which)) - np.searchsorted(which, which) < samples[0].size + _SPARE
        taken = iter(self._sampled(clauses[is_kept]))
        sizes = np.bincount(which[is_kept], minlength=len(samples)).tolist()
        for sample, size, count in zip(samples, sizes, seen, strict=True):
            sample.extend(list(islice(taken, size)), count)

    def _sampled(self, chosen: NDArray[np.int64]) -> list[SampledClause]:
        clauses = self._clauses
        ends = np.minimum(clauses.end[chosen], clauses.start[chosen] + _KEPT_CHARACTERS)
        columns = (
            chosen, self.priorities[chosen], clauses.start[chosen], ends,
            clauses.confidence[chosen].astype(float).round(3), self._topics[chosen],
        )  # fmt: skip
        records = map(self._items.__getitem__, clauses.record[chosen].tolist())
        shared = self._shared.setdefault
        return [
            SampledClause(
                priority, record.source, record.row, record.text[start:end],
                clauses.folded[at][:LONGEST_CLAUSE], shared(confidence, confidence), topics,
                shared(record.groups, record.groups),
            )
            for record, at, priority, start, end, confidence, topics in zip(
                records, *(column.tolist() for column in columns), strict=True
            )
        ]  # fmt: skip
