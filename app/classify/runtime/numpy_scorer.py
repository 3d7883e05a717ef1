"""Scoring text with the default or linear model's plain arrays."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bushu.classify.backend import start_keras
from bushu.classify.formats import npz
from bushu.classify.formats.manifest import Manifest
from bushu.classify.formats.weights import Floats, Weights
from bushu.classify.runtime import attribution, forward
from bushu.classify.runtime.scorer import Scorer
from bushu.datasets.text.characters import Characters, chunks, in_chunks
from bushu.datasets.text.normalise import code_points

# So few characters at a time that the work stays in the processor's cache.
_CHUNK = 4000


class NumpyScorer(Scorer):
    def __init__(self, manifest: Manifest, weights: Weights, file: bytes | None = None) -> None:
        self.manifest, self.weights, self._file = manifest, weights, file
        self._region = weights.region

    def arrays(self) -> dict[str, Any]:
        return self.weights.arrays()

    def to_bytes(self) -> bytes:
        if self._file is None:
            return npz.pack_exactly(self.manifest, self.weights)
        return npz.upgraded(self._file)

    def keras_model(self) -> Any:
        return self._keras_model

    def score(self, normalised: Sequence[str]) -> tuple[Floats, NDArray[np.bool_]]:
        probabilities = self.manifest.task.probabilities(self.logits(normalised))
        return probabilities, np.zeros(len(normalised), dtype=bool)

    def logits(self, normalised: Sequence[str]) -> Floats:
        logits = []
        for characters in in_chunks(normalised, _CHUNK):
            ids = self.ngram_ids(characters)
            total = forward.ngram_logits(self.weights, characters, ids)
            if region := self.weights.region:
                embedded = self.character_vectors(characters.codes)
                total += forward.region_logits(region, characters, ids, embedded)
            logits.append(total)
        return np.concatenate(logits)

    def ngram_ids(self, characters: Characters) -> NDArray[np.int32]:
        """`(positions, kinds)`, negative where the text has had that n-gram before."""
        assert self.manifest.encoder.ngrams is not None
        return self.manifest.encoder.ngrams.signed_ids(characters)

    def character_weights(self, normalised: Sequence[str], directions: Floats) -> NDArray:
        """What each character adds to its text's `logits @ direction`, end to end."""
        weights = []
        for chunk in chunks(normalised, _CHUNK):
            characters = Characters.of(normalised[chunk])
            embedded = self.character_vectors(characters.codes) if self.weights.region else None
            weights.append(
                attribution.character_weights(
                    self.weights,
                    characters,
                    self.ngram_ids(characters),
                    embedded,
                    directions[chunk],
                )
            )
        return np.concatenate(weights)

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
        assert self._region is not None
        ids = self.manifest.encoder.character_ids(codes)
        return forward.embed(self._region.embeddings, ids)

    @cached_property
    def _alphabet_vectors(self) -> tuple[NDArray[np.int32], Floats]:
        codes = code_points("\n" + self.manifest.encoder.alphabet)
        rows = np.full(0x110000, -1, dtype=np.int32)
        rows[codes] = np.arange(len(codes))
        return rows, self.embed(codes)

    @cached_property
    def _keras_model(self) -> Any:
        start_keras("Making a Keras model")
        from bushu.classify.models.radical_region import to_keras

        return to_keras(self.manifest, self.weights)
