"""What a training run is asked to do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from bushu.classify.models.registry import DEFAULT_MODEL, MODELS, Architecture
from bushu.classify.runtime.loading import open_model
from bushu.classify.runtime.scorer import Scorer
from bushu.core.errors import BushuError
from bushu.core.files import StrPath
from bushu.core.languages import check_language
from bushu.core.messages import Option
from bushu.datasets.overlap import SeenTexts
from bushu.datasets.text.cleaning import Cleaning
from bushu.datasets.text.presets import check_model_name
from bushu.datasets.text.radicals import RadicalFiles, RadicalTable, check_splitting, load_table
from bushu.datasets.text.segment import check_tokens
from bushu.lexicon import BACKBONES

MAX_SIZE = 4096
AUTO = "auto"
_MAX_SEED = 2**31 - 2


@dataclass(frozen=True)
class Teacher:
    # On Hugging Face, or a folder.
    name: StrPath
    # The unlabelled texts.
    texts: Sequence[str] = field(repr=False)


@dataclass(frozen=True)
class Settings:
    model: str
    radicals: RadicalTable
    lang: str | None = None
    epochs: int | None = None
    seed: int = 0
    pretrained: Scorer | None = None
    splitting: str = "leaves"
    tokens: str | None = None
    # Every size of the model.
    sizes: Mapping[str, int] = field(default_factory=dict)
    max_minutes: float | None = None
    # `AUTO` for that of the texts' language, a bundled one's name, or a file.
    backbone: StrPath | None = None
    teacher: Teacher | None = None
    cleaning: Cleaning = field(default_factory=Cleaning)
    # A report wants every row scored by a model that did not see it, which takes longer.
    cross_validate: bool = False
    # Rows past this many are made up from one another, and would mislead the ensemble if held out.
    independent_rows: int | None = None

    @property
    def architecture(self) -> Architecture:
        return MODELS[self.model]

    @property
    def seen(self) -> SeenTexts:
        """What the pretrained model was trained on."""
        return SeenTexts() if self.pretrained is None else self.pretrained.manifest.seen


def check_settings(
    model: str | None = None,
    *,
    lang: str | None = None,
    epochs: int | None = None,
    seed: int = 0,
    start_from: StrPath | None = None,
    radicals: RadicalFiles = None,
    splitting: str = "leaves",
    tokens: str | None = None,
    sizes: Mapping[str, int] | None = None,
    max_minutes: float | None = None,
    backbone: StrPath | None = AUTO,
) -> Settings:
    """From the arguments of `bushu.train`."""
    name = None if model is None else check_model_name(model)
    if epochs is not None and not _is_whole(epochs, 1):
        raise BushuError("The number of epochs is a whole number, at least 1: {n!r}.", n=epochs)
    if not _is_whole(seed, 0, _MAX_SEED):
        raise BushuError(
            "A seed is a whole number from 0 to {most}, not {seed!r}.", most=_MAX_SEED, seed=seed
        )
    if max_minutes is not None and not max_minutes > 0:
        raise BushuError("The time limit is above 0 minutes, not {limit}.", limit=max_minutes)
    for size, value in (sizes or {}).items():
        if not _is_whole(value, 1, MAX_SIZE):
            raise BushuError(
                "The size {size} is a whole number from 1 to {most}: {value!r}.",
                size=size,
                most=MAX_SIZE,
                value=value,
            )
    pretrained = None if start_from is None else open_model(start_from)
    if pretrained is not None:
        _check_pretrained(pretrained, name, overridden=bool(radicals or tokens or sizes))
        name, sizes = pretrained.manifest.architecture, pretrained.manifest.sizes
    name = name or DEFAULT_MODEL
    if tokens == "word" and MODELS[name].encoder.has_ngrams:
        raise BushuError("This model reads characters. For words, name another model.")
    return Settings(
        model=name,
        radicals=load_table(radicals),
        lang=None if lang is None else check_language(lang),
        epochs=epochs,
        seed=int(seed),
        pretrained=pretrained,
        splitting=check_splitting(splitting),
        tokens=None if tokens is None else check_tokens(tokens),
        sizes=MODELS[name].all_sizes({size: int(n) for size, n in (sizes or {}).items()}),
        max_minutes=max_minutes,
        backbone=_check_backbone(backbone, MODELS[name]),
    )


def _check_pretrained(pretrained: Scorer, model: str | None, overridden: bool) -> None:
    source, architecture = pretrained.manifest.source, pretrained.manifest.architecture
    if architecture not in MODELS:
        raise BushuError(
            "{source} is a Keras model of your own. Go on training it with `model.fit`.",
            source=source,
        )
    if model not in (None, architecture) or overridden:
        raise BushuError(
            "{source} is a {architecture} model, and settles the architecture, radicals, tokens "
            "and sizes. Leave out {model} and the options for those.",
            source=source,
            model=Option("model"),
            architecture=architecture,
        )


def _check_backbone(backbone: StrPath | None, architecture: Architecture) -> StrPath | None:
    name = str(backbone).strip().lower()
    if name == "none" or (name == AUTO and not architecture.is_ensemble):
        return None
    if not architecture.is_ensemble:
        raise BushuError(
            "{model} takes no backbone. Leave {option} out.",
            model=architecture.name,
            option=Option("backbone"),
        )
    return name if name in (AUTO, *BACKBONES) else backbone


def _is_whole(value: object, least: int, most: float = np.inf) -> bool:
    return isinstance(value, int | np.integer) and least <= int(value) <= most
