"""What a training run is asked to do, and what comes of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from bushu.datasets.encoder import TextEncoder, Tokens
from bushu.datasets.errors import BushuError
from bushu.datasets.files import StrPath
from bushu.datasets.overlap import SeenTexts
from bushu.datasets.radicals import SPLITTING_RULES, RadicalTable, load_table
from bushu.datasets.segment import check_language
from bushu.evaluation import log_loss
from bushu.loading import Scorer, open_model
from bushu.manifest import DEFAULT_MODEL
from bushu.models.catalogue import check_model_name

MAX_SIZE = 4096
_WHOLE = (int, np.integer)
RadicalFiles = StrPath | Iterable[StrPath] | None


@dataclass(frozen=True)
class Settings:
    model: str
    radicals: RadicalTable
    lang: str | None = None
    epochs: int | None = None
    seed: int = 0
    start: Scorer | None = None
    splitting: str = "leaves"
    tokens: Tokens | None = None
    sizes: Mapping[str, int] = field(default_factory=dict)
    max_minutes: float | None = None
    # Off only where a benchmark measures what radicals alone do for another script.
    fold_scripts: bool = True
    # A report wants every row judged by a model that did not see it, which takes longer.
    judge_every_row: bool = False
    # Rows past this many are made up from one another, and would mislead the blend if held out.
    independent_rows: int | None = None

    @property
    def seen(self) -> SeenTexts:
        """What the starting model was trained on."""
        return SeenTexts() if self.start is None else self.start.manifest.seen


def check_settings(
    model: str | None = None,
    lang: str | None = None,
    epochs: int | None = None,
    seed: int = 0,
    start_from: StrPath | None = None,
    radicals: RadicalFiles = None,
    splitting: str = "leaves",
    tokens: str | None = None,
    sizes: Mapping[str, int] | None = None,
    max_minutes: float | None = None,
) -> Settings:
    name = None if model is None else check_model_name(model)
    if epochs is not None and not (isinstance(epochs, _WHOLE) and epochs >= 1):
        raise BushuError(f"The number of epochs is a whole number, at least 1: {epochs!r}.")
    if not (isinstance(seed, _WHOLE) and 0 <= seed < 2**31 - 1):
        raise BushuError(f"A seed is a whole number from 0 to {2**31 - 2}, not {seed!r}.")
    if max_minutes is not None and not max_minutes > 0:
        raise BushuError(f"The time limit is above 0 minutes, not {max_minutes}.")
    if splitting not in SPLITTING_RULES:
        raise BushuError(f"Unknown splitting rule {splitting!r}. Choose leaves or fit.")
    if tokens not in (None, *get_args(Tokens)):
        raise BushuError(f"Unknown kind of token {tokens!r}. Choose word or character.")
    for size, value in (sizes or {}).items():
        if not (isinstance(value, _WHOLE) and 1 <= value <= MAX_SIZE):
            raise BushuError(f"The size {size} is a whole number from 1 to {MAX_SIZE}: {value!r}.")
    start = None if start_from is None else open_model(start_from)
    if start is not None:
        if name not in (None, start.manifest.architecture) or radicals or tokens or sizes:
            raise BushuError(
                f"{start_from} is a {start.manifest.architecture} model, and settles the "
                "architecture, radicals, tokens and sizes. Leave those options out."
            )
        name, sizes = start.manifest.architecture, start.manifest.sizes
    if tokens == "word" and name in (None, DEFAULT_MODEL):
        raise BushuError(f"{DEFAULT_MODEL} reads characters. For words, name another model.")
    return Settings(
        model=name or DEFAULT_MODEL,
        radicals=load_table(radicals),
        lang=None if lang is None else check_language(lang),
        epochs=epochs,
        seed=int(seed),
        start=start,
        splitting=splitting,
        tokens=tokens,  # type: ignore[arg-type]
        sizes={size: int(value) for size, value in (sizes or {}).items()},
        max_minutes=max_minutes,
    )


@dataclass(frozen=True)
class Corpus:
    """Normalised training texts with their classes, and an encoder with no vocabulary yet."""

    texts: list[str]
    classes: NDArray[np.int64]
    labels: tuple[str, ...]
    encoder: TextEncoder


@dataclass(frozen=True)
class Epoch:
    training_loss: float
    held_out_loss: float
    held_out_accuracy: float

    @classmethod
    def scored(cls, training_loss: float, scores: NDArray, classes: NDArray) -> "Epoch":
        accuracy = float(np.mean(scores.argmax(axis=1) == classes))
        return cls(training_loss, log_loss(scores, classes), accuracy)


@dataclass(frozen=True)
class Outcome:
    model: Scorer
    # Rows that were scored by a model that had not seen them, with their fold and probabilities.
    held_rows: NDArray[np.intp]
    folds: NDArray[np.int64]
    held_scores: NDArray
    curve: list[Epoch]
    best_epoch: int
    blend_shares: dict[str, float] = field(default_factory=dict)
    interrupted: bool = False
    timed_out: bool = False
    # The share of the held-out texts that the starting model had been trained on.
    seen_share: float = 0.0
