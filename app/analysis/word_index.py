"""Finding many words in many texts, in one pass over arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bushu.datasets.text.normalise import code_points

_STEP = np.uint64(0x9E3779B97F4A7C15)
_LETTER, _DIGIT = 1, 2
_CLASSES = np.zeros(0x250, np.uint8)
_CLASSES[[*range(ord("a"), ord("z") + 1), *range(0xDF, 0xF7), *range(0xF8, 0x24F)]] = _LETTER
_CLASSES[ord("0") : ord("9") + 1] = _DIGIT


class Joined(NamedTuple):
    """Folded texts end to end, with a line feed at either end. `starts` has each text's place."""

    codes: NDArray[np.uint32]
    starts: NDArray[np.int64]

    @classmethod
    def of(cls, folded: Sequence[str], separators: Sequence[str] | None = None) -> "Joined":
        """Each text has its separator before it. By default no word can span two texts."""
        separators = separators or ["\n"] * len(folded)
        pieces = list(map(str.__add__, separators, folded))
        ends = np.fromiter(map(len, pieces), np.int64, len(pieces)).cumsum() + 1
        starts = ends - np.fromiter(map(len, folded), np.int64, len(folded))
        return cls(code_points("".join(["\n", *pieces, "\n"])), starts)

    def owners(self, places: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.searchsorted(self.starts, places, "right") - 1


class Occurrences(NamedTuple):
    """By their start, and the longest first."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    words: NDArray[np.int64]

    def take(self, chosen: NDArray) -> "Occurrences":
        return Occurrences(*(column[chosen] for column in self))

    def leftmost_longest(self) -> "Occurrences":
        """As a reader takes them: the longest word at each place, and then on from its end."""
        found = self.take(np.diff(self.starts, prepend=-1) > 0)
        is_kept = found.starts >= np.maximum.accumulate(np.append(0, found.ends))[:-1]
        # A word that overlaps only dropped ones is kept after all. Few need this loop.
        last_kept = np.maximum.accumulate(np.where(is_kept, found.ends, 0))
        end = 0
        for at in np.flatnonzero(~is_kept & (found.starts >= last_kept)).tolist():
            if found.starts[at] >= end:
                is_kept[at], end = True, found.ends[at]
        return found.take(is_kept)


class WordIndex:
    """Distinct folded words. One that starts or ends in Latin letters or digits matches whole."""

    def __init__(self, words: Sequence[str]) -> None:
        prefixes: dict[int, int] = {}
        for number, word in enumerate(words):
            key = 0
            for character in word:
                key = (key + ord(character)) * int(_STEP) % 2**64
                prefixes.setdefault(key, -1)
            prefixes[key] = number
        keys = sorted({0, *prefixes})
        self._keys = np.array(keys, np.uint64)
        self._words = np.array([prefixes.get(key, -1) for key in keys])
        self._firsts = np.array(sorted({ord(word[0]) for word in words if word}), np.uint32)

    def find(self, texts: Joined) -> Occurrences:
        codes = texts.codes
        places = np.flatnonzero(np.isin(codes, self._firsts, kind="table"))
        hashes, length = np.zeros(len(places), np.uint64), 0
        found = [(places[:0], places[:0], places[:0])]
        # No word holds the line feed that ends the codes, so this stops before their end.
        while places.size:
            hashes = (hashes + codes[places + length]) * _STEP
            length += 1
            at = np.searchsorted(self._keys, hashes).clip(max=len(self._keys) - 1)
            is_prefix = self._keys[at] == hashes
            places, hashes, words = places[is_prefix], hashes[is_prefix], self._words[at[is_prefix]]
            found.append((places[words >= 0], places[words >= 0] + length, words[words >= 0]))
        every = Occurrences(*map(np.concatenate, zip(*found[::-1], strict=True)))
        whole = every.take(
            ~_splits_a_word(codes, every.starts) & ~_splits_a_word(codes, every.ends)
        )
        return whole.take(np.argsort(whole.starts, kind="stable"))


def _splits_a_word(codes: NDArray[np.uint32], places: NDArray[np.int64]) -> NDArray[np.bool_]:
    before, after = (_CLASSES.take(codes[at], mode="clip") for at in (places - 1, places))
    return (before == after) & (before > 0)
