import numpy as np
import pytest
from conftest import AWKWARD, sample_path

import bushu
from bushu.console import Console
from bushu.datasets.examples import read_examples
from bushu.evaluation import log_loss
from bushu.runtime.model import softmax
from bushu.training import epochs
from bushu.training.api import blank_encoder, fit
from bushu.training.blend import fit_blend
from bushu.training.comparison import paired_test
from bushu.training.job import check_settings


@pytest.mark.backend
def test_the_default_model_learns(trained, sample):
    assert trained.evaluate(sample.texts[200:], sample.labels[200:]).accuracy >= 0.85


@pytest.mark.backend
def test_numpy_gives_the_scores_that_keras_gives(trained):
    in_keras = bushu.Classifier(trained.model)
    np.testing.assert_allclose(
        in_keras.predict_proba(AWKWARD), trained.predict_proba(AWKWARD), atol=1e-5
    )


def test_the_blend_finds_the_informative_model_and_calibrates_it():
    random = np.random.default_rng(0)
    truth = random.normal(0, 1.5, (20_000, 3))
    classes = (truth + random.gumbel(size=truth.shape)).argmax(axis=1)
    parts = {"overconfident": 4 * truth, "noise": random.normal(size=truth.shape)}
    blend = fit_blend(parts, classes, dict.fromkeys(parts, 1))
    assert blend.weights == pytest.approx({"overconfident": 0.25, "noise": 0}, abs=0.025)
    np.testing.assert_allclose(softmax(blend.logits(parts)), softmax(truth), atol=0.04)


def test_the_paired_test_is_mcnemars():
    assert paired_test(np.array([1] * 8 + [0]), np.array([1] * 2 + [0] * 7)) == 2 / 2**6


@pytest.mark.slow
@pytest.mark.backend
def test_the_same_seed_gives_the_same_model(trained, sample):
    def scores(seed):
        texts, labels = sample.texts[:200], sample.labels[:200]
        return bushu.train(texts, labels, epochs=1, seed=seed).predict_proba(AWKWARD)

    np.testing.assert_array_equal(scores(0), trained.predict_proba(AWKWARD))
    assert np.abs(scores(1) - trained.predict_proba(AWKWARD)).max() > 1e-3


@pytest.mark.slow
@pytest.mark.parametrize("model", ["radical-region", "fasttext"])
def test_an_interruption_keeps_the_best_epoch_so_far(sample, monkeypatch, model):
    run_epoch, calls = epochs.Clock.run_epoch, []

    def interrupted_in_the_third(*arguments):
        calls.append(1)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return run_epoch(*arguments)

    monkeypatch.setattr(epochs.Clock, "run_epoch", interrupted_in_the_third)
    outcome = fit(sample, check_settings(model), Console(False))
    held = sample.take(outcome.held_rows)
    scores = bushu.Classifier(outcome.model).predict_proba(held.texts)
    assert outcome.interrupted and len(outcome.curve) == 2
    assert log_loss(scores, np.unique(held.labels, return_inverse=True)[1]) == pytest.approx(
        outcome.curve[outcome.best_epoch - 1].held_out_loss, abs=1e-4
    )


@pytest.mark.slow
def test_a_time_limit_stops_a_run_and_marks_it(sample):
    outcome = fit(sample, check_settings("fasttext", max_minutes=1e-6), Console(False))
    assert outcome.timed_out and len(outcome.curve) == 1


@pytest.mark.slow
@pytest.mark.parametrize("lang", ["ja", "en"])
def test_fifty_rows_are_enough_to_train_on(lang):
    rows = read_examples(sample_path(lang)).take(range(50))
    classifier = bushu.train(rows.texts, rows.labels, epochs=1)
    assert classifier.encoder.lang == lang
    assert classifier.evaluate(rows.texts, rows.labels).accuracy > 0.9


@pytest.mark.slow
def test_two_hundred_classes(tmp_path):
    random = np.random.default_rng(0)
    labels = np.repeat(range(200), 5)
    texts = [
        "".join(map(chr, 0x4E00 + np.append(random.integers(400, 440, 3), [n, n + 200])))
        for n in labels
    ]
    bushu.train(texts[::5] + texts[1::5] + texts[2::5], [*range(200)] * 3, epochs=1).export(
        tmp_path / "m.npz"
    )
    assert bushu.load(tmp_path / "m.npz").evaluate(texts[4::5], range(200)).accuracy > 0.95


@pytest.mark.slow
def test_a_much_repeated_text_takes_its_commonest_label(sample, capsys):
    texts = sample.texts + ["无"] * 60
    labels = sample.labels + ["none"] * 58 + ["negative"] * 2
    assert bushu.train(texts, labels, epochs=1).predict(["无"])[0].label == "none"
    assert "That leaves out 'none'" in capsys.readouterr().err


