"""Scoring text with any Keras model that carries a manifest."""

import threading
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bushu.classify.formats import keras_file
from bushu.classify.formats.manifest import Manifest
from bushu.classify.formats.weights import Floats
from bushu.classify.runtime.scorer import Scorer
from bushu.datasets.text.padding import padded_sizes

_TOKENS_PER_BATCH = 8192
_MAX_ROWS = 64


class KerasScorer(Scorer):
    def __init__(self, model: Any, manifest: Manifest) -> None:
        self._model, self.manifest = model, manifest
        keras_file.put_manifest(model, manifest)
        # On JAX, Keras swaps a model's variables in and out during a call.
        self._lock = threading.Lock()

    def keras_model(self) -> Any:
        return self._model

    def arrays(self) -> dict[str, Any]:
        from bushu.classify.models.radical_region import arrays_of

        with self._lock:
            return arrays_of(self._model)

    def to_bytes(self) -> bytes:
        with self._lock:
            return keras_file.to_bytes(self._model)

    def score(self, normalised: Sequence[str]) -> tuple[Floats, NDArray[np.bool_]]:
        encoder = self.manifest.encoder
        split = [encoder.split(text) for text in normalised]
        too_long = np.array([len(tokens) > encoder.max_tokens for tokens in split], bool)
        return self.score_segmented([encoder.model_tokens(tokens) for tokens in split]), too_long

    def score_segmented(self, segmented: Sequence[Sequence[str]]) -> Floats:
        task = self.manifest.task
        scores = np.full((len(segmented), len(task.labels)), task.blank_probability, np.float32)
        for rows, size, length in _batches(np.array([len(tokens) for tokens in segmented])):
            batch = [segmented[row] for row in np.resize(rows, size).tolist()]
            inputs = self.manifest.encoder.inputs(batch, length)
            with self._lock:
                scores[rows] = self._model.predict_on_batch(inputs)[: len(rows)]
        return scores


def _batches(lengths: NDArray) -> Iterator[tuple[NDArray[np.intp], int, int]]:
    """Rows of like length, with the shape to pad them to. Few shapes mean few compilations.

    A text with no token is in none, since cuDNN's recurrent layers refuse a wholly masked row.
    """
    sizes = padded_sizes(few_shapes=True)
    buckets = np.where(lengths > 0, np.searchsorted(sizes, lengths), -1)
    for bucket in np.unique(buckets[buckets >= 0]):
        rows, length = np.flatnonzero(buckets == bucket), int(sizes[bucket])
        size = int(np.clip(_TOKENS_PER_BATCH // length, 1, _MAX_ROWS if len(rows) > 4 else 4))
        for start in range(0, len(rows), size):
            yield rows[start : start + size], size, length
