"""The default and linear models' weights as plain arrays, which every scorer and file shares."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bushu.classify.formats.manifest import Manifest
from bushu.datasets.text.characters import GAP
from bushu.datasets.text.ngrams import FIRST_ID, KINDS

Floats = NDArray[np.float32]
CONSTANTS = ("min_count", "smoothing", "support_scale", "sum_scale")


@dataclass(frozen=True, eq=False)
class RegionWeights:
    embeddings: Floats  # (ids, width)
    counts: Floats  # (n-grams, columns): the training texts of each class that have an n-gram
    balance: Floats  # (columns,)
    count_kernel: Floats  # (kinds * (columns + 1), width)
    unit_kernel: Floats  # (width, region, width)
    unit_bias: Floats  # (region, width)
    feature_kernel: Floats  # (width, features)
    feature_bias: Floats  # (features,)
    output_kernel: Floats  # (2 * features, labels): the maximum's rows, then the sum's
    output_bias: Floats  # (labels,)
    min_count: float
    smoothing: float
    support_scale: float
    sum_scale: float

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "RegionWeights":
        found: dict[str, Any] = {each.name: _floats(arrays[each.name]) for each in fields(cls)}
        constants = {name: found[name].item() for name in CONSTANTS}
        return cls(**found | constants)

    @cached_property
    def count_features(self) -> Floats:
        """`(n-grams, columns + 1)`: what the layer `ClassCounts` gives for each n-gram."""
        counts = self.counts * (self.counts.sum(axis=1, keepdims=True) > self.min_count - 0.5)
        logs = np.log(counts * self.balance + np.float32(self.smoothing))
        support = np.float32(self.support_scale) * np.log1p(counts.sum(axis=1, keepdims=True))
        return np.hstack([logs - logs.mean(axis=1, keepdims=True), support])


@dataclass(frozen=True, eq=False)
class Weights:
    ngram_scores: Floats  # (n-grams, labels)
    ngram_bias: Floats  # (labels,)
    # About how many of the training texts would hold each n-gram. Only pruning reads it.
    frequencies: Floats
    # The linear model has no region branch.
    region: RegionWeights | None

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Weights":
        region = RegionWeights.from_arrays(arrays) if "embeddings" in arrays else None
        frequencies = arrays.get("frequencies")
        if frequencies is None:
            frequencies = arrays["counts"].sum(axis=1)
        scores, bias = arrays["ngram_scores"], arrays["ngram_bias"]
        return cls(_floats(scores), _floats(bias), _floats(frequencies), region)

    def arrays(self) -> dict[str, Floats]:
        parts: list[Any] = [self] if self.region is None else [self, self.region]
        return {
            each.name: _floats(getattr(part, each.name))
            for part in parts
            for each in fields(part)
            if each.name != "region"
        }

    def moved(self, ids: NDArray[np.integer], size: int) -> "Weights":
        """For a larger index, in which the n-grams have these ids."""

        def grown(table: Floats) -> Floats:
            result = np.zeros((size, *table.shape[1:]), np.float32)
            result[ids] = table[FIRST_ID:]
            return result

        region = self.region and replace(self.region, counts=grown(self.region.counts))
        return Weights(grown(self.ngram_scores), self.ngram_bias, grown(self.frequencies), region)

    def check(self, manifest: Manifest) -> None:
        """Raise `ValueError` unless every array fits the others and the manifest."""
        encoder, labels = manifest.encoder, len(manifest.labels)
        ngrams = len(encoder.ngrams or ())
        shapes: dict[str, tuple[int, ...]] = {
            "ngram_scores": (ngrams, labels),
            "ngram_bias": (labels,),
            "frequencies": (ngrams,),
        }
        if region := self.region:
            width, features = region.feature_kernel.shape
            columns = manifest.task.count_width
            shapes |= dict.fromkeys(CONSTANTS, ()) | {
                "embeddings": (encoder.id_count, width),
                "counts": (ngrams, columns),
                "balance": (columns,),
                "count_kernel": (KINDS * (columns + 1), width),
                "unit_kernel": (width, 2 * GAP + 1, width),
                "unit_bias": (2 * GAP + 1, width),
                "feature_kernel": (max(width, 1), max(features, 1)),
                "feature_bias": (features,),
                "output_kernel": (2 * features, labels),
                "output_bias": (labels,),
            }
            if min(region.counts.min(), region.balance.min()) < 0 or region.smoothing <= 0:
                raise ValueError("its class counts are negative")
        arrays = self.arrays()
        reads_characters = (encoder.tokens, encoder.layout) == ("character", "components")
        if {name: array.shape for name, array in arrays.items()} != shapes or not reads_characters:
            raise ValueError("its arrays do not match its vocabulary")
        # No trained weight comes near this, and below it no product overflows.
        limits = {name: 1e12 if name in ("counts", "frequencies") else 1e6 for name in arrays}
        if not all((np.abs(array) < limits[name]).all() for name, array in arrays.items()):
            raise ValueError("its weights are not all numbers")


def _floats(array: Any) -> Floats:
    return np.asarray(array, np.float32, order="C")
