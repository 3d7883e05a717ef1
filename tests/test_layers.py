"""Each layer against its formula in plain NumPy, closely enough that backends agree to 1e-4."""

import keras
import numpy as np
import pytest
from keras import ops

from bushu.layers import HighwayLayer, LocalContextUnit, RadicalEmbedding, StridedCharConv
from bushu.layers.baselines import BagOfTokens, HalvingConv, OneHotConv, PeepholeCell
from bushu.layers.ngram_scores import ClassCounts, NgramScores
from bushu.layers.pooling import AttentionPooling, KMaxPooling, MaskedPooling, WindowPooling

pytestmark = pytest.mark.backend


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype("float32")


def randomised(layer, *inputs, **options):
    """The layer's output once it has random weights, and those weights."""
    inputs = [ops.convert_to_tensor(each) for each in inputs]
    options = {name: ops.convert_to_tensor(each) for name, each in options.items()}
    layer(*inputs, **options)
    weights = [normal(*w.shape, seed=at + 1) / 2 for at, w in enumerate(layer.weights)]
    layer.set_weights(weights)
    return ops.convert_to_numpy(layer(*inputs, **options)), weights


def assert_close(found, expected):
    np.testing.assert_allclose(ops.convert_to_numpy(found), expected, atol=4e-5)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def test_highway_gates_between_a_dense_layer_and_its_input():
    x = normal(2, 3, 4)
    found, (kernel, bias, gate_kernel, gate_bias) = randomised(HighwayLayer(), x)
    gate = sigmoid(x @ gate_kernel + gate_bias)
    assert_close(found, gate * np.maximum(x @ kernel + bias, 0) + (1 - gate) * x)


def test_embedding_in_sequence_gives_zero_vectors_for_padding():
    layer, ids = RadicalEmbedding(5, 3), np.array([[[2, 4, 0], [0, 0, 0]]], "int32")
    found, (table,) = randomised(layer, ids)
    assert_close(found, [[[table[2], table[4], np.zeros(3)], np.zeros((3, 3))]])
    assert_close(layer.compute_mask(ids), ids != 0)


def test_embedding_as_sum_adds_components_over_the_root_of_their_number():
    layer = RadicalEmbedding(6, 3, "sum")
    ids = np.array([[[2, 3, 4, 0], [1, 5, 0, 0], [4, 0, 0, 0], [0, 0, 0, 0]]], "int32")
    found, (e,) = randomised(layer, ids)
    assert_close(found, [[e[2] + (e[3] + e[4]) / 2**0.5, e[1] + e[5], e[4], np.zeros(3)]])
    assert_close(layer.compute_mask(ids), [[True, True, True, False]])


def test_own_dropout_swaps_in_the_unknown_vector_in_training_only():
    layer = RadicalEmbedding(4, 1, "sum", own_dropout=0.25, seed=1)
    ids = np.tile(np.array([[[2, 3], [0, 0]]], "int32"), (2000, 1, 1))
    layer.build(ids.shape)
    layer.set_weights([np.array([[7.0], [1.0], [2.0], [10.0]])])
    in_training = ops.convert_to_numpy(layer(ids, training=True))[..., 0]
    swapped = in_training[:, 0] < 11.5
    assert_close(in_training[:, 0], np.where(swapped, 1 + 10, 2 + 10))
    assert_close(in_training[:, 1], 0)
    assert swapped.mean() == pytest.approx(0.25, abs=0.04)
    assert_close(layer(ids)[:, 0, 0], 2 + 10)


@pytest.mark.parametrize("masked", [False, True])
def test_strided_convolutions_take_the_maximum_over_windows_that_hold_something(masked):
    x, real = normal(2, 3, 12, 4), np.ones((2, 3, 12), bool)
    if masked:
        real[0, 0, 2:], real[1, 2], real[0, 1, 4:6] = False, False, False
    layer = StridedCharConv(filters=[2] * 6)
    found, weights = randomised(layer, x, **({"mask": real} if masked else {}))
    expected = np.zeros((2, 3, 6, 2))
    for text, word, at in np.ndindex(2, 3, 6):
        width, stride = (1, 2, 3, 3, 6, 9)[at], (1, 1, 1, 3, 3, 3)[at]
        for start in range(0, 13 - width, stride):
            window = (text, word, slice(start, start + width))
            if real[window].any():
                value = np.tensordot(x[window] * real[window][:, None], weights[2 * at], 2)
                value += weights[2 * at + 1]
                expected[text, word, at] = np.maximum(expected[text, word, at], value)
    assert_close(found, expected.reshape(2, 3, 12))
    assert_close(layer.compute_mask(x, real), real.any(axis=-1))


@pytest.mark.parametrize("from_table", [True, False])
@pytest.mark.parametrize("form", ["word-context", "context-word", "scalar"])
def test_regions_of_several_sizes_share_one_set_of_units(form, from_table):
    ids = np.array([[3, 1, 2, 4, 2, 1], [2, 4, 3, 0, 0, 0]], "int32")
    e = normal(2, 6, 4)
    layer = LocalContextUnit((3, 5, 1), form, input_dim=5 if from_table else None)
    if from_table:
        found, (table,) = randomised(layer, e, ids, vectors_mask=ids > 0)
        units = table[ids]
    else:
        found, (kernel, bias) = randomised(layer, e, mask=ids > 0)
        units = np.einsum("btw,wrv->btrv", e, kernel) + bias
    assert units.shape == (2, 6, 5, 1 if form == "scalar" else 4)
    expected = np.zeros((2, 6, 3, 4))
    for b, i in np.argwhere(ids):
        for at, reach in enumerate((1, 2, 0)):
            offsets = [t for t in range(-reach, reach + 1) if 0 <= i + t < 6 and ids[b, i + t]]
            if form == "context-word":
                products = [units[b, i + t, 2 - t] * e[b, i] for t in offsets]
            else:
                products = [units[b, i, 2 + t] * e[b, i + t] for t in offsets]
            expected[b, i, at] = np.max(products, axis=0)
    assert_close(found, expected.reshape(2, 6, 12))


