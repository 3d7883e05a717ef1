"""The `.npz` file: the default or linear model, pruned to a size and stored in 8 bits."""

import io
import json
import zipfile
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from bushu.classify.formats.manifest import FORMAT, Manifest
from bushu.classify.formats.migrations import upgrade_npz
from bushu.classify.formats.weights import CONSTANTS, RegionWeights, Weights
from bushu.core.archives import from_gaps, to_gaps, unzip_arrays, zip_arrays
from bushu.core.errors import BushuError
from bushu.datasets.text.ngrams import FIRST_ID, NgramIndex

MANIFEST_MEMBER = "manifest.npy"

_HALF_PRECISION = (
    "balance",
    "count_kernel",
    "unit_kernel",
    "unit_bias",
    "feature_kernel",
    "feature_bias",
    "output_kernel",
    "output_bias",
)
# Counts are exact up to 31, and then each is 6% above the last.
_COUNT_LEVELS = np.concatenate([np.arange(32), 32 * 1.06 ** np.arange(224)]).astype(np.float32)
_FREQUENCY_LEVELS = (8.0 ** np.arange(-4, 8)).astype(np.float32)
# Steps to a score's standard deviation. The coarse ones compress to two thirds, and cost less
# than pruning would.
_FINE_STEPS, _COARSE_STEPS = 16, 4
_TABLES = ("ngram_scores", "counts", "frequencies")


def default_size(labels: int) -> int:
    return 1_000_000 if labels <= 2 else 3_000_000 if labels <= 10 else 10_000_000


def pack(manifest: Manifest, weights: Weights, max_bytes: int) -> bytes:
    """The file's bytes, with as many n-grams as fit, the most important first."""
    ranked = rank_ngrams(manifest, weights)

    def packed(count: int, steps: int = _COARSE_STEPS) -> bytes:
        return zip_arrays(_quantised(manifest, weights, np.sort(ranked[:count]), steps))

    # An n-gram's hash alone takes two bytes, and a fine score over half of one.
    might_fit = len(ranked) * (2 + len(manifest.labels) / 2) < max_bytes
    if might_fit and len(data := packed(len(ranked), _FINE_STEPS)) <= max_bytes:
        return data
    return _largest_that_fits(packed, len(ranked), max_bytes)


def pack_exactly(manifest: Manifest, weights: Weights) -> bytes:
    """The same kind of file with nothing pruned or rounded, as a pickle holds it."""
    arrays = weights.arrays()
    arrays |= {name: arrays[name][FIRST_ID:] for name in _TABLES if name in arrays}
    return zip_arrays(_header(manifest, slice(None)) | arrays, zipfile.ZIP_DEFLATED)


def stored_arrays(archive: zipfile.ZipFile) -> dict[str, NDArray]:
    """In the types that the file has them in, and by their present names."""
    arrays = unzip_arrays(archive)
    is_old = json.loads(arrays["manifest"].tobytes())["format"] == 1
    return upgrade_npz(arrays) if is_old else arrays


def upgraded(file: bytes) -> bytes:
    """A file in the present format, with the same weights."""
    with zipfile.ZipFile(io.BytesIO(file)) as archive:
        stored = unzip_arrays(archive, ["manifest"])["manifest"].tobytes()
        if json.loads(stored)["format"] == FORMAT:
            return file
        manifest = np.frombuffer(Manifest.from_json(stored, "").to_json().encode(), np.uint8)
        return zip_arrays(stored_arrays(archive) | {"manifest": manifest}, zipfile.ZIP_DEFLATED)


def is_rounded(archive: zipfile.ZipFile) -> bool:
    """Whether `pack` wrote it, and not `pack_exactly`."""
    return "ngram_score_step.npy" in archive.namelist()


def unpack(archive: zipfile.ZipFile, source: str) -> tuple[Manifest, Weights]:
    arrays = stored_arrays(archive)
    manifest = Manifest.from_json(arrays["manifest"].tobytes(), source)
    if is_rounded(archive):
        arrays = _dequantised(arrays)
    for name in arrays.keys() & _TABLES:
        reserved = [(FIRST_ID, 0), (0, 0)][: arrays[name].ndim]
        arrays[name] = np.pad(np.ascontiguousarray(arrays[name]), reserved)
    index = NgramIndex(from_gaps(arrays["ngram_gaps"]))
    manifest = replace(manifest, encoder=replace(manifest.encoder, ngrams=index))
    weights = Weights.from_arrays(arrays)
    weights.check(manifest)
    return manifest, weights


