from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from bushu.layers.aliases import Config, Shape, Tensor
from bushu.layers.pooling import neighbour, presence, region_maxima

FORMS = ("word-context", "context-word", "scalar")


@keras.saving.register_keras_serializable(package="bushu")
class LocalContextUnit(keras.layers.Layer):
    """Give each token a vector for the region around it (Qiao et al., 2018).

    Every token has a unit `K`, with a column for each offset `t`. With `e` for the vectors, the
    region at `i` is a maximum over `t`, element by element:

    - `word-context`: `K[i][t] * e[i + t]`, the middle token acting on its neighbours;
    - `context-word`: `K[i + t][-t] * e[i]`, the neighbours acting on the middle token;
    - `scalar`: as `word-context`, with one number for each offset in place of a column.

    Vectors `(batch, tokens, width)` become `(batch, tokens, width * len(region_sizes))`. The
    mask is kept. A masked neighbour, or one past either end, takes no part in the maximum, and
    a masked token's region is zero.

    Args:
        region_sizes: One odd size or several. The smaller ones use the central columns of the
            same units.
        form: `word-context`, `context-word` or `scalar`.
        input_dim: The number of token ids. If given, the units are a table and the layer is
            called as `layer(vectors, ids)`. If not, a unit is a linear map of its token's
            vector and the layer is called as `layer(vectors)`.

    Example:
        >>> LocalContextUnit(region_sizes=(3, 5))(keras.Input((None, 8))).shape
        (None, None, 16)
    """

    def __init__(
        self,
        region_sizes: int | Sequence[int] = 7,
        form: str = "word-context",
        input_dim: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        sizes = (region_sizes,) if isinstance(region_sizes, int) else tuple(region_sizes)
        if not sizes or any(size < 1 or size % 2 == 0 for size in sizes):
            raise ValueError(f"A region has a middle, so its size is odd: got {region_sizes}.")
        if form not in FORMS:
            raise ValueError(f"Unknown form {form!r}. Choose one of {FORMS}.")
        self.region_sizes, self.form, self.input_dim = sizes, form, input_dim
        self.supports_masking = True

    def build(self, vectors_shape: Shape) -> None:
        width = vectors_shape[-1]
        unit_shape = (max(self.region_sizes), 1 if self.form == "scalar" else width)
        if self.input_dim is None:
            spread = keras.initializers.RandomUniform(-(width**-0.5), width**-0.5)
            self.kernel = self.add_weight((width, *unit_shape), spread, name="kernel")
            self.bias = self.add_weight(unit_shape, "ones", name="bias")
        else:
            around_one = keras.initializers.RandomUniform(0.5, 1.5)
            self.units = self.add_weight((self.input_dim, *unit_shape), around_one, name="units")

    def call(self, vectors: Tensor, ids: Tensor = None, vectors_mask: Tensor = None,
             mask: Tensor = None) -> Tensor:  # fmt: skip
        # Keras names the mask after its argument only when a call has several tensors.
        mask = mask if vectors_mask is None else vectors_mask
        columns = self._columns(vectors, ids)
        middle = len(columns) // 2

        def product(offset: int) -> Tensor:
            if self.form == "context-word":
                return neighbour(columns[middle - offset], offset) * vectors
            return columns[middle + offset] * neighbour(vectors, offset)

        regions = region_maxima(product, presence(vectors, mask), self.region_sizes)
        return ops.concatenate(regions, axis=-1)

    def _columns(self, vectors: Tensor, ids: Tensor) -> list[Tensor]:
        """Every token's unit, one `(batch, tokens, width or 1)` tensor for each offset."""
        if (ids is None) != (self.input_dim is None):
            raise ValueError("Pass ids with the vectors if, and only if, input_dim is set.")
        if ids is None:
            kernels = ops.unstack(ops.convert_to_tensor(self.kernel), axis=1)
            biases = ops.unstack(ops.convert_to_tensor(self.bias))
            return [
                ops.add(ops.matmul(vectors, kernel), bias)
                for kernel, bias in zip(kernels, biases, strict=True)
            ]
        units = ops.take(self.units, ops.cast(ids, "int32"), axis=0)
        return ops.unstack(units, num=max(self.region_sizes), axis=-2)

    def compute_output_shape(self, vectors_shape: Shape) -> Shape:
        return (*vectors_shape[:-1], vectors_shape[-1] * len(self.region_sizes))

    def get_config(self) -> Config:
        return {
            **super().get_config(),
            "region_sizes": list(self.region_sizes),
            "form": self.form,
            "input_dim": self.input_dim,
        }
