"""Several labels a text, from the cells that list them to the files, server and estimator."""

import csv
import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from conftest import AWKWARD, FORMAT_2, command, topic_rows

import bushu
from bushu.classify.tasks import MultiLabel
from bushu.tables import ReadOptions
from bushu.tables.examples import read_examples

MODEL = FORMAT_2 / "multi-label.npz"
BOTH, NEITHER = "房间不错，服务态度也好", "电池很耐用"


def read(cells, **arguments):
    texts = [f"第{number}条" for number in range(len(cells))]
    return read_examples(texts, cells, multi_label=True, **arguments)


def test_every_spelling_of_a_list():
    lists = ["a,b", "b，a", "A、b", "a; b;", "b；a", "a|b|a", "['a', 'b']", ["b", "a"]]
    nothing = ["none", "无", "なし", "None", [], "[]"]
    examples = read([*lists, *nothing, "", None])
    assert examples.labels == ["a,b"] * len(lists) + ["none"] * len(nothing)
    assert "Skipped 2 rows with no label" in str(examples.skipped[0])


def test_fasttexts_lines(tmp_path):
    (tmp_path / "a.txt").write_text("__label__b __label__a good\n__label__a bad\n" * 2)
    assert read_examples(tmp_path / "a.txt", multi_label=True).labels == ["a,b", "a"] * 2


def test_columns_of_ones_and_zeros_stand_in_for_the_list():
    frame = pd.DataFrame(
        {"text": list("一二三四五"), "价格": [1, 1, 0, None, 0], "物流": ["是", "", "1", None, "0"]}
    )
    options = ReadOptions(label_column=["价格", "物流"])
    examples = read_examples(frame, options=options, multi_label=True)
    assert (examples.labels, examples.rows) == (["价格,物流", "价格", "物流", "none"], [1, 2, 3, 5])
    with pytest.raises(bushu.BushuError, match="go with `multi_label`"):
        read_examples(frame, options=options)
    with pytest.raises(bushu.BushuError, match="row 1: '价格' holds '2'"):
        read_examples(frame.assign(价格=2), options=options, multi_label=True)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["none", "a"], "no label stands in two rows"),
        (["a,b", "b,a"], "every row has the same labels"),
        ([["a,b"], ["c"]], "holds a separator"),
    ],
)
def test_lists_that_cannot_be_learnt_name_the_cause(cells, message):
    with pytest.raises(bushu.BushuError, match=message):
        read(cells)


def test_decisions_and_scores_worked_out_by_hand():
    task = MultiLabel(("a", "b"), (0.3, 0.5))
    scores = np.array([[0.9, 0.8], [0.35, 0.1], [0.1, 0.4], [0.2, 0.6]], np.float32)
    labels, confidence = task.decide(scores)
    assert labels == ["a,b", "a", "none", "b"]
    np.testing.assert_allclose(confidence, [0.8, 0.35, 0.6, 0.6], atol=1e-6)
    result = task.evaluate(scores, ["a,b", "a,b", "none", "c"])
    assert (result.accuracy, result.confusion, result.labels) == (0.5, None, ("a", "b", "c"))
    assert result.classes["b"].confusion == [[1, 1], [1, 1]]
    assert result.macro_f1 == pytest.approx((1 + 0.5 + 0) / 3)
    assert result.micro_f1 == pytest.approx(2 * 3 / (5 + 4))


def test_a_threshold_is_half_the_best_f1_where_probabilities_are_true():
    """Lipton et al. (2014). For uniform probabilities that is (3 - √5) / 2."""
    rng = np.random.default_rng(0)
    probabilities = rng.random((40_000, 1))
    targets = (rng.random((40_000, 1)) < probabilities).astype(np.float32)
    (threshold,) = MultiLabel(("a",)).tuned(probabilities, targets).thresholds
    assert threshold == pytest.approx((3 - 5**0.5) / 2, abs=0.03)


