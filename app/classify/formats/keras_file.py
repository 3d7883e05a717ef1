"""The `.keras` file: any architecture, with its manifest in a pass-through layer."""

import json
import re
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from bushu.classify.backend import start_keras
from bushu.classify.formats.manifest import Manifest
from bushu.core.errors import BushuError

CONFIG_MEMBER = "config.json"


def read_manifest(archive: zipfile.ZipFile, source: str) -> Manifest | None:
    """Without Keras, which would trip over a newer format's layers."""
    layers = json.loads(archive.read(CONFIG_MEMBER)).get("config", {}).get("layers", [])
    carriers = [layer for layer in layers if layer.get("registered_name") == "bushu>Manifest"]
    return Manifest.from_json(carriers[0]["config"]["content"], source) if carriers else None


def manifest_of(model: Any) -> Manifest:
    for layer in _carriers(model):
        return Manifest.from_json(layer.content, "")
    raise BushuError(
        "This {kind} carries no text encoder, so it is not a model that bushu trained. To open a "
        "file, use bushu.load. For a model of your own, use Classifier.from_keras.",
        kind=type(model).__name__,
    )


def put_manifest(model: Any, manifest: Manifest) -> None:
    """So that a model of an older format is saved in the present one, even by Keras itself."""
    for layer in _carriers(model):
        layer.content = manifest.to_json()


def _carriers(model: Any) -> list[Any]:
    return [layer for layer in getattr(model, "layers", ()) if type(layer).__name__ == "Manifest"]


def load_model(data: bytes, archive: zipfile.ZipFile, source: str) -> Any:
    start_keras("Opening a .keras file")
    import keras

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.keras")
        path.write_bytes(data)
        try:
            model = keras.saving.load_model(path, compile=False, safe_mode=True)
        except (TypeError, ValueError) as error:
            _explain_refusal(error, archive, keras.__version__, source)
            raise
    if not all(np.isfinite(weight).all() for weight in model.get_weights()):
        raise ValueError("its weights are not all numbers")
    return model


def to_bytes(model: Any) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.keras")
        model.save(path)
        return path.read_bytes()


def _explain_refusal(error: Exception, archive: zipfile.ZipFile, ours: str, source: str) -> None:
    """Raise a better error for a sound file that this Keras cannot open."""
    theirs = json.loads(archive.read("metadata.json"))["keras_version"]
    if _release(theirs) > _release(ours):
        raise BushuError(
            "{source} was written by Keras {theirs}, and Keras {ours} cannot open it. "
            'Run: pip install "keras>={theirs}"',
            source=source,
            theirs=theirs,
            ours=ours,
        ) from error
    if missing := re.search(
        r"Could not locate (?:class|function) '([\w>.]+)'|(Lambda)", str(error)
    ):
        raise BushuError(
            "{source} uses {name}, which Keras cannot load by itself. Make it a registered "
            "layer, and import it before loading the file.",
            source=source,
            name=missing[1] or missing[2],
        ) from error


def _release(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)[:2]]
