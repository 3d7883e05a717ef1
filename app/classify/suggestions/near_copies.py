"""Telling a text that says nothing new: one that differs from another by a few characters."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

# A token is a Han character, a kana, a number or a word of an alphabet.
_TOKEN = re.compile(r"[0-9a-z]+|[^\W_]")
# In a text of fewer, one token can turn the meaning round.
_FEWEST_TOKENS = 16
# Of all the pairs of adjacent tokens in two texts, near copies have this many in common.
_LEAST_JACCARD = 0.7


def letters_of(text: str) -> str:
    """Without punctuation, spaces and emoji, unless that is all there is."""
    return re.sub(r"[\W_]+", "", text) or text


def without_near_copies(texts: Iterable[str], known: Iterable[str]) -> Iterator[str]:
    """Those of the normalised `texts` that are near neither an earlier one nor one of `known`."""
    holders: defaultdict[str, list[int]] = defaultdict(list)
    sizes: list[int] = []

    def remember(pairs: set[str]) -> None:
        for pair in pairs:
            holders[pair].append(len(sizes))
        sizes.append(len(pairs))

    for text in known:
        remember(_pairs(text))
    for text in texts:
        pairs = _pairs(text)
        shared = Counter(chain.from_iterable(holders[pair] for pair in pairs))
        if all(n < _LEAST_JACCARD * (len(pairs) + sizes[at] - n) for at, n in shared.items()):
            remember(pairs)
            yield text


def _pairs(text: str) -> set[str]:
    tokens = _TOKEN.findall(text)
    return set(map(" ".join, pairwise(tokens))) if len(tokens) >= _FEWEST_TOKENS else set()