def test_predictions_and_their_evidence():
    classifier = pickle.loads(pickle.dumps(bushu.load(MODEL)))
    both, neither, blank = classifier.explain([BOTH, NEITHER, ""])
    assert (both.prediction.label, both.prediction.labels) == ("room,service", ("room", "service"))
    assert (neither.prediction.label, neither.prediction.labels) == ("none", ())
    assert (blank.prediction.label, blank.prediction.labels) == (None, ())
    evidence = "".join(span.text for span in both.spans if span.weight > 0)
    assert "房" in evidence and "服" in evidence
    assert classifier.predict_proba([BOTH]).sum() > 1.5
    assert list(classifier.thresholds) == classifier.labels == ["food", "room", "service"]


def test_the_commands(tmp_path):
    texts, lists = topic_rows()
    cells = ["、".join(labels) or "无" for labels in lists]
    pd.DataFrame({"评论": texts, "标签": cells})[200:].to_csv(tmp_path / "a.csv", index=False)
    run = command("predict", MODEL, "--text", BOTH, "--text", NEITHER)
    assert [row[1] for row in csv.reader(io.StringIO(run.stdout))][1:] == ["room,service", "none"]
    run = command("evaluate", MODEL, "a.csv", "--json", "--report", "r.html", cwd=tmp_path)
    result = json.loads(run.stdout)
    assert result["micro_f1"] > 0.85 and result["confusion"] is None
    assert np.sum(result["classes"]["room"]["confusion"]) == 40
    assert f"{result['micro_f1']:.1%}" in (tmp_path / "r.html").read_text("utf-8")


def test_the_server():
    from fastapi.testclient import TestClient

    from bushu.serve import create_app

    client = TestClient(create_app(bushu.load(MODEL)))
    (answer,) = client.post("/predict", json={"texts": [BOTH]}).json()["predictions"]
    assert (answer["label"], answer["labels"]) == ("room,service", ["room", "service"])
    assert list(client.get("/health").json()["thresholds"]) == ["food", "room", "service"]


@pytest.mark.slow
@pytest.mark.backend
@pytest.mark.parametrize(
    "options",
    [{"epochs": 2}, {"model": "fasttext", "tokens": "character", "sizes": {"embedding": 100}}],
    ids=["default", "fasttext"],
)
def test_learning_and_saving(options, tmp_path):
    texts, lists = topic_rows()
    trained = bushu.train(texts[:200], lists[:200], multi_label=True, **options)
    assert trained.evaluate(texts[200:], lists[200:]).macro_f1 > 0.75
    assert set(trained.thresholds.values()) != {0.5}
    trained.save(tmp_path / "m.keras")
    loaded = bushu.load(tmp_path / "m.keras")
    assert loaded.thresholds == trained.thresholds
    np.testing.assert_allclose(
        loaded.predict_proba(AWKWARD), trained.predict_proba(AWKWARD), atol=1e-5
    )


@pytest.mark.slow
def test_the_estimator_answers_in_the_form_that_it_was_taught():
    from sklearn.preprocessing import MultiLabelBinarizer

    from bushu.sklearn import BushuClassifier

    texts, lists = topic_rows()
    cells = [",".join(labels) or "none" for labels in lists]
    for y, multi_label, expected in [
        (lists, False, [["room", "service"], []]),
        (MultiLabelBinarizer().fit_transform(lists), False, [[0, 1, 1], [0, 0, 0]]),
        (cells, True, ["room,service", "none"]),
    ]:
        fitted = BushuClassifier(epochs=1, multi_label=multi_label).fit(texts, y)
        assert [np.asarray(row).tolist() for row in fitted.predict([BOTH, NEITHER])] == expected
        assert fitted.score(texts, y) > 0.9


def test_each_label_is_calibrated_by_itself():
    from bushu.classify.training.ensemble_weights import fit_ensemble_weights

    rng, task = np.random.default_rng(0), MultiLabel(("common", "rare"))
    truth = rng.normal([0, -4], 2, (30_000, 2))
    targets = rng.random(truth.shape) < task.probabilities(truth)
    parts = {"distorted": truth * [3, 0.5] + [1, 2]}
    blend = fit_ensemble_weights(task, parts, targets.astype(np.float32), {"distorted": 1})
    found, expected = map(task.probabilities, (blend.logits(parts), truth))
    np.testing.assert_allclose(found, expected, atol=0.03)
