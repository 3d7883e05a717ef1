"""Exported graphs give the `.npz`'s scores, in Python, in Node and in Chromium."""

import json
import os
import re
import shutil
import subprocess
import threading
import unicodedata
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import onnx
import onnxruntime
import pytest
from conftest import FORMAT_1, FORMAT_2, ROOT, command, sample_path
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect
from ports.models import CASES, CODES, MODELS, read_cases, text_of, write_models
from typer.testing import CliRunner

import bushu
from bushu.classify.formats import npz
from bushu.classify.formats import onnx as onnx_file
from bushu.classify.presets import CLASSIFIERS
from bushu.classify.runtime.loading import plain_scorer
from bushu.cli import app

EXAMPLE, PORTS = ROOT / "examples" / "onnx", ROOT / "tests" / "ports"
TEXTS = [text_of(case) for case in read_cases()]
SHORT = [text for text in TEXTS if len(text) < 100]
PIECES = [*"好不差的房间务務這还還烤𠮷あアーaw1'É,。@:[]/&; \t\n\0\u200b\u3000\ud83d😋", *CODES]
PIECES += ["回復", "回覆", "返信", "[讚]", "http://", "www.", "//", "&amp;", "<br>"]


class Host:
    def __init__(self, path):
        self.session = onnxruntime.InferenceSession(path)
        entries = self.session.get_modelmeta().custom_metadata_map
        self.metadata = {key: json.loads(value) for key, value in entries.items()}

    def run(self, codes):
        return self.session.run(["probabilities"], {"codes": np.array(codes, np.int32)})[0]

    def predict(self, text):
        if self.metadata["patterns"]:
            text = text.strip()[: self.metadata["max_characters"]]
        text = unicodedata.normalize("NFKC", text).lower()
        for pattern, replacement in self.metadata["patterns"]:
            text = re.sub(pattern, replacement, text)
        return self.run(list(map(ord, text)))


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-4)


def assert_agree(host, classifier, texts=SHORT):
    assert_close(list(map(host.predict, texts)), classifier.predict_proba(texts))


def stored_scores(name):
    return [case[name] for case in read_cases()]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("onnx")
    write_models(folder)
    return folder


@pytest.fixture(scope="module")
def twins(folder):
    return {
        name: (Host(folder / f"{name}.onnx"), bushu.load(folder / f"{name}.npz")) for name in MODELS
    }


@pytest.mark.parametrize("name", MODELS)
def test_both_files_give_the_stored_scores(name, twins):
    host, classifier = twins[name]
    assert_close(classifier.predict_proba(TEXTS), stored_scores(name))
    assert_close(list(map(host.predict, TEXTS)), stored_scores(name))


@given(texts=st.lists(st.lists(st.sampled_from(PIECES)).map("".join) | st.text(), min_size=4))
def test_any_text_scores_as_in_the_npz(twins, texts):
    for name in ("default", "cleaning"):
        assert_agree(*twins[name], texts)


def test_a_number_that_is_no_character_is_read_as_the_replacement_character(twins):
    host, classifier = twins["default"]
    expected = classifier.predict_proba(["\ufffd好\ufffd\ufffd"])[0]
    assert_close(host.run([-1, ord("好"), 0x110000, 2**31 - 1]), expected)


def test_one_input_one_output_and_standard_operators(folder):
    model = onnx.load(folder / "multi-label.onnx")
    onnx.checker.check_model(model, full_check=True)
    assert [(each.domain, each.version) for each in model.opset_import] == [("", 18)]
    ends = [*model.graph.input, *model.graph.output]
    assert list(map(onnx.helper.printable_value_info, ends)) == [
        "%codes[INT32, length]",
        "%probabilities[FLOAT, 3]",
    ]


def test_no_operator_but_a_look_up_reads_a_table_of_ngrams(folder):
    graph = onnx.load(folder / "default.onnx").graph
    rows = len(bushu.load(folder / "default.npz").encoder.ngrams.keys) + 1
    tables = {each.name for each in graph.initializer if each.dims[:1] == [rows]}
    assert len(tables) == 3
    assert {node.op_type for node in graph.node if tables & set(node.input)} == {"Gather"}


