"""The default model's forward pass in plain NumPy: the reference for any port.

Texts are laid end to end, with gaps as wide as a region reaches, so nothing is padded.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bushu.backend import start_keras
from bushu.datasets.text.characters import GAP, Characters, in_chunks
from bushu.datasets.text.ngrams import KINDS
from bushu.datasets.text.normalise import code_points
from bushu.formats import npz
from bushu.formats.manifest import Manifest
from bushu.formats.weights import Floats, RegionWeights, Weights

# So few characters at a time that the work stays in the processor's cache.
_CHUNK = 4000


class NumpyScorer:
    def __init__(self, manifest: Manifest, weights: Weights, file: bytes | None = None) -> None:
        self.manifest, self.weights, self._file = manifest, weights, file

    def arrays(self) -> dict[str, Any]:
        return self.weights.arrays()

    def to_bytes(self) -> bytes:
        return self._file or npz.pack_exactly(self.manifest, self.weights)

    def keras_model(self) -> Any:
        return self._keras_model

    def score(self, normalised: Sequence[str]) -> tuple[Floats, NDArray[np.bool_]]:
        probabilities = self.manifest.task.probabilities(self.logits(normalised))
        return probabilities, np.zeros(len(normalised), dtype=bool)

    def logits(self, normalised: Sequence[str]) -> Floats:
        logits = []
        for characters in in_chunks(normalised, _CHUNK):
            ids = self.ngram_ids(characters)
            total = self._ngram_logits(characters, ids)
            if region := self.weights.region:
                vectors = self.character_vectors(characters.codes) + count_vectors(region, ids)
                features = region_features(region, region_products(region, vectors, characters))
                features[~characters.real] = 0
                total += _pooled_logits(region, features, characters)
            logits.append(total)
        return np.concatenate(logits)

    def ngram_ids(self, characters: Characters) -> NDArray[np.int32]:
        """`(positions, kinds)`, negative where the text has had that n-gram before."""
        assert self.manifest.encoder.ngrams is not None
        return self.manifest.encoder.ngrams.signed_ids(characters)

    def _ngram_logits(self, characters: Characters, ids: NDArray[np.int32]) -> NDArray:
        """The scores of a text's distinct n-grams, over the root of its length."""
        scores = self.weights.ngram_scores.take(np.maximum(ids, 0).ravel(), axis=0)
        totals = np.add.reduceat(scores, characters.starts * KINDS)
        return totals / root_lengths(characters) + self.weights.ngram_bias

    def character_vectors(self, codes: NDArray[np.uint32]) -> Floats:
        """`(positions, width)`. Those of the training alphabet are worked out once."""
        rows, table = self._alphabet_vectors
        found = rows.take(codes)
        vectors, unseen = table.take(found, axis=0), found < 0
        if unseen.any():
            distinct, places = np.unique(codes[unseen], return_inverse=True)
            vectors[unseen] = self.embed(distinct)[places]
        return vectors

    def embed(self, codes: NDArray[np.uint32]) -> Floats:
        """A character's own vector, plus its components' over the root of their number."""
        assert self.weights.region is not None
        ids = self.manifest.encoder.character_ids(codes)
        parts = self.weights.region.embeddings[ids] * (ids != 0)[..., None]
        count = np.maximum((ids[:, 1:] != 0).sum(axis=1, keepdims=True), 1, dtype=np.float32)
        return parts[:, 0] + parts[:, 1:].sum(axis=1) / np.sqrt(count)

    @cached_property
    def _alphabet_vectors(self) -> tuple[NDArray[np.int32], Floats]:
        codes = code_points("\n" + self.manifest.encoder.alphabet)
        rows = np.full(0x110000, -1, dtype=np.int32)
        rows[codes] = np.arange(len(codes))
        return rows, self.embed(codes)

    @cached_property
    def _keras_model(self) -> Any:
        start_keras("Making a Keras model")
        from bushu.models.radical_region import to_keras

        return to_keras(self.manifest, self.weights)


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


def _pooled_logits(region: RegionWeights, features: Floats, characters: Characters) -> NDArray:
    """Each feature's maximum and scaled sum over a text, through the output layer."""
    max_kernel, sum_kernel = np.split(region.output_kernel, 2)
    maxima = np.maximum.reduceat(features, characters.starts) @ max_kernel
    sums = np.add.reduceat(features @ sum_kernel, characters.starts)
    return maxima + sums * region.sum_scale / root_lengths(characters) + region.output_bias
