import functools

import keras
import numpy as np
import pytest
from conftest import AWKWARD

import bushu
from bushu.classify.formats.manifest import Manifest
from bushu.classify.models.assembly import build_model
from bushu.classify.models.distinct_words import DistinctWords
from bushu.classify.models.registry import MODELS
from bushu.classify.tasks import SingleLabel
from bushu.datasets.text.encoder import TextEncoder
from bushu.datasets.text.pipeline import Pipeline
from bushu.datasets.text.radicals import bundled_table

ARCHITECTURES = {name: each for name, each in MODELS.items() if not each.is_ensemble}

IDS = 2000


def dense(inputs, outputs):
    return (inputs + 1) * outputs


def bilstm(inputs, units):
    return 2 * 4 * dense(inputs + units, units)


def bigru(inputs, units):
    return 2 * 3 * (dense(inputs, units) + dense(units, units))


def vdcnn_level(inputs, filters):
    return 3 * (inputs + filters) * filters + 2 * 4 * filters


READER = bilstm(600, 150) + dense(300, 2)
REGION = "Embedding LocalContextUnit MaskedPooling Activation Dense"
# At 2,000 ids and two classes: the layers in order, and the parameters.
STRUCTURES = {
    "radical": ("RadicalEmbedding StridedCharConv Bidirectional Dense", 974_402),
    "radical-highway": (
        "RadicalEmbedding StridedCharConv HighwayLayer Bidirectional Dense",
        974_402 + 2 * dense(600, 600),
    ),
    "char-cnn": (
        "RadicalEmbedding StridedCharConv Bidirectional Dense",
        IDS * 15 + dense(15, 100) + dense(30, 200) + dense(45, 300) + READER,
    ),
    "word-lstm": ("Embedding ReLU Bidirectional Dense", IDS * 600 + READER),
    "hierarchical-attention": (
        "Embedding PieceReader Bidirectional AttentionPooling Dense",
        IDS * 600 + bigru(600, 150) + bigru(300, 150) + 2 * (dense(300, 300) + 300) + dense(300, 2),
    ),
    "fasttext": ("Embedding MaskedPooling Dense", IDS * 600 + dense(600, 2)),
    "region": (REGION, IDS * 128 * (1 + 7) + dense(128, 2)),
    "region-context-word": (REGION, IDS * 128 * (1 + 7) + dense(128, 2)),
    "region-multi": (REGION, IDS * 128 * (1 + 7) + dense(3 * 128, 2)),
    "region-scalar": (REGION, IDS * (128 + 7) + dense(128, 2)),
    "window-pool": (
        "Embedding WindowPooling MaskedPooling Activation Dense",
        IDS * 128 + dense(128, 2),
    ),
    "fasttext-bigram": ("Embedding MaskedPooling Dense", IDS * 10 + dense(10, 2)),
    "ngrams": ("BagOfTokens", dense(IDS, 2)),
    "ngrams-tfidf": ("BagOfTokens", dense(IDS, 2) + IDS),
    "char-convnet": (
        "FixedLength OneHotConv MaxPooling1D Conv1D MaxPooling1D " + "Conv1D " * 4
        + "MaxPooling1D Flatten Dense Dropout Dense Dropout Dense",
        dense(7 * IDS, 256) + dense(7 * 256, 256) + 4 * dense(3 * 256, 256)
        + dense(34 * 256, 1024) + dense(1024, 1024) + dense(1024, 2),
    ),
    "char-crnn": (
        "Embedding HalvingConv HalvingConv Dropout Bidirectional Dropout Dense",
        IDS * 8 + dense(5 * 8, 128) + dense(3 * 128, 128) + bilstm(128, 128) + dense(256, 2),
    ),
    "vdcnn": (
        "FixedLength Embedding Conv1D "
        + ("Conv1D BatchNormalization ReLU " * 2 + "MaxPooling1D ") * 3
        + "Conv1D BatchNormalization ReLU " * 2 + "KMaxPooling Flatten Dense Dense Dense",
        IDS * 16 + dense(3 * 16, 64) + vdcnn_level(64, 64) + vdcnn_level(64, 128)
        + vdcnn_level(128, 256) + vdcnn_level(256, 512)
        + dense(8 * 512, 2048) + dense(2048, 2048) + dense(2048, 2),
    ),
    "d-lstm": (
        "Embedding RNN MaskedPooling Dense",
        IDS * 100 + 4 * dense(200, 100) + 3 * 100 * 100 + dense(100, 2),
    ),
}  # fmt: skip
SMALL = {
    "radical": {"filters": 8, "units": 16},
    "radical-highway": {"filters": 8, "units": 16},
    "char-cnn": {"filters": 8, "units": 16},
    "word-lstm": {"embedding": 32, "units": 16},
    "hierarchical-attention": {"embedding": 32, "units": 16, "piece": 3},
    "char-convnet": {"length": 123, "filters": 32, "dense": 64},
    "char-crnn": {"filters": 16, "units": 16},
    "vdcnn": {"length": 64, "filters": 8, "dense": 32},
    "d-lstm": {"embedding": 16, "units": 16},
}


