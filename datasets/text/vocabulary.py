"""Counting the symbols of a training set, and choosing those that get an id."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from itertools import chain


def count_tokens(segmented: Sequence[Sequence[str]]) -> Counter[str]:
    """The number of texts that hold each token."""
    return Counter(chain.from_iterable(map(set, segmented)))


def count_symbols(
    tokens: Counter[str], word_length: int, symbols_of: Callable[[str], Iterable[str]]
) -> Counter[str]:
    """How often each symbol stands for one of the first characters of a token."""
    characters: Counter[str] = Counter()
    for token, count in tokens.items():
        for character in token[:word_length]:
            characters[character] += count
    symbols: Counter[str] = Counter()
    for character, count in characters.items():
        for symbol in symbols_of(character):
            symbols[symbol] += count
    return symbols


def new_symbols(counts: Counter[str], known: Container[str], min_count: int) -> list[str]:
    """Commonest first."""
    frequent = (s for s, count in counts.items() if s and count >= min_count and s not in known)
    return sorted(frequent, key=lambda symbol: (-counts[symbol], symbol))
