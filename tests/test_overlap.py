"""No figure rests on texts that a model was trained on, unless it says so."""

import numpy as np
import pandas as pd
import pytest

import bushu
from bushu.datasets.overlap import SeenTexts


def numbered(start, stop):
    return [f"第{number}条" for number in range(start, stop)]


def test_a_small_set_is_known_exactly():
    seen = SeenTexts().including(numbered(0, 60)).including(numbered(60, 100))
    assert seen.proportion_of(numbered(50, 250)) == 0.25
    assert seen.proportion_of(numbered(97, 110)) == seen.proportion_of(numbered(90, 300)) == 0
    assert seen.are_among(numbered(10, 500)) and not seen.are_among(numbered(50, 500))
    assert not SeenTexts().are_among(numbered(0, 10))


def test_a_large_set_is_known_by_a_sample():
    seen = SeenTexts().including(numbered(0, 40_000))
    assert len(seen.hashes) == 4000
    assert seen.proportion_of(numbered(37_000, 47_000)) == pytest.approx(0.3, abs=0.05)
    assert not seen.are_among(numbered(37_000, 47_000))


def test_evaluating_on_training_rows_says_so(small, sample, tmp_path, capsys):
    small.evaluate(
        sample.texts[160:], sample.labels[160:], report=tmp_path / "r.html", ui_lang="en"
    )
    assert "trained on about 50% of these texts" in capsys.readouterr().err
    assert "These figures are too high" in (tmp_path / "r.html").read_text("utf-8")
    small.evaluate(sample.texts[200:], sample.labels[200:])
    assert "trained on" not in capsys.readouterr().err


@pytest.mark.slow
def test_a_start_with_nothing_to_add_is_left_out(trained, sample, tmp_path, capsys):
    trained.save(start := tmp_path / "m.keras")
    again = bushu.train(sample.texts[:200], sample.labels[:200], start_from=start, epochs=1)
    assert "training afresh" in capsys.readouterr().err
    texts = sample.texts[200:]
    np.testing.assert_array_equal(again.predict_proba(texts), trained.predict_proba(texts))


@pytest.mark.slow
def test_a_start_that_met_some_rows_is_kept_with_a_warning(npz_file, sample, capsys):
    bushu.train(sample.texts[160:], sample.labels[160:], start_from=npz_file, epochs=1)
    said = capsys.readouterr().err
    assert "Classes kept" in said and "pretrained model was trained on about 50%" in said


@pytest.mark.slow
def test_a_papers_model_goes_on_fairly_only_on_the_same_split(sample, tmp_path, capsys):
    def train(**options):
        return bushu.train(sample.texts, sample.labels, model="ngrams", epochs=1, **options)

    train().save(tmp_path / "m.keras")
    train(start_from=tmp_path / "m.keras")
    assert "too high" not in capsys.readouterr().err
    train(start_from=tmp_path / "m.keras", seed=1)
    assert "too high" in capsys.readouterr().err


@pytest.mark.slow
def test_a_comparison_scores_no_text_that_it_trains_on(sample, capsys):
    rows = pd.DataFrame({"text": sample.texts, "label": sample.labels})
    with pytest.raises(bushu.BushuError, match="among the training rows"):
        bushu.compare(rows, test=rows[:50], models=["ngrams"])
    with_repeats, without = (
        bushu.compare(rows[:200], test=test, models=["ngrams"], epochs=1)
        for test in (rows[170:], rows[200:])
    )
    assert "Skipped 30 test rows" in capsys.readouterr().err
    assert with_repeats.loss[0] == without.loss[0]
