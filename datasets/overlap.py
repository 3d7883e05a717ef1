"""Telling whether a model has been trained on some texts, without keeping them."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field

_KEPT = 4000
# Two sets that have nothing to do with each other still share a few texts, such as 不错.
_FEWEST_MATCHES, _LEAST_SHARE = 4, 0.1
_NEARLY_ALL = 0.8


def _hashes(normalised: Iterable[str]) -> set[int]:
    digests = (hashlib.blake2b(text.encode(), digest_size=4).digest() for text in normalised)
    return set(map(int.from_bytes, digests))


@dataclass(frozen=True)
class SeenTexts:
    """The lowest hashes of the training texts, in order: a fair sample of a set of any size."""

    hashes: tuple[int, ...] = field(default=(), repr=False)

    def including(self, normalised: Iterable[str]) -> "SeenTexts":
        return SeenTexts(tuple(sorted(_hashes(normalised).union(self.hashes))[:_KEPT]))

    def proportion_of(self, normalised: Iterable[str]) -> float:
        """About how many of these distinct texts were seen, or 0 if too few to matter."""
        if not self.hashes:
            return 0.0
        highest = self.hashes[-1] if len(self.hashes) == _KEPT else 2**32
        sampled = {each for each in _hashes(normalised) if each <= highest}
        matches = len(sampled.intersection(self.hashes))
        enough = matches >= max(_FEWEST_MATCHES, _LEAST_SHARE * len(sampled))
        return matches / len(sampled) if enough else 0.0

    def are_among(self, normalised: Iterable[str]) -> bool:
        """Whether these texts hold nearly all that were seen."""
        if not self.hashes:
            return False
        return len(_hashes(normalised).intersection(self.hashes)) > _NEARLY_ALL * len(self.hashes)
