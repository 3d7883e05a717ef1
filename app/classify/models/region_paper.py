"""The models of Qiao et al. (2018): regions summed, then softsign."""

from collections.abc import Sequence

from keras import layers

from bushu.layers import LocalContextUnit
from bushu.layers.aliases import Tensor
from bushu.layers.pooling import MaskedPooling, WindowPooling


def region(tokens: Tensor, ids: int, *, embedding: int, region: int) -> Tensor:
    return _with_units(tokens, ids, embedding, [region], "word-context")


def region_context_word(tokens: Tensor, ids: int, *, embedding: int, region: int) -> Tensor:
    return _with_units(tokens, ids, embedding, [region], "context-word")


def region_multi(tokens: Tensor, ids: int, *, embedding: int, region: int) -> Tensor:
    """Every odd size from 3 to `region`."""
    sizes = [*range(3, region, 2), region]
    return _with_units(tokens, ids, embedding, sizes, "word-context")


def region_scalar(tokens: Tensor, ids: int, *, embedding: int, region: int) -> Tensor:
    return _with_units(tokens, ids, embedding, [region], "scalar")


def window_pool(tokens: Tensor, ids: int, *, embedding: int, region: int) -> Tensor:
    return _pooled(WindowPooling(region)(_embed(tokens, ids, embedding)))


def _with_units(
    tokens: Tensor, ids: int, embedding: int, sizes: Sequence[int], form: str
) -> Tensor:
    units = LocalContextUnit(sizes, form, input_dim=ids, name="regions")
    return _pooled(units(_embed(tokens, ids, embedding), tokens))


def _embed(tokens: Tensor, ids: int, embedding: int) -> Tensor:
    return layers.Embedding(ids, embedding, "glorot_uniform", mask_zero=True, name="words")(tokens)


def _pooled(regions: Tensor) -> Tensor:
    return layers.Activation("softsign")(MaskedPooling("sum")(regions))
