"""The NumPy reference's forward pass and attribution, run by the compiled kernel."""

import io
import threading
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bushu.classify.formats import npz
from bushu.classify.formats.manifest import Manifest
from bushu.classify.formats.weights import Floats, RegionWeights, Weights
from bushu.classify.runtime.numpy_scorer import NumpyScorer
from bushu.classify.runtime.scorer import Scores
from bushu.core.parallel import map_ahead, usable_cores
from bushu.datasets.text import cleaning
from bushu.datasets.text.characters import kind_table
from bushu.datasets.text.familiarity import is_content
from bushu.datasets.text.ngrams import FIRST_ID, KINDS, scrambled
from bushu.datasets.text.normalise import code_points, packed_spellings

# These are as in kernel/model.h.
_BLOCK, _CONTENT, _KNOWN, _COUNTS = 32, 8, 16, 5
_REGION_ARRAYS = (
    "rows", "character_table", "count_kernel", "unit_kernel", "unit_bias", "feature_kernel",
    "feature_bias", "output_kernel", "feature_kernel_t", "count_kernel_t",
)  # fmt: skip
# Beyond these, the tables of every character's and count's units would no longer fit the cache.
_MAX_FUSED_WIDTH, _MAX_FUSED_GROUP = 64, 24
# The n-grams' table is filled this many rows at a time, which stay in the cache meanwhile.
_ROWS_AT_ONCE = 8192
_NOT_LOADED: Any = object()


@cache
def compiled_kernel() -> Any:
    """The extension module, or `None` where it was not built."""
    try:
        return import_module("bushu.classify.runtime._kernel")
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
        self._lock, self._loaded = threading.Lock(), _NOT_LOADED

    @cached_property
    def weights(self) -> Weights:  # type: ignore[override]
        """Read from the file again, if they were dropped."""
        with zipfile.ZipFile(io.BytesIO(self._file or b"")) as archive:
            return npz.unpack(archive, "")[1]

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
        known = code_points("\n" + self.manifest.encoder.alphabet)
        unseen = np.unique(codes[~np.isin(codes, known, kind="table")])
        if not unseen.size:
            return b"", b""
        return unseen, self._character_rows(unseen, self.embed(unseen))

    def _character_rows(self, codes: NDArray[np.uint32], vectors: Floats) -> Floats:
        assert self._layout and self.manifest.encoder.ngrams
        ids = self.manifest.encoder.ngrams.find_few(scrambled(codes))
        return self._layout.character_rows(vectors, ids)

    @property
    def _model(self) -> Any:
        """`None` if the kernel refuses the model, as it does hashes that crowd together."""
        with self._lock:
            if self._loaded is _NOT_LOADED:
                try:
                    self._loaded = self._kernel.load(self._instructions, *self.kernel_arguments())
                except ValueError:
                    self._loaded = None
                if self._loaded is not None and self._file is not None:
                    # The kernel has its own copies.
                    for name in ("weights", "_alphabet_vectors"):
                        vars(self).pop(name, None)
        return self._loaded

    def kernel_arguments(self) -> tuple[tuple[int, ...], dict[str, Any]]:
        encoder, weights, layout = self.manifest.encoder, self.weights, self._layout
        assert encoder.ngrams is not None
        classes = _character_classes().copy()
        classes[code_points(encoder.alphabet)] |= _KNOWN
        spellings = packed_spellings(encoder.folding, cleaning.MARKS if encoder.cleaning else "")
        arrays: dict[str, Any] = dict.fromkeys(_REGION_ARRAYS, np.zeros(0, np.float32))
        bias, sizes = weights.ngram_bias, (0, 0, 0, 0, 0)
        if layout:
            rows, vectors = self._alphabet_vectors
            characters = self._character_rows(code_points("\n" + encoder.alphabet), vectors)
            arrays = layout.arrays() | {"rows": rows, "character_table": characters}
            bias = bias + layout.region.output_bias
            sizes = (layout.group, layout.width, layout.features, layout.row_width, len(characters))
        # With the commonest n-grams side by side, most look-ups stay in the cache.
        order = np.argsort(
            -weights.frequencies[FIRST_ID:].clip(0, 30_000).astype("i2"), kind="stable"
        )
        table = self._ngram_table(order + FIRST_ID)
        arrays |= {"spellings": spellings, "classes": classes, "keys": encoder.ngrams.keys[order]}
        arrays |= {"ngram_table": table, "ngram_bias": bias}
        contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        return (len(bias), *sizes, len(table)), contiguous

    def _ngram_table(self, ids: NDArray[np.intp]) -> Floats:
        """The scores and count features of these n-grams, below the reserved rows."""
        scores, layout = self.weights.ngram_scores, self._layout
        labels = scores.shape[1]
        table = np.zeros((len(scores), labels + (layout.group if layout else 0)), np.float32)

        def fill(start: int) -> None:
            some = ids[start : start + _ROWS_AT_ONCE]
            rows = table[FIRST_ID + start :][: len(some)]
            rows[:, :labels] = scores.take(some, axis=0)
            if layout:
                rows[:, labels:] = layout.count_features(some)

        list(map_ahead(fill, range(0, len(ids), _ROWS_AT_ONCE), usable_cores()))
        return table


@cache
def _character_classes() -> NDArray[np.uint8]:
    kinds = kind_table()
    return kinds | np.uint8(_CONTENT) * is_content(kinds, np.arange(len(kinds), dtype="u4"))


class _Layout:
    """The region branch's arrays, padded to whole blocks and multiplied out where that pays."""

    def __init__(self, region: RegionWeights) -> None:
        self.region, self.group = region, len(region.balance) + 1
        self.width, self.features = map(_padded_size, region.feature_kernel.shape)
        self._is_fused = self.width <= _MAX_FUSED_WIDTH and self.group <= _MAX_FUSED_GROUP
        self.row_width = self.width * (1 + len(region.unit_bias) * self._is_fused)
        size = (self.width, len(region.unit_bias), self.width)
        self._unit_kernel = _padded(region.unit_kernel, size).reshape(self.width, -1)
        self._unit_bias = _padded(region.unit_bias, size[1:]).ravel()
        # Centred, so that a number may be taken off all of an n-gram's log counts.
        self._count_kernel = region.count_kernel.reshape(KINDS, self.group, -1).copy()
        self._count_kernel[:, :-1] -= self._count_kernel[:, :-1].mean(axis=1, keepdims=True)

    def count_features(self, ids: NDArray) -> Floats:
        """None is below zero, and that of a class which never had the n-gram is zero."""
        # By columns, since NumPy is slow to sum along rows as short as these.
        counts = np.asfortranarray(self.region.counts.take(ids, axis=0))
        features = replace(self.region, counts=counts).count_features
        features[:, :-1] -= features[:, :-1].min(axis=1, keepdims=True)
        return features

    def character_rows(self, vectors: Floats, ngram_ids: NDArray) -> Floats:
        """A character is an n-gram too, whose counts can be added once and for all."""
        features = self.count_features(ngram_ids) * (ngram_ids >= FIRST_ID)[:, None]
        return self._with_units(vectors + features @ self._count_kernel[0], self._unit_bias)

    def arrays(self) -> dict[str, Floats]:
        region, count_kernel = self.region, self._count_kernel.reshape(KINDS * self.group, -1)
        feature_kernel = _padded(region.feature_kernel, (self.width, self.features))
        halves = np.split(region.output_kernel.T, 2, axis=1)
        maxima, sums = (_padded(half, (len(half), self.features)) for half in halves)
        count_width = _padded_size(len(count_kernel))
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
