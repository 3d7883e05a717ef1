"""Telling whether a model has been trained on many of some texts, but never on any one of them.

Each training text sets one bit of a short bitmap, chosen by its hash. So many bits are set that
about three in ten of all other texts land on one too. One match therefore proves nothing, while
many more matches than chance would give show an overlap.
"""

import base64
import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MAX_TEXTS, _HASHES = 16_000, 2**32
# The bitmap has at most this many bits a text, and over half as many, so 22% to 39% are set.
_BITS_PER_TEXT = 4
# Two sets that have nothing to do with each other still have a few texts in common, such as 不错.
_LEAST_PROPORTION, _NEARLY_ALL = 0.1, 0.8
# Chance gives so many matches less often than once in e to this power, or 3,000.
_LEAST_SURPRISE = 8.0


def _hashes(normalised: Iterable[str]) -> NDArray[np.int64]:
    """Distinct, and in order."""
    digests = [hashlib.blake2b(text.encode(), digest_size=4).digest() for text in normalised]
    return np.unique(np.frombuffer(b"".join(digests), ">u4")).astype(np.int64)


@dataclass(frozen=True)
class SeenTexts:
    """Only the texts whose hash is under `limit` are recorded: a fair sample of a large set."""

    bitmap: bytes = field(default=b"", repr=False)
    # About how many texts are recorded.
    count: int = 0
    limit: int = _HASHES

    def __post_init__(self) -> None:
        size = len(self.bitmap)
        if size & (size - 1) or self.count < 0 or not 0 < self.limit <= _HASHES:
            raise ValueError("the record of training texts is malformed")

    def to_config(self) -> dict[str, Any]:
        bitmap = base64.b64encode(self.bitmap).decode()
        return {"bitmap": bitmap, "count": self.count, "limit": self.limit}

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> "SeenTexts":
        return cls(base64.b64decode(config["bitmap"]), int(config["count"]), int(config["limit"]))

    def including(self, normalised: Iterable[str]) -> "SeenTexts":
        return self.including_hashes(_hashes(normalised))

    def including_hashes(self, hashes: NDArray[np.int64]) -> "SeenTexts":
        """`hashes` are distinct, and in order."""
        hashes, limit = hashes[hashes < self.limit], self.limit
        if len(hashes) > _MAX_TEXTS:
            # Rounded, or the limit would give one text's hash away.
            limit = _rounded_down(int(hashes[_MAX_TEXTS]))
            hashes = hashes[hashes < limit]
        if not hashes.size:
            return self
        count = round(self.count * limit / self.limit + len(hashes) * (1 - self._overlap(hashes)))
        size = max(2 ** (_BITS_PER_TEXT * count).bit_length() // 2, 8 * len(self.bitmap), 8)
        # Sizes are powers of two, so repeating the earlier bitmap keeps every earlier match.
        bits = np.resize(self._bits, size)
        bits[hashes % size] = True
        return SeenTexts(np.packbits(bits).tobytes(), count, limit)

    @classmethod
    def sampled_up_to(cls, highest: int) -> "SeenTexts":
        """An empty record that will take only the hashes up to about that one."""
        return cls(limit=_rounded_down(highest))

    def proportion_of(self, normalised: Iterable[str]) -> float:
        """About how many of these distinct texts were seen, or 0 if too few to matter or tell."""
        proportion = self._overlap(self._sample(normalised)) if self.count else 0.0
        return proportion if proportion >= _LEAST_PROPORTION else 0.0

    def are_among(self, normalised: Iterable[str]) -> bool:
        """Whether these texts hold nearly all that were seen."""
        if not self.count:
            return False
        sample = self._sample(normalised)
        return self._overlap(sample) * len(sample) > _NEARLY_ALL * self.count

    @property
    def _bits(self) -> NDArray[np.bool_]:
        return np.unpackbits(np.frombuffer(self.bitmap, np.uint8)).astype(bool)

    def _sample(self, normalised: Iterable[str]) -> NDArray[np.int64]:
        hashes = _hashes(normalised)
        return hashes[hashes < self.limit]

    def _overlap(self, hashes: NDArray[np.int64]) -> float:
        """The proportion that was seen, or 0 if chance could have given as many matches."""
        bits = self._bits
        if not bits.any() or not hashes.size:
            return 0.0
        matched, chance = bits[hashes % len(bits)].mean(), bits.mean()
        if matched <= chance:
            return 0.0
        # Chernoff's bound on the binomial tail.
        divergence = matched * np.log(matched / chance)
        divergence += (1 - matched) * np.log(max(1 - matched, 1e-12) / (1 - chance))
        is_clear = len(hashes) * divergence >= _LEAST_SURPRISE
        return float((matched - chance) / (1 - chance)) if is_clear else 0.0


def _rounded_down(limit: int) -> int:
    """To its four highest bits."""
    dropped = max(limit.bit_length() - 4, 0)
    return max(limit >> dropped << dropped, 1)
