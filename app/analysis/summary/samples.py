"""Bounded samples of clauses, to quote and to find phrases in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.mentions.coded import CodedTexts

LONGEST_CLAUSE = 120
# More is kept than is shown, so that a private number at the cut can still be told.
_KEPT_CHARACTERS = LONGEST_CLAUSE + 40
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
        self.clauses: list[SampledClause] = []

    def add(self, pool: "ClausePool", chosen: NDArray[np.int64]) -> None:
        self.seen += len(chosen)
        if len(self.clauses) == self.size:
            chosen = chosen[pool.priorities[chosen] <= self.clauses[-1].priority]
        priorities = pool.priorities[chosen]
        if self.is_distinct:
            chosen = chosen[np.unique(priorities, return_index=True)[1][: self.size]]
        else:
            chosen = chosen[np.argsort(priorities, kind="stable")[: self.size]]
        self.extend(pool.sampled(chosen))

    def update(self, other: "Sample") -> None:
        self.seen += other.seen
        self.extend(other.clauses)

    def extend(self, clauses: list[SampledClause]) -> None:
        if not clauses:
            return
        ordered = sorted([*self.clauses, *clauses])
        if self.is_distinct:
            ordered = list({each.priority: each for each in reversed(ordered)}.values())[::-1]
        self.clauses = ordered[: self.size]


class ClausePool:
    """One batch's clauses, as samples take them."""

    def __init__(self, coded: CodedTexts) -> None:
        self._items, self._clauses = coded.records.items, coded.clauses
        keys = coded.records.hashes[self._clauses.record] << 16 | self._clauses.start.astype("u8")
        self.priorities = ((keys * _MIXER >> 32 ^ keys) * _MIXER >> 1).astype(np.int64)
        mentions = coded.counted_mentions
        is_first = np.diff(mentions.clause << 16 | mentions.topic, prepend=-1) > 0
        self._topics = np.bincount(mentions.clause[is_first], minlength=len(self._clauses))

    def sampled(self, chosen: NDArray[np.int64]) -> list[SampledClause]:
        clauses = self._clauses
        ends = np.minimum(clauses.end[chosen], clauses.start[chosen] + _KEPT_CHARACTERS)
        columns = (
            chosen, self.priorities[chosen], clauses.start[chosen], ends,
            clauses.confidence[chosen].astype(float).round(3), self._topics[chosen],
        )  # fmt: skip
        records = map(self._items.__getitem__, clauses.record[chosen].tolist())
        return [
            SampledClause(
                priority, record.source, record.row, record.text[start:end],
                clauses.folded[at][:LONGEST_CLAUSE], confidence, topics, record.groups,
            )
            for record, at, priority, start, end, confidence, topics in zip(
                records, *(column.tolist() for column in columns), strict=True
            )
        ]  # fmt: skip
