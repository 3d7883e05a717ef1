"""The models that Qiao et al. (2018) compare theirs with, each as its own paper builds it."""

from keras import layers

from bushu.layers.aliases import Tensor
from bushu.layers.baselines import (
    FixedLength,
    HalvingConv,
    OneHotConv,
    PeepholeCell,
    bidirectional,
)
from bushu.layers.pooling import KMaxPooling, MaskedPooling


def token_ids(tokens: Tensor, ids: int) -> Tensor:
    """A bag of n-grams has no backbone: its head reads the ids."""
    return tokens


def char_convnet(tokens: Tensor, ids: int, *, length: int, filters: int, dense: int) -> Tensor:
    """Zhang et al. (2015), the small network: six convolutions and three dense layers."""
    x = layers.MaxPooling1D(3)(OneHotConv(ids, filters, 7)(FixedLength(length)(tokens)))
    x = layers.MaxPooling1D(3)(layers.Conv1D(filters, 7, activation="relu")(x))
    for _ in range(4):
        x = layers.Conv1D(filters, 3, activation="relu")(x)
    x = layers.Flatten()(layers.MaxPooling1D(3)(x))
    for _ in range(2):
        x = layers.Dropout(0.5)(layers.Dense(dense, "relu")(x))
    return x


def char_crnn(tokens: Tensor, ids: int, *, embedding: int, filters: int, units: int) -> Tensor:
    """Xiao and Cho (2016), C2R1D128: two convolutions, then a bidirectional LSTM."""
    x = layers.Embedding(ids, embedding, "random_normal", mask_zero=True)(tokens)
    x = HalvingConv(filters, 3)(HalvingConv(filters, 5)(x))
    x = bidirectional(layers.LSTM, units, "reader")(layers.Dropout(0.5)(x))
    return layers.Dropout(0.5)(x)


def vdcnn(
    tokens: Tensor, ids: int, *, length: int, embedding: int, filters: int, blocks: int, dense: int
) -> Tensor:
    """Conneau et al. (2017), with no shortcuts. One block a level is depth 9, and two are 17."""
    if length < 57:
        raise ValueError("vdcnn keeps 8 of an eighth of its positions: length is at least 57.")
    x = layers.Embedding(ids, embedding)(FixedLength(length)(tokens))
    x = layers.Conv1D(filters, 3, padding="same")(x)
    for level in range(4):
        for _ in range(2 * blocks):
            x = layers.Conv1D(filters * 2**level, 3, padding="same", use_bias=False)(x)
            x = layers.ReLU()(layers.BatchNormalization(momentum=0.9)(x))
        x = (layers.MaxPooling1D(3, 2, "same") if level < 3 else KMaxPooling(8))(x)
    x = layers.Flatten()(x)
    for _ in range(2):
        x = layers.Dense(dense, "relu")(x)
    return x


def d_lstm(tokens: Tensor, ids: int, *, embedding: int, units: int) -> Tensor:
    """Yogatama et al. (2017): the mean of a peephole LSTM's outputs."""
    words = layers.Embedding(ids, embedding, mask_zero=True)(tokens)
    states = layers.RNN(PeepholeCell(units), return_sequences=True, name="reader")(words)
    return MaskedPooling("mean")(states, mask=words._keras_mask)
