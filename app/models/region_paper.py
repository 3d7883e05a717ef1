"""The models of Qiao et al. (2018): regions summed, then softsign, then a dense layer."""

from collections.abc import Sequence

from keras import layers

from bushu.layers import LocalContextUnit
from bushu.layers.aliases import Tensor
from bushu.layers.pooling import MaskedPooling, WindowPooling


def region(
    tokens: Tensor, ids: int, classes: int, *, embedding: int = 128, region: int = 7
) -> Tensor:
    return _with_units(tokens, ids, classes, embedding, [region], "word-context")


def region_context_word(
    tokens: Tensor, ids: int, classes: int, *, embedding: int = 128, region: int = 7
) -> Tensor:
    return _with_units(tokens, ids, classes, embedding, [region], "context-word")


def region_multi(
    tokens: Tensor, ids: int, classes: int, *, embedding: int = 128, region: int = 7
) -> Tensor:
    """Every odd size from 3 to `region`."""
    sizes = [*range(3, region, 2), region]
    return _with_units(tokens, ids, classes, embedding, sizes, "word-context")


def region_scalar(
    tokens: Tensor, ids: int, classes: int, *, embedding: int = 128, region: int = 7
) -> Tensor:
    return _with_units(tokens, ids, classes, embedding, [region], "scalar")


def window_pool(
    tokens: Tensor, ids: int, classes: int, *, embedding: int = 128, region: int = 7
) -> Tensor:
    return _classify(WindowPooling(region)(_embed(tokens, ids, embedding)), classes)


def _with_units(
    tokens: Tensor, ids: int, classes: int, embedding: int, sizes: Sequence[int], form: str
) -> Tensor:
    units = LocalContextUnit(sizes, form, input_dim=ids, name="regions")
    return _classify(units(_embed(tokens, ids, embedding), tokens), classes)


def _embed(tokens: Tensor, ids: int, embedding: int) -> Tensor:
    return layers.Embedding(ids, embedding, "glorot_uniform", mask_zero=True, name="words")(tokens)


def _classify(regions: Tensor, classes: int) -> Tensor:
    return layers.Dense(classes)(layers.Activation("softsign")(MaskedPooling("sum")(regions)))
