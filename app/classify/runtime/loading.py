"""Opening a model file or a bundled model, and saying what is wrong with one that will not."""

import io
import os
import zipfile
from pathlib import Path

from bushu.classify.formats import keras_file, npz
from bushu.classify.formats.manifest import Manifest
from bushu.classify.formats.weights import Weights
from bushu.classify.presets import CLASSIFIERS, preset_path
from bushu.classify.runtime.keras_scorer import KerasScorer
from bushu.classify.runtime.kernel_scorer import KernelScorer, compiled_kernel
from bushu.classify.runtime.numpy_scorer import NumpyScorer
from bushu.classify.runtime.scorer import Scorer
from bushu.core.errors import BushuError
from bushu.core.files import StrPath

MAX_KERAS_BYTES = 1_000_000_000
MAX_NPZ_BYTES = 100_000_000


def plain_scorer(manifest: Manifest, weights: Weights, file: bytes | None = None) -> NumpyScorer:
    """By the compiled kernel where it was built, and otherwise by NumPy."""
    return (KernelScorer if compiled_kernel() else NumpyScorer)(manifest, weights, file)


def without_keras(scorer: Scorer) -> NumpyScorer:
    """An exportable model's plain form, whichever kind of file it came from."""
    if isinstance(scorer, NumpyScorer):
        return scorer
    return plain_scorer(scorer.manifest, Weights.from_arrays(scorer.arrays()))


def open_model(name: StrPath) -> Scorer:
    if not isinstance(name, str | os.PathLike):
        raise BushuError(
            "Expected a model's path or a bundled model's name, not a {kind}. Save the model, "
            "and give that file.",
            kind=type(name).__name__,
        )
    path = Path(name)
    if not path.is_file():
        if str(name) not in CLASSIFIERS:
            raise BushuError(
                "There is no model file {path}. Name a .keras or .npz file, or a bundled model: "
                "{bundled}.",
                path=path,
                bundled=", ".join(CLASSIFIERS),
            )
        path = preset_path(str(name))
    if path.suffix == ".onnx":
        raise BushuError(
            "{path} is for onnxruntime, and bushu cannot open it. Name the .keras or .npz file.",
            path=path,
        )
    try:
        with path.open("rb") as file:
            if not b"PK".startswith(file.read(2)):
                raise _foreign(str(name))
        _check_size(path.stat().st_size, MAX_KERAS_BYTES, str(name))
        data = path.read_bytes()
    except OSError as error:
        raise BushuError(
            "Cannot read {path}: {reason}.", path=path, reason=error.strerror
        ) from error
    return from_bytes(data, str(name))


def from_bytes(data: bytes, source: str, trusted: bool = False) -> Scorer:
    """A `trusted` file, such as the one in a pickle, may have any size."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            is_npz = npz.MANIFEST_MEMBER in archive.namelist()
            if not trusted:
                size = sum(member.file_size for member in archive.infolist())
                _check_size(size, MAX_NPZ_BYTES if is_npz else MAX_KERAS_BYTES, source)
            if is_npz:
                return plain_scorer(*npz.unpack(archive, source), data)
            return _open_keras(data, archive, source)
    except BushuError:
        raise
    except Exception as error:  # A damaged archive can fail anywhere in zipfile, NumPy or Keras.
        raise BushuError(
            "{source} is cut off or damaged. Copy or train it again.", source=source
        ) from error


def _open_keras(data: bytes, archive: zipfile.ZipFile, source: str) -> Scorer:
    member = keras_file.CONFIG_MEMBER
    if member not in archive.namelist() or archive.getinfo(member).file_size > MAX_NPZ_BYTES:
        raise _foreign(source)
    manifest = keras_file.read_manifest(archive, source)
    if manifest is None:
        raise _foreign(source)
    scorer = KerasScorer(keras_file.load_model(data, archive, source), manifest)
    if manifest.labels and scorer.keras_model().output_shape[-1] != len(manifest.labels):
        raise ValueError("its outputs do not match its labels")
    return scorer


def _foreign(source: str) -> BushuError:
    return BushuError(
        "{source} is not a bushu model. `bushu train` and `bushu export` write those, and the "
        "model comes first on the command line.",
        source=source,
    )


def _check_size(size: int, limit: int, source: str) -> None:
    if size > limit:
        raise BushuError(
            "{source} unpacks to {size:,} bytes, over the limit of {limit:,}.",
            source=source,
            size=size,
            limit=limit,
        )
