"""The default model's forward pass in NumPy.

Texts are scored end to end with no padding, a few thousand characters at a time so that the
work stays in the processor's cache. Arrays are `(width, positions)`, which makes every
element-wise step one long run through memory.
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
CHUNK = 8000


def softmax(logits: NDArray) -> NDArray:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)


@dataclass(frozen=True)
class Pass:
    """What one forward pass worked out. All but the scores run over the positions."""

    ngram_ids: NDArray[np.int32]
    character_vectors: Floats
    vectors: Floats
    features: Floats
    region_scores: Floats
    ngram_scores: NDArray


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
        for characters in in_chunks(normalised, CHUNK):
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
        vectors = weights.evidence_kernel.T @ evidence.T
        vectors += character_vectors.T
        # fmax passes over NaN, which keeps the gaps out of their neighbours' regions.
        vectors[:, np.flatnonzero(~characters.real)] = np.nan
        regions = np.fmax.reduce(self.products(vectors))
        # The spare column is what an empty last text pools.
        pooled = np.zeros((len(weights.feature_bias), regions.shape[1] + 1), np.float32)
        features = np.matmul(weights.feature_kernel.T, regions, out=pooled[:, :-1])
        features += weights.feature_bias[:, None]
        np.fmax(features, 0, out=features)

        inner = starts - REACH
        highest = np.maximum.reduceat(pooled, inner, axis=1).T
        summed = np.add.reduceat(pooled, inner, axis=1).T * (SUM_SCALE / roots)
        region_scores = np.hstack([highest, summed]) @ weights.output_kernel + weights.output_bias
        return Pass(ngram_ids, character_vectors, vectors, features, region_scores, ngram_scores)

    def products(self, vectors: Floats) -> Floats:
        """Each unit's columns times its neighbours: `(region, width, positions less the ends)`."""
        width, positions = vectors.shape
        middles = vectors[:, REACH:-REACH]
        units = self._unit_map @ np.vstack([middles, np.ones_like(middles[:1])])
        units = units.reshape(REGION_SIZE, width, positions - 2 * REACH)
        for at, unit in enumerate(units):
            unit *= vectors[:, at : positions - 2 * REACH + at]
        return units

    @cached_property
    def _unit_map(self) -> Floats:
        """The kernel with the bias as a last column, which saves a pass over the largest array."""
        joined = np.vstack([self.weights.unit_kernel, self.weights.unit_bias[None]])
        return joined.reshape(len(joined), -1).T.copy()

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
