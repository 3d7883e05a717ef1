"""The default model's forward pass in NumPy.

Texts are scored end to end with no padding, a few thousand characters at a time so that the
work stays in the processor's cache. Each array is laid out so that the steps which read it make
long runs through memory.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bushu.datasets.characters import Characters, in_chunks
from bushu.datasets.ngrams import KINDS
from bushu.datasets.normalise import code_points
from bushu.manifest import Manifest
from bushu.runtime.weights import REGION_SIZE, SUM_SCALE, Floats, Weights

REACH = REGION_SIZE // 2
# Characters in a chunk, times the values looked up for each of their n-grams.
_CHUNK_VALUES = 72_000
# The units are five times the size of the vectors, so fewer positions of them fit in the cache.
_UNITS_AT_ONCE = 450


def softmax(logits: NDArray) -> NDArray:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)


@dataclass(frozen=True)
class Pass:
    """What one forward pass worked out."""

    ngram_ids: NDArray[np.int32]  # (positions, kinds)
    character_vectors: Floats  # (positions, width)
    vectors: Floats  # (positions, width)
    features: Floats  # (features, positions less the ends)
    region_scores: Floats  # (texts, classes)
    ngram_scores: NDArray  # (texts, classes)


class NumpyModel:
    """Safe to share between threads: nothing changes once it is worked out."""

    def __init__(self, manifest: Manifest, weights: Weights) -> None:
        self.manifest, self.weights = manifest, weights

    def __reduce__(self) -> tuple[type, tuple[Manifest, Weights]]:
        return NumpyModel, (self.manifest, self.weights)

    def score(self, normalised: Sequence[str]) -> tuple[NDArray, NDArray[np.bool_]]:
        """Probabilities, and which texts were too long for the model: here, none."""
        region, ngram = self.branch_scores(normalised)
        return softmax(region + ngram), np.zeros(len(normalised), dtype=bool)

    def branch_scores(self, normalised: Sequence[str]) -> tuple[Floats, Floats]:
        """The logits of the region branch and of the n-gram branch."""
        region, ngram = [], []
        for characters in in_chunks(normalised, _CHUNK_VALUES // self.evidence.shape[1]):
            done = self.forward(characters)
            region.append(done.region_scores)
            ngram.append(done.ngram_scores)
        return np.concatenate(region), np.concatenate(ngram)

    def forward(self, characters: Characters) -> Pass:
        weights, starts = self.weights, characters.starts
        assert self.manifest.encoder.ngrams is not None
        ngram_ids = self.manifest.encoder.ngrams.signed_ids(characters)
        roots = np.sqrt(np.maximum(characters.lengths, 1, dtype=np.float32))[:, None]

        scores = weights.ngram_scores.take(np.maximum(ngram_ids, 0).ravel(), axis=0)
        ngram_scores = np.add.reduceat(scores, starts * KINDS) / roots + weights.ngram_bias

        character_vectors = self._vectors_of(characters.codes)
        evidence = self.evidence.take(np.abs(ngram_ids), axis=0).reshape(len(ngram_ids), -1)
        vectors = evidence @ weights.evidence_kernel
        vectors += character_vectors
        # fmax passes over NaN, which keeps the gaps out of their neighbours' regions.
        vectors[np.flatnonzero(~characters.real)] = np.nan
        features = self._features(vectors)

        inner, (by_maximum, by_sum) = starts - REACH, np.split(weights.output_kernel, 2)
        # Floats that are not negative sort as their bits do, and integers compare sooner.
        highest = np.maximum.reduceat(features.view(np.int32), inner, axis=1).view(np.float32)
        summed = np.add.reduceat(by_sum.T @ features, inner, axis=1).T * (SUM_SCALE / roots)
        region_scores = highest.T @ by_maximum + summed + weights.output_bias
        features = features[:, :-1]
        return Pass(ngram_ids, character_vectors, vectors, features, region_scores, ngram_scores)

    def _features(self, vectors: Floats) -> Floats:
        """A gap's features are zero. So is a spare last column, which an empty last text pools."""
        count = len(vectors) - 2 * REACH
        features = np.empty((len(self.weights.feature_bias), count + 1), np.float32)
        features[:, count] = np.nan
        for start in range(0, count, _UNITS_AT_ONCE):
            stop = min(start + _UNITS_AT_ONCE, count)
            regions = np.fmax.reduce(self.products(vectors[start : stop + 2 * REACH]))
            np.matmul(self.weights.feature_kernel.T, regions.T, out=features[:, start:stop])
        features += self.weights.feature_bias[:, None]
        # Against a row of zeros this is five times as quick as against the number.
        return np.fmax(features, np.zeros(count + 1, np.float32), out=features)

    def products(self, vectors: Floats) -> Floats:
        """Each unit's columns times its neighbours: `(region, positions less the ends, width)`."""
        count = len(vectors) - 2 * REACH
        middles = np.ones((count, vectors.shape[1] + 1), np.float32)
        middles[:, :-1] = vectors[REACH:-REACH]
        units = middles @ self._unit_map
        for at, unit in enumerate(units):
            unit *= vectors[at : at + count]
        return units

    @cached_property
    def _unit_map(self) -> Floats:
        """The kernel with the bias as a last row, which saves a pass over the largest array."""
        joined = np.vstack([self.weights.unit_kernel, self.weights.unit_bias[None]])
        return joined.transpose(1, 0, 2).copy()

    @cached_property
    def evidence(self) -> Floats:
        return self.weights.evidence()

    def _vectors_of(self, codes: NDArray[np.uint32]) -> Floats:
        rows, vectors = self._known_characters
        found = rows.take(codes)
        strangers = np.flatnonzero(found < 0)
        taken = vectors.take(found, axis=0)
        if strangers.size:
            distinct, places = np.unique(codes[strangers], return_inverse=True)
            taken[strangers] = self._embedded(distinct)[places]
        return taken

    @cached_property
    def _known_characters(self) -> tuple[NDArray[np.int32], Floats]:
        codes = code_points("\n" + self.manifest.encoder.alphabet)
        rows = np.full(0x110000, -1, dtype=np.int32)
        rows[codes] = np.arange(len(codes))
        return rows, self._embedded(codes)

    def _embedded(self, codes: NDArray[np.uint32]) -> Floats:
        ids = self.manifest.encoder.character_ids(codes)
        parts = self.weights.embeddings[ids] * (ids != 0)[..., None]
        count = np.maximum((ids[:, 1:] != 0).sum(axis=1, keepdims=True), 1, dtype=np.float32)
        return parts[:, 0] + parts[:, 1:].sum(axis=1) / np.sqrt(count)
