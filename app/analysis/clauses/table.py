"""The clauses of a batch of records, as columns."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.word_index import Joined

# Each is two bits, so that `|` joins the polarities of several clauses or topics.
NEUTRAL, POSITIVE, NEGATIVE, MIXED = range(4)
POLARITIES = ("neutral", "positive", "negative", "mixed")


@dataclass(frozen=True, eq=False)
class Clauses:
    """The columns named `text_…` have an item for each record, and the rest for each clause."""

    text_polarity: NDArray[np.uint8]
    text_confidence: NDArray[np.float32]
    # The bits of `Flag`.
    text_flags: NDArray[np.uint8]
    # A clause is `text[start:end]` of this record. They come in the order of the texts.
    record: NDArray[np.int32]
    start: NDArray[np.int32]
    end: NDArray[np.int32]
    folded: list[str]
    polarity: NDArray[np.uint8]
    confidence: NDArray[np.float32]
    is_unsure: NDArray[np.bool_]
    is_request: NDArray[np.bool_]
    # `(clauses, built-in topics)`: above zero, the clause has that topic.
    topic_margins: NDArray[np.float16]
    # The same shape: which of `listed_words()` speaks for the topic, or -1.
    topic_words: NDArray[np.int16]

    def __len__(self) -> int:
        return len(self.record)

    @classmethod
    def concatenate(cls, batches: Sequence["Clauses"]) -> "Clauses":
        """The clauses of one or more batches of records, as if they had been one."""
        columns = {
            name: np.concatenate([getattr(batch, name) for batch in batches])
            for name in ARRAY_COLUMNS
        }
        sizes = np.array([len(batch.text_polarity) for batch in batches], np.int32)
        columns["record"] += np.repeat(sizes.cumsum() - sizes, list(map(len, batches)))
        return cls(folded=list(chain.from_iterable(each.folded for each in batches)), **columns)

    @cached_property
    def joined(self) -> Joined:
        """Clauses that touch in their text touch here, so that a word may run across a break."""
        gaps = np.where(self.start == np.roll(self.end, 1), 0, 1)
        gaps[np.diff(self.record, prepend=-1) > 0] = 2
        return Joined.of(self.folded, [("", " ", "\n")[gap] for gap in gaps.tolist()])

    def arrays(self, records: Any = slice(None), clauses: Any = slice(None)) -> dict[str, Any]:
        """Every column but `folded`, for the chosen records and their clauses."""
        return {
            name: getattr(self, name)[records if name.startswith("text_") else clauses]
            for name in ARRAY_COLUMNS
        }

    def of_record(self, record: int) -> range:
        return range(*np.searchsorted(self.record, np.array([record, record + 1], np.int32)))


ARRAY_COLUMNS = [field.name for field in fields(Clauses) if field.name != "folded"]