def blank_model(name, encoder=None, **sizes):
    vocabulary = tuple(map(str, range(IDS - 2)))
    encoder = encoder or TextEncoder("zh", "word", MODELS[name].encoder.layout, vocabulary)
    return build_model(Manifest(name, SingleLabel(("no", "yes")), encoder, sizes))


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_structure_and_parameters(name):
    model, (kinds, parameters) = blank_model(name), STRUCTURES[name]
    assert [type(layer).__name__ for layer in model.layers[1:-2]] == kinds.split()
    assert model.count_params() == parameters


def test_the_region_models_differ_in_their_units():
    names = ("region", "region-context-word", "region-multi", "region-scalar")
    units = [blank_model(name, embedding=2).get_layer("regions") for name in names]
    assert [(unit.form, unit.region_sizes) for unit in units] == [
        ("word-context", (7,)), ("context-word", (7,)), ("word-context", (3, 5, 7)),
        ("scalar", (7,)),
    ]  # fmt: skip


@pytest.mark.backend
@pytest.mark.parametrize("name", ["radical", "radical-highway", "word-lstm"])
def test_buckets_and_distinct_words_change_no_score(name):
    encoder = TextEncoder("zh", "word", MODELS[name].encoder.layout, radicals=bundled_table())
    segmented = [encoder.segment(text) for text in encoder.normalise(AWKWARD[:8])]
    encoder, rows = encoder.with_vocabulary(segmented), np.arange(8)
    model = blank_model(name, encoder, **SMALL[name])
    random = np.random.default_rng(0)
    model.set_weights([random.normal(0, 0.2, w.shape) for w in model.weights])
    plain = model.predict_on_batch(encoder.inputs(segmented, 40))
    assert plain.std(axis=0).min() > 0.003
    batches = Pipeline(encoder, segmented).batches(rows, rows, 8, seed=0, distinct_words=True)
    for inputs, chosen, _ in batches.as_numpy_iterator():
        quick = keras.ops.softmax(DistinctWords(model).predict_on_batch(inputs))
        np.testing.assert_allclose(keras.ops.convert_to_numpy(quick), plain[chosen], atol=1e-5)


@pytest.mark.backend
def test_a_text_shorter_than_a_piece_scores_as_if_padded_to_one():
    model = blank_model("hierarchical-attention", embedding=4, units=3, piece=6)
    tokens = np.array([[2, 3, 4, 0, 0, 0], [5, 6, 0, 0, 0, 0]])
    short, padded = (model.predict_on_batch({"tokens": tokens[:, :n]}) for n in (3, 6))
    assert abs(padded[0, 0] - padded[1, 0]) > 1e-5
    np.testing.assert_allclose(short, padded, atol=1e-6)


