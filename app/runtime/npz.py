"""The `.npz` file: the default model, pruned to a size and stored in 8 bits."""

import io
import shutil
import zipfile
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from bushu.datasets.errors import BushuError
from bushu.datasets.ngrams import FIRST_ID, NgramIndex
from bushu.manifest import Manifest
from bushu.runtime.model import NumpyModel
from bushu.runtime.weights import Floats, Weights

MANIFEST_MEMBER = "manifest.npy"

_SMALL_ARRAYS = (
    "balance",
    "evidence_kernel",
    "unit_kernel",
    "unit_bias",
    "feature_kernel",
    "feature_bias",
    "output_kernel",
    "output_bias",
    "ngram_bias",
)
# Counts are exact up to 31, and then each is 6% above the last.
_COUNT_LEVELS = np.concatenate([np.arange(32), 32 * 1.06 ** np.arange(224)]).astype(np.float32)
# Eight bits would allow finer steps, but these compress to half and change almost no label.
_STEPS_PER_DEVIATION = 4


def default_size(classes: int) -> int:
    return 1_000_000 if classes == 2 else 3_000_000 if classes <= 10 else 10_000_000


def pack(model: NumpyModel, max_bytes: int) -> bytes:
    """The file's bytes, with as many n-grams as fit, the most telling first."""
    weights = model.weights
    scores = weights.ngram_scores - weights.ngram_scores.mean(axis=1, keepdims=True)
    sway = _unit_mean((scores**2).sum(axis=1)) + _unit_mean(
        (model.evidence[:, :-1] ** 2).sum(axis=1)
    )
    by_worth = np.argsort(-(sway * weights.counts.sum(axis=1))[FIRST_ID:], kind="stable")

    def packed(count: int) -> bytes:
        return _zipped(_arrays(model, np.sort(by_worth[:count])))

    return _largest_that_fits(packed, len(by_worth), max_bytes)


def _unit_mean(values: NDArray) -> NDArray:
    return values / max(values.mean(), 1e-12)


def _largest_that_fits(packed: Callable[[int], bytes], count: int, max_bytes: int) -> bytes:
    data = packed(count)
    floor = len(packed(0)) if len(data) > max_bytes else 0
    if floor >= max_bytes:
        raise BushuError(f"This model needs over {floor:,} bytes, and the limit is {max_bytes:,}.")
    while len(data) > max_bytes:
        count = int(0.995 * count * (max_bytes - floor) / (len(data) - floor))
        data = packed(count)
    return data


def _arrays(model: NumpyModel, kept: NDArray[np.intp]) -> dict[str, NDArray]:
    weights, encoder = model.weights, model.manifest.encoder
    assert encoder.ngrams is not None
    manifest = replace(model.manifest, encoder=replace(encoder, ngrams=None))
    scores = weights.ngram_scores[kept + FIRST_ID]
    # Adding one number to every class changes nothing, and this choice leaves the most zeros.
    middle = scores[:, :1] if scores.shape[1] == 2 else np.median(scores, axis=1, keepdims=True)
    scores = scores - middle
    deviation = np.sqrt((scores**2).sum() / max(scores.size - len(scores), 1))
    score_step = max(deviation / _STEPS_PER_DEVIATION, np.abs(scores).max(initial=1e-9) / 127)
    embedding_steps = np.abs(weights.embeddings).max(axis=1, keepdims=True).clip(1e-4) / 63
    midpoints = (_COUNT_LEVELS[1:] + _COUNT_LEVELS[:-1]) / 2
    gaps = np.diff(encoder.ngrams.keys[kept], prepend=np.uint32(0)).astype("<u4")
    return {
        "manifest": np.frombuffer(manifest.to_json().encode(), np.uint8),
        # Like bytes side by side compress best, hence the transposes.
        "ngram_gaps": gaps.view(np.uint8).reshape(-1, 4).T.copy(),
        "ngram_scores": np.rint(scores / score_step).astype(np.int8).T.copy(),
        "ngram_score_step": np.array(score_step, np.float32),
        "counts": np.searchsorted(midpoints, weights.counts[kept + FIRST_ID]).astype(np.uint8),
        "min_count": np.array(weights.min_count, np.int32),
        "embeddings": np.rint(weights.embeddings / embedding_steps).astype(np.int8),
        "embedding_steps": embedding_steps.astype(np.float16),
        **{name: getattr(weights, name).astype(np.float16) for name in _SMALL_ARRAYS},
    }


def _zipped(arrays: dict[str, NDArray]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            member = io.BytesIO()
            np.save(member, array, allow_pickle=False)
            # A ZipInfo's fixed date makes the same model give the same bytes.
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), member.getvalue(), zipfile.ZIP_LZMA)
    return file.getvalue()


def unpack(archive: zipfile.ZipFile, source: str) -> NumpyModel:
    def read(name: str) -> NDArray:
        member = io.BytesIO()
        with archive.open(f"{name}.npy") as file:
            # Small reads keep a member that understates its size from filling memory.
            shutil.copyfileobj(file, member, 4096)
        member.seek(0)
        return np.load(member, allow_pickle=False)

    def with_reserved_ids(table: NDArray) -> Floats:
        return np.pad(np.ascontiguousarray(table, np.float32), [(FIRST_ID, 0), (0, 0)])

    manifest = Manifest.from_json(read("manifest").tobytes(), source)
    keys = np.cumsum(read("ngram_gaps").T.copy().view("<u4"), dtype=np.uint32)
    weights = Weights(
        embeddings=read("embeddings") * read("embedding_steps").astype(np.float32),
        counts=with_reserved_ids(_COUNT_LEVELS[read("counts")]),
        ngram_scores=with_reserved_ids(read("ngram_scores").T * read("ngram_score_step")),
        min_count=int(read("min_count")),
        **{name: read(name).astype(np.float32) for name in _SMALL_ARRAYS},
    )
    encoder = replace(manifest.encoder, ngrams=NgramIndex(keys))
    table_shape = (FIRST_ID + len(keys), len(manifest.labels))
    if {weights.counts.shape, weights.ngram_scores.shape} != {table_shape} or len(
        weights.embeddings
    ) != encoder.id_count:
        raise ValueError("its arrays do not match its vocabulary")
    model = NumpyModel(replace(manifest, encoder=encoder), weights)
    # A wrong shape fails here, and not in the middle of a user's table.
    model.score(["a"])
    if not all(np.isfinite(array).all() for array in vars(weights).values()):
        raise ValueError("its weights are not all numbers")
    return model
