import random
import re
import threading

import numpy as np
import pytest
from conftest import AWKWARD, sample_path

import bushu
from bushu.classify.experiments.statistics import paired_test
from bushu.classify.tasks import SingleLabel
from bushu.classify.training.corpus import starting_point
from bushu.classify.training.ensemble_weights import fit_ensemble_weights
from bushu.classify.training.run import fit
from bushu.classify.training.settings import check_settings
from bushu.core.progress import Monitor
from bushu.tables.examples import read_examples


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
    rng = np.random.default_rng(0)
    truth = rng.normal(0, 1.5, (20_000, 3))
    classes = (truth + rng.gumbel(size=truth.shape)).argmax(axis=1)
    parts = {"overconfident": 4 * truth, "noise": rng.normal(size=truth.shape)}
    task = SingleLabel(("a", "b", "c"))
    blend = fit_ensemble_weights(task, parts, np.eye(3)[classes], dict.fromkeys(parts, 1))
    np.testing.assert_allclose(list(blend.weights.values()), [[0.25] * 3, [0] * 3], atol=0.025)
    np.testing.assert_allclose(
        task.probabilities(blend.logits(parts)), task.probabilities(truth), atol=0.04
    )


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
def test_cancelling_from_another_thread_keeps_the_best_epoch_so_far(sample, model):
    cancel, kinds = threading.Event(), []

    def listen(event):
        kinds.append(event.kind)
        if kinds.count("epoch") == 2:
            other = threading.Thread(target=cancel.set)
            other.start()
            other.join()

    outcome = fit(sample, check_settings(model), Monitor(on_event=listen, cancel=cancel))
    validation, task = sample.take(outcome.validation_rows), outcome.scorer.manifest.task
    scores = bushu.Classifier(outcome.scorer).predict_proba(validation.texts)
    assert outcome.interrupted and "interrupted" in kinds and len(outcome.curve) == 2
    assert task.loss(scores, task.targets(validation.labels)) == pytest.approx(
        outcome.curve[outcome.best_epoch - 1].validation_loss, abs=1e-4
    )


def test_cancelling_before_any_result_is_an_error_and_writes_nothing(sample, tmp_path):
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(bushu.BushuError, match="cancelled"):
        bushu.train(sample.texts, sample.labels, cancel=cancel, output=tmp_path / "m.npz")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
@pytest.mark.parametrize("model", ["radical-region", "word-lstm"])
def test_training_leaves_the_callers_random_numbers_alone(sample, model):
    random.seed(5)
    np.random.seed(5)
    expected = random.Random(5).random(), np.random.RandomState(5).rand()
    sizes = {"embedding": 4}
    bushu.train(sample.texts[:40], sample.labels[:40], model=model, sizes=sizes, epochs=1)
    assert (random.random(), np.random.rand()) == expected


@pytest.mark.slow
def test_a_class_that_is_mostly_missed_is_named_beside_the_majority(sample, capsys):
    labels = ["rare" if at % 24 == 0 else "usual" for at in range(240)]
    bushu.train(sample.texts, labels, epochs=1)
    said = capsys.readouterr().err
    assert "Always giving 'usual' would get 95.8%" in said and "most rows of 'rare'" in said


@pytest.mark.slow
def test_english_is_familiar_to_a_model_that_learnt_much_of_it(sample):
    english = read_examples(sample_path("en"))
    texts, labels = sample.texts[:99] + english.texts[:99], sample.labels[:99] + english.labels[:99]
    classifier = bushu.train(texts, labels, epochs=1)
    assert classifier.encoder.lang == "zh"
    assert not any("unfamiliar" in each.flags for each in classifier.predict(english.texts[99:]))


@pytest.mark.slow
def test_a_time_limit_stops_a_run_and_marks_it(sample):
    outcome = fit(sample, check_settings("fasttext", max_minutes=1e-6), Monitor())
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
    rng = np.random.default_rng(0)
    labels = np.repeat(range(200), 5)
    texts = [
        "".join(map(chr, 0x4E00 + np.append(rng.integers(400, 440, 3), [n, n + 200])))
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
def test_fine_tuning_a_model_with_its_labels_renamed(npz_file, sample):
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
def test_fine_tuning_a_model_with_other_classes(keras_file, sample, capsys):
    topics = ["房" if "房" in text else "吃" if "吃" in text else "别的" for text in sample.texts]
    grown = bushu.train(sample.texts[50:], topics[50:], start_from=keras_file, epochs=1)
    assert "learning them anew" in capsys.readouterr().err
    assert grown.evaluate(sample.texts[:50], topics[:50]).accuracy >= 0.85


@pytest.mark.slow
@pytest.mark.backend
def test_pretraining_beats_frequencies_and_feeds_training(sample, tmp_path):
    import keras

    result = bushu.pretrain(sample.texts, tmp_path / "start.keras", epochs=3, seed=1)
    assert result.loss < result.frequency_loss - 0.3
    assert result.accuracy > result.frequency_accuracy
    with pytest.raises(bushu.BushuError, match="no labels yet"):
        bushu.load(tmp_path / "start.keras")
    start = tmp_path / "start.keras"
    classifier = bushu.train(sample.texts[:200], sample.labels[:200], start_from=start, epochs=1)
    # Fine-tuning moves the weights a little. Fresh ones would not resemble these at all.
    for layer in ("characters", "regions", "features"):
        before = keras.saving.load_model(start).get_layer(layer).get_weights()[0]
        after = classifier.model.get_layer(layer).get_weights()[0][: len(before)]
        assert np.corrcoef(before.ravel(), after.ravel())[0, 1] > 0.8
    assert classifier.evaluate(sample.texts[200:], sample.labels[200:]).accuracy >= 0.85


@pytest.mark.slow
def test_a_comparison_resumes(sample, tmp_path, capsys):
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


def test_a_failed_fit_leaves_the_estimator_unfitted():
    from sklearn.exceptions import NotFittedError

    from bushu.sklearn import BushuClassifier

    estimator = BushuClassifier()
    with pytest.raises(bushu.BushuError):
        estimator.fit(["好", "差"], ["a", "a"])
    with pytest.raises(NotFittedError):
        estimator.predict(["好"])


@pytest.mark.parametrize(
    ("options", "message"),
    [({"epochs": 1.0}, "whole number"), ({"seed": "1"}, "whole"), ({"start_from": []}, "path")],
)
def test_an_option_of_the_wrong_kind_gets_advice(sample, options, message):
    with pytest.raises(bushu.BushuError, match=message):
        bushu.train(sample.texts, sample.labels, **options)


def test_fine_tuning_in_chinese_from_a_japanese_model_folds_the_scripts():
    settings = check_settings(lang="zh", start_from="ja-sentiment")
    assert starting_point(["不错"], settings)[0].normalise(["不錯"]) == ["不错"]


def test_the_summary_gives_an_interval_or_says_that_the_rows_are_too_few(sample, capsys):
    bushu.train(sample.texts[:60], sample.labels[:60], model="linear", backbone="none")
    assert re.search(r"On 60 validation rows: .*% \(95%: .*% to .*%\)", capsys.readouterr().err)
    for labels in (sample.labels[:20], [f"class {row // 3}" for row in range(90)]):
        bushu.train(sample.texts[: len(labels)], labels, model="linear", backbone="none")
        said = capsys.readouterr().err
        assert "too few rows to tell" in said and "accuracy" not in said
