"""What the papers' baselines need and Keras lacks. These layers are not public."""

from typing import Any

import keras
from keras import ops

from bushu.layers.aliases import Config, Shape, Tensor
from bushu.layers.pooling import AttentionPooling, presence


def bidirectional(kind: type, units: int, name: str, **settings: Any) -> keras.layers.Layer:
    return keras.layers.Bidirectional(kind(units, name=name, **settings), name=name)


@keras.saving.register_keras_serializable(package="bushu")
class FixedLength(keras.layers.Layer):
    """Pad or cut ids `(batch, tokens)` to one length, so that a batch cannot change a score."""

    def __init__(self, length: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.length = length

    def call(self, ids: Tensor) -> Tensor:
        padded = ops.pad(ids, [(0, 0), (0, self.length)])
        return ops.reshape(padded[:, : self.length], (-1, self.length))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], self.length)

    def get_config(self) -> Config:
        return {**super().get_config(), "length": self.length}


@keras.saving.register_keras_serializable(package="bushu")
class OneHotConv(keras.layers.Layer):
    """A ReLU convolution over one-hot ids, done by look-ups: Chinese has thousands of them.

    Padding and unknown ids (0 and 1) are zero vectors.
    """

    def __init__(self, input_dim: int, filters: int, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.input_dim, self.filters, self.width = input_dim, filters, width

    def build(self, input_shape: Shape) -> None:
        initializer = keras.initializers.RandomNormal(stddev=0.05)
        shape = (self.width, self.input_dim, self.filters)
        self.kernel = self.add_weight(shape, initializer, name="kernel")
        self.bias = self.add_weight((self.filters,), "zeros", name="bias")

    def call(self, ids: Tensor) -> Tensor:
        total = self.bias
        for at in range(self.width):
            shifted = ids[:, at : (at + 1 - self.width) or None]
            vectors = ops.take(self.kernel[at], shifted, axis=0)
            total = total + vectors * ops.cast(shifted > 1, vectors.dtype)[..., None]
        return ops.relu(total)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], input_shape[1] - self.width + 1, self.filters)

    def get_config(self) -> Config:
        settings = ("input_dim", "filters", "width")
        return super().get_config() | {name: getattr(self, name) for name in settings}


