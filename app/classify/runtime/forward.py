"""The default model's forward pass in plain NumPy: the reference for the kernel and any port.

Texts are laid end to end, with gaps as wide as a region reaches, so nothing is padded. `ids` are
the n-grams' at each position, negative where the text has had that n-gram before.
"""

import numpy as np
from numpy.typing import NDArray

from bushu.classify.formats.weights import Floats, RegionWeights, Weights
from bushu.datasets.text.characters import GAP, Characters
from bushu.datasets.text.ngrams import KINDS


def ngram_logits(weights: Weights, characters: Characters, ids: NDArray[np.int32]) -> NDArray:
    """The scores of a text's distinct n-grams, over the root of its length."""
    scores = weights.ngram_scores.take(np.maximum(ids, 0).ravel(), axis=0)
    totals = np.add.reduceat(scores, characters.starts * KINDS)
    return totals / root_lengths(characters) + weights.ngram_bias


def region_logits(
    region: RegionWeights, characters: Characters, ids: NDArray[np.int32], embedded: Floats
) -> NDArray:
    """Each feature's maximum and scaled sum over a text, through the output layer."""
    vectors = embedded + count_vectors(region, ids)
    features = region_features(region, region_products(region, vectors, characters))
    features[~characters.real] = 0
    max_kernel, sum_kernel = np.split(region.output_kernel, 2)
    maxima = np.maximum.reduceat(features, characters.starts) @ max_kernel
    sums = np.add.reduceat(features @ sum_kernel, characters.starts)
    return maxima + sums * region.sum_scale / root_lengths(characters) + region.output_bias


def embed(embeddings: Floats, character_ids: NDArray[np.int32]) -> Floats:
    """A character's own vector, plus its components' over the root of their number."""
    is_real = character_ids != 0
    parts = embeddings[character_ids] * is_real[..., None]
    count = np.maximum(is_real[:, 1:].sum(axis=1, keepdims=True), 1, dtype=np.float32)
    return parts[:, 0] + parts[:, 1:].sum(axis=1) / np.sqrt(count)


def count_vectors(region: RegionWeights, ids: NDArray[np.int32]) -> Floats:
    """`(positions, width)`: what the class counts of a position's n-grams add to its vector."""
    features = region.count_features.take(np.abs(ids), axis=0)
    return features.reshape(len(ids), -1) @ region.count_kernel


def context_units(region: RegionWeights, vectors: Floats) -> Floats:
    """`(offsets, positions, width)`: each position's unit, a linear map of its vector."""
    units = vectors @ region.unit_kernel.transpose(1, 0, 2)
    units += region.unit_bias[:, None]
    return units


def region_products(region: RegionWeights, vectors: Floats, characters: Characters) -> Floats:
    """`(offsets, positions, width)`: each unit's columns times the neighbours' vectors."""
    products, gaps = context_units(region, vectors), np.flatnonzero(~characters.real)
    padded = np.pad(vectors, [(GAP, GAP), (0, 0)])
    for column, offset in enumerate(range(-GAP, GAP + 1)):
        products[column] *= padded[column : column + len(vectors)]
        if offset:
            # A neighbour beyond the text takes no part in the maximum.
            products[column, (gaps - offset) % len(vectors)] = -np.inf
    return products


def region_features(region: RegionWeights, products: Floats) -> Floats:
    """`(positions, features)`."""
    features = products.max(axis=0) @ region.feature_kernel
    features += region.feature_bias
    return np.maximum(features, np.zeros_like(region.feature_bias), out=features)


def root_lengths(characters: Characters) -> Floats:
    return np.sqrt(np.maximum(characters.lengths, 1, dtype=np.float32))[:, None]