def test_metadata(twins):
    host, classifier = twins["multi-label"]
    expected = {
        "labels": ["food", "room", "service"],
        "task": "multi-label",
        "thresholds": list(classifier.thresholds.values()),
        "unsure_below": 0.7,
        "lang": "zh",
        "ngrams": len(classifier.encoder.ngrams.keys),
        "max_characters": 10_000,
        "patterns": [],
        "checked": True,
    }
    assert host.metadata == expected | {"bushu": expected}
    single = twins["cleaning"][0].metadata
    assert (single["task"], single["thresholds"]) == ("single-label", None)
    assert [r"\[(?::-\))\]", "🙂"] in single["patterns"]


@pytest.mark.parametrize("name", [*CLASSIFIERS, FORMAT_1 / "default.npz"], ids=str)
def test_bundled_and_older_models_are_exported_whole(name, tmp_path):
    classifier = bushu.load(name)
    classifier.export(tmp_path / "m.onnx")
    host = Host(tmp_path / "m.onnx")
    assert (tmp_path / "m.onnx").stat().st_size <= 5_000_000
    assert host.metadata["ngrams"] == len(classifier.encoder.ngrams.keys)
    samples = [*bushu.datasets.sample("ja").text[:30], *bushu.datasets.sample("zh").text[:30]]
    assert_agree(host, classifier, [*SHORT, *samples, "齉龘", "𡃁𪚥"])


def test_exact_weights_are_pruned_and_rounded_as_for_the_npz(small, tmp_path, monkeypatch):
    exact = bushu.Classifier(plain_scorer(small._manifest, small._scorer.weights))
    monkeypatch.setattr(npz, "default_size", lambda labels: 65_000)
    for name in ("m.npz", "m.onnx"):
        exact.export(tmp_path / name)
    host, pruned = Host(tmp_path / "m.onnx"), bushu.load(tmp_path / "m.npz")
    assert host.metadata["ngrams"] == len(pruned.encoder.ngrams.keys) < 5000
    assert_agree(host, pruned)
    exact.export(tmp_path / "m.onnx", max_bytes=1_000_000)
    assert Host(tmp_path / "m.onnx").metadata["ngrams"] == len(small.encoder.ngrams.keys)


def test_a_size_is_met_with_the_telling_ngrams(folder, sample, tmp_path):
    limit, output = (folder / "default.onnx").stat().st_size - 32_000, tmp_path / "m.onnx"
    words = ["export", FORMAT_2 / "default.npz", "-o", output, "--max-bytes", limit]
    run = CliRunner().invoke(app, list(map(str, words)))
    host, had = Host(output), Host(folder / "default.onnx").metadata["ngrams"]
    assert f"keeps {had - 4000:,} of {had:,} n-grams" in run.stderr
    assert limit - 1000 < output.stat().st_size <= limit
    found = [host.metadata["labels"][host.predict(text).argmax()] for text in sample.texts[200:]]
    assert np.mean(np.array(found) == sample.labels[200:]) >= 0.85


def test_two_labels_have_a_limit_by_default(small, tmp_path, monkeypatch):
    monkeypatch.setattr(onnx_file, "_MAX_BYTES_FOR_TWO_LABELS", 1000)
    with pytest.raises(bushu.BushuError, match="needs over .* the limit is 1,000") as refusal:
        small.export(tmp_path / "m.onnx")
    assert list(tmp_path.iterdir()) == []
    small.export(tmp_path / "m.onnx", max_bytes=refusal.value.fields["floor"])
    assert Host(tmp_path / "m.onnx").predict("很好").sum() == pytest.approx(1)