@pytest.mark.parametrize("name", ["word-lstm", "hierarchical-attention", "char-crnn"])
def test_no_recurrent_layer_meets_a_mask_that_cudnn_refuses(name, monkeypatch):
    """It wants each row to start with a token, and to have padding only at its end."""
    masks, call = [], keras.layers.Bidirectional.call

    @functools.wraps(call)
    def spy(self, sequences, initial_state=None, mask=None, training=None):
        masks.append(keras.ops.convert_to_numpy(mask).astype(int))
        return call(self, sequences, initial_state, mask, training)

    model = blank_model(name, **SMALL[name])
    model.run_eagerly = True
    monkeypatch.setattr(keras.layers.Bidirectional, "call", spy)
    bushu.Classifier(model).predict(["好", "", "很好，很好，很好"])
    assert masks and all(mask[:, 0].all() and (np.diff(mask) <= 0).all() for mask in masks)


def easy_task(rows):
    random = np.random.default_rng(rows)
    labels = random.choice(["好吃", "难喝"], rows).tolist()
    words = [
        [label, label, *random.choice(["今天", "我们", "这里", "外卖"], 2)] for label in labels
    ]
    return ["，".join(random.permutation(each)) for each in words], labels


@pytest.mark.slow
@pytest.mark.backend
@pytest.mark.parametrize("name", ARCHITECTURES)
def test_learns_saves_loads_and_ignores_padding(name, tmp_path):
    trained = bushu.train(
        *easy_task(160),
        model=name,
        sizes=SMALL.get(name),
        epochs=4 if ARCHITECTURES[name].learning_rate > 1e-4 else 10,
        verbose=False,
    )
    trained.save(tmp_path / "model.keras")
    loaded = bushu.Classifier(keras.saving.load_model(tmp_path / "model.keras"))
    texts, labels = easy_task(40)
    assert loaded.evaluate(texts, labels, verbose=False).accuracy >= 0.9
    segmented = [loaded.encoder.segment(text) for text in loaded.encoder.normalise(texts[:4])]
    more_padding = loaded.model.predict_on_batch(loaded.encoder.inputs(segmented, 67))
    np.testing.assert_allclose(more_padding, trained.predict_proba(texts)[:4], atol=1e-5)


@pytest.fixture(scope="module")
def by_character(sample):
    return bushu.train(
        sample.texts, sample.labels, model="fasttext", tokens="character",
        sizes={"embedding": 50}, epochs=12, verbose=False,
    )  # fmt: skip


def test_tokens_and_sizes_can_be_set(by_character):
    assert {len(token) for token in by_character.encoder.vocabulary} == {1}
    assert by_character.model.count_params() == by_character.encoder.id_count * 50 + dense(50, 2)


def test_a_text_past_500_tokens_is_flagged(by_character):
    flags = [p.flags for p in by_character.predict(["好" * 500, "好" * 501])]
    assert ["truncated" in each for each in flags] == [False, True]


def test_any_architecture_is_explained_but_not_exported(by_character, tmp_path):
    (explanation,) = by_character.explain(["今天太差了"])
    assert explanation.prediction.label == "negative"
    assert "差" in max(explanation.spans, key=lambda span: span.weight).text
    with pytest.raises(bushu.BushuError, match="Only radical-region.* can be exported"):
        by_character.export(tmp_path / "model.npz")


def test_fine_tuning_a_paper_model_keeps_what_it_knew(by_character, sample, tmp_path):
    by_character.save(tmp_path / "start.keras")
    texts, labels = ["甲乙", "甲丙", "丁戊", "丁己"], ["positive"] * 2 + ["negative"] * 2
    grown = bushu.train(texts, labels, start_from=tmp_path / "start.keras", epochs=1, verbose=False)
    assert "丁" in grown.encoder.vocabulary
    assert grown.evaluate(sample.texts, sample.labels, verbose=False).accuracy > 0.8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "bert"}, "Choose one of: 'radical-region', .*'radical',"),
        ({"model": "region", "sizes": {"units": 3}}, "It has: embedding=128, region=7"),
        ({"model": "region", "sizes": {"region": 4}}, "odd"),
        ({"tokens": "word"}, "reads characters"),
        ({"lang": "ko"}, "zh, ja, en"),
        ({"epochs": 0}, "at least 1"),
    ],
)
def test_wrong_options_are_named(sample, options, message):
    with pytest.raises(bushu.BushuError, match=message):
        bushu.train(sample.texts, sample.labels, verbose=False, **options)
