"""The default model's n-gram layers. They are not public.

Both take ids of the shape `(batch, tokens, kinds)`: 0 where there is no n-gram, and negative
where the text has had that n-gram before.
"""

from typing import Any

import keras
from keras import ops

from bushu.layers.aliases import Config, Shape, Tensor


@keras.saving.register_keras_serializable(package="bushu")
class NgramScores(keras.layers.Layer):
    """Sum the class scores of a text's distinct n-grams, over the root of its length.

    `with_frequencies` also stores how common each n-gram is, by which an export prunes them.
    """

    def __init__(
        self, input_dim: int, classes: int, with_frequencies: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.input_dim, self.classes, self.with_frequencies = input_dim, classes, with_frequencies

    def build(self, input_shape: Shape) -> None:
        self.scores = self.add_weight((self.input_dim, self.classes), "zeros", name="scores")
        self.bias = self.add_weight((self.classes,), "zeros", name="bias")
        if self.with_frequencies:
            shape = (self.input_dim,)
            self.frequencies = self.add_weight(shape, "ones", trainable=False, name="frequencies")

    def call(self, ids: Tensor) -> Tensor:
        scores = ops.take(self.scores, ops.maximum(ids, 0), axis=0)
        total = ops.sum(ops.where(ids[..., None] > 0, scores, 0.0), axis=(1, 2))
        length = ops.sum(ops.cast(ops.not_equal(ids[..., :1], 0), total.dtype), axis=1)
        return total * ops.rsqrt(ops.maximum(length, 1.0)) + self.bias

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], self.classes)

    def get_config(self) -> Config:
        settings = ("input_dim", "classes", "with_frequencies")
        return super().get_config() | {name: getattr(self, name) for name in settings}


@keras.saving.register_keras_serializable(package="bushu")
class ClassCounts(keras.layers.Layer):
    """Tell each position which classes its n-grams were met in.

    `counts` holds the training texts of each class that have each n-gram, and `balance` evens
    out the classes' sizes. The output is the log of the smoothed counts, less its mean,
    and then the log of their total: `(batch, tokens, kinds * (classes + 1))`.

    In training, pass each text's one-hot class as `own`. It is taken off the counts, so that a
    training text gets the counts it would get if it were new.
    """

    def __init__(
        self,
        input_dim: int,
        classes: int,
        min_count: float,
        smoothing: float,
        support_scale: float,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.input_dim, self.classes = input_dim, classes
        self.min_count, self.smoothing, self.support_scale = min_count, smoothing, support_scale

    def build(self, ids_shape: Shape) -> None:
        shape = (self.input_dim, self.classes)
        self.counts = self.add_weight(shape, "zeros", trainable=False, name="counts")
        self.balance = self.add_weight((self.classes,), "ones", trainable=False, name="balance")

    def call(self, ids: Tensor, own: Tensor = None) -> Tensor:
        # The classes come first, for a CPU is slow to reduce or broadcast along a short last axis.
        counts = ops.moveaxis(ops.take(self.counts, ops.abs(ids), axis=0), -1, 0)
        if own is not None:
            counts = ops.relu(counts - ops.transpose(own)[..., None, None])
        total = ops.sum(counts, axis=0, keepdims=True)
        enough = ops.cast(total > self.min_count - 0.5, total.dtype)
        logs = ops.log(counts * enough * self.balance[:, None, None, None] + self.smoothing)
        support = self.support_scale * ops.log(1 + total * enough)
        features = ops.moveaxis(ops.concatenate([logs - ops.mean(logs, 0, True), support]), 0, -1)
        batch, tokens, kinds = ops.shape(ids)
        return ops.reshape(features, (batch, tokens, kinds * (self.classes + 1)))

    def compute_output_shape(self, ids_shape: Shape) -> Shape:
        return (*ids_shape[:2], ids_shape[2] * (self.classes + 1))

    def get_config(self) -> Config:
        settings = ("input_dim", "classes", "min_count", "smoothing", "support_scale")
        return super().get_config() | {name: getattr(self, name) for name in settings}


@keras.saving.register_keras_serializable(package="bushu")
class NgramEvidence(ClassCounts):
    """The name of `ClassCounts` in files of format 1."""
