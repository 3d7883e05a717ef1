"""The NumPy reference's forward pass and attribution, run by the compiled kernel."""

from collections.abc import Sequence
from functools import cache, cached_property
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bushu.datasets.text import cleaning
from bushu.datasets.text.characters import kind_table
from bushu.datasets.text.familiarity import is_content
from bushu.datasets.text.ngrams import FIRST_ID, KINDS
from bushu.datasets.text.normalise import code_points, packed_spellings
from bushu.formats.manifest import Manifest
from bushu.formats.weights import Floats, RegionWeights, Weights
from bushu.runtime.numpy_scorer import NumpyScorer
from bushu.runtime.scorer import Scores

# These are as in kernel/model.h.
_BLOCK, _CHUNK, _CONTENT, _KNOWN, _COUNTS = 32, 4, 8, 16, 5
_REGION_ARRAYS = (
    "rows", "character_table", "count_kernel", "unit_kernel", "unit_bias", "feature_kernel",
    "feature_bias", "output_kernel", "feature_kernel_t", "count_kernel_t",
)  # fmt: skip
# Beyond this, a table of every character's units would no longer fit the cache.
_MAX_FUSED_WIDTH = 64


@cache
def compiled_kernel() -> Any:
    """The extension module, or `None` where it was not built."""
    try:
        return import_module("bushu.runtime._kernel")
    except ImportError:
        return None


def engine() -> str:
    kernel = compiled_kernel()
    return "NumPy" if kernel is None else f"compiled kernel, {kernel.instructions()[0]}"


class KernelScorer(NumpyScorer):
    scales_with_threads = True

    def __init__(
        self,
        manifest: Manifest,
        weights: Weights,
        file: bytes | None = None,
        instructions: str | None = None,
    ) -> None:
        super().__init__(manifest, weights, file)
        self._kernel = compiled_kernel()
        self._instructions = instructions or self._kernel.instructions()[0]
        self._layout = weights.region and _Layout(weights.region)

    def score_raw(self, texts: Sequence[str]) -> Scores:
        if self._model is None:
            return super().score_raw(texts)
        logits, counts = self._run(texts, is_raw=True)
        truncated = np.zeros(len(texts), bool)
        # Those that the kernel cannot normalise, or that have a character outside its table.
        if returned := np.flatnonzero(counts[:, 0] < 0).tolist():
            raw = [texts[row] for row in returned]
            normalised = self.manifest.encoder.normalise(raw)
            logits[returned], counts[returned] = self._run(normalised, is_raw=False)
            truncated[returned] = self.manifest.encoder.are_cut(raw)
        return Scores(self.manifest.task.probabilities(logits), truncated, counts)

    def logits(self, normalised: Sequence[str]) -> Floats:
        if self._model is None:
            return super().logits(normalised)
        return self._run(normalised, is_raw=False)[0]

    def character_weights(self, normalised: Sequence[str], directions: Floats) -> NDArray:
        if self._model is None:
            return super().character_weights(normalised, directions)
        directions = np.ascontiguousarray(directions, np.float32)
        extra = self._extra_characters(normalised)
        found = self._kernel.attribute(self._model, tuple(normalised), directions, *extra)
        return np.frombuffer(found, np.float32)

    def _run(self, texts: Sequence[str], is_raw: bool) -> tuple[Floats, NDArray[np.int32]]:
        extra = self._extra_characters(() if is_raw else texts)
        logits, counts = self._kernel.score(self._model, tuple(texts), is_raw, *extra)
        return (
            np.frombuffer(logits, np.float32).reshape(-1, len(self.manifest.labels)).copy(),
            np.frombuffer(counts, np.int32).reshape(-1, _COUNTS).copy(),
        )

    def _extra_characters(self, normalised: Sequence[str]) -> tuple[Any, Any]:
        if not self._layout or not normalised:
            return b"", b""
        codes = code_points("".join(normalised))
        unseen = np.unique(codes[self._alphabet_vectors[0].take(codes) < 0])
        return unseen, self._layout.character_rows(self.embed(unseen))

    @cached_property
    def _model(self) -> Any:
        """`None` if the kernel refuses the model, as it does hashes that crowd together."""
        try:
            return self._kernel.load(self._instructions, *self.kernel_arguments())
        except ValueError:
            return None

    def kernel_arguments(self) -> tuple[tuple[int, ...], dict[str, Any]]:
        encoder, weights, layout = self.manifest.encoder, self.weights, self._layout
        assert encoder.ngrams is not None
        kinds = kind_table()
        classes = kinds | np.uint8(_CONTENT) * is_content(kinds, np.arange(len(kinds), dtype="u4"))
        classes[code_points(encoder.alphabet)] |= _KNOWN
        spellings = packed_spellings(encoder.folding, cleaning.MARKS if encoder.cleaning else "")
        arrays: dict[str, Any] = dict.fromkeys(_REGION_ARRAYS, np.zeros(0, np.float32))
        table, bias, sizes = weights.ngram_scores.copy(), weights.ngram_bias, (0, 0, 0, 0, 0)
        if layout:
            rows, vectors = self._alphabet_vectors
            arrays = layout.arrays() | {
                "rows": rows,
                "character_table": layout.character_rows(vectors),
            }
            table = np.hstack([table, layout.region.count_features[:, 1:]])
            bias = bias + layout.region.output_bias
            sizes = (layout.group, layout.width, layout.features, layout.row_width, len(vectors))
        table[:FIRST_ID] = 0
        arrays |= {"spellings": spellings, "classes": classes, "keys": encoder.ngrams.keys}
        arrays |= {"ngram_table": table, "ngram_bias": bias}
        contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        return (len(bias), *sizes, len(table)), contiguous


