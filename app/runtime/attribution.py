"""Sharing out the default model's score among the characters of a text."""

import numpy as np
from numpy.typing import NDArray

from bushu.datasets import ngrams
from bushu.datasets.characters import Characters
from bushu.runtime.model import REACH, NumpyModel, Pass
from bushu.runtime.weights import REGION_SIZE, SUM_SCALE, Floats


def character_weights(model: NumpyModel, normalised: str, direction: NDArray) -> NDArray:
    """What each character adds to `logits @ direction`.

    The n-gram branch is a plain sum. The region branch is shared out by gradient times input.
    An n-gram's share is spread evenly over its characters, and over its repeats.
    """
    characters, weights = Characters.of([normalised]), model.weights
    done = model.forward(characters)
    direction = direction.astype(np.float32)
    slopes = _vector_slopes(model, done, direction)

    ids = np.abs(done.ngram_ids)
    _, which, repeats = np.unique(ids, return_inverse=True, return_counts=True)
    shares = weights.ngram_scores[ids] @ direction / repeats[which] / np.sqrt(len(normalised))
    evidence = model.evidence[ids]
    shares += (evidence * (weights.evidence_kernel @ slopes).T.reshape(evidence.shape)).sum(axis=2)

    begin, end = ngrams.spans(characters)
    each = (shares.T / np.maximum(end - begin, 1)).ravel()
    size = len(characters.codes)
    steps = np.bincount(begin.ravel(), each, size) - np.bincount(end.ravel(), each, size)
    own = (done.character_vectors.T * slopes).sum(axis=0)
    return (np.cumsum(steps) + own)[characters.real]


def inseparable(model: NumpyModel, normalised: str) -> NDArray[np.bool_]:
    """For each pair of neighbours, whether one was seldom met without the other, as in 干净."""
    characters, index = Characters.of([normalised]), model.manifest.encoder.ngrams
    assert index is not None
    ids = index.find(ngrams.hashes(characters)[:2, characters.real])
    singles, pairs = model.weights.counts[ids].sum(axis=2)
    return pairs[1:] >= np.maximum(np.minimum(singles[1:], singles[:-1]) / 2, 3)


def _vector_slopes(model: NumpyModel, done: Pass, direction: Floats) -> Floats:
    """The gradient at each position's vector, with the units held fixed."""
    weights, features = model.weights, done.features
    by_maximum, by_sum = np.split(weights.output_kernel @ direction, 2)
    length = features.shape[1]
    slopes = np.tile(by_sum[:, None] * SUM_SCALE / np.sqrt(length), length)
    slopes[np.arange(len(features)), features.argmax(axis=1)] += by_maximum
    region_slopes = weights.feature_kernel @ (slopes * (features > 0))

    winners = np.nanargmax(model.products(done.vectors), axis=0).T
    units = np.einsum("pw,wrv->rvp", done.vectors[REACH:-REACH], weights.unit_kernel)
    units += weights.unit_bias[..., None]
    vector_slopes = np.zeros_like(done.vectors.T)
    for at in range(REGION_SIZE):
        vector_slopes[:, at : at + length] += region_slopes * units[at] * (winners == at)
    return vector_slopes
