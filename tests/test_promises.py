"""What later releases must keep. Entries may be added here, and never changed or removed."""

import dataclasses
import inspect
import json
import lzma
import pickle
from operator import attrgetter

import numpy as np
import pytest
import typer
from conftest import FORMAT_1, FORMAT_2, python, sample_path
from typer.testing import CliRunner

import bushu
import bushu.layers
import bushu.serve
import bushu.sklearn
from bushu.classify.models import registry
from bushu.classify.radicals import Reading
from bushu.classify.training.pretraining import Pretraining
from bushu.cli import app
from bushu.serve import schema
from bushu.tables.options import TableOptions

NAMES = {
    bushu: "Analysis BushuError Classifier Evaluation Event Explanation Prediction Span analyze "
    "compare datasets find_topics load load_backbone pretrain radicals suggest train",
    bushu.datasets: "TextEncoder load sample",
    bushu.layers: "HighwayLayer LocalContextUnit RadicalEmbedding StridedCharConv",
    bushu.serve: "create_app run",
    bushu.sklearn: "BushuClassifier",
}
# Those after the star are passed by name only.
ARGUMENTS = {
    "train": "texts labels * model lang epochs seed start_from radicals splitting tokens sizes "
    "max_minutes stars report verbose multi_label output backbone teacher unlabelled "
    "on_event cancel ui_lang categories",
    "compare": "texts labels * test models seeds output lang epochs radicals splitting tokens "
    "sizes max_minutes stars verbose on_event",
    "pretrain": "texts output * lang epochs seed radicals sizes max_minutes verbose "
    "on_event cancel",
    "analyze": "source output * topics by date_column report lang ui_lang verbose on_event cancel "
    "model explain measure rating_column count_all",
    "find_topics": "source * count topics count_all lang verbose on_event cancel",
    "suggest": "texts labels count * multi_label categories lang seed",
    "Analysis.to_dict": "",
    "Analysis.write_report": "path",
    "load": "model",
    "load_backbone": "lang",
    "radicals": "text * radicals splitting",
    "Classifier": "model",
    "Classifier.predict": "texts * min_confidence fallback",
    "Classifier.predict_with_proba": "texts * min_confidence fallback",
    "Classifier.predict_proba": "texts",
    "Classifier.explain": "texts * min_confidence fallback",
    "Classifier.evaluate": "texts labels * stars report verbose on_event ui_lang",
    "Classifier.label_file": "source output * explain verbose on_event cancel min_confidence "
    "fallback",
    "Classifier.label_frame": "frame * explain text_column min_confidence fallback",
    "Classifier.save": "path",
    "Classifier.export": "path * max_bytes",
    "Classifier.from_keras": "model encoder labels * multi_label",
    "datasets.TextEncoder.fit": "texts model * lang tokens radicals splitting",
    "datasets.TextEncoder.dataset": "texts targets batch_size * seed",
    "datasets.TextEncoder.save": "path",
    "datasets.TextEncoder.load": "path",
    "datasets.load": "name folder",
    "datasets.sample": "lang kind",
    "layers.HighwayLayer.__init__": "activation gate_bias",
    "layers.LocalContextUnit.__init__": "region_sizes form input_dim",
    "layers.RadicalEmbedding.__init__": "input_dim output_dim mode own_dropout "
    "embeddings_initializer seed",
    "layers.StridedCharConv.__init__": "widths strides filters",
    "serve.create_app": "classifier * allow_origin allow_host",
    "serve.run": "classifier * host port allow_origin allow_host",
    "sklearn.BushuClassifier": "model * lang epochs seed start_from radicals splitting tokens "
    "sizes max_minutes verbose multi_label backbone",
}
FIELDS = {
    bushu.Prediction: "label confidence flags",
    bushu.Span: "start end text weight",
    bushu.Explanation: "text prediction spans unseen",
    bushu.Evaluation: "rows accuracy accuracy_interval macro_f1 loss calibration_error labels "
    "classes confusion",
    bushu.Event: "kind message share seconds_left",
    Reading: "character parts components",
    Pretraining: "accuracy loss frequency_accuracy frequency_loss interrupted",
}
TABLE = "--text-column --label-column --sheet --encoding --no-header"
TRAINING = f"-o --output --lang --epochs --radicals --size --max-minutes {TABLE}"
FLAGS = {
    "analyze": "file -o --output --topics --by --date-column --report --json --lang --ui-lang "
    f"--model --explain --measure --rating-column --count-all {TABLE}",
    "topics": "file -o --output --count --topics",
    "train": "file --multi-label --backbone --teacher --unlabelled --model --seed --from "
    f"--report --splitting --tokens --stars --ui-lang --categories {TRAINING}",
    "predict": f"model file -o --output --text --explain --min-confidence --fallback {TABLE}",
    "evaluate": f"model file --json --report --ui-lang --stars {TABLE}",
    "compare": f"file --test --models --seeds --splitting --tokens --stars {TRAINING}",
    "export": "model -o --output --max-bytes",
    "pretrain": f"file --seed {TRAINING}",
    "serve": "model --host --port --allow-origin --allow-host --min-confidence --fallback",
    "studio": "file --port --projects --no-browser",
    "radicals": "text --radicals --splitting",
}
# The keys of `analyze --json`, by the way to an object that has them.
SUBSET = "texts complaints share interval topics mentions filter"
ANALYSIS_KEYS = {
    "": "sentences texts empty left_out left_out_examples complaints share interval sentiment "
    "topics uncoded phrases cross_tables by groups questions trend period findings comparison "
    "rating notes accuracy dropped_topics",
    "left_out": "placeholder duplicate staff unfamiliar",
    "topics": "topic kind words parent requests complaints share interval quotations filter",
    "groups": f"name trend {SUBSET}",
    "cross_tables": "by groups",
    "cross_tables groups trend": f"start end {SUBSET}",
    "trend": f"start end {SUBSET}",
    "findings": "kind topic group complaints is_gradual mix_of filter",
    "comparison": "rose fell new",
    "rating": "agreement costs",
    "rating costs": "topic stars interval",
}
EVALUATION_KEYS = {
    "": "rows accuracy accuracy_interval macro_f1 classes coverage thresholds",
    "coverage": "threshold rows coverage accuracy unknown_passed",
    "thresholds": "target threshold confidence_level coverage accuracy",
}
MODELS = """radical radical-highway char-cnn word-lstm hierarchical-attention fasttext region
region-context-word region-multi region-scalar window-pool fasttext-bigram ngrams ngrams-tfidf
char-convnet char-crnn vdcnn d-lstm"""


