"""Every architecture by name: how it reads text, its parts, its sizes and what it can do.

To add one, write a backbone from ids to a vector, give it a line here, and name its encoder in
`datasets/text/presets.py`. This module does not import Keras, so bad options are refused at once.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from typing import Any, Literal

from bushu.core.errors import BushuError
from bushu.datasets.text.presets import ENCODERS, EncoderPreset

DEFAULT_MODEL, LINEAR_MODEL = "radical-region", "linear"
# The architecture of a user's own Keras model.
CUSTOM_MODEL = "custom"


@dataclass(frozen=True)
class Architecture:
    name: str
    # Each is "module.function" within this package.
    backbone: str = ""
    head: str = "heads.dense_head"
    sizes: Mapping[str, int] = field(default_factory=dict)
    # Its members are fitted apart and then weighted. Otherwise one optimizer fits it all.
    is_ensemble: bool = False
    # It has `Weights`: it exports, runs without Keras, and is explained by attribution.
    exportable: bool = False
    needs_keras: bool = True
    optimizer: str = "adam"
    learning_rate: float = 1e-3
    batch_size: int = 32

    @property
    def encoder(self) -> EncoderPreset:
        return ENCODERS[self.name]

    def part(self, which: Literal["backbone", "head"]) -> Callable[..., Any]:
        module, function = getattr(self, which).split(".")
        return getattr(import_module(f"bushu.classify.models.{module}"), function)

    def all_sizes(self, chosen: Mapping[str, int]) -> dict[str, int]:
        for size in chosen.keys() - self.sizes.keys():
            raise BushuError(
                "{model} has no size {size!r}. It has: {known}.",
                model=self.name,
                size=size,
                known=", ".join(f"{name}={value}" for name, value in self.sizes.items()) or "none",
            )
        return {**self.sizes, **chosen}


def _entry(module: str, name: str, sizes: Mapping[str, int], **settings: Any) -> Architecture:
    backbone = settings.pop("backbone", f"{module}.{name.replace('-', '_')}")
    return Architecture(name, backbone, sizes=sizes, **settings)


_radical = partial(_entry, "radical_paper", optimizer="rmsprop", batch_size=100)
_region = partial(_entry, "region_paper", learning_rate=1e-4, batch_size=16)
_comparator = partial(_entry, "comparators")
_bag = partial(_comparator, backbone="comparators.token_ids", learning_rate=5e-3)
_RADICAL_SIZES = {"embedding": 15, "filters": 50, "units": 150}
_REGION_SIZES = {"embedding": 128, "region": 7}

_ENTRIES = [
    Architecture(
        DEFAULT_MODEL, sizes={"embedding": 32, "features": 64}, is_ensemble=True, exportable=True
    ),
    Architecture(LINEAR_MODEL, is_ensemble=True, exportable=True, needs_keras=False),
    _radical("radical", _RADICAL_SIZES),
    _radical("radical-highway", _RADICAL_SIZES),
    _radical("char-cnn", _RADICAL_SIZES | {"filters": 100}),
    _radical("word-lstm", {"embedding": 600, "units": 150}),
    _radical("hierarchical-attention", {"embedding": 600, "units": 150, "piece": 100}),
    _radical("fasttext", {"embedding": 600}),
    _region("region", _REGION_SIZES),
    _region("region-context-word", _REGION_SIZES),
    _region("region-multi", _REGION_SIZES),
    _region("region-scalar", _REGION_SIZES),
    _region("window-pool", _REGION_SIZES),
    _comparator(
        "fasttext-bigram", {"embedding": 10}, backbone="radical_paper.fasttext", learning_rate=3e-3
    ),
    _bag("ngrams", {}, head="heads.count_head"),
    _bag("ngrams-tfidf", {}, head="heads.tfidf_head"),
    _comparator(
        "char-convnet", {"length": 1014, "filters": 256, "dense": 1024}, learning_rate=3e-4
    ),
    _comparator("char-crnn", {"embedding": 8, "filters": 128, "units": 128}, learning_rate=2e-3),
    _comparator(
        "vdcnn",
        {"length": 1024, "embedding": 16, "filters": 64, "blocks": 1, "dense": 2048},
        learning_rate=3e-4,
    ),
    _comparator("d-lstm", {"embedding": 100, "units": 100}),
]
MODELS = {entry.name: entry for entry in _ENTRIES}


def architecture_of(name: str) -> Architecture:
    """A model that the registry lacks, such as a user's own, has no special capability."""
    return MODELS.get(name, Architecture(name))