def test_the_four_layers_pass_masks_on_and_survive_saving(tmp_path):
    ids = keras.Input((None, 12), dtype="int32")
    words = StridedCharConv((2, 3), (1, 3), (3, 2))(RadicalEmbedding(9, 4)(ids))
    regions = LocalContextUnit((3, 5), "context-word")(HighwayLayer("tanh", -1.0)(words))
    model = keras.Model(ids, keras.layers.GlobalAveragePooling1D()(regions))
    model.set_weights([normal(*w.shape, seed=at) for at, w in enumerate(model.weights)])
    model.save(tmp_path / "layers.keras")
    reloaded = keras.saving.load_model(tmp_path / "layers.keras")
    text = np.random.default_rng(0).integers(0, 9, (1, 3, 12), "int32")
    padded = np.pad(text, [(0, 0), (0, 4), (0, 0)])
    np.testing.assert_allclose(
        reloaded.predict_on_batch(padded), model.predict_on_batch(text), rtol=1e-4, atol=1e-4
    )


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: LocalContextUnit(4), "odd"),
        (lambda: LocalContextUnit(3, "both"), "word-context"),
        (lambda: RadicalEmbedding(5, 3, "mean"), "sequence"),
        (lambda: StridedCharConv((1, 2), (1,)), "one entry"),
    ],
)
def test_wrong_settings_are_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


X = np.array([[[1, -4], [3, -2], [-2, -3], [9, 9]]], "float32")
REAL = np.array([[True, True, True, False]])


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        (lambda: MaskedPooling("max"), [3, -2]),
        (lambda: MaskedPooling("sum"), [2, -9]),
        (lambda: MaskedPooling("mean"), [2 / 3, -3]),
        (lambda: MaskedPooling("root", 0.5), [1 / 3**0.5, -4.5 / 3**0.5]),
        (lambda: WindowPooling(3), [[3, -2], [3, -2], [3, -2], [0, 0]]),
    ],
)
def test_pooling_leaves_padding_out(layer, expected):
    assert_close(layer()(X, mask=ops.convert_to_tensor(REAL)), [expected])


def test_k_max_pooling_keeps_the_order():
    assert_close(KMaxPooling(3)(X), [[[1, -2], [3, -3], [9, 9]]])


def test_attention_weighs_real_tokens():
    found, (kernel, bias, context) = randomised(AttentionPooling(), X, mask=REAL)
    weights = np.exp(np.tanh(X[0, :3] @ kernel + bias) @ context)
    assert_close(found[0], (X[0, :3] * weights).sum(axis=0) / weights.sum())


def test_halving_convolution():
    found, (kernel, bias) = randomised(HalvingConv(3, 3), X, mask=REAL)
    padded = np.pad(X[0, :3], [(1, 1), (0, 0)])
    each = [np.maximum(np.tensordot(padded[i : i + 3], kernel, 2) + bias, 0) for i in range(3)]
    assert_close(found[0], [np.maximum(each[0], each[1]), each[2]])


def test_one_hot_convolution():
    found, (kernel, bias) = randomised(OneHotConv(4, 3, 2), np.array([[2, 3, 1, 0]], "int32"))
    sums = np.array([kernel[0, 2] + kernel[1, 3], kernel[0, 3], np.zeros(3)])
    assert_close(found[0], np.maximum(sums + bias, 0))


def test_peephole_gates_see_the_memory():
    found, (kernel, peep, bias) = randomised(keras.layers.RNN(PeepholeCell(3)), X)
    h = c = np.zeros(3)
    for x in X[0]:
        i, f, g, o = np.split(np.append(x, h) @ kernel + bias, 4)
        c = sigmoid(f + c @ peep[1]) * c + sigmoid(i + c @ peep[0]) * np.tanh(g)
        h = sigmoid(o + c @ peep[2]) * np.tanh(c)
    assert_close(found[0], h)


def test_bag_of_tokens_divides_tfidf_by_its_largest():
    ids, layer = np.array([[3, 2, 3, 1, 3, 0]], "int32"), BagOfTokens(4, 1, tfidf=True)
    layer.build(ids.shape)
    layer.set_weights([np.array([[5], [5], [10], [100]]), np.ones(1), np.array([9, 9, 2, 1])])
    assert_close(layer(ids), [[(1 * 2 * 10 + 3 * 1 * 100) / 3 + 1]])


def test_ngram_scores_count_a_repeat_once():
    ids = np.array([[[2, 3], [-2, 0], [0, 0]]], "int32")
    found, (scores, bias) = randomised(NgramScores(4, 2), ids)
    assert_close(found[0], (scores[2] + scores[3]) / 2**0.5 + bias)


def test_evidence_hides_a_text_from_itself():
    ids, layer = np.array([[[2], [-3]]], "int32"), ClassCounts(4, 2, 2, 1.0, 0.5)
    layer.build(ids.shape)
    layer.set_weights([np.array([[0, 0], [0, 0], [4, 0], [1, 1]]), np.ones(2)])
    five, four, three = np.log([5, 4, 3]) / 2
    assert_close(layer(ids), [[[five, -five, five], [0, 0, three]]])
    own = np.array([[1, 0]], "float32")
    assert_close(layer(ids, own=own), [[[four, -four, four], [0, 0, 0]]])
