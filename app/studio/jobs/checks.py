"""Checking a count: a person reads random rows of a topic, and says whether each belongs."""

from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.codebook.topics import Codebook
from bushu.analysis.summary.checks import checked_count
from bushu.analysis.summary.results import Check
from bushu.studio.storage.work import StoredCheck

SAMPLE_SIZE = 30


def rule_digest(codebook: Codebook, name: str) -> str:
    """Of all that gives a topic its rows, and of no name."""
    topics = (codebook[own] for own in [name, *codebook.descendants(name)])
    rules = [
        [sorted(part) if isinstance(part, frozenset) else part for part in topic.rule]
        + [topic.name] * (topic.kind in ("built_in", "taught"))
        for topic in topics
    ]
    return blake2b(repr(sorted(map(ascii, rules))).encode(), digest_size=8).hexdigest()


@dataclass(frozen=True, eq=False)
class CountCheck:
    """`rows` are the ids of all that the rule gives the topic.

    Each rule orders the rows at random, and the sample is the first of them. So it is the same in
    every tab, and when a file joins, only its rows among the first need an answer. A changed rule
    draws anew, since it was mended to fit the rows that were seen.
    """

    rule: str
    rows: NDArray[np.intp]
    stored: StoredCheck

    @cached_property
    def sample(self) -> list[int]:
        priorities = np.random.default_rng(int(self.rule, 16)).random(self.rows.max(initial=0) + 1)
        return self.rows[np.argsort(priorities[self.rows])[:SAMPLE_SIZE]].tolist()

    @cached_property
    def verdicts(self) -> dict[int, bool]:
        given = {} if self.is_stale else dict(self.stored.verdicts)
        return {row: given[row] for row in self.sample if row in given}

    @property
    def is_stale(self) -> bool:
        return self.stored.rule not in ("", self.rule)

    @property
    def next_row(self) -> int | None:
        return next((row for row in self.sample if row not in self.verdicts), None)

    @property
    def is_done(self) -> bool:
        return bool(self.sample) and self.next_row is None

    @property
    def right(self) -> int:
        return sum(self.verdicts.values())

    @property
    def is_failed(self) -> bool:
        return self.estimate(len(self.rows), 0).is_failed

    def estimate(self, count: int, added: int) -> Check:
        """How many of the topic's `count` rows are right now.

        The rows that a person has `added` are right, and those that they took out were wrong.
        """
        check = checked_count(self.right, len(self.sample), len(self.rows))
        low, middle, high = (
            min(own + added, count) for own in (check.interval[0], check.count, check.interval[1])
        )
        return replace(check, count=middle, interval=(low, high))