def test_training_straight_to_onnx(sample, tmp_path):
    options = {"model": "linear", "backbone": "none", "lang": "ja", "verbose": False}
    trained = bushu.train(sample.texts, sample.labels, output=tmp_path / "m.onnx", **options)
    trained.export(tmp_path / "m.npz")
    assert_agree(Host(tmp_path / "m.onnx"), bushu.load(tmp_path / "m.npz"))


def test_refusals(folder, tmp_path):
    with pytest.raises(bushu.BushuError, match="can be exported"):
        bushu.train(sample_path("zh"), model="radical", output=tmp_path / "m.onnx")
    with pytest.raises(bushu.BushuError, match="is for onnxruntime"):
        bushu.load(folder / "default.onnx")
    run = command("train", "none.csv", "-o", "m.onnx", without=["onnx"], cwd=tmp_path)
    assert run.returncode == 1 and 'pip install ".[onnx]"' in run.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.fixture(scope="module")
def web_runtime():
    """The folder of onnxruntime-web's files."""
    path = PORTS / "node_modules" / "onnxruntime-web" / "dist"
    if not (path.is_dir() and shutil.which("node")) and not os.environ.get("CI"):
        pytest.skip("Run `npm install --ignore-scripts` in tests/ports")
    return path


@pytest.mark.slow
def test_node(folder, web_runtime):
    models = [folder / f"{name}.onnx" for name in MODELS]
    output = subprocess.check_output(["node", PORTS / "node.mjs", CASES, *models])
    for name, scores in zip(MODELS, json.loads(output), strict=True):
        assert_close(scores, stored_scores(name))


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert errors == []


@pytest.fixture
def site(folder, web_runtime, tmp_path):
    for name, source in {"models": folder, "dist": web_runtime, "onnx": EXAMPLE}.items():
        (tmp_path / name).symlink_to(source)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.mark.slow
def test_chromium(page, site):
    script = """async ([name, texts]) => {
        const ort = await import("/dist/ort.wasm.bundle.min.mjs");
        const { load } = await import("/onnx/host.mjs");
        const model = await load(ort, await (await fetch(`/models/${name}.onnx`)).bytes());
        const scores = [];
        for (const text of JSON.parse(texts)) scores.push(await model.predict(text));
        return scores;
    }"""
    page.goto(site)
    for name in MODELS:
        assert_close(page.evaluate(script, [name, json.dumps(TEXTS)]), stored_scores(name))


def test_the_page_has_the_same_host():
    _, host = (EXAMPLE / "host.mjs").read_text("utf-8").split("\n", 1)
    assert host in (EXAMPLE / "index.html").read_text("utf-8")


@pytest.mark.slow
def test_the_page_classifies_as_one_types_with_no_server(page, folder, web_runtime, tmp_path):
    requests, status = [], page.locator("#status")
    page.on("request", lambda request: requests.append(request.url))
    page.goto((EXAMPLE / "index.html").as_uri())

    def shows(text):
        expect(status).to_contain_text(re.compile(text), timeout=30_000)

    page.set_input_files("#runtime", web_runtime / "ort.wasm.bundle.min.mjs")
    shows("Still to choose: ort-wasm-simd-threaded.wasm")
    page.set_input_files("#runtime", web_runtime / "ort-wasm-simd-threaded.wasm")
    expect(page.locator("#model")).to_be_enabled(timeout=30_000)
    page.set_input_files("#model", folder / "default.npz")
    shows("Cannot open default.npz")

    marked_up = (folder / "default.onnx").read_bytes().replace(b"positive", b"<b>y</b>")
    (tmp_path / "m.onnx").write_bytes(marked_up)
    page.set_input_files("#model", tmp_path / "m.onnx")
    page.fill("#text", "不")
    shows(r"^negative \(unsure\)$")
    page.fill("#text", "")
    page.locator("#text").press_sequentially("房间很干净，服务也好")
    shows("^<b>y</b>$")
    expect(page.locator("th")).to_have_text(["negative", "<b>y</b>"])
    page.set_input_files("#model", folder / "multi-label.onnx")
    shows("^room, service$")
    assert {url.split(":")[0] for url in requests} <= {"file", "blob"}
