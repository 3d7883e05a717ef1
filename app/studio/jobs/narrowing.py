"""A part of the rows to summarise: a group, a file, a period or a question."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import numpy as np

from bushu.analysis.mentions.coded import Mask
from bushu.analysis.records.record import UNREAD_DAY, Categorical, Records, group_key


class Narrowing(NamedTuple):
    # Each is a column and a group in it.
    groups: tuple[tuple[str, str], ...] = ()
    source: str | None = None
    start: date | None = None
    end: date | None = None
    question: str | None = None

    def mask(self, records: Records) -> Mask:
        """With the rows that are left out, which a summary accounts for too."""
        return np.logical_and.reduce([np.ones(len(records), bool), *self._masks(records)])

    def _masks(self, records: Records) -> Iterator[Mask]:
        for column, name in self.groups:
            values, codes = records.groups[column]
            yield Categorical(list(map(group_key, values)), codes).equals(group_key(name))
        if self.source is not None:
            yield records.sources.equals(self.source)
        if self.start or self.end:
            first = max((self.start or date.min).toordinal(), UNREAD_DAY + 1)
            yield (first <= records.days) & (records.days <= (self.end or date.max).toordinal())
        if self.question is not None:
            owners, _, questions = records.answers
            yield np.isin(np.arange(len(records)), owners[questions.equals(self.question)])


EVERY_ROW = Narrowing()
