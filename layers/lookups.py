"""Table look-ups that serve the default model and the backbones. They are not public."""

from typing import Any

import keras
from keras import ops

from bushu.layers.aliases import Config, Shape, Tensor


@keras.saving.register_keras_serializable(package="bushu")
class PlaceVectors(keras.layers.Layer):
    """Put each of a batch's distinct `vectors` at its `positions`, where 0 is padding."""

    def call(self, inputs: list[Tensor], mask: Tensor = None) -> Tensor:
        vectors, positions = inputs
        return ops.take(vectors, positions, axis=0)

    def compute_mask(self, inputs: list[Tensor], previous_mask: Tensor = None) -> Tensor:
        return ops.not_equal(inputs[1], 0)

    def compute_output_shape(self, inputs_shape: list[Shape]) -> Shape:
        return (*inputs_shape[1], inputs_shape[0][-1])


@keras.saving.register_keras_serializable(package="bushu")
class LexiconVectors(keras.layers.Layer):
    """Sum the frozen vectors of a text's distinct n-grams, over the root of its length.

    Ids `(batch, tokens, kinds)` become `(batch, width)`. `rows` gives each id's row, and row 0
    is zeros. A vector is its row of `steps`, in 8 bits, times its scale.
    """

    def __init__(self, input_dim: int, row_count: int, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.input_dim, self.row_count, self.width = input_dim, row_count, width

    def build(self, input_shape: Shape) -> None:
        frozen = {"initializer": "zeros", "trainable": False}
        self.rows = self.add_weight((self.input_dim,), dtype="int32", name="rows", **frozen)
        shape = (self.row_count, self.width)
        self.steps = self.add_weight(shape, dtype="int8", name="steps", **frozen)
        self.scales = self.add_weight((self.row_count,), name="scales", **frozen)

    def call(self, ids: Tensor) -> Tensor:
        rows = ops.take(self.rows, ops.maximum(ids, 0))
        steps = ops.cast(ops.take(self.steps, rows, axis=0), self.compute_dtype)
        total = ops.einsum("btk,btkw->bw", ops.take(self.scales, rows), steps)
        length = ops.sum(ops.cast(ops.not_equal(ids[..., :1], 0), total.dtype), axis=1)
        return total * ops.rsqrt(ops.maximum(length, 1.0))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], self.width)

    def get_config(self) -> Config:
        settings = ("input_dim", "row_count", "width")
        return super().get_config() | {name: getattr(self, name) for name in settings}
