"""The default model's weights as plain arrays, which Keras and NumPy pass to each other."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

REGION_SIZE = 5
# Keeps the summed half of the pooling on the scale of the maximum half.
SUM_SCALE = 0.3
SMOOTHING = 0.4
SUPPORT_SCALE = 0.1

# The Keras layer that holds each array, in the order of that layer's weights.
LAYER_WEIGHTS = {
    "characters": ("embeddings",),
    "evidence": ("counts", "balance"),
    "evidence_projection": ("evidence_kernel",),
    "regions": ("unit_kernel", "unit_bias"),
    "features": ("feature_kernel", "feature_bias"),
    "region_scores": ("output_kernel", "output_bias"),
    "ngram_scores": ("ngram_scores", "ngram_bias"),
}


def arrays_of(model: Any) -> dict[str, Floats]:
    """Those of the arrays that a Keras model has."""
    return {
        name: np.array(array)
        for layer in model.layers
        if layer.name in LAYER_WEIGHTS
        for name, array in zip(LAYER_WEIGHTS[layer.name], layer.get_weights(), strict=True)
    }


def put_arrays(model: Any, arrays: dict[str, Floats]) -> None:
    for layer in model.layers:
        if layer.name in LAYER_WEIGHTS:
            layer.set_weights([arrays[name] for name in LAYER_WEIGHTS[layer.name]])


@dataclass(frozen=True, eq=False)
class Weights:
    embeddings: Floats  # (ids, width)
    counts: Floats  # (n-grams, classes)
    balance: Floats  # (classes,)
    evidence_kernel: Floats  # (kinds * (classes + 1), width)
    unit_kernel: Floats  # (width, region, width)
    unit_bias: Floats  # (region, width)
    feature_kernel: Floats  # (width, features)
    feature_bias: Floats  # (features,)
    output_kernel: Floats  # (2 * features, classes): the maximum's rows, then the sum's
    output_bias: Floats  # (classes,)
    ngram_scores: Floats  # (n-grams, classes)
    ngram_bias: Floats  # (classes,)
    min_count: int

    @classmethod
    def of(cls, model: Any) -> "Weights":
        """Read them from a Keras model. One that has the region branch alone scores no n-gram."""
        arrays = arrays_of(model)
        arrays.setdefault("ngram_scores", np.zeros_like(arrays["counts"]))
        arrays.setdefault("ngram_bias", np.zeros_like(arrays["balance"]))
        return cls(**arrays, min_count=model.get_layer("evidence").min_count)

    def evidence(self) -> Floats:
        """What `NgramEvidence` gives for each n-gram."""
        enough = self.counts.sum(axis=1, keepdims=True) > self.min_count - 0.5
        counts = self.counts * enough
        logs = np.log(counts * self.balance + np.float32(SMOOTHING))
        support = SUPPORT_SCALE * np.log1p(counts.sum(axis=1, keepdims=True))
        return np.hstack([logs - logs.mean(axis=1, keepdims=True), support])
