"""Scoring text with any Keras model that carries a manifest."""

import tempfile
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bushu.backend import start_keras
from bushu.datasets.errors import BushuError
from bushu.datasets.padding import padded_sizes
from bushu.manifest import Manifest

_TOKENS_PER_BATCH = 8192
_MAX_ROWS = 64


class KerasModel:
    def __init__(self, model: Any, manifest: Manifest | None = None) -> None:
        self.model, self.manifest = model, manifest or _manifest_of(model)
        # On JAX, Keras swaps a model's variables in and out during a call.
        self._lock = threading.Lock()

    @classmethod
    def open(cls, path: Path) -> "KerasModel":
        start_keras("Opening a .keras file")
        import keras

        if path.suffix != ".keras":
            return cls.from_bytes(path.read_bytes())
        return cls(keras.saving.load_model(path, compile=False, safe_mode=True))

    @classmethod
    def from_bytes(cls, data: bytes) -> "KerasModel":
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.keras")
            path.write_bytes(data)
            return cls.open(path)

    def to_bytes(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder, self._lock:
            path = Path(folder, "model.keras")
            self.model.save(path)
            return path.read_bytes()

    def __reduce__(self) -> tuple[Any, tuple[bytes]]:
        return KerasModel.from_bytes, (self.to_bytes(),)

    def score(self, normalised: Sequence[str]) -> tuple[NDArray, NDArray[np.bool_]]:
        """Probabilities, and which texts had more tokens than the model reads."""
        encoder = self.manifest.encoder
        split = [encoder.split(text) for text in normalised]
        too_long = np.array([len(tokens) > encoder.max_tokens for tokens in split])
        return self.score_segmented([encoder.kept(tokens) for tokens in split]), too_long

    def score_segmented(self, segmented: Sequence[Sequence[str]]) -> NDArray:
        scores = np.zeros((len(segmented), len(self.manifest.labels)), np.float32)
        for rows, size, length in _batches([len(tokens) for tokens in segmented]):
            batch = [segmented[row] for row in np.resize(rows, size).tolist()]
            inputs = self.manifest.encoder.inputs(batch, length)
            with self._lock:
                scores[rows] = self.model.predict_on_batch(inputs)[: len(rows)]
        return scores


def _batches(lengths: Sequence[int]) -> Iterator[tuple[NDArray[np.intp], int, int]]:
    """Rows of like length, with the shape to pad them to. Few shapes mean few compilations."""
    sizes = padded_sizes(few_shapes=True)
    buckets = np.searchsorted(sizes, lengths)
    for bucket in np.unique(buckets):
        rows, length = np.flatnonzero(buckets == bucket), int(sizes[bucket])
        size = int(np.clip(_TOKENS_PER_BATCH // length, 1, _MAX_ROWS if len(rows) > 4 else 4))
        for start in range(0, len(rows), size):
            yield rows[start : start + size], size, length


def _manifest_of(model: Any) -> Manifest:
    for layer in getattr(model, "layers", ()):
        if type(layer).__name__ == "Manifest":
            return Manifest.from_json(layer.content, "This model")
    raise BushuError(
        f"This {type(model).__name__} carries no text encoder, so it is not a model that bushu "
        "trained. To open a file, use bushu.load."
    )
