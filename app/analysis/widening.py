"""Widening a user's few example words by their nearest words in the lexicon."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from bushu.classify.presets.backbone import open_backbone
from bushu.lexicon.vectors import word_splitter

_CANDIDATES, _MAX_ADDED = 25_000, 300
# The parts of a word's vector: its field, its meaning, and what it is about in a review.
_SHARES = (0.3, 0.5, 0.2)
# A word joins if it is nearly as like the examples as they are like one another. So varied
# examples catch many words, and near synonyms few.
_RELATIVE_SIMILARITY, _MIN_SIMILARITY, _SIMILARITY_OF_ONE = 0.9, 0.28, 0.9
# These would match inside other words.
_TOO_SHORT = re.compile(".|[ぁ-ゖー]{2,3}")
_NO_TOPIC = 0.35


def widened(
    lang: str,
    examples: Sequence[Sequence[str]],
    review_words: Sequence[str],
    topic_shares: Callable[[list[str]], NDArray],
) -> list[list[str]]:
    """For each list of normalised examples, the words to add. Each word goes to one list."""
    common = [w for w in word_splitter(lang).words[:_CANDIDATES] if not _TOO_SHORT.fullmatch(w)]
    words = list(dict.fromkeys([*(w for own in examples for w in own), *review_words, *common]))
    lexicon, places = open_backbone(lang).lexicon, {word: at for at, word in enumerate(words)}
    about = _unit(np.pad(topic_shares(words), [(0, 0), (0, 1)], constant_values=_NO_TOPIC))[:, :-1]
    parts = [*(_unit(lexicon.embed(words, [name])) for name in ("field", "meaning")), about]
    vectors = np.hstack([part * share**0.5 for part, share in zip(parts, _SHARES, strict=True)])

    closeness = []
    for own in examples:
        seeds = vectors[sorted({places[word] for word in own})]
        pairs = (seeds @ seeds.T)[~np.eye(len(seeds), dtype=bool)]
        typical = pairs.mean() if pairs.size else _SIMILARITY_OF_ONE
        closeness.append(
            vectors @ seeds.mean(axis=0) / max(_RELATIVE_SIMILARITY * typical, _MIN_SIMILARITY)
        )
    nearest = np.argmax(closeness, axis=0)
    ranked = (np.argsort(-each, kind="stable")[: (each > 1).sum()] for each in closeness)
    return [
        [words[at] for at in order[nearest[order] == number][:_MAX_ADDED]]
        for number, order in enumerate(ranked)
    ]


def _unit(vectors: NDArray) -> NDArray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
