"""Pooling that honours the mask. These layers serve the ready-made models and are not public."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import keras
from keras import ops

from bushu.layers.aliases import Config, Shape, Tensor

# Loses every maximum, and is still finite in half precision.
EXCLUDED = -6e4


def presence(inputs: Tensor, mask: Tensor) -> Tensor:
    """Ones and zeros in the shape of `inputs`: a CPU is slow to broadcast along the last axis."""
    ones = ops.ones_like(inputs)
    return ones if mask is None else ones * ops.cast(mask, inputs.dtype)[..., None]


def neighbour(inputs: Tensor, offset: int) -> Tensor:
    """What stands `offset` tokens on. It wraps around, which `region_maxima` leaves out."""
    return ops.roll(inputs, -offset, axis=1) if offset else inputs


def region_maxima(
    candidate: Callable[[int], Tensor], real: Tensor, sizes: Sequence[int]
) -> list[Tensor]:
    """For each size, the maximum of `candidate(offset)` over the offsets that hold a token."""
    reach = max(sizes) // 2
    padded = ops.pad(real, [(0, 0), (reach, reach), (0, 0)])
    best = candidate(0)
    maxima = {1: best}
    for distance in range(1, reach + 1):
        for offset in (-distance, distance):
            present = padded[:, reach + offset : (offset - reach) or None]
            # A masked maximum whose gradient takes half the time of `where` and `maximum`.
            best = best + present * ops.relu(candidate(offset) - best)
        maxima[2 * distance + 1] = best
    return [maxima[size] * real for size in sizes]


@keras.saving.register_keras_serializable(package="bushu")
class MaskedPooling(keras.layers.Layer):
    """Reduce `(..., tokens, width)` to `(..., width)`. A text with no token gives zeros.

    Args:
        reduction: `max`, `sum`, `mean`, or `root` for the sum over the root of the count.
        scale: Multiplies the result.
    """

    _COUNT_POWERS = {"sum": 0.0, "root": 0.5, "mean": 1.0}

    def __init__(self, reduction: str, scale: float = 1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.reduction, self.scale = reduction, scale

    def call(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        real = presence(inputs[..., :1], mask)
        count = ops.sum(real, axis=-2)
        if self.reduction == "max":
            highest = ops.max(inputs + (1 - real) * EXCLUDED, axis=-2)
            return self.scale * ops.where(count > 0, highest, 0.0)
        divisor = ops.power(ops.maximum(count, 1.0), self._COUNT_POWERS[self.reduction])
        return self.scale * ops.sum(inputs * real, axis=-2) / divisor

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor = None) -> None:
        return None

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (*input_shape[:-2], input_shape[-1])

    def get_config(self) -> Config:
        return {**super().get_config(), "reduction": self.reduction, "scale": self.scale}


@keras.saving.register_keras_serializable(package="bushu")
class WindowPooling(keras.layers.Layer):
    """The maximum over each token's region, with no unit. Keeps the shape and the mask."""

    def __init__(self, region_size: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if region_size % 2 == 0:
            raise ValueError(f"A region has a middle, so its size is odd: got {region_size}.")
        self.region_size = region_size
        self.supports_masking = True

    def call(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        around = partial(neighbour, inputs)
        return region_maxima(around, presence(inputs, mask), [self.region_size])[0]

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape

    def get_config(self) -> Config:
        return {**super().get_config(), "region_size": self.region_size}


@keras.saving.register_keras_serializable(package="bushu")
class AttentionPooling(keras.layers.Layer):
    """A mean of `(batch, tokens, width)`, weighted by `softmax(tanh(xW + b) . context)`."""

    def build(self, input_shape: Shape) -> None:
        width = input_shape[-1]
        self.kernel = self.add_weight((width, width), name="kernel")
        self.bias = self.add_weight((width,), "zeros", name="bias")
        self.context = self.add_weight((width, 1), name="context")

    def call(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        real = presence(inputs[..., :1], mask)
        scores = ops.matmul(ops.tanh(ops.matmul(inputs, self.kernel) + self.bias), self.context)
        scores = ops.where(real > 0, scores, EXCLUDED)
        # Not `ops.softmax`, which warns whenever there is only one token.
        weights = ops.exp(scores - ops.logsumexp(scores, axis=1, keepdims=True))
        return ops.sum(inputs * weights * real, axis=1)

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor = None) -> None:
        return None

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], input_shape[2])


@keras.saving.register_keras_serializable(package="bushu")
class KMaxPooling(keras.layers.Layer):
    """Keep each channel's `k` highest values, in the order they came: `(batch, k, width)`."""

    def __init__(self, k: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.k = k

    def call(self, inputs: Tensor) -> Tensor:
        channels = ops.transpose(inputs, (0, 2, 1))
        # ReLU leaves many ties, which each backend would settle in its own way.
        order = ops.cast(ops.arange(inputs.shape[1]), inputs.dtype) * 1e-6
        places = ops.top_k(ops.stop_gradient(channels) - order, self.k)[1]
        kept = ops.take_along_axis(channels, ops.sort(places, axis=-1), axis=-1)
        return ops.transpose(kept, (0, 2, 1))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], self.k, input_shape[2])

    def get_config(self) -> Config:
        return {**super().get_config(), "k": self.k}


@keras.saving.register_keras_serializable(package="bushu")
class MaskedSum(keras.layers.Layer):
    """Add two tensors and keep the first one's mask, where Keras's `Add` would lose it."""

    def call(self, inputs: list[Tensor], mask: Tensor = None) -> Tensor:
        return inputs[0] + inputs[1]

    def compute_mask(self, inputs: list[Tensor], previous_mask: Tensor = None) -> Tensor:
        return None if previous_mask is None else previous_mask[0]

    def compute_output_shape(self, inputs_shape: list[Shape]) -> Shape:
        return inputs_shape[0]
