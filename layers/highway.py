from typing import Any

import keras
from keras import ops

from bushu.layers.aliases import Config, Shape, Tensor


@keras.saving.register_keras_serializable(package="bushu")
class HighwayLayer(keras.layers.Layer):
    """A gate between a dense layer and its input: `g * f(xW + b) + (1 - g) * x`.

    Keeps the shape `(..., width)` and the mask.

    Args:
        activation: `f`.
        gate_bias: Where the gate's bias starts. Below zero, the layer starts by carrying its
            input through.

    Example:
        >>> HighwayLayer()(keras.Input((None, 8))).shape
        (None, None, 8)
    """

    def __init__(self, activation: Any = "relu", gate_bias: float = -2.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.activation = keras.activations.get(activation)
        self.gate_bias = gate_bias
        self.supports_masking = True

    def build(self, input_shape: Shape) -> None:
        width = input_shape[-1]
        self.kernel = self.add_weight(shape=(width, width), name="kernel")
        self.bias = self.add_weight(shape=(width,), initializer="zeros", name="bias")
        self.gate_kernel = self.add_weight(shape=(width, width), name="gate_kernel")
        self.gate_offset = self.add_weight(
            shape=(width,),
            initializer=keras.initializers.Constant(self.gate_bias),
            name="gate_offset",
        )

    def call(self, inputs: Tensor) -> Tensor:
        transformed = self.activation(ops.matmul(inputs, self.kernel) + self.bias)
        gate = ops.sigmoid(ops.matmul(inputs, self.gate_kernel) + self.gate_offset)
        return inputs + gate * (transformed - inputs)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape

    def get_config(self) -> Config:
        return {
            **super().get_config(),
            "activation": keras.activations.serialize(self.activation),
            "gate_bias": self.gate_bias,
        }
