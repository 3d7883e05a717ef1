"""What later releases must keep. Entries may be added here, and never changed or removed."""

import dataclasses
import inspect
import json
from operator import attrgetter

import numpy as np
import pytest
import typer
from conftest import FORMAT_1

import bushu
import bushu.layers
import bushu.serve
import bushu.sklearn
from bushu.cli import app
from bushu.labelling import TableOptions
from bushu.models.catalogue import ARCHITECTURES
from bushu.reading import Reading
from bushu.serve import schema
from bushu.training.pretraining import Pretraining

NAMES = {
    bushu: "BushuError Classifier Evaluation Explanation Prediction Span compare datasets load "
    "pretrain radicals train",
    bushu.datasets: "load sample",
    bushu.layers: "HighwayLayer LocalContextUnit RadicalEmbedding StridedCharConv",
    bushu.serve: "create_app run",
    bushu.sklearn: "BushuClassifier",
}
# Those after the star are passed by name only.
ARGUMENTS = {
    "train": "texts labels * model lang epochs seed start_from radicals splitting tokens sizes "
    "max_minutes stars report verbose",
    "compare": "texts labels * test models seeds output lang epochs radicals splitting tokens "
    "sizes max_minutes stars verbose",
    "pretrain": "texts output * lang epochs seed radicals sizes max_minutes verbose",
    "load": "model",
    "radicals": "text * radicals splitting",
    "Classifier": "model",
    "Classifier.predict": "texts",
    "Classifier.predict_proba": "texts",
    "Classifier.explain": "texts",
    "Classifier.evaluate": "texts labels * stars report verbose",
    "Classifier.label_file": "source output * explain verbose",
    "Classifier.label_frame": "frame * explain text_column",
    "Classifier.save": "path",
    "Classifier.export": "path * max_bytes",
    "datasets.load": "name folder",
    "datasets.sample": "lang",
    "layers.HighwayLayer.__init__": "activation gate_bias",
    "layers.LocalContextUnit.__init__": "region_sizes form input_dim",
    "layers.RadicalEmbedding.__init__": "input_dim output_dim mode own_dropout "
    "embeddings_initializer seed",
    "layers.StridedCharConv.__init__": "widths strides filters",
    "serve.create_app": "classifier",
    "serve.run": "classifier * host port",
    "sklearn.BushuClassifier": "model * lang epochs seed start_from radicals splitting tokens "
    "sizes max_minutes verbose",
}
FIELDS = {
    bushu.Prediction: "label confidence flags",
    bushu.Span: "start end text weight",
    bushu.Explanation: "text prediction spans unseen",
    bushu.Evaluation: "rows accuracy accuracy_interval macro_f1 loss calibration_error labels "
    "classes confusion",
    Reading: "character parts components",
    Pretraining: "accuracy loss frequency_accuracy frequency_loss interrupted",
}
TABLE = "--text-column --label-column --sheet --encoding --no-header"
TRAINING = f"-o --output --lang --epochs --radicals --size --max-minutes {TABLE}"
FLAGS = {
    "train": f"file --model --seed --from --report --splitting --tokens --stars {TRAINING}",
    "predict": f"model file -o --output --text --explain {TABLE}",
    "evaluate": f"model file --json --report --stars {TABLE}",
    "compare": f"file --test --models --seeds --splitting --tokens --stars {TRAINING}",
    "export": "model -o --output --max-bytes",
    "pretrain": f"file --seed {TRAINING}",
    "serve": "model --host --port",
    "radicals": "text --radicals --splitting",
}
MODELS = """radical radical-highway char-cnn word-lstm hierarchical-attention fasttext region
region-context-word region-multi region-scalar window-pool fasttext-bigram ngrams ngrams-tfidf
char-convnet char-crnn vdcnn d-lstm"""


def test_public_names(small):
    assert {module: " ".join(module.__all__) for module in NAMES} == NAMES
    assert list(ARCHITECTURES) == MODELS.split()
    assert {"labels", "architecture", "encoder", "model"} <= set(dir(bushu.Classifier))
    in_notebooks = {"encode", "segment", "lang", "id_count", "vocabulary", "symbol_ids", "alphabet"}
    assert in_notebooks <= set(dir(small.encoder))


@pytest.mark.parametrize("name", ARGUMENTS)
def test_arguments(name):
    found = []
    for each in inspect.signature(attrgetter(name)(bushu)).parameters.values():
        if each.kind is each.KEYWORD_ONLY and "*" not in found:
            found.append("*")
        if each.kind is not each.VAR_KEYWORD and each.name != "self":
            found.append(each.name)
    assert " ".join(found) == ARGUMENTS[name]


def test_fields():
    assert {kind: " ".join(f.name for f in dataclasses.fields(kind)) for kind in FIELDS} == FIELDS
    assert [f"--{name.replace('_', '-')}" for name in TableOptions.__annotations__] == TABLE.split()


def test_commands_and_flags():
    found = {
        name: {flag for parameter in command.params for flag in parameter.opts}
        for name, command in typer.main.get_command(app).commands.items()
    }
    assert found == {name: set(flags.split()) for name, flags in FLAGS.items()}


def test_routes(small):
    paths = bushu.serve.create_app(small).openapi()["paths"]
    assert {path: list(methods) for path, methods in paths.items()} == {
        "/": ["get"],
        "/health": ["get"],
        "/predict": ["post"],
        "/label": ["post"],
    }
    assert list(schema.PredictRequest.model_fields) == ["texts", "explain"]


@pytest.mark.backend
@pytest.mark.parametrize("name", ["default.keras", "default.npz", "radical.keras"])
def test_files_of_format_1_give_their_stored_scores(name):
    stored = json.loads((FORMAT_1 / "scores.json").read_bytes())
    classifier = bushu.load(FORMAT_1 / name)
    assert classifier.labels == ["negative", "positive"]
    np.testing.assert_allclose(classifier.predict_proba(stored["texts"]), stored[name], atol=1e-4)
