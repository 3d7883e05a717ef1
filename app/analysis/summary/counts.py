"""Counts by group and day. They are sparse, since most groups have nothing on most days."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
# What is counted: these of a text, and then the mentions and the complaints of each topic.
TEXTS, COMPLAINTS, UNCODED, FIRST_TOPIC = range(4)


def topic_column(topic: int | Integers, is_complaint: bool) -> int | Integers:
    return FIRST_TOPIC + 2 * topic + is_complaint


class Cells(NamedTuple):
    group: Integers
    day: Integers
    is_copy: Integers
    column: Integers
    rows: Integers

    def take(self, chosen: NDArray) -> "Cells":
        return Cells(*(each[chosen] for each in self))

    def summed(self, groups: Integers, size: int, width: int) -> Integers:
        """`(2, size, width)`: of all texts, and without the copies. A group of -1 is left out."""
        kept = (groups >= 0) & (self.column < width)
        places = ((self.is_copy * size + groups) * width + self.column)[kept]
        sums = np.bincount(places, self.rows[kept], 2 * size * width).astype(np.int64)
        originals, copies = sums.reshape(2, size, width)
        return np.stack([originals + copies, originals])


class CrossCounts:
    """For one way of grouping the texts. `groups` has each group's number, by its key."""

    def __init__(self) -> None:
        self.groups: dict[str, int] = {}
        self._keys: list[Integers] = [np.zeros(0, np.int64)]
        self._counts: list[Integers] = [np.zeros(0, np.int64)]

    def numbers(self, keys: Sequence[str]) -> Integers:
        return np.array([self.groups.setdefault(key, len(self.groups)) for key in keys], np.int64)

    def add(self, cells: Cells) -> None:
        keys = ((cells.group << 20 | cells.day) << 1 | cells.is_copy) << 16 | cells.column
        # Sorted runs are quick to merge.
        keys, counts = np.unique_counts(keys) if (cells.rows == 1).all() else (keys, cells.rows)
        self._keys.append(keys)
        self._counts.append(counts)
        if sum(map(len, self._keys[1:])) > max(len(self._keys[0]) // 8, 50_000):
            self._gather()

    def update(self, other: "CrossCounts", columns: Integers, sign: int = 1) -> None:
        """`columns` has this one's column for each of the other's, or -1."""
        cells, numbers = other.cells(), self.numbers(list(other.groups))
        moved = cells._replace(group=numbers[cells.group], column=columns[cells.column])
        self.add(moved._replace(rows=sign * cells.rows).take(moved.column >= 0))

    def cells(self) -> Cells:
        """In the order of their fields."""
        self._gather()
        keys = self._keys[0]
        return Cells(
            keys >> 37, keys >> 17 & 0xFFFFF, keys >> 16 & 1, keys & 0xFFFF, self._counts[0]
        )

    def _gather(self) -> None:
        if self._keys[1:]:
            keys, counts = _summed(np.concatenate(self._keys[1:]), np.concatenate(self._counts[1:]))
            # Merged in, since sorting all again would take several times their memory.
            known, totals = self._keys[0], self._counts[0].copy()
            places = np.searchsorted(known, keys)
            is_new = np.searchsorted(known, keys, "right") == places
            totals[places[~is_new]] += counts[~is_new]
            known = np.insert(known, places[is_new], keys[is_new])
            totals = np.insert(totals, places[is_new], counts[is_new])
            kept = slice(None) if totals.all() else totals != 0
            self._keys, self._counts = [known[kept]], [totals[kept]]


def _summed(keys: Integers, counts: Integers) -> tuple[Integers, Integers]:
    order = np.argsort(keys, kind="stable")
    lasts = np.flatnonzero(np.diff(keys[order], append=-1))
    return keys[order[lasts]], np.diff(counts[order].cumsum()[lasts], prepend=0)
