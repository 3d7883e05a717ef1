"""The models that Qiao et al. (2018) compare theirs with, each as its own paper builds it."""

from keras import layers

from bushu.layers.aliases import Tensor
from bushu.layers.baselines import (
    BagOfTokens,
    FixedLength,
    HalvingConv,
    OneHotConv,
    PeepholeCell,
    bidirectional,
)
from bushu.layers.pooling import KMaxPooling, MaskedPooling
from bushu.models.radical_paper import fasttext


def fasttext_bigram(tokens: Tensor, ids: int, classes: int, *, embedding: int = 10) -> Tensor:
    """Joulin et al. (2016). The bigrams come from the encoder."""
    return fasttext(tokens, ids, classes, embedding=embedding)


def ngrams(tokens: Tensor, ids: int, classes: int) -> Tensor:
    """Zhang et al. (2015): logistic regression on counts. The n-grams come from the encoder."""
    return BagOfTokens(ids, classes, tfidf=False)(tokens)


def ngrams_tfidf(tokens: Tensor, ids: int, classes: int) -> Tensor:
    return BagOfTokens(ids, classes, tfidf=True)(tokens)


def char_convnet(
    tokens: Tensor, ids: int, classes: int, *, length: int = 1014, filters: int = 256,
    dense: int = 1024,
) -> Tensor:  # fmt: skip
    """Zhang et al. (2015), the small network: six convolutions and three dense layers."""
    x = layers.MaxPooling1D(3)(OneHotConv(ids, filters, 7)(FixedLength(length)(tokens)))
    x = layers.MaxPooling1D(3)(layers.Conv1D(filters, 7, activation="relu")(x))
    for _ in range(4):
        x = layers.Conv1D(filters, 3, activation="relu")(x)
    x = layers.Flatten()(layers.MaxPooling1D(3)(x))
    for _ in range(2):
        x = layers.Dropout(0.5)(layers.Dense(dense, "relu")(x))
    return layers.Dense(classes)(x)


def char_crnn(
    tokens: Tensor, ids: int, classes: int, *, embedding: int = 8, filters: int = 128,
    units: int = 128,
) -> Tensor:  # fmt: skip
    """Xiao and Cho (2016), C2R1D128: two convolutions, then a bidirectional LSTM."""
    x = layers.Embedding(ids, embedding, "random_normal", mask_zero=True)(tokens)
    x = HalvingConv(filters, 3)(HalvingConv(filters, 5)(x))
    x = bidirectional(layers.LSTM, units, "reader")(layers.Dropout(0.5)(x))
    return layers.Dense(classes)(layers.Dropout(0.5)(x))


def vdcnn(
    tokens: Tensor, ids: int, classes: int, *, length: int = 1024, embedding: int = 16,
    filters: int = 64, blocks: int = 1, dense: int = 2048,
) -> Tensor:  # fmt: skip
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
    return layers.Dense(classes)(x)


def d_lstm(
    tokens: Tensor, ids: int, classes: int, *, embedding: int = 100, units: int = 100
) -> Tensor:
    """Yogatama et al. (2017): the mean of a peephole LSTM's outputs."""
    words = layers.Embedding(ids, embedding, mask_zero=True)(tokens)
    read = layers.RNN(PeepholeCell(units), return_sequences=True, name="reader")(words)
    return layers.Dense(classes)(MaskedPooling("mean")(read, mask=words._keras_mask))
