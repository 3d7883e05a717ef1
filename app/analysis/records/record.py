"""The one definition of a record, and a batch of them as columns."""

import unicodedata
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cached_property, lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from bushu.core.values import without_invisible

EMPTY = "empty"
# Why a row that has a text may be left out. Each is also its flag.
LEFT_OUT = ("placeholder", "duplicate", "staff", "unfamiliar")
# Any other value of `Records.days` is a day's ordinal.
BLANK_DAY, UNREAD_DAY = 0, 1


class Answer(NamedTuple):
    """`text[start:end]` of a record answers this question of a survey."""

    question: str
    start: int
    end: int


class Record(NamedTuple):
    """One customer's text, or the reason why a row is left out."""

    source: str
    row: int
    text: str
    lang: str
    # `EMPTY`, or one of `LEFT_OUT`.
    left_out: str | None = None
    # In the order of the text. There are none where the table names no question.
    answers: tuple[Answer, ...] = ()
    # A cell for each column of `Records.by`.
    groups: tuple[str, ...] = ()
    day: date | None = None
    is_date_unread: bool = False
    rating: float | None = None
    # A long text that an earlier row has too. It is counted, but is no new evidence.
    is_copy: bool = False


@lru_cache(maxsize=1_024)
def group_key(name: str) -> str:
    """Names that differ only in width, case, spacing or a number's `.0` are one group."""
    key = " ".join(unicodedata.normalize("NFKC", without_invisible(name)).casefold().split())
    return key[:-2] if key.endswith(".0") and key[:-2].isdecimal() else key


class Categorical(NamedTuple):
    """A column as its distinct values, and the index of each row's."""

    values: list[str]
    codes: NDArray[np.intp]

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Categorical":
        indices: dict[str, int] = {}
        codes = np.array([indices.setdefault(cell, len(indices)) for cell in cells], np.intp)
        return cls(list(indices), codes)

    def equals(self, value: str) -> NDArray[np.bool_]:
        return np.array([own == value for own in self.values], bool)[self.codes]


class Records:
    """A batch of records. `by` names the columns that their `groups` come from."""

    def __init__(self, items: Sequence[Record], by: Sequence[str] = ()) -> None:
        self.items, self.by = items, tuple(by)

    @classmethod
    def of_texts(cls, texts: Iterable[str], lang: str) -> "Records":
        numbered = enumerate(texts, 1)
        return cls([Record("", n, t, lang, None if t.strip() else EMPTY) for n, t in numbered])

    def __len__(self) -> int:
        return len(self.items)

    @cached_property
    def texts(self) -> list[str]:
        return [record.text for record in self.items]

    @cached_property
    def langs(self) -> Categorical:
        return Categorical.of(record.lang for record in self.items)

    @cached_property
    def sources(self) -> Categorical:
        return Categorical.of(record.source for record in self.items)

    @cached_property
    def left_out(self) -> Categorical:
        """Blank for a record that is counted."""
        return Categorical.of(record.left_out or "" for record in self.items)

    @cached_property
    def groups(self) -> dict[str, Categorical]:
        """Each column of `by`, as it is spelt."""
        return {
            name: Categorical.of(record.groups[at] for record in self.items)
            for at, name in enumerate(self.by)
        }

    @cached_property
    def days(self) -> NDArray[np.int64]:
        days = (r.day.toordinal() if r.day else UNREAD_DAY * r.is_date_unread for r in self.items)
        return np.fromiter(days, np.int64, len(self))

    @cached_property
    def ratings(self) -> NDArray[np.float64]:
        """NaN where there is none."""
        return np.array([record.rating for record in self.items], np.float64)

    @cached_property
    def is_copy(self) -> NDArray[np.bool_]:
        return np.fromiter((record.is_copy for record in self.items), bool, len(self))

    @cached_property
    def hashes(self) -> NDArray[np.uint64]:
        """Of the texts, so that a sample is the same however the rows are numbered or split."""
        hashes = (crc32(text.encode(errors="replace")) for text in self.texts)
        return np.fromiter(hashes, np.uint64, len(self))

    @cached_property
    def answers(self) -> tuple[NDArray[np.int64], NDArray[np.int64], Categorical]:
        """Of every answer in order: its record, its start and its question."""
        flat = [(at, each) for at, record in enumerate(self.items) for each in record.answers]
        return (
            np.array([at for at, _ in flat], np.int64),
            np.array([each.start for _, each in flat], np.int64),
            Categorical.of(each.question for _, each in flat),
        )
