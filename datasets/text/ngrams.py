"""The default model's n-grams: six kinds at each character, known by 32-bit hashes.

The kinds are 1 to 4 characters, a word, and a pair of words. A word here is a run of one
script, so no segmenter is needed. Saved models depend on these hashes: never change them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bushu.datasets.text.characters import LETTER, SPACE, Characters, in_chunks

KINDS = 6
UNKNOWN = 1
FIRST_ID = 2

# Where each character n-gram starts and stops, counted from the position that it is filed under.
_CHARACTER_SPANS = ((0, 1), (-1, 1), (-1, 2), (-1, 3))
STEP, SPREAD = np.uint32(0x9E3779B1), np.uint32(0x85EBCA6B)
_WIDE_STEP = np.int64(0x61C8864680B583EB)
NO_NGRAM = np.uint32(0xFFFFFFFF)
_CHUNK = 500_000
# Export prunes beyond this many, which would change predictions.
MAX_NGRAMS = 350_000
# An n-gram met once helps a little, and is kept while the table stays this small.
_MAX_WITH_SINGLETONS = 200_000


def _words(characters: Characters) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The starts and stops of all runs. Spaces and gaps are among them."""
    kinds = characters.kinds
    continues = (kinds[1:] == kinds[:-1]) & (kinds[1:] >= LETTER)
    starts = np.flatnonzero(np.concatenate([[True], ~continues]))
    return starts, np.append(starts[1:], len(kinds))


def scrambled(values: NDArray[np.uint32]) -> NDArray[np.uint32]:
    values = values * SPREAD
    return (values ^ (values >> 15)) * STEP


def hashes(characters: Characters) -> NDArray[np.uint32]:
    """`(KINDS, positions)`. A word, and a pair of words, is filed under its last character."""
    single = scrambled(characters.codes)
    found = np.full((KINDS, len(single)), NO_NGRAM)
    found[0] = single
    found[1, 1:] = single[:-1] * STEP + single[1:]
    found[2, :-1] = found[1, :-1] * STEP + single[1:]
    found[3, :-2] = found[2, :-2] * STEP + single[2:]
    found[:4, np.flatnonzero(~characters.real)] = NO_NGRAM

    starts, stops = _words(characters)
    offsets = (np.arange(1, len(single) + 1) - np.repeat(starts, stops - starts)).astype(np.uint32)
    words = np.add.reduceat(scrambled(single + offsets), starts, dtype=np.uint32)
    kept = characters.codes[starts] != ord(" ")
    words, ends = words[kept], stops[kept] - 1
    real = characters.real[ends]
    found[4, ends[real]] = words[real]
    found[5, ends[real]] = (np.roll(words, 1) * SPREAD + words)[real]
    return found


def spans(characters: Characters) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where the n-gram at each `(kind, position)` starts and stops, within its own text."""
    positions = np.arange(len(characters.codes))
    reach = np.array([*_CHARACTER_SPANS, (0, 1), (0, 1)])
    begin, end = positions + reach[:, :1], positions + reach[:, 1:]
    starts, stops = _words(characters)
    kept = characters.kinds[starts] != SPACE
    begin[4, stops[kept] - 1] = starts[kept]
    begin[5, stops[kept] - 1] = np.concatenate([[0], starts[kept]])[:-1]
    first = characters.starts[characters.owners]
    last = first + characters.lengths[characters.owners]
    return begin.clip(first, last), end.clip(first, last)


def count_documents(normalised: Sequence[str]) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
    """Every n-gram's hash, in order, and the number of texts that hold it."""
    seen = []
    for characters in in_chunks(normalised, _CHUNK):
        pairs = np.sort((characters.owners << 32 | hashes(characters)).ravel())
        seen.append(pairs[np.append(True, pairs[1:] != pairs[:-1])].astype(np.uint32))
    keys, counts = np.unique(np.concatenate(seen), return_counts=True)
    return keys[keys != NO_NGRAM], counts[keys != NO_NGRAM]


