"""Writing a model in the format that its file's name asks for."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from bushu.classify.formats import npz
from bushu.classify.models.registry import MODELS, architecture_of
from bushu.classify.runtime.keras_scorer import KerasScorer
from bushu.classify.runtime.loading import open_model, without_keras
from bushu.classify.runtime.scorer import Scorer
from bushu.core.errors import BushuError, require
from bushu.core.files import StrPath, atomic_write, check_output

ONNX = ".onnx"
KERAS, EXPORTS = (".keras",), (".npz", ONNX)


def check_model_output(
    path: StrPath, suffixes: Sequence[str], inputs: Iterable[object] = ()
) -> None:
    if Path(path).suffix not in suffixes:
        raise BushuError(
            "Cannot write {path}: its name must end in {suffixes}.",
            path=path,
            suffixes=" or ".join(suffixes),
        )
    if Path(path).suffix == ONNX:
        require("onnx", "Exporting to ONNX", "onnx")
    check_output(path, inputs)


def check_exportable(architecture: str) -> None:
    if not architecture_of(architecture).exportable:
        raise BushuError(
            "Only {exportable} can be exported, and this model is {architecture}. Use a .keras "
            "file for it.",
            exportable=" and ".join(name for name, each in MODELS.items() if each.exportable),
            architecture=architecture,
        )


def write_model(scorer: Scorer, path: StrPath, max_bytes: int | None = None) -> None:
    manifest = scorer.manifest
    if Path(path).suffix in KERAS:
        keras_scorer = scorer
        if not isinstance(scorer, KerasScorer):
            keras_scorer = KerasScorer(scorer.keras_model(), manifest)
        data = keras_scorer.to_bytes()
    elif Path(path).suffix == ONNX:
        from bushu.classify.formats import onnx

        check_exportable(manifest.architecture)
        data = onnx.pack(without_keras(scorer).to_bytes(), max_bytes)
    else:
        check_exportable(manifest.architecture)
        size = max_bytes or npz.default_size(len(manifest.labels))
        data = npz.pack(manifest, without_keras(scorer).weights, size)
    with atomic_write(path) as draft:
        draft.write_bytes(data)


def count_ngrams(exported: Path) -> int:
    if exported.suffix == ONNX:
        from bushu.classify.formats import onnx

        return onnx.count_ngrams(exported)
    ngrams = open_model(exported).manifest.encoder.ngrams
    assert ngrams is not None
    return len(ngrams.keys)
