"""Teaching an encoder the symbols and n-grams of a training set."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from bushu.datasets.encoder import WORD_LENGTH, TextEncoder
from bushu.datasets.ngrams import NgramIndex, count_documents


def with_vocabulary(
    encoder: TextEncoder,
    segmented: Sequence[Sequence[str]],
    min_count: int = 1,
    max_size: int | None = None,
) -> TextEncoder:
    """Add the symbols met at least `min_count` times, commonest first. Earlier ids stay.

    Whole tokens are counted once a text; characters and their parts each time they are met.
    """
    counts: Counter[str] = Counter()
    if encoder.layout == "token":
        counts.update(chain.from_iterable(map(set, segmented)))
        alphabet = set("".join(counts))
    else:
        tokens = Counter(chain.from_iterable(segmented))
        alphabet = set("".join(tokens))
        characters: Counter[str] = Counter()
        for token, count in tokens.items():
            for character in token[:WORD_LENGTH]:
                characters[character] += count
        for character, count in characters.items():
            for symbol in encoder.character_symbols(character):
                counts[symbol] += count
    fresh = [
        symbol
        for symbol, count in counts.items()
        if symbol and count >= min_count and symbol not in encoder.symbol_ids
    ]
    fresh.sort(key=lambda symbol: (-counts[symbol], symbol))
    return replace(
        encoder,
        vocabulary=(*encoder.vocabulary, *fresh[:max_size]),
        alphabet="".join(sorted(alphabet.union(encoder.alphabet))),
    )


def with_ngrams(
    encoder: TextEncoder, normalised: Sequence[str], max_size: int, max_size_with_singles: int
) -> tuple[TextEncoder, int]:
    """Add the commonest n-grams, and say in how many texts the rarest of them stand."""
    keys, documents = count_documents(normalised)
    least = 1 if len(keys) <= max_size_with_singles else 2
    if len(keys) > max_size:
        least = max(least, int(np.sort(documents)[-max_size - 1]) + 1)
    keys = keys[documents >= least]
    if encoder.ngrams is not None:
        keys = np.union1d(keys, encoder.ngrams.keys)
    return replace(encoder, ngrams=NgramIndex(keys)), least
