"""The layer that makes a model file complete by itself."""

from typing import Any

import keras

from bushu.layers.aliases import Config, Shape, Tensor


@keras.saving.register_keras_serializable(package="bushu")
class Manifest(keras.layers.Layer):
    """Pass the input through, carrying the model's text encoder and labels as opaque JSON."""

    def __init__(self, content: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.content = content
        self.supports_masking = True

    def call(self, inputs: Tensor) -> Tensor:
        return inputs

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape

    def get_config(self) -> Config:
        return {**super().get_config(), "content": self.content}