def test_public_names(small):
    assert {module: " ".join(module.__all__) for module in NAMES} == NAMES
    assert set(MODELS.split()) <= set(registry.MODELS)
    assert {"labels", "architecture", "encoder", "model", "thresholds", "checked"} <= set(
        dir(bushu.Classifier)
    )
    assert {"rows", "summary", "groups", "questions", "trend"} <= set(dir(bushu.Analysis))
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
    by_place, _, by_name = ARGUMENTS[name].partition("*")
    assert found[: len(by_place.split())] == by_place.split() and set(by_name.split()) <= set(found)


def test_fields():
    for kind, names in FIELDS.items():
        assert " ".join(f.name for f in dataclasses.fields(kind)).startswith(names)
    assert [f"--{name.replace('_', '-')}" for name in TableOptions.__annotations__] == TABLE.split()


def test_commands_and_flags():
    found = {
        name: {flag for parameter in command.params for flag in parameter.opts}
        for name, command in typer.main.get_command(app).commands.items()
    }
    assert {name: set(flags.split()) - found[name] for name, flags in FLAGS.items()} == {
        name: set() for name in FLAGS
    }


def missing_keys(found, promised):
    missing = []
    for path, keys in promised.items():
        inner = found
        for step in path.split():
            inner = inner[step][0] if isinstance(inner[step], list) else inner[step]
        missing += [(path, key) for key in keys.split() if key not in inner]
    return missing


def test_json_keys_of_an_analysis(tmp_path):
    reviews, files = bushu.datasets.sample("zh", "reviews"), []
    for half in (reviews[:600], reviews[600:]):
        files.append(tmp_path / f"{len(files)}.csv")
        half.to_csv(files[-1], index=False)
    analysis = bushu.analyze(files, by="门店", topics=["洒", "packaging"], verbose=False)
    assert missing_keys(analysis.to_dict(), ANALYSIS_KEYS) == []


def test_json_keys_of_an_evaluation():
    arguments = ["evaluate", "zh-sentiment", str(sample_path("zh")), "--json"]
    assert (
        missing_keys(json.loads(CliRunner().invoke(app, arguments).stdout), EVALUATION_KEYS) == []
    )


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


def stored_scores(folder, name):
    texts = json.loads((FORMAT_1 / "scores.json").read_bytes())["texts"]
    return texts, json.loads((folder / "scores.json").read_bytes())[name]


def unpickled(name):
    return pickle.loads(lzma.decompress((FORMAT_1 / "pickles" / f"{name}.pickle.xz").read_bytes()))


