"""Sharing out the default model's score among the characters of each text, in plain NumPy."""

import numpy as np
from numpy.typing import NDArray

from bushu.classify.formats.weights import Floats, RegionWeights, Weights
from bushu.classify.runtime import forward
from bushu.datasets.text import ngrams
from bushu.datasets.text.characters import GAP, Characters


def character_weights(
    weights: Weights,
    characters: Characters,
    signed_ids: NDArray[np.int32],
    embedded: Floats | None,
    directions: Floats,
) -> NDArray:
    """What each character adds to its text's `logits @ direction`.

    The n-gram branch is a plain sum. The region branch is shared out by gradient times input.
    An n-gram's contribution is spread evenly over its characters, and over its repeats.
    """
    ids, owners = np.abs(signed_ids), characters.owners
    pairs = owners[:, None] << 32 | ids
    _, which, repeats = np.unique(pairs, return_inverse=True, return_counts=True)
    scaled = (directions / forward.root_lengths(characters))[owners]
    contributions = np.einsum("pkl,pl->pk", weights.ngram_scores[ids], scaled) / repeats[which]
    own = np.zeros(len(ids))
    if (region := weights.region) and embedded is not None:
        vectors = embedded + forward.count_vectors(region, ids)
        gradients = _vector_gradients(region, vectors, characters, directions)
        counts = region.count_features[ids]
        by_count = (gradients @ region.count_kernel.T).reshape(counts.shape)
        contributions += np.einsum("pkc,pkc->pk", counts, by_count)
        own = (embedded * gradients).sum(axis=1)

    begin, end = ngrams.spans(characters)
    each = (contributions.T / np.maximum(end - begin, 1)).ravel()
    steps = np.bincount(begin.ravel(), each, len(ids)) - np.bincount(end.ravel(), each, len(ids))
    return (np.cumsum(steps) + own)[characters.real]


def _vector_gradients(
    region: RegionWeights, vectors: Floats, characters: Characters, directions: Floats
) -> NDArray:
    """The gradient at each position's vector, with the units held fixed."""
    products = forward.region_products(region, vectors, characters)
    features = forward.region_features(region, products) * characters.real[:, None]
    by_maximum, by_sum = np.split(directions @ region.output_kernel.T, 2, axis=1)
    by_feature = (by_sum * region.sum_scale / forward.root_lengths(characters))[characters.owners]
    columns = np.arange(features.shape[1])
    for start, length, slopes in zip(
        characters.starts, characters.lengths, by_maximum, strict=True
    ):
        by_feature[start + features[start : start + length + 1].argmax(axis=0), columns] += slopes
    by_region = (by_feature * (features > 0)) @ region.feature_kernel.T

    maxima, gradients = products.max(axis=0), np.zeros_like(vectors)
    for column, unit in enumerate(forward.context_units(region, vectors)):
        # Of equal products, the first takes it all.
        taken = by_region * (products[column] == maxima)
        gradients += np.roll(taken * unit, column - GAP, axis=0)
        by_region -= taken
    return gradients
