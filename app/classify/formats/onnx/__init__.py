"""The `.onnx` file: a `.npz`'s weights in a graph of standard operators. bushu only writes it."""

import io
import json
import sys
import zipfile
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray

from bushu.classify.formats import npz
from bushu.classify.formats.manifest import Manifest
from bushu.classify.formats.onnx.forward import build_model
from bushu.classify.formats.onnx.metadata import metadata
from bushu.core.archives import from_gaps
from bushu.core.errors import BushuError

_MAX_BYTES_FOR_TWO_LABELS = 5_000_000


def pack(npz_file: bytes, max_bytes: int | None = None) -> bytes:
    """The same model as the `.npz`, less the least important n-grams if it would not fit."""
    with _rounded(npz_file, every_ngram=max_bytes is not None) as archive:
        (manifest, weights), arrays = npz.unpack(archive, ""), npz.stored_arrays(archive)
    limit = max_bytes or (_MAX_BYTES_FOR_TWO_LABELS if len(manifest.labels) <= 2 else sys.maxsize)
    ranked = npz.rank_ngrams(manifest, weights)
    tables = {
        "ngram_keys": from_gaps(arrays["ngram_gaps"]),
        "ngram_scores": arrays["ngram_scores"].T,
    }
    if "counts" in arrays:
        tables["counts"] = arrays["counts"]

    def packed(count: int) -> bytes:
        kept = np.sort(ranked[:count])
        return _to_bytes(manifest, arrays | {name: rows[kept] for name, rows in tables.items()})

    data = packed(len(ranked))
    if len(data) > limit:
        # Nothing is compressed, so every n-gram takes the same room.
        bytes_each = sum(rows[:1].nbytes for rows in tables.values()) or 1
        data = packed(max(len(ranked) + (limit - len(data)) // bytes_each, 0))
    if len(data) > limit:
        raise BushuError(
            "This model needs over {floor:,} bytes, and the limit is {limit:,}.",
            floor=len(data),
            limit=limit,
        )
    return data


def count_ngrams(path: Path) -> int:
    entries = {entry.key: entry.value for entry in onnx.load(path).metadata_props}
    return json.loads(entries["ngrams"])


def _rounded(npz_file: bytes, every_ngram: bool) -> zipfile.ZipFile:
    """An exported file as it is. One with exact weights, as exporting it would give it."""
    archive = zipfile.ZipFile(io.BytesIO(npz_file))
    if npz.is_rounded(archive):
        return archive
    manifest, weights = npz.unpack(archive, "")
    size = sys.maxsize if every_ngram else npz.default_size(len(manifest.labels))
    return zipfile.ZipFile(io.BytesIO(npz.pack(manifest, weights, size)))


def _to_bytes(manifest: Manifest, arrays: dict[str, NDArray]) -> bytes:
    model = build_model(manifest, arrays)
    onnx.helper.set_model_props(model, metadata(manifest, len(arrays["ngram_keys"])))
    return model.SerializeToString()
