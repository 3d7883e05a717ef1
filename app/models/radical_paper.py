"""The model of Ke and Hagiwara (2017), and their baselines.

Like every paper's model, each is a function from ids to logits, whose keyword arguments are
the sizes that a user can set.
"""

import keras
from keras import layers

from bushu.layers import HighwayLayer, RadicalEmbedding, StridedCharConv
from bushu.layers.aliases import Tensor
from bushu.layers.baselines import PieceReader, bidirectional
from bushu.layers.pooling import AttentionPooling, MaskedPooling
from bushu.models.distinct_words import READER


def radical(
    tokens: Tensor, ids: int, classes: int, *, embedding: int = 15, filters: int = 50,
    units: int = 150,
) -> Tensor:  # fmt: skip
    return _read(_radical_words(tokens, ids, embedding, filters), units, classes)


def radical_highway(
    tokens: Tensor, ids: int, classes: int, *, embedding: int = 15, filters: int = 50,
    units: int = 150,
) -> Tensor:  # fmt: skip
    return _read(HighwayLayer()(_radical_words(tokens, ids, embedding, filters)), units, classes)


def char_cnn(
    tokens: Tensor, ids: int, classes: int, *, embedding: int = 15, filters: int = 100,
    units: int = 150,
) -> Tensor:  # fmt: skip
    widths = (1, 2, 3)
    convolutions = StridedCharConv(widths, (1, 1, 1), [filters * width for width in widths])
    return _read(convolutions(RadicalEmbedding(ids, embedding)(tokens)), units, classes)


def word_lstm(
    tokens: Tensor, ids: int, classes: int, *, embedding: int = 600, units: int = 150
) -> Tensor:
    # The paper does not say where its ReLU goes. Here it stands where the other models have one.
    words = layers.ReLU()(layers.Embedding(ids, embedding, mask_zero=True)(tokens))
    return _read(words, units, classes)


def hierarchical_attention(
    tokens: Tensor, ids: int, classes: int, *, embedding: int = 600, units: int = 150,
    piece: int = 100,
) -> Tensor:  # fmt: skip
    pieces = PieceReader(piece, units)(layers.Embedding(ids, embedding, mask_zero=True)(tokens))
    read = bidirectional(layers.GRU, units, "reader", return_sequences=True)(pieces)
    return layers.Dense(classes)(AttentionPooling()(read, mask=pieces._keras_mask))


def fasttext(tokens: Tensor, ids: int, classes: int, *, embedding: int = 600) -> Tensor:
    start = keras.initializers.RandomUniform(-1 / embedding, 1 / embedding)
    words = layers.Embedding(ids, embedding, start, mask_zero=True)(tokens)
    return layers.Dense(classes)(MaskedPooling("mean")(words))


def _radical_words(tokens: Tensor, ids: int, embedding: int, filters: int) -> Tensor:
    convolutions = StridedCharConv(filters=[filters * seen for seen in (1, 2, 3, 1, 2, 3)])
    return convolutions(RadicalEmbedding(ids, embedding)(tokens))


def _read(words: Tensor, units: int, classes: int) -> Tensor:
    document = bidirectional(layers.LSTM, units, READER)(words)
    return layers.Dense(classes, name="logits")(document)