def rank_ngrams(manifest: Manifest, weights: Weights) -> NDArray[np.intp]:
    """Places among the n-grams' hashes, from that which moves the scores most."""
    importance = _unit_mean((manifest.task.centred(weights.ngram_scores) ** 2).sum(axis=1))
    if weights.region is not None:
        importance += _unit_mean((weights.region.count_features[:, :-1] ** 2).sum(axis=1))
    return np.argsort(-(importance * weights.frequencies)[FIRST_ID:], kind="stable")


def _unit_mean(values: NDArray) -> NDArray:
    return values / max(values.mean(), 1e-12)


def _largest_that_fits(packed: Callable[[int], bytes], count: int, max_bytes: int) -> bytes:
    data = packed(count)
    floor = len(packed(0)) if len(data) > max_bytes else 0
    if floor >= max_bytes:
        raise BushuError(
            "This model needs over {floor:,} bytes, and the limit is {limit:,}.",
            floor=floor,
            limit=max_bytes,
        )
    while len(data) > max_bytes:
        count = int(0.995 * count * (max_bytes - floor) / (len(data) - floor))
        data = packed(count)
    return data


def _header(manifest: Manifest, kept: NDArray[np.intp] | slice) -> dict[str, NDArray]:
    encoder = manifest.encoder
    assert encoder.ngrams is not None
    text = replace(manifest, encoder=replace(encoder, ngrams=None)).to_json()
    return {
        "manifest": np.frombuffer(text.encode(), np.uint8),
        "ngram_gaps": to_gaps(encoder.ngrams.keys[kept]),
    }


def _quantised(
    manifest: Manifest, weights: Weights, kept: NDArray[np.intp], steps: int
) -> dict[str, NDArray]:
    scores = manifest.task.centred(weights.ngram_scores[kept + FIRST_ID])
    deviation = np.sqrt((scores**2).sum() / max(scores.size - len(scores), len(scores), 1))
    step = max(deviation / steps, np.abs(scores).max(initial=1e-9) / 127)
    arrays = _header(manifest, kept) | {
        "ngram_scores": np.rint(scores / step).astype(np.int8).T.copy(),
        "ngram_score_step": np.array(step, np.float32),
        "ngram_bias": weights.ngram_bias,
        "frequencies": _nearest(_FREQUENCY_LEVELS, weights.frequencies[kept + FIRST_ID]),
        "frequency_levels": _FREQUENCY_LEVELS,
    }
    return arrays if weights.region is None else arrays | _quantised_region(weights.region, kept)


def _quantised_region(region: RegionWeights, kept: NDArray[np.intp]) -> dict[str, NDArray]:
    steps = np.abs(region.embeddings).max(axis=1, keepdims=True).clip(1e-4) / 63
    return {
        "counts": _nearest(_COUNT_LEVELS, region.counts[kept + FIRST_ID]),
        "count_levels": _COUNT_LEVELS,
        "embeddings": np.rint(region.embeddings / steps).astype(np.int8),
        "embedding_steps": steps.astype(np.float16),
        **{name: getattr(region, name).astype(np.float16) for name in _HALF_PRECISION},
        **{name: np.array(getattr(region, name), np.float32) for name in CONSTANTS},
    }


def _nearest(levels: NDArray, values: NDArray) -> NDArray[np.uint8]:
    return np.searchsorted((levels[1:] + levels[:-1]) / 2, values).astype(np.uint8)


def _dequantised(arrays: dict[str, NDArray]) -> dict[str, NDArray]:
    plain = {"ngram_scores": arrays["ngram_scores"].T * arrays["ngram_score_step"]}
    if "frequencies" in arrays:
        plain["frequencies"] = arrays["frequency_levels"][arrays["frequencies"]]
    if "embeddings" in arrays:
        plain["embeddings"] = arrays["embeddings"] * arrays["embedding_steps"].astype(np.float32)
        plain["counts"] = arrays["count_levels"][arrays["counts"]]
    return arrays | plain
