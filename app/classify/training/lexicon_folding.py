"""Folding a linear head on the lexicon into a model's n-gram table, so it needs no backbone."""

from dataclasses import replace

import numpy as np

from bushu.classify.formats.manifest import Manifest
from bushu.classify.formats.weights import Floats, Weights
from bushu.datasets.text.ngrams import FIRST_ID
from bushu.lexicon.features import DenseFeatures
from bushu.lexicon.vectors import Lexicon

_MAX_CELLS = 2_000_000
# The lexicon's n-grams that a model keeps make up this proportion of their effect on its scores.
_EFFECT_KEPT = 0.998


def with_lexicon(
    manifest: Manifest,
    weights: Weights,
    lexicon: Lexicon,
    features: DenseFeatures,
    kernel: Floats,
    characters: int,
) -> tuple[Manifest, Weights]:
    """Add `features.values @ kernel` to the logits. `characters` counts the training texts'."""
    encoder = manifest.encoder
    assert encoder.ngrams is not None
    scores, bias = features.folded(lexicon, kernel)
    importance = ((manifest.task.centred(scores) ** 2).sum(axis=1) * lexicon.frequencies)[FIRST_ID:]
    ranked = np.argsort(-importance, kind="stable")
    enough = np.searchsorted(
        np.cumsum(importance[ranked], dtype=float), _EFFECT_KEPT * importance.sum(dtype=float)
    )
    # An n-gram of the training texts has a row already, so its score costs nothing to keep.
    kept = encoder.ngrams.find(lexicon.index.keys) >= FIRST_ID
    kept[ranked[: min(enough, _MAX_CELLS // len(manifest.labels))]] = True
    grown = encoder.with_ngrams(lexicon.index.keys[kept])
    assert grown.ngrams is not None
    weights = weights.moved(grown.ngrams.find(encoder.ngrams.keys), len(grown.ngrams))
    places = grown.ngrams.find(lexicon.index.keys[kept])
    weights.ngram_scores[places] += scores[FIRST_ID:][kept]
    weights.frequencies[places] += lexicon.frequencies[FIRST_ID:][kept] * characters / 4
    return replace(manifest, encoder=grown), replace(weights, ngram_bias=weights.ngram_bias + bias)
