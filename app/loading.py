"""Opening a model file or a bundled model, and saying what is wrong with one that will not."""

import json
import os
import zipfile
from importlib import resources
from pathlib import Path

from bushu.datasets.errors import BushuError
from bushu.datasets.files import StrPath
from bushu.keras_model import KerasModel
from bushu.manifest import Manifest
from bushu.runtime import npz
from bushu.runtime.model import NumpyModel
from bushu.runtime.weights import Weights

Scorer = NumpyModel | KerasModel

MAX_KERAS_BYTES = 1_000_000_000
MAX_NPZ_BYTES = 100_000_000


def in_numpy(model: Scorer) -> NumpyModel:
    """The default model's NumPy form, whichever kind of file it came from."""
    if isinstance(model, KerasModel):
        return NumpyModel(model.manifest, Weights.of(model.model))
    return model


def bundled_models() -> dict[str, Path]:
    folder = Path(str(resources.files("bushu"))) / "bundled"
    return {path.stem: path for path in sorted(folder.glob("*.npz"))}


def open_model(name: StrPath) -> Scorer:
    if not isinstance(name, str | os.PathLike):
        raise BushuError(
            f"Expected a model's path or a bundled model's name, not a {type(name).__name__}. "
            "Save the model, and give that file."
        )
    path = Path(name)
    if not path.is_file():
        bundled = bundled_models()
        if str(name) not in bundled:
            raise BushuError(
                f"There is no model file {path}. Name a .keras or .npz file"
                + (f", or a bundled model: {', '.join(bundled)}." if bundled else ".")
            )
        path = bundled[str(name)]
    try:
        return _open(path)
    except BushuError:
        raise
    except PermissionError as error:
        raise BushuError(f"Cannot read {path}: {error.strerror}.") from error
    except Exception as error:  # A damaged archive can fail anywhere in zipfile, NumPy or Keras.
        raise BushuError(
            f"{path} is cut off or damaged ({type(error).__name__}). Copy or train it again."
        ) from error


def _open(path: Path) -> Scorer:
    foreign = BushuError(
        f"{path} is not a bushu model. `bushu train` and `bushu export` write those, and the "
        "model comes first on the command line."
    )
    with path.open("rb") as file:
        if not b"PK".startswith(file.read(2)):
            raise foreign
    with zipfile.ZipFile(path) as archive:
        members = archive.namelist()
        if npz.MANIFEST_MEMBER in members:
            _check_size(archive, path, MAX_NPZ_BYTES)
            return npz.unpack(archive, str(path))
        if "config.json" not in members:
            raise foreign
        _check_size(archive, path, MAX_KERAS_BYTES)
        if archive.getinfo("config.json").file_size > MAX_NPZ_BYTES:
            raise foreign
        layers = json.loads(archive.read("config.json")).get("config", {}).get("layers", [])
    carriers = [layer for layer in layers if layer.get("registered_name") == "bushu>Manifest"]
    if not carriers:
        raise foreign
    # Read ahead of Keras, which would trip over a newer format's layers.
    Manifest.from_json(carriers[0]["config"]["content"], str(path))
    return KerasModel.open(path)


def _check_size(archive: zipfile.ZipFile, path: Path, limit: int) -> None:
    size = sum(member.file_size for member in archive.infolist())
    if size > limit:
        raise BushuError(f"{path} unpacks to {size:,} bytes, over the limit of {limit:,}.")
