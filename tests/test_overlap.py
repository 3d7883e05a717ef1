"""No figure rests on texts that a model was trained on, unless it says so."""

import hashlib
import io
import json
import lzma
import pickle
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from conftest import FORMAT_1, FORMAT_2

import bushu
from bushu.classify.formats.migrations import upgrade_manifest
from bushu.datasets.overlap import SeenTexts


def numbered(start, stop):
    return [f"第{number}条" for number in range(start, stop)]


def test_an_overlap_of_many_rows_is_measured():
    seen = SeenTexts().including(numbered(0, 300)).including(numbered(300, 500))
    assert seen.proportion_of(numbered(250, 1250)) == pytest.approx(0.25, abs=0.07)
    assert seen.proportion_of(numbered(480, 500)) == 1
    assert seen.are_among(numbered(10, 1500)) and not seen.are_among(numbered(250, 1500))
    assert not SeenTexts().are_among(numbered(0, 10))


def test_other_texts_raise_no_warning():
    seen = SeenTexts().including(numbered(0, 100))
    starts, sizes = range(100, 100_000, 1000), (5, 30, 300)
    assert not any(seen.proportion_of(numbered(at, at + size)) for at in starts for size in sizes)
    assert not seen.are_among(numbered(100, 50_000))


@pytest.mark.parametrize("rows", [2, 50, 1025, 40_000])
def test_one_text_cannot_be_confirmed(rows):
    seen = SeenTexts().including(numbered(0, rows)).including(numbered(0, rows // 2))
    assert np.unpackbits(np.frombuffer(seen.bitmap, np.uint8)).mean() > 0.2
    assert seen.proportion_of(numbered(0, 1)) == 0


def test_a_large_set_is_known_by_a_sample():
    seen = SeenTexts().including(numbered(0, 40_000))
    assert len(seen.bitmap) <= 8192
    assert seen.proportion_of(numbered(37_000, 47_000)) == pytest.approx(0.3, abs=0.05)
    assert not seen.are_among(numbered(37_000, 47_000))


def test_a_sample_of_format_2_still_measures_an_overlap():
    digests = (hashlib.blake2b(text.encode(), digest_size=4) for text in numbered(0, 20_000))
    hashes = sorted(int(digest.hexdigest(), 16) for digest in digests)[:4000]
    seen = SeenTexts.from_config(upgrade_manifest({"format": 2, "seen": hashes})["seen"])
    assert seen.proportion_of(numbered(15_000, 25_000)) == pytest.approx(0.5, abs=0.05)
    assert seen.are_among(numbered(0, 21_000)) and seen.limit not in hashes


def manifest_in(file):
    with zipfile.ZipFile(io.BytesIO(file)) as archive:
        if "config.json" not in archive.namelist():
            return json.loads(np.load(archive.open("manifest.npy")).tobytes())
        layers = json.loads(archive.read("config.json"))["config"]["layers"]
    return json.loads(layers[-1]["config"]["content"])


@pytest.mark.parametrize("suffix", ["npz", pytest.param("keras", marks=pytest.mark.slow)])
def test_an_older_file_loses_its_hashes_however_it_is_written_again(suffix, sample, tmp_path):
    old = FORMAT_2 / f"linear.{suffix}"
    hashes, classifier = manifest_in(old.read_bytes())["seen"], bushu.load(old)
    classifier.export(tmp_path / "exported.npz")
    (tmp_path / "pickled").write_bytes(classifier.__reduce__()[1][0])
    if suffix == "keras":
        classifier.save(tmp_path / "saved.keras")
        classifier.model.save(tmp_path / "by-keras.keras")
    for path in tmp_path.iterdir():
        manifest = manifest_in(path.read_bytes())
        assert manifest["format"] == 3 and not any(str(h) in str(manifest) for h in hashes)
    copy = pickle.loads(pickle.dumps(classifier))
    np.testing.assert_array_equal(
        *(each.predict_proba(sample.texts) for each in (copy, classifier))
    )


def test_the_first_releases_pickle_loses_its_hashes_and_keeps_its_record():
    file = FORMAT_1 / "pickles" / "estimator.pickle.xz"
    old = pickle.loads(lzma.decompress(file.read_bytes())).classifier_
    seen = manifest_in(old.__reduce__()[1][0])["seen"]
    assert set(seen) == {"bitmap", "count", "limit"} and seen["count"] > 0


def test_evaluating_on_training_rows_says_so(small, sample, tmp_path, capsys):
    small.evaluate(
        sample.texts[160:], sample.labels[160:], report=tmp_path / "r.html", ui_lang="en"
    )
    assert re.search(r"trained on about [45]\d% of these texts", capsys.readouterr().err)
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
    assert "Classes kept" in said and re.search(r"model was trained on about [45]\d%", said)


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
