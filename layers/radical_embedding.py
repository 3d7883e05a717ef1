from functools import reduce
from typing import Any

import keras
from keras import ops

from bushu.layers.aliases import Config, Shape, Tensor

MODES = ("sequence", "sum")
_UNKNOWN_ID = 1


@keras.saving.register_keras_serializable(package="bushu")
class RadicalEmbedding(keras.layers.Layer):
    """Turn radical ids into vectors. Id 0 is padding: a zero vector, and masked.

    In the mode `sequence`, ids `(..., n)` become vectors `(..., n, output_dim)`, with a mask
    of `(..., n)`.

    In the mode `sum`, the last axis holds one character: its own id, then its components'.
    The result `(..., output_dim)` is its own vector plus the sum of the `k` components' vectors
    over `sqrt(k)`, with a mask of `(...)`. Id 1 stands for a character with no vector of its own.

    Args:
        input_dim: The number of ids, padding included.
        output_dim: The size of a vector.
        mode: `sequence` or `sum`.
        own_dropout: In the mode `sum`, the share of characters whose own id becomes 1 in
            training, which teaches the model to read a character by its parts.
        embeddings_initializer: By default uniform within `0.5 / output_dim`.
        seed: Seeds `own_dropout`.

    Example:
        >>> RadicalEmbedding(2000, 15)(keras.Input((None, 12), dtype="int32")).shape
        (None, None, 12, 15)
    """

    def __init__(
        self,
        input_dim: int,
        output_dim: int,
        mode: str = "sequence",
        own_dropout: float = 0.0,
        embeddings_initializer: Any = None,
        seed: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**{**kwargs, "autocast": False})
        if mode not in MODES:
            raise ValueError(f"Unknown mode {mode!r}. Choose one of {MODES}.")
        if not 0 <= own_dropout < 1 or (own_dropout and mode != "sum"):
            raise ValueError("own_dropout is from 0 to below 1, and needs the mode 'sum'.")
        self.input_dim, self.output_dim, self.mode = input_dim, output_dim, mode
        self.own_dropout, self.seed = own_dropout, seed
        self.embeddings_initializer = keras.initializers.get(
            embeddings_initializer
            or keras.initializers.RandomUniform(-0.5 / output_dim, 0.5 / output_dim)
        )
        if own_dropout:
            self.seed_generator = keras.random.SeedGenerator(seed)

    def build(self, input_shape: Shape) -> None:
        self.embeddings = self.add_weight(
            shape=(self.input_dim, self.output_dim),
            initializer=self.embeddings_initializer,
            name="embeddings",
        )

    def call(self, ids: Tensor, training: bool = False) -> Tensor:
        ids = ops.cast(ids, "int32")
        table = ops.pad(self.embeddings[1:], [(1, 0), (0, 0)])
        table = ops.cast(table, self.compute_dtype)
        if self.mode == "sequence":
            return ops.take(table, ids, axis=0)
        own, components = ids[..., 0], ids[..., 1:]
        if training and self.own_dropout:
            draw = keras.random.uniform(ops.shape(own), seed=self.seed_generator)
            own = ops.where(draw < self.own_dropout, ops.minimum(own, _UNKNOWN_ID), own)
        count = ops.sum(ops.cast(ops.not_equal(components, 0), self.compute_dtype), -1, True)
        parts = [ops.take(table, part, axis=0) for part in ops.unstack(components, axis=-1)]
        total = reduce(ops.add, parts) * ops.rsqrt(ops.maximum(count, 1.0))
        return ops.take(table, own, axis=0) + total

    def compute_mask(self, ids: Tensor, previous_mask: Tensor = None) -> Tensor:
        real = ops.not_equal(ids, 0)
        return real if self.mode == "sequence" else ops.any(real, axis=-1)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        kept = input_shape if self.mode == "sequence" else input_shape[:-1]
        return (*kept, self.output_dim)

    def get_config(self) -> Config:
        return {
            **super().get_config(),
            "input_dim": self.input_dim,
            "output_dim": self.output_dim,
            "mode": self.mode,
            "own_dropout": self.own_dropout,
            "embeddings_initializer": keras.initializers.serialize(self.embeddings_initializer),
            "seed": self.seed,
        }
