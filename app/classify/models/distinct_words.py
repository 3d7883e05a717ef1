"""A quicker way to train the models that read word vectors with an LSTM."""

from typing import Any

import keras
from keras import ops

from bushu.layers.aliases import Tensor

READER = "word_reader"


class DistinctWords(keras.Model):
    """Gives a model's logits, working out each distinct word of a batch only once.

    That covers the word's vector and its product with the LSTM's input kernel, which together
    are most of the work. It shares the model's weights, and serves training only.
    """

    def __init__(self, model: keras.Model, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        reader = model.get_layer(READER)
        self.word_layers = model.layers[1 : model.layers.index(reader)]
        self.directions = [
            keras.layers.RNN(
                _ProjectedCell(lstm.cell), go_backwards=lstm.go_backwards, name=lstm.name
            )
            for lstm in (reader.forward_layer, reader.backward_layer)
        ]
        for direction in self.directions:
            direction.build((None, None, 4 * reader.forward_layer.units))
        self.output_layer = model.get_layer("logits")
        self.built = True

    def call(self, inputs: dict[str, Tensor]) -> Tensor:
        words, positions = inputs["words"], inputs["positions"]
        for layer in self.word_layers:
            words = layer(words)
        ends = [
            direction(ops.take(direction.cell.project(words), positions, 0), mask=positions > 0)
            for direction in self.directions
        ]
        return self.output_layer(ops.concatenate(ends, axis=-1))


class _ProjectedCell(keras.layers.Layer):
    """An LSTM cell's step, for inputs that `project` has already been applied to."""

    def __init__(self, lstm: keras.layers.LSTMCell) -> None:
        super().__init__()
        self.lstm, self.state_size, self.output_size = lstm, lstm.state_size, lstm.units
        self.built = True

    def project(self, words: Tensor) -> Tensor:
        return ops.matmul(words, self.lstm.kernel) + self.lstm.bias

    def call(self, projected: Tensor, states: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        output, memory = states
        gates = projected + ops.matmul(output, self.lstm.recurrent_kernel)
        input_gate, forget_gate, candidate, output_gate = ops.split(gates, 4, axis=-1)
        memory = ops.sigmoid(forget_gate) * memory + ops.sigmoid(input_gate) * ops.tanh(candidate)
        output = ops.sigmoid(output_gate) * ops.tanh(memory)
        return output, [output, memory]
