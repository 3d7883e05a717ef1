"""The model of Ke and Hagiwara (2017), and their baselines.

Like every paper's backbone, each is a function from ids to a text's vector. Its keyword
arguments are the sizes that a user can set.
"""

import keras
from keras import layers

from bushu.classify.models.distinct_words import READER
from bushu.layers import HighwayLayer, RadicalEmbedding, StridedCharConv
from bushu.layers.aliases import Tensor
from bushu.layers.baselines import PieceReader, bidirectional
from bushu.layers.pooling import AttentionPooling, MaskedPooling


def radical(tokens: Tensor, ids: int, *, embedding: int, filters: int, units: int) -> Tensor:
    return _read(_radical_words(tokens, ids, embedding, filters), units)


def radical_highway(
    tokens: Tensor, ids: int, *, embedding: int, filters: int, units: int
) -> Tensor:
    return _read(HighwayLayer()(_radical_words(tokens, ids, embedding, filters)), units)


def char_cnn(tokens: Tensor, ids: int, *, embedding: int, filters: int, units: int) -> Tensor:
    widths = (1, 2, 3)
    convolutions = StridedCharConv(widths, (1, 1, 1), [filters * width for width in widths])
    return _read(convolutions(RadicalEmbedding(ids, embedding)(tokens)), units)


def word_lstm(tokens: Tensor, ids: int, *, embedding: int, units: int) -> Tensor:
    # The paper does not say where its ReLU goes. Here it stands where the other models have one.
    words = layers.ReLU()(layers.Embedding(ids, embedding, mask_zero=True)(tokens))
    return _read(words, units)


def hierarchical_attention(
    tokens: Tensor, ids: int, *, embedding: int, units: int, piece: int
) -> Tensor:
    pieces = PieceReader(piece, units)(layers.Embedding(ids, embedding, mask_zero=True)(tokens))
    states = bidirectional(layers.GRU, units, "reader", return_sequences=True)(pieces)
    return AttentionPooling()(states, mask=pieces._keras_mask)


def fasttext(tokens: Tensor, ids: int, *, embedding: int) -> Tensor:
    initializer = keras.initializers.RandomUniform(-1 / embedding, 1 / embedding)
    words = layers.Embedding(ids, embedding, initializer, mask_zero=True)(tokens)
    return MaskedPooling("mean")(words)


def _radical_words(tokens: Tensor, ids: int, embedding: int, filters: int) -> Tensor:
    convolutions = StridedCharConv(filters=[filters * span for span in (1, 2, 3, 1, 2, 3)])
    return convolutions(RadicalEmbedding(ids, embedding)(tokens))


def _read(words: Tensor, units: int) -> Tensor:
    return bidirectional(layers.LSTM, units, READER)(words)
