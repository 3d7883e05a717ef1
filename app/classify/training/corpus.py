"""The training texts, their targets and their folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from bushu.classify.formats.manifest import Manifest
from bushu.classify.formats.weights import Floats
from bushu.classify.presets.backbone import Backbone, open_backbone
from bushu.classify.tasks import Task, task_for
from bushu.classify.training.settings import AUTO, Settings
from bushu.core.errors import BushuError
from bushu.core.messages import Option
from bushu.datasets.splits import assign_folds
from bushu.datasets.text.encoder import TextEncoder
from bushu.datasets.text.familiarity import is_bilingual
from bushu.datasets.text.normalise import chinese_folding
from bushu.datasets.text.segment import detect_language
from bushu.lexicon import BACKBONES
from bushu.tables.examples import Examples


@dataclass(frozen=True)
class Corpus:
    """Normalised texts, and an encoder whose vocabulary does not hold them yet.

    The labelled rows come first, and have `targets`. Unlabelled rows may follow. `teach` gives
    their targets, after learning from those of the labelled rows that its argument marks.
    """

    texts: list[str]
    targets: Floats
    task: Task
    encoder: TextEncoder
    backbone: Backbone | None = None
    # The backbone's weights for the region branch, if they fit the encoder and the sizes.
    region_weights: dict[str, Floats] = field(default_factory=dict)
    teach: Callable[[NDArray[np.bool_]], Floats] | None = None

    @classmethod
    def of(cls, examples: Examples, settings: Settings) -> "Corpus":
        encoder, backbone, region_weights = starting_point(examples.texts, settings)
        task, texts = task_for(examples), encoder.normalise(examples.texts)
        return cls(texts, task.targets(examples.labels), task, encoder, backbone, region_weights)

    @property
    def labelled_rows(self) -> int:
        return len(self.targets)

    def targets_given(self, chosen: NDArray[np.bool_]) -> Floats:
        """Targets for all rows. The teacher sees only the chosen labels, so that none leaks."""
        if self.teach is None:
            return self.targets
        return np.vstack([self.targets, self.teach(chosen[: self.labelled_rows])])

    def folds(self, count: int, seed: int) -> NDArray[np.int64]:
        labelled = self.texts[: self.labelled_rows]
        assigned = assign_folds(labelled, self.task.strata(self.targets), count, seed)
        if assigned.max() < 0:
            raise BushuError(
                "Every class has only one distinct text, so none can be held out to check the "
                "model. Add more rows."
            )
        return np.pad(assigned, (0, len(self.texts) - len(labelled)), constant_values=-1)

    def manifest(self, settings: Settings, encoder: TextEncoder, texts: list[str]) -> Manifest:
        return Manifest(
            settings.model,
            self.task,
            encoder,
            dict(settings.sizes),
            seen=settings.seen.including(texts[: self.labelled_rows]),
            bilingual=is_bilingual(texts),
        )


def starting_point(
    texts: Sequence[str], settings: Settings
) -> tuple[TextEncoder, Backbone | None, dict[str, Floats]]:
    """The encoder to start from, any backbone, and its region weights if those can be used."""
    lang = settings.lang or detect_language(texts)
    backbone = _backbone(lang, settings)
    if settings.pretrained is not None:
        return (
            _pretrained_encoder(settings.pretrained.manifest.encoder, lang, settings),
            backbone,
            {},
        )
    # Of another language's backbone, only the lexicon is used.
    if backbone is None or backbone.manifest.encoder.lang != lang:
        return _blank_encoder(lang, settings), backbone, {}
    encoder = replace(backbone.manifest.encoder, cleaning=settings.cleaning)
    if (
        settings.sizes == backbone.manifest.sizes
        and settings.radicals == backbone.manifest.encoder.radicals
    ):
        return encoder, backbone, backbone.region_weights
    radicals = settings.architecture.encoder.radicals_from(settings.radicals)
    return replace(encoder, vocabulary=(), radicals=radicals), backbone, {}


def _backbone(lang: str, settings: Settings) -> Backbone | None:
    if settings.backbone is None or (settings.backbone == AUTO and lang not in BACKBONES):
        return None
    backbone = open_backbone(lang if settings.backbone == AUTO else settings.backbone)
    _check_language(backbone.manifest.encoder.lang, lang, settings)
    return backbone


def _blank_encoder(lang: str, settings: Settings) -> TextEncoder:
    preset = settings.architecture.encoder
    preset = replace(preset, max_tokens=settings.sizes.get("length", preset.max_tokens))
    blank = TextEncoder.blank(preset, lang, settings.tokens, settings.radicals, settings.splitting)
    return replace(blank, cleaning=settings.cleaning)


def _pretrained_encoder(encoder: TextEncoder, lang: str, settings: Settings) -> TextEncoder:
    _check_language(encoder.lang, lang, settings)
    if lang == "zh" and not encoder.folding.source:
        encoder = replace(encoder, folding=chinese_folding())
    return replace(encoder, lang=lang)


def _check_language(theirs: str, ours: str, settings: Settings) -> None:
    if theirs != ours and settings.lang is None:
        raise BushuError(
            "The pretrained model reads {theirs}, and these texts look like {ours}. To go on "
            "anyway, name their language with {option}.",
            theirs=theirs,
            ours=ours,
            option=Option("lang"),
        )
