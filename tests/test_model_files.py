import io
import json
import os
import pickle
import zipfile

import keras
import numpy as np
import pytest
from conftest import AWKWARD

import bushu
from bushu.classify.formats import manifest
from bushu.classify.runtime import loading


def test_exporting_keeps_the_labels_and_nearly_the_scores(trained, sample, tmp_path):
    trained.export(tmp_path / "m.npz")
    small = bushu.load(tmp_path / "m.npz")
    full, exported = (each.predict_proba(sample.texts + AWKWARD) for each in (trained, small))
    assert np.mean(full.argmax(axis=1) == exported.argmax(axis=1)) >= 0.99
    assert np.abs(full - exported).max() < 0.05


def test_an_npz_holds_plain_arrays_and_eight_bit_tables(npz_file):
    with np.load(npz_file, allow_pickle=False) as arrays:
        assert {arrays[name].itemsize for name in ("embeddings", "ngram_scores", "counts")} == {1}


def test_pruning_meets_a_size_and_keeps_the_telling_ngrams(keras_file, npz_file, sample, tmp_path):
    trained, limit = bushu.load(keras_file), npz_file.stat().st_size - 15_000
    trained.export(tmp_path / "m.npz", max_bytes=limit)
    pruned = bushu.load(tmp_path / "m.npz")
    assert limit - 3000 < (tmp_path / "m.npz").stat().st_size <= limit
    assert len(pruned.encoder.ngrams) < len(trained.encoder.ngrams) * 0.6
    assert pruned.evaluate(sample.texts[200:], sample.labels[200:]).accuracy >= 0.85
    with pytest.raises(bushu.BushuError, match="needs over"):
        trained.export(tmp_path / "m.npz", max_bytes=1000)


@pytest.mark.backend
def test_the_way_from_npz_back_into_keras_keeps_the_scores(small, tmp_path):
    small.save(tmp_path / "back.keras")
    back = bushu.Classifier(keras.saving.load_model(tmp_path / "back.keras"))
    np.testing.assert_allclose(back.predict_proba(AWKWARD), small.predict_proba(AWKWARD), atol=1e-5)


@pytest.mark.parametrize("file", ["npz_file", "keras_file"])
def test_a_cut_off_file(file, request, tmp_path):
    whole = request.getfixturevalue(file)
    (tmp_path / whole.name).write_bytes(whole.read_bytes()[:-100])
    with pytest.raises(bushu.BushuError, match="cut off"):
        bushu.load(tmp_path / whole.name)


def test_foreign_files(tmp_path):
    np.savez(tmp_path / "other.npz", x=np.zeros(3))
    keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)]).save(tmp_path / "other.keras")
    (tmp_path / "table.csv").write_text("text,label\n")
    for path in tmp_path.iterdir():
        with pytest.raises(bushu.BushuError, match="not a bushu model"):
            bushu.load(path)


def test_a_newer_file_says_to_upgrade(npz_file, tmp_path, monkeypatch):
    classifier = bushu.load(npz_file)
    with monkeypatch.context() as newer:
        newer.setattr(manifest, "FORMAT", manifest.FORMAT + 1)
        classifier.save(tmp_path / "new.keras")
        classifier.export(tmp_path / "new.npz")
    for path in tmp_path.iterdir():
        with pytest.raises(bushu.BushuError, match="Upgrade bushu"):
            bushu.load(path)


def test_a_file_that_unpacks_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "MAX_NPZ_BYTES", 10_000)
    np.savez_compressed(tmp_path / "large.npz", manifest=np.zeros(20_000, np.uint8))
    with pytest.raises(bushu.BushuError, match="over the limit of 10,000"):
        bushu.load(tmp_path / "large.npz")


def test_a_full_disk_leaves_the_earlier_file_whole(small, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "m.npz").write_bytes(b"earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(bushu.BushuError, match="No space left"):
        small.export(tmp_path / "m.npz")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]


def rewritten(source, target, member, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return target


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("unsure_below", "0.7"),
        ("sizes", [32]),
        ("architecture", 3),
        ("bilingual", "no"),
        ("seen", ["a"]),
        ("task.labels", [0, 1]),
        ("task.labels", "ab"),
        ("task.name", "regression"),
        ("encoder.lang", None),
        ("encoder.alphabet", ["好"]),
        ("encoder.max_tokens", "many"),
        ("encoder.tokens", "word"),
        ("encoder.radicals", 0),
        ("encoder.folding", ["ab", "a"]),
    ],
)
def test_a_wrong_type_in_a_manifest_is_damage(npz_file, tmp_path, path, value):
    with np.load(npz_file) as file:
        arrays = dict(file)
    content = json.loads(arrays["manifest"].tobytes())
    *parents, key = path.split(".")
    (content[parents[0]] if parents else content)[key] = value
    arrays["manifest"] = np.frombuffer(json.dumps(content).encode(), np.uint8)
    np.savez(tmp_path / "m.npz", **arrays)
    with pytest.raises(bushu.BushuError, match="damaged"):
        bushu.load(tmp_path / "m.npz")


def test_weights_that_are_not_numbers_are_damage(keras_file, tmp_path):
    model = bushu.load(keras_file).model
    model.weights[-2].assign(model.weights[-2] * np.nan)
    model.save(tmp_path / "m.keras")
    with pytest.raises(bushu.BushuError, match="damaged"):
        bushu.load(tmp_path / "m.keras")


def test_a_file_that_needs_a_newer_keras_says_so(keras_file, tmp_path):
    def with_new_argument(config):
        return config.replace(b'"use_bias"', b'"invented_later": 1, "use_bias"')

    odd = rewritten(keras_file, tmp_path / "odd.keras", "config.json", with_new_argument)
    with pytest.raises(bushu.BushuError, match="damaged"):
        bushu.load(odd)
    newer = rewritten(
        odd, tmp_path / "newer.keras", "metadata.json", lambda _: b'{"keras_version": "3.99.0"}'
    )
    with pytest.raises(bushu.BushuError, match='pip install "keras>=3.99.0"'):
        bushu.load(newer)


def test_a_pickle_holds_a_model_file_with_exactly_the_same_scores(trained):
    (file,) = trained.__reduce__()[1]
    assert zipfile.is_zipfile(io.BytesIO(file))
    copy = pickle.loads(pickle.dumps(trained))
    np.testing.assert_array_equal(copy.predict_proba(AWKWARD), trained.predict_proba(AWKWARD))
