"""Model files of format 3, as the release that brought it wrote them. Never write them again."""

import json
import lzma
import pickle

import numpy as np
import pytest
from conftest import ROOT

import bushu

FORMAT_3 = ROOT / "tests" / "format_3"
STORED = json.loads((FORMAT_3 / "scores.json").read_bytes())


@pytest.mark.parametrize(
    "name",
    [
        "default.npz",
        "multi-label.npz",
        "from-names.npz",
        pytest.param("default.keras", marks=[pytest.mark.backend, pytest.mark.slow]),
    ],
)
def test_a_file_gives_its_stored_scores(name):
    classifier = bushu.load(FORMAT_3 / name)
    np.testing.assert_allclose(classifier.predict_proba(STORED["texts"]), STORED[name], atol=1e-4)
    assert classifier.checked == (name != "from-names.npz")


def test_a_file_still_knows_its_training_texts(sample, capsys):
    bushu.load(FORMAT_3 / "default.npz").evaluate(sample.texts[:100], sample.labels[:100])
    assert "trained on about 100% of these texts" in capsys.readouterr().err


def test_pickles_open_whole():
    found = pickle.loads(lzma.decompress((FORMAT_3 / "results.pickle.xz").read_bytes()))
    scores = found["classifier"].predict_proba(STORED["texts"])
    np.testing.assert_allclose(scores, STORED["multi-label.npz"], atol=1e-4)
    evaluation = found["evaluation"]
    assert evaluation.coverage[0].rows == evaluation.rows == 240
    assert [each.target for each in evaluation.thresholds] == [0.9, 0.95, 0.99]
