"""Training texts as a model sees them, and their split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from bushu.datasets.errors import BushuError
from bushu.datasets.examples import Examples
from bushu.datasets.messages import Option
from bushu.datasets.splits import assign_folds
from bushu.datasets.text.encoder import TextEncoder
from bushu.datasets.text.familiarity import is_bilingual
from bushu.datasets.text.normalise import ScriptFolding, chinese_folding
from bushu.datasets.text.segment import detect_language
from bushu.formats.manifest import Manifest
from bushu.formats.weights import Floats
from bushu.tasks import Task, task_for
from bushu.training.settings import Settings


@dataclass(frozen=True)
class Corpus:
    """Normalised texts with their targets, and an encoder that has not learnt them yet."""

    texts: list[str]
    targets: Floats
    task: Task
    encoder: TextEncoder

    @classmethod
    def of(cls, examples: Examples, settings: Settings) -> "Corpus":
        encoder, task = initial_encoder(examples.texts, settings), task_for(examples)
        return cls(encoder.normalise(examples.texts), task.targets(examples.labels), task, encoder)

    def folds(self, count: int, seed: int) -> NDArray[np.int64]:
        assigned = assign_folds(self.texts, self.task.strata(self.targets), count, seed)
        if assigned.max() < 0:
            raise BushuError(
                "Every class has only one distinct text, so none can be held out to check the "
                "model. Add more rows."
            )
        return assigned

    def manifest(self, settings: Settings, encoder: TextEncoder, learnt: list[str]) -> Manifest:
        return Manifest(
            settings.model,
            self.task,
            encoder,
            dict(settings.sizes),
            seen=settings.seen.including(learnt),
            bilingual=is_bilingual(learnt),
        )


def initial_encoder(texts: Sequence[str], settings: Settings) -> TextEncoder:
    """The encoder that the model calls for, before it has learnt these texts' vocabulary."""
    lang = settings.lang or detect_language(texts)
    if settings.pretrained is None:
        preset = settings.architecture.encoder
        preset = replace(preset, max_tokens=settings.sizes.get("length", preset.max_tokens))
        blank = TextEncoder.blank(
            preset, lang, settings.tokens, settings.radicals, settings.splitting
        )
        return blank if settings.fold_scripts else replace(blank, folding=ScriptFolding())
    encoder = settings.pretrained.manifest.encoder
    if lang != encoder.lang and settings.lang is None:
        raise BushuError(
            "The pretrained model reads {theirs}, and these texts look like {ours}. To go on "
            "anyway, name their language with {option}.",
            theirs=encoder.lang,
            ours=lang,
            option=Option("lang"),
        )
    if lang == "zh" and not encoder.folding.source:
        encoder = replace(encoder, folding=chinese_folding())
    return replace(encoder, lang=lang)
