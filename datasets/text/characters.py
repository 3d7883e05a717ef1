"""A batch of texts as one array of characters, so that NumPy can work on all of them at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from bushu.datasets.text.normalise import code_points

GAP = 2
OTHER, SPACE, PUNCTUATION, LETTER, HIRAGANA, KATAKANA, IDEOGRAPH = range(7)

# Fixed ranges, not unicodedata, so that a model reads alike under every Python version.
_KIND_RANGES = (
    (PUNCTUATION, "!~", "\u2000\u206f", "\u3001\u303f", "・・"),
    (SPACE, "\n\n", "  "),
    (LETTER, "''", "09", "az", "\u00df\u052f", "\uac00\ud7a3"),
    (HIRAGANA, "ぁゖ"),
    (KATAKANA, "ァヺ", "ーー"),
    (IDEOGRAPH, "々々", "\u3400\u4dbf", "\u4e00\u9fff", "\U00020000\U0003ffff"),
)


@cache
def kind_table() -> NDArray[np.uint8]:
    table = np.full(0x110000, OTHER, dtype=np.uint8)
    for kind, *ranges in _KIND_RANGES:
        for first, last in (map(ord, str(ends)) for ends in ranges):
            table[first : last + 1] = kind
    return table


@dataclass(frozen=True)
class Characters:
    """Normalised texts end to end, with `GAP` line feeds before, between and after them."""

    codes: NDArray[np.uint32]
    starts: NDArray[np.int64]
    lengths: NDArray[np.int64]

    @classmethod
    def of(cls, normalised: Sequence[str]) -> "Characters":
        lengths = np.fromiter(map(len, normalised), np.int64, len(normalised))
        codes = code_points(("\n" * GAP).join(["", *normalised, ""]))
        return cls(codes, np.cumsum(lengths + GAP) - lengths, lengths)

    @cached_property
    def real(self) -> NDArray[np.bool_]:
        return self.codes != ord("\n")

    @cached_property
    def kinds(self) -> NDArray[np.uint8]:
        return kind_table().take(self.codes)

    @cached_property
    def owners(self) -> NDArray[np.int64]:
        """The text that each position belongs to. A gap goes with a text beside it."""
        spans = self.lengths + GAP
        spans[0] += GAP
        return np.repeat(np.arange(len(spans)), spans)

    def count(self, chosen: NDArray[np.bool_]) -> NDArray[np.int32]:
        """How many of each text's positions are chosen."""
        return np.add.reduceat(chosen & self.real, self.starts, dtype=np.int32)

    def padded(self, values: NDArray, length: int) -> NDArray:
        """Lay per-position `values` out as `(texts, length, ...)`, with zeros after each text."""
        batch = np.zeros((len(self.starts), length, *values.shape[1:]), values.dtype)
        batch[np.arange(length) < self.lengths[:, None]] = values[self.real]
        return batch


def chunks(texts: Sequence[str], size: int) -> Iterator[slice]:
    """Consecutive batches of about `size` characters, which bounds the memory in use."""
    ends, first = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + GAP), 0
    while first < len(texts):
        stop = int(np.searchsorted(ends, size + (ends[first - 1] if first else 0))) + 1
        yield slice(first, min(stop, len(texts)))
        first = stop


def in_chunks(normalised: Sequence[str], size: int) -> Iterator[Characters]:
    return (Characters.of(normalised[chunk]) for chunk in chunks(normalised, size))
