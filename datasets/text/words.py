"""Finding word bounds by a list of words, with no segmenter."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bushu.datasets.text.characters import GAP, KATAKANA, LETTER, Characters
from bushu.datasets.text.normalise import code_points

LONGEST_WORD = 10
_STEP = np.uint64(0x9E3779B97F4A7C15)
# What a character that is no word costs, in the units of a word's: the log of its rank.
_UNLISTED_COST = 16.0
_COST_PER_WORD = 3.0


class WordSplitter:
    """Takes the split whose words are commonest and fewest. `words` come commonest first."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words

    def split(self, normalised: str) -> list[str]:
        starts = np.flatnonzero(self.starts(Characters.of([normalised]))[GAP:-GAP]).tolist()
        pieces = (normalised[a:b] for a, b in zip(starts, [*starts[1:], None], strict=False))
        return [piece for piece in pieces if piece != " "]

    def starts(self, characters: Characters) -> NDArray[np.bool_]:
        """For each position, whether a word starts there."""
        kinds, size = characters.kinds, len(characters.codes)
        # A run of letters or of katakana is one word, listed or not.
        joined = np.append(
            False, (kinds[1:] == kinds[:-1]) & np.isin(kinds[1:], (LETTER, KATAKANA))
        )
        costs = self._costs(characters.codes)
        costs[0] = np.minimum(costs[0], _UNLISTED_COST)
        # No word crosses punctuation, so all stretches between marks are worked on side by side.
        in_word = kinds >= LETTER
        firsts = np.flatnonzero(in_word & ~np.append(False, in_word[:-1]))
        stops = np.flatnonzero(in_word & ~np.append(in_word[1:], False)) + 1
        order = np.argsort(firsts - stops)
        firsts, stops = firsts[order], stops[order]
        spans = np.arange(1, LONGEST_WORD + 1)[:, None]
        best, lengths = np.zeros(size + LONGEST_WORD), np.ones(size, np.intp)
        for back in range(1, int((stops - firsts).max(initial=0)) + 1):
            at = stops[: np.count_nonzero(stops - firsts >= back)] - back
            totals = costs[:, at] + best[at + spans]
            lengths[at], best[at] = totals.argmin(axis=0) + 1, totals.min(axis=0)
        is_start = ~in_word
        while firsts.size:
            is_start[firsts] = True
            firsts = firsts + lengths[firsts]
            firsts, stops = firsts[firsts < stops], stops[firsts < stops]
        return is_start & ~joined

    def _costs(self, codes: NDArray[np.uint32]) -> NDArray[np.float32]:
        """`(LONGEST_WORD, positions)`: the cost of the word of each length that starts there."""
        keys, key_costs = self._prefixes
        costs = np.full((LONGEST_WORD, len(codes)), np.inf, np.float32)
        padded = np.append(codes, np.zeros(LONGEST_WORD, np.uint32))
        places, hashes = np.arange(len(codes)), np.zeros(len(codes), np.uint64)
        for length in range(LONGEST_WORD):
            hashes = (hashes + padded[places + length]) * _STEP
            found = np.searchsorted(keys, hashes).clip(max=len(keys) - 1)
            is_prefix = keys[found] == hashes
            places, hashes = places[is_prefix], hashes[is_prefix]
            costs[length, places] = key_costs[found[is_prefix]]
        return costs

    @cached_property
    def _prefixes(self) -> tuple[NDArray[np.uint64], NDArray[np.float32]]:
        """The sorted hashes of all words' beginnings. One that is no word has an infinite cost."""
        lengths = np.fromiter(map(len, self.words), np.intp, len(self.words))
        codes, starts = code_points("".join(self.words)), np.cumsum(lengths) - lengths
        ranks, hashes = np.arange(len(lengths)), np.zeros(len(lengths), np.uint64)
        keys, costs = [np.zeros(1, np.uint64)], [np.full(1, np.inf)]
        for length in range(LONGEST_WORD):
            longer = lengths[ranks] > length
            ranks, hashes = ranks[longer], hashes[longer]
            hashes = (hashes + codes[starts[ranks] + length]) * _STEP
            keys.append(hashes)
            is_word = lengths[ranks] == length + 1
            costs.append(np.where(is_word, np.log(ranks + 10) + _COST_PER_WORD, np.inf))
        distinct, places = np.unique(np.concatenate(keys), return_inverse=True)
        least = np.full(len(distinct), np.inf, np.float32)
        np.minimum.at(least, places, np.concatenate(costs).astype(np.float32))
        return distinct, least
