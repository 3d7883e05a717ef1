"""Sharing out the default model's score among the characters of a text."""

import numpy as np
from numpy.typing import NDArray

from bushu.datasets.text import ngrams
from bushu.datasets.text.characters import GAP, Characters
from bushu.formats.weights import Floats, RegionWeights
from bushu.runtime.numpy_scorer import (
    NumpyScorer,
    context_units,
    count_vectors,
    region_features,
    region_products,
)


def character_weights(scorer: NumpyScorer, normalised: str, direction: Floats) -> NDArray:
    """What each character adds to `logits @ direction`.

    The n-gram branch is a plain sum. The region branch is shared out by gradient times input.
    An n-gram's share is spread evenly over its characters, and over its repeats.
    """
    characters, weights = Characters.of([normalised]), scorer.weights
    ids = np.abs(scorer.ngram_ids(characters))
    _, which, repeats = np.unique(ids, return_inverse=True, return_counts=True)
    shares = weights.ngram_scores[ids] @ direction / repeats[which] / np.sqrt(len(normalised))
    own = np.zeros(len(ids))
    if region := weights.region:
        character_vectors = scorer.character_vectors(characters.codes)
        vectors = character_vectors + count_vectors(region, ids)
        gradients = _vector_gradients(region, vectors, characters, direction)
        counts = region.count_features[ids]
        shares += (counts * (gradients @ region.count_kernel.T).reshape(counts.shape)).sum(axis=2)
        own = (character_vectors * gradients).sum(axis=1)

    begin, end = ngrams.spans(characters)
    each = (shares.T / np.maximum(end - begin, 1)).ravel()
    steps = np.bincount(begin.ravel(), each, len(ids)) - np.bincount(end.ravel(), each, len(ids))
    return (np.cumsum(steps) + own)[characters.real]


def _vector_gradients(
    region: RegionWeights, vectors: Floats, characters: Characters, direction: Floats
) -> Floats:
    """The gradient at each position's vector, with the units held fixed."""
    products = region_products(region, vectors, characters)[:, GAP:-GAP]
    features = region_features(region, products)
    length = len(features)
    by_maximum, by_sum = np.split(region.output_kernel @ direction, 2)
    feature_gradients = np.tile(by_sum * region.sum_scale / np.sqrt(length), (length, 1))
    feature_gradients[features.argmax(axis=0), np.arange(len(by_maximum))] += by_maximum
    region_gradients = (feature_gradients * (features > 0)) @ region.feature_kernel.T

    winners, gradients = products.argmax(axis=0), np.zeros_like(vectors)
    for column, unit in enumerate(context_units(region, vectors[GAP:-GAP])):
        gradients[column : column + length] += region_gradients * unit * (winners == column)
    return gradients
