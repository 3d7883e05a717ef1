from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from bushu.layers.aliases import Config, Shape, Tensor


@keras.saving.register_keras_serializable(package="bushu")
class StridedCharConv(keras.layers.Layer):
    """Read a word with several convolutions, each followed by ReLU and a maximum over the word.

    `(..., positions, width)` becomes `(..., sum(filters))`. The mask loses its last axis too:
    a word is masked when all of its positions are. Masked positions count as zero vectors, and
    a window that holds nothing else takes no part in the maximum. The defaults are those of
    Ke and Hagiwara (2017), where stride 1 sees radicals and stride 3 whole characters.

    Args:
        widths: The positions that each convolution spans.
        strides: The step of each convolution.
        filters: The channels of each convolution; by default `50 * width / stride`.

    Example:
        >>> StridedCharConv()(keras.Input((None, 12, 15))).shape
        (None, None, 600)
    """

    def __init__(
        self,
        widths: Sequence[int] = (1, 2, 3, 3, 6, 9),
        strides: Sequence[int] = (1, 1, 1, 3, 3, 3),
        filters: Sequence[int] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if len(widths) != len(strides) or (filters is not None and len(filters) != len(widths)):
            raise ValueError("widths, strides and filters need one entry for each convolution.")
        if not widths or min(*widths, *strides, *(filters or ())) < 1:
            raise ValueError("widths, strides and filters must be positive.")
        self.widths, self.strides = tuple(widths), tuple(strides)
        self.filters = tuple(
            filters or (50 * width // step for width, step in zip(widths, strides, strict=True))
        )

    def build(self, input_shape: Shape) -> None:
        *_, positions, depth = input_shape
        if positions is not None and positions < max(self.widths):
            raise ValueError(f"A width of {max(self.widths)} exceeds the {positions} positions.")
        self.kernels, self.biases = [], []
        for index, (width, filters) in enumerate(zip(self.widths, self.filters, strict=True)):
            self.kernels.append(self.add_weight((width, depth, filters), name=f"kernel_{index}"))
            self.biases.append(self.add_weight((filters,), "zeros", name=f"bias_{index}"))

    def call(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        real = None if mask is None else ops.cast(mask, inputs.dtype)[..., None]
        inputs = inputs if real is None else inputs * real
        pooled = []
        for kernel, bias, stride in zip(self.kernels, self.biases, self.strides, strict=True):
            width, depth, filters = kernel.shape
            flat_kernel = ops.reshape(kernel, (width * depth, filters))
            features = ops.relu(ops.matmul(_windows(inputs, width, stride), flat_kernel) + bias)
            if real is not None:
                features = features * ops.max(_windows(real, width, stride), -1, keepdims=True)
            pooled.append(ops.max(features, axis=-2))
        return ops.concatenate(pooled, axis=-1)

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor = None) -> Tensor:
        return None if previous_mask is None else ops.any(previous_mask, axis=-1)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (*input_shape[:-2], sum(self.filters))

    def get_config(self) -> Config:
        return {
            **super().get_config(),
            "widths": list(self.widths),
            "strides": list(self.strides),
            "filters": list(self.filters),
        }


def _windows(inputs: Tensor, width: int, stride: int) -> Tensor:
    """Lay each window's vectors end to end: `(..., windows, width * depth)`."""
    shifted = [inputs[..., at : (at + 1 - width) or None : stride, :] for at in range(width)]
    return ops.concatenate(shifted, axis=-1)
