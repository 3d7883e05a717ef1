"""A researcher's path: an encoder, its dataset, a Keras model of one's own, and one file."""

import keras
import numpy as np
import pytest
from conftest import AWKWARD

import bushu
from bushu.datasets import TextEncoder
from bushu.layers import RadicalEmbedding, StridedCharConv


@pytest.fixture(scope="module")
def encoder(sample):
    return TextEncoder.fit(sample.texts[:200], model="radical")


def own_model(encoder, outputs=2, activation="softmax", length=None):
    tokens = keras.Input((length, 12), dtype="int32", name="tokens")
    parts = RadicalEmbedding(encoder.id_count, 16, embeddings_initializer="random_normal")(tokens)
    words = StridedCharConv((3, 6), (3, 3), (32, 32))(parts)
    pooled = (keras.layers.Flatten() if length else keras.layers.GlobalAveragePooling1D())(words)
    return keras.Model({"tokens": tokens}, keras.layers.Dense(outputs, activation)(pooled))


@pytest.mark.backend
def test_from_texts_to_a_file_that_bushu_opens(encoder, sample, tmp_path):
    keras.utils.set_random_seed(0)
    model, classes = own_model(encoder), np.array(sample.labels) == "positive"
    model.compile(keras.optimizers.Adam(0.02), "sparse_categorical_crossentropy")
    model.fit(encoder.dataset(sample.texts[:200], classes[:200], 50), epochs=12, verbose=0)
    bushu.Classifier.from_keras(model, encoder, ["negative", "positive"]).save(tmp_path / "m.keras")

    classifier, texts = bushu.load(tmp_path / "m.keras"), sample.texts[200:]
    assert classifier.architecture == "custom"
    assert classifier.evaluate(texts, sample.labels[200:]).accuracy >= 0.8
    direct = model.predict(encoder.dataset(texts), verbose=0)
    np.testing.assert_allclose(classifier.predict_proba(texts), direct, atol=1e-5)
    assert classifier.explain(["太差了"])[0].spans
    with pytest.raises(bushu.BushuError, match="model.fit"):
        bushu.train(texts, sample.labels[200:], start_from=tmp_path / "m.keras")


@pytest.mark.parametrize("model", ["radical-region", "char-cnn", "ngrams"])
def test_a_dataset_has_the_ids_that_encode_gives(model):
    texts = ["", *AWKWARD]
    encoder, met = TextEncoder.fit(texts[::2], model, lang="zh"), []
    batches = encoder.dataset(texts, range(len(texts)), batch_size=3)
    for inputs, rows in batches.as_numpy_iterator():
        for name, ids in encoder.encode([texts[row] for row in rows]).items():
            np.testing.assert_array_equal(inputs[name][:, : ids.shape[1]], ids)
            assert not inputs[name][:, ids.shape[1] :].any()
        met += rows.tolist()
    assert sorted(met) == list(range(len(texts)))
    assert [row for _, rows in batches.as_numpy_iterator() for row in rows] != met


def test_an_encoder_saves_and_loads(encoder, tmp_path):
    encoder.save(tmp_path / "encoder.json")
    loaded = TextEncoder.load(tmp_path / "encoder.json")
    np.testing.assert_equal(loaded.encode(AWKWARD), encoder.encode(AWKWARD))
    (tmp_path / "other.json").write_text("[1]")
    with pytest.raises(bushu.BushuError, match="not a saved encoder"):
        TextEncoder.load(tmp_path / "other.json")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"activation": None}, r'Dense\(2, "softmax"\)'),
        ({"outputs": 3}, "each of the 2 labels"),
        ({"length": 16}, "any length"),
    ],
)
def test_a_model_that_does_not_fit_is_refused(encoder, options, message):
    with pytest.raises(bushu.BushuError, match=message):
        bushu.Classifier.from_keras(own_model(encoder, **options), encoder, ["a", "b"])


def test_labels_as_targets_get_advice(encoder):
    with pytest.raises(bushu.BushuError, match="such as class ids"):
        encoder.dataset(["好", "差"], ["good", "bad"])