@keras.saving.register_keras_serializable(package="bushu")
class HalvingConv(keras.layers.Layer):
    """A ReLU convolution, then a maximum over each pair of positions. It halves the mask too."""

    def __init__(self, filters: int, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.filters, self.width = filters, width

    def build(self, input_shape: Shape) -> None:
        self.kernel = self.add_weight((self.width, input_shape[-1], self.filters), name="kernel")
        self.bias = self.add_weight((self.filters,), "zeros", name="bias")

    def call(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        real = presence(inputs[..., :1], mask)
        features = ops.relu(ops.conv(inputs * real, self.kernel, padding="same") + self.bias)
        padded = ops.pad(features * real, [(0, 0), (0, 1), (0, 0)])
        return ops.maximum(padded[:, :-1:2], padded[:, 1::2])

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor = None) -> Tensor:
        return None if previous_mask is None else previous_mask[:, ::2]

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        length = None if input_shape[1] is None else (input_shape[1] + 1) // 2
        return (input_shape[0], length, self.filters)

    def get_config(self) -> Config:
        return {**super().get_config(), "filters": self.filters, "width": self.width}


@keras.saving.register_keras_serializable(package="bushu")
class PieceReader(keras.layers.Layer):
    """Cut a text into pieces and read each with a bidirectional GRU and attention.

    `(batch, tokens, width)` becomes `(batch, pieces, 2 * units)`, with empty pieces masked.
    """

    def __init__(self, piece_length: int, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.piece_length, self.units = piece_length, units
        self.reader = bidirectional(keras.layers.GRU, units, "piece_reader", return_sequences=True)
        self.attention = AttentionPooling()

    def build(self, input_shape: Shape) -> None:
        self.reader.build((None, self.piece_length, input_shape[-1]))
        self.attention.build((None, self.piece_length, 2 * self.units))

    def call(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        real = self._pieces(presence(inputs[..., :1], mask))[..., 0] > 0
        # cuDNN refuses a wholly masked row, so an empty piece reads its first position. The
        # attention then leaves that out.
        first = ops.cumsum(ops.ones_like(real, "int32"), axis=1) == 1
        states = self.reader(self._pieces(inputs), mask=ops.logical_or(real, first))
        vectors = self.attention(states, mask=real)
        return ops.reshape(vectors, (ops.shape(inputs)[0], -1, 2 * self.units))

    def _pieces(self, inputs: Tensor) -> Tensor:
        tokens = ops.shape(inputs)[1]
        count = (tokens - 1) // self.piece_length + 1
        # The smaller of the two, spelled so as to work on a number and on a tensor alike.
        length = (tokens + self.piece_length - abs(tokens - self.piece_length)) // 2
        padded = ops.pad(inputs, [(0, 0), (0, self.piece_length), (0, 0)])
        return ops.reshape(padded[:, : count * length], (-1, length, inputs.shape[-1]))

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor = None) -> Tensor:
        return None if previous_mask is None else previous_mask[:, :: self.piece_length]

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        count = None if input_shape[1] is None else (input_shape[1] - 1) // self.piece_length + 1
        return (input_shape[0], count, 2 * self.units)

    def get_config(self) -> Config:
        return {**super().get_config(), "piece_length": self.piece_length, "units": self.units}


@keras.saving.register_keras_serializable(package="bushu")
class PeepholeCell(keras.layers.Layer):
    """An LSTM cell whose gates also see the memory, as in Yogatama et al. (2017)."""

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = self.output_size = units
        self.state_size = [units, units]

    def build(self, input_shape: Shape) -> None:
        self.kernel = self.add_weight((input_shape[-1] + self.units, 4 * self.units), name="kernel")
        self.peepholes = self.add_weight((3, self.units, self.units), "zeros", name="peepholes")
        self.bias = self.add_weight((4 * self.units,), "zeros", name="bias")

    def call(self, inputs: Tensor, states: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        output, memory = states
        joined = ops.matmul(ops.concatenate([inputs, output], axis=-1), self.kernel) + self.bias
        input_gate, forget_gate, candidate, output_gate = ops.split(joined, 4, axis=-1)
        input_gate = ops.sigmoid(input_gate + ops.matmul(memory, self.peepholes[0]))
        forget_gate = ops.sigmoid(forget_gate + ops.matmul(memory, self.peepholes[1]))
        memory = forget_gate * memory + input_gate * ops.tanh(candidate)
        output = ops.sigmoid(output_gate + ops.matmul(memory, self.peepholes[2])) * ops.tanh(memory)
        return output, [output, memory]

    def get_config(self) -> Config:
        return {**super().get_config(), "units": self.units}


@keras.saving.register_keras_serializable(package="bushu")
class BagOfTokens(keras.layers.Layer):
    """A linear model over the counts of known ids: `(batch, tokens)` to `(batch, units)`.

    With `tfidf`, the counts are multiplied by `idf` and divided by the text's largest product,
    as in Zhang et al. (2015).
    """

    _COUNT_BITS = 14

    def __init__(self, input_dim: int, units: int, tfidf: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.input_dim, self.units, self.tfidf = input_dim, units, tfidf

    def build(self, input_shape: Shape) -> None:
        self.kernel = self.add_weight((self.input_dim, self.units), "zeros", name="kernel")
        self.bias = self.add_weight((self.units,), "zeros", name="bias")
        if self.tfidf:
            self.idf = self.add_weight((self.input_dim,), "ones", trainable=False, name="idf")

    def call(self, ids: Tensor) -> Tensor:
        ids = ops.sort(ids, axis=1)
        values = ops.cast(ids > 1, self.compute_dtype)
        if self.tfidf:
            values = values * ops.take(self.idf, ids, axis=0)
            largest = ops.max(values * self._running_counts(ids), axis=1, keepdims=True)
            values = values / ops.maximum(largest, 1e-6)
        return ops.sum(ops.take(self.kernel, ids, axis=0) * values[..., None], axis=1) + self.bias

    def _running_counts(self, ordered: Tensor) -> Tensor:
        """How often each id has come so far, by a binary search back along its run."""
        places = ops.cumsum(ops.ones_like(ordered), axis=1) - 1
        first = places
        for bit in reversed(range(self._COUNT_BITS)):
            earlier = ops.maximum(first - 2**bit, 0)
            same = ops.equal(ops.take_along_axis(ordered, earlier, axis=1), ordered)
            first = ops.where(same, earlier, first)
        return ops.cast(places - first + 1, self.compute_dtype)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], self.units)

    def get_config(self) -> Config:
        settings = ("input_dim", "units", "tfidf")
        return super().get_config() | {name: getattr(self, name) for name in settings}