@pytest.mark.slow
def test_going_on_from_a_model_with_its_labels_renamed(npz_file, sample):
    texts = [
        "镜头很好，满意",
        "屏幕很好，推荐",
        "电池很快，喜欢",
        "镜头太差，失望",
        "屏幕太差",
        "电池太慢，差评",
    ]
    grown = bushu.train(texts * 2, (["A"] * 3 + ["B"] * 3) * 2, start_from=npz_file, epochs=1)
    renamed = [{"positive": "A", "negative": "B"}[label] for label in sample.labels[200:]]
    assert grown.evaluate(sample.texts[200:], renamed).accuracy >= 0.85
    assert set(grown.encoder.vocabulary) > set(bushu.load(npz_file).encoder.vocabulary)


@pytest.mark.slow
def test_going_on_from_a_model_with_other_classes(keras_file, sample, capsys):
    topics = ["房" if "房" in text else "吃" if "吃" in text else "别的" for text in sample.texts]
    grown = bushu.train(sample.texts[50:], topics[50:], start_from=keras_file, epochs=1)
    assert "learning them anew" in capsys.readouterr().err
    assert grown.evaluate(sample.texts[:50], topics[:50]).accuracy >= 0.85


@pytest.mark.slow
@pytest.mark.backend
def test_pretraining_beats_frequencies_and_feeds_training(sample, tmp_path):
    result = bushu.pretrain(sample.texts, tmp_path / "start.keras", epochs=3)
    assert result.loss < result.frequency_loss - 0.3
    assert result.accuracy > result.frequency_accuracy
    with pytest.raises(bushu.BushuError, match="no labels yet"):
        bushu.load(tmp_path / "start.keras")
    start = tmp_path / "start.keras"
    classifier = bushu.train(sample.texts[:200], sample.labels[:200], start_from=start, epochs=1)
    assert classifier.evaluate(sample.texts[200:], sample.labels[200:]).accuracy >= 0.85


@pytest.mark.slow
def test_a_comparison_goes_on_where_it_stopped(sample, tmp_path, capsys):
    def compare(*models, epochs=2):
        output = tmp_path / "models.csv"
        return bushu.compare(sample_path("zh"), models=models, epochs=epochs, output=output)

    first = compare("ngrams")
    capsys.readouterr()
    both = compare("ngrams", "fasttext-bigram").set_index("model")
    assert capsys.readouterr().err.count("Training ") == 1
    assert both.seconds["ngrams"] == first.seconds[0]
    assert both.parameters["ngrams"] == 2 * both.vocabulary["ngrams"] + 2
    assert both.accuracy.is_monotonic_decreasing and both.p_value.iloc[0] == 1
    assert (tmp_path / "models.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "models.csv").read_text("utf-8-sig").startswith("model,accuracy,")
    compare("ngrams", epochs=1)
    assert "already done" not in capsys.readouterr().err


@pytest.mark.slow
def test_scikit_learn(sample):
    import pickle

    from sklearn.model_selection import GridSearchCV, cross_val_score
    from sklearn.pipeline import Pipeline

    from bushu.sklearn import BushuClassifier

    numbers = np.where(np.array(sample.labels) == "positive", 10, 9)
    pipeline = Pipeline([("bushu", BushuClassifier("ngrams", epochs=1))])
    assert cross_val_score(pipeline, sample.texts, numbers == 10, cv=2).min() > 0.65
    search = GridSearchCV(pipeline, {"bushu__model": ["radical-region"]}, cv=2, error_score="raise")
    fitted = pickle.loads(pickle.dumps(search.fit(sample.texts, numbers).best_estimator_))
    texts = ["非常满意，很好", "太差了，很失望"]
    assert fitted.predict(texts).tolist() == [10, 9]
    assert fitted.predict_proba(texts).argmax(axis=1).tolist() == [1, 0]


@pytest.mark.slow
def test_scikit_learn_warns_of_a_class_that_it_cannot_give(sample):
    from bushu.sklearn import BushuClassifier

    labels = ["Positive"] * 3 + sample.labels[3:]
    with pytest.warns(UserWarning, match="never be predicted: 'Positive'"):
        fitted = BushuClassifier("ngrams", epochs=1, tokens="character").fit(sample.texts, labels)
    assert set(fitted.predict(sample.texts)) == {"positive", "negative"}


@pytest.mark.parametrize(
    ("options", "message"),
    [({"epochs": 1.0}, "whole number"), ({"seed": "1"}, "whole"), ({"start_from": []}, "path")],
)
def test_an_option_of_the_wrong_kind_gets_advice(sample, options, message):
    with pytest.raises(bushu.BushuError, match=message):
        bushu.train(sample.texts, sample.labels, **options)


def test_going_on_in_chinese_from_a_japanese_model_folds_the_scripts():
    settings = check_settings(lang="zh", start_from="ja-sentiment")
    assert blank_encoder(["不错"], settings).normalise(["不錯"]) == ["不错"]