@pytest.mark.backend
@pytest.mark.parametrize("path", sorted(FORMAT_2.glob("*.[kn]*")), ids=lambda path: path.name)
def test_files_of_format_2_give_their_stored_scores(path):
    texts, scores = stored_scores(FORMAT_2, path.name)
    np.testing.assert_allclose(bushu.load(path).predict_proba(texts), scores, atol=1e-4)


@pytest.mark.parametrize("name", ["default.keras", "default.npz"])
def test_a_file_of_format_1_is_written_again_in_the_present_format(name, tmp_path):
    texts, scores = stored_scores(FORMAT_1, name)
    bushu.load(FORMAT_1 / name).export(tmp_path / "m.npz")
    with np.load(tmp_path / "m.npz") as arrays:
        assert json.loads(arrays["manifest"].tobytes())["format"] == 3
    np.testing.assert_allclose(
        bushu.load(tmp_path / "m.npz").predict_proba(texts), scores, atol=0.03
    )


@pytest.mark.parametrize("name", ["classifier", "keras_classifier", "estimator"])
def test_pickles_of_the_first_release_give_their_stored_scores(name):
    texts, scores = stored_scores(FORMAT_1 / "pickles", name)
    old = unpickled(name)
    for each in (old, pickle.loads(pickle.dumps(old))):
        np.testing.assert_allclose(each.predict_proba(texts), scores, atol=1e-4)


def test_an_old_estimator_keeps_its_classes_and_can_be_cloned():
    from sklearn.base import clone

    estimator = unpickled("estimator")
    assert estimator.predict(["非常满意，很好", "太差了"]).tolist() == [10, 0]
    assert clone(estimator).get_params()["sizes"] == {"embedding": 8, "features": 8}


def test_old_pickles_of_results_open_before_bushu_is_imported():
    code = """
import lzma, pickle
found = pickle.load(lzma.open(sys.argv[1]))
print(found["evaluation"].micro_f1 == found["evaluation"].accuracy, found["error"])
print(*found["explanation"].prediction.labels, found["encoder"].encode(["好"])["tokens"].shape)
"""
    run = python(code, FORMAT_1 / "pickles" / "others.pickle.xz")
    assert run.stdout == "True No {column}.\nnegative (1, 1, 12)\n", run.stderr


def unpickled_2(name):
    return pickle.loads(lzma.decompress((FORMAT_2 / "pickles" / f"{name}.pickle.xz").read_bytes()))


@pytest.mark.parametrize("name", ["classifier", "estimator"])
def test_pickles_of_the_second_release_give_their_stored_scores(name):
    texts, scores = stored_scores(FORMAT_2 / "pickles", name)
    np.testing.assert_allclose(unpickled_2(name).predict_proba(texts), scores, atol=1e-4)


def test_the_second_releases_results_open_before_bushu_is_imported():
    code = """
import lzma, pickle
found = pickle.load(lzma.open(sys.argv[1]))
print(found["evaluation"].rows, found["multi_evaluation"].rows, found["pretraining"].accuracy)
print(*found["explanation"].prediction.labels, *found["error"].fields["choices"])
print(found["radicals"][0].character, found["events"][0].kind)
"""
    run = python(code, FORMAT_2 / "pickles" / "others.pickle.xz")
    assert run.stdout == "240 2 0.1\nnegative text label\n好 note\n", run.stderr


@pytest.mark.parametrize("name", ["own_topics", "added_up", "streamed"])
def test_analyses_of_the_second_release_keep_their_counts_and_quotations(name, tmp_path):
    stored = json.loads(lzma.decompress((FORMAT_2 / "pickles" / "analyses.json.xz").read_bytes()))
    old, expected = unpickled_2("analyses")[name], stored[name]
    # The wording is today's. A sum that was never summarised held no findings yet.
    anew = {"sentences", "sentence", "notes", "accuracy"}
    anew |= {"findings", "comparisons", "phrases"} if name == "added_up" else set()

    def check(now, then):
        if isinstance(then, dict):
            for key in then.keys() - anew:
                check(now[key], then[key])
        elif isinstance(then, list):
            for pair in zip(now, then, strict=True):
                check(*pair)
        else:
            assert now == then

    for analysis in (old, pickle.loads(pickle.dumps(old))):
        assert type(analysis) is bushu.Analysis
        check(analysis.to_dict(), expected)
    assert name != "own_topics" or len(old.rows) == expected["texts"] + expected["empty"]
    assert (old + old).to_dict()["complaints"] == 2 * expected["complaints"]
    old.write_report(tmp_path / "summary.html")