class _Layout:
    """The region branch's arrays, padded to whole blocks and multiplied out where that pays."""

    def __init__(self, region: RegionWeights) -> None:
        self.region, self.group = region, len(region.balance)
        self.width, self.features = map(_padded_size, region.feature_kernel.shape)
        self._is_fused = KINDS * self.group < self.width <= _MAX_FUSED_WIDTH
        self.row_width = self.width * (1 + len(region.unit_bias) * self._is_fused)
        size = (self.width, len(region.unit_bias), self.width)
        self._unit_kernel = _padded(region.unit_kernel, size).reshape(self.width, -1)
        self._unit_bias = _padded(region.unit_bias, size[1:]).ravel()

    def character_rows(self, vectors: Floats) -> Floats:
        return self._with_units(vectors, self._unit_bias)

    def arrays(self) -> dict[str, Floats]:
        region = self.region
        # An n-gram's log counts sum to zero, so the first follows from the others.
        by_kind = region.count_kernel.reshape(KINDS, self.group + 1, -1).copy()
        by_kind[:, 1:-1] -= by_kind[:, :1]
        count_kernel = by_kind[:, 1:].reshape(KINDS * self.group, -1)
        feature_kernel = _padded(region.feature_kernel, (self.width, self.features))
        halves = np.split(region.output_kernel.T, 2, axis=1)
        maxima, sums = (_padded(half, (len(half), self.features)) for half in halves)
        count_width = _padded_size(len(count_kernel) + _CHUNK)
        return {
            "count_kernel": self._with_units(count_kernel, np.float32(0)),
            "unit_kernel": self._unit_kernel,
            "unit_bias": self._unit_bias,
            "feature_kernel": feature_kernel,
            "feature_bias": _padded(region.feature_bias, (self.features,)),
            "output_kernel": np.hstack([maxima, sums * np.float32(region.sum_scale)]),
            "feature_kernel_t": feature_kernel.T,
            "count_kernel_t": _padded(count_kernel.T, (self.width, count_width)),
        }

    def _with_units(self, vectors: Floats, bias: Any) -> Floats:
        vectors = _padded(vectors, (len(vectors), self.width))
        if not self._is_fused:
            return vectors
        return np.hstack([vectors, vectors @ self._unit_kernel + bias])


def _padded_size(size: int) -> int:
    return -(-size // _BLOCK) * _BLOCK


def _padded(array: NDArray, shape: tuple[int, ...]) -> Floats:
    padded = np.zeros(shape, np.float32)
    padded[tuple(map(slice, array.shape))] = array
    return padded