def frequent_ngrams(
    normalised: Sequence[str], max_size: int = MAX_NGRAMS
) -> tuple[NDArray[np.uint32], int]:
    """The commonest n-grams' hashes, and in how many texts the rarest of them stand."""
    keys, documents = count_documents(normalised)
    min_count = 1 if len(keys) <= min(max_size, _MAX_WITH_SINGLETONS) else 2
    if len(keys) > max_size:
        min_count = max(min_count, int(np.sort(documents)[-max_size - 1]) + 1)
    return keys[documents >= min_count], min_count


def _repeats(values: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Which values came earlier too. A hash table finds them several times sooner than a sort."""
    bits = len(values).bit_length() + 1
    slots = (values * _WIDE_STEP >> 64 - bits) & (1 << bits) - 1
    places = np.arange(len(values), dtype=np.int32)
    earliest = np.full(1 << bits, len(values), np.int32)
    np.minimum.at(earliest, slots, places)
    firsts = earliest.take(slots)
    again = firsts != places
    # Those that met another value in their slot are few enough to sort.
    clashed = np.flatnonzero(values.take(firsts) != values)
    again[clashed[np.unique(values[clashed], return_index=True)[1]]] = False
    return again


@dataclass(frozen=True, eq=False)
class NgramIndex:
    """Gives the n-gram whose hash is `keys[i]` the id `FIRST_ID + i`. The keys are sorted."""

    keys: NDArray[np.uint32]

    def __post_init__(self) -> None:
        if (self.keys[1:] <= self.keys[:-1]).any():
            raise ValueError("the n-grams' hashes are not in order")

    def __len__(self) -> int:
        return FIRST_ID + len(self.keys)

    @cached_property
    def _buckets(self) -> tuple[int, NDArray[np.int32], NDArray[np.uint32]]:
        # Hashes are evenly spread, so their top bits nearly give their place: far quicker
        # than a binary search.
        bits = (2 * len(self)).bit_length()
        sizes = np.bincount(self.keys >> (32 - bits), minlength=1 << bits).astype(np.int32)
        firsts = np.cumsum(sizes, dtype=np.int32) - sizes
        return 32 - bits, firsts, np.append(self.keys, NO_NGRAM)

    def find(self, wanted: NDArray[np.uint32]) -> NDArray[np.int32]:
        """The id of each hash: `UNKNOWN` if it has none, and 0 where there is no n-gram."""
        shift, firsts, keys = self._buckets
        flat = wanted.ravel()
        places = firsts.take(flat >> shift)
        met = keys.take(places)
        behind = np.flatnonzero(met < flat)
        while behind.size:
            places[behind] += 1
            met[behind] = keys.take(places[behind])
            behind = behind[met[behind] < flat[behind]]
        ids = ((places + 1) * (met == flat) + UNKNOWN) * (flat != NO_NGRAM)
        return ids.reshape(wanted.shape)

    def find_few(self, wanted: NDArray[np.uint32]) -> NDArray[np.intp]:
        """The same ids as `find`, without the megabytes of its table."""
        places = np.searchsorted(self.keys, wanted)
        is_found = np.searchsorted(self.keys, wanted, side="right") > places
        return np.where(is_found, places + FIRST_ID, UNKNOWN) * (wanted != NO_NGRAM)

    def signed_ids(self, characters: Characters) -> NDArray[np.int32]:
        """`(positions, KINDS)`. An id is negative where its text has had that n-gram before."""
        ids = np.ascontiguousarray(self.find(hashes(characters)).T)
        flat = ids.ravel()
        places = np.flatnonzero(flat >= FIRST_ID)
        known = flat.take(places)
        again = _repeats(characters.owners.take(places // KINDS) << 32 | known)
        flat[places.compress(again)] *= -1
        return ids

    def signed_ids_of(self, normalised: Sequence[str]) -> NDArray[np.int32]:
        """The same for a whole corpus, with no gaps between the texts."""
        ids = np.empty((sum(map(len, normalised)), KINDS), np.int32)
        filled = 0
        for characters in in_chunks(normalised, _CHUNK):
            count = characters.lengths.sum()
            ids[filled : filled + count] = self.signed_ids(characters)[characters.real]
            filled += count
        return ids
