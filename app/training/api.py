"""From texts and labels to a classifier."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from bushu.backend import require_training, start_training
from bushu.classifier import Classifier
from bushu.console import Console
from bushu.datasets.encoder import TextEncoder
from bushu.datasets.errors import BushuError
from bushu.datasets.examples import Examples, read_examples
from bushu.datasets.files import StrPath, check_output
from bushu.datasets.normalise import ScriptFolding, chinese_folding, normalise
from bushu.datasets.radicals import RadicalTable
from bushu.datasets.segment import detect_language, require_segmenter
from bushu.datasets.tables import ReadOptions
from bushu.datasets.tables.table import listed
from bushu.labelling import TableOptions
from bushu.manifest import DEFAULT_MODEL
from bushu.models.catalogue import ARCHITECTURES
from bushu.training.job import Corpus, Outcome, RadicalFiles, Settings, check_settings


def train(
    texts: Any,
    labels: Iterable[Any] | None = None,
    *,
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
    stars: str | None = None,
    report: StrPath | None = None,
    verbose: bool = True,
    **table: Unpack[TableOptions],
) -> Classifier:
    """Train a classifier on texts and their labels, or on a labelled file or DataFrame.

    If interrupted after the first epoch, it returns the best model so far.

    Args:
        model: `radical-region` by default, or one of the papers' models.
        lang: `zh`, `ja` or `en`. By default it is told from the texts.
        epochs: The most passes over the data. Training stops sooner if it stalls.
        seed: The same seed gives the same model.
        start_from: A model file or a bundled model to go on from.
        radicals: CHISE or BabelStone files, or a folder of them, in place of the bundled table.
        splitting: For the radical paper's models, `leaves` or `fit`.
        tokens: For the papers' models, `word` or `character`.
        sizes: The model's own sizes, such as `{"embedding": 64}`.
        max_minutes: Stop then, and keep the best model so far.
        stars: Maps ratings to classes, such as `"1-2=negative,4-5=positive"`.
        report: An HTML file to describe the run in.
        verbose: Show progress on stderr.
    """
    require_training()
    if report is not None:
        check_output(report, [texts, start_from])
    console = Console(verbose)
    settings = check_settings(
        model, lang, epochs, seed, start_from, radicals, splitting, tokens, sizes, max_minutes
    )
    examples = read_examples(texts, labels, ReadOptions(**table), stars=stars, notify=console.note)
    outcome = fit(examples, replace(settings, judge_every_row=report is not None), console)
    if report is not None:
        from bushu.report import write_training_report

        write_training_report(report, examples, outcome)
    return Classifier(outcome.model)


def fit(examples: Examples, settings: Settings, console: Console) -> Outcome:
    require_training()
    encoder = blank_encoder(examples.texts, settings)
    labels, classes = np.unique(np.array(examples.labels, dtype=object), return_inverse=True)
    corpus = Corpus(encoder.normalise(examples.texts), classes, tuple(labels), encoder)
    console.note(
        f"Training {settings.model} on {len(classes):,} rows in {len(labels)} classes "
        f"(language: {encoder.lang})."
    )
    start_training()
    if settings.model == DEFAULT_MODEL:
        from bushu.training.default_model import train_default_model as trainer
    else:
        from bushu.training.paper_model import train_paper_model as trainer
    with console.task("Training"):
        outcome = trainer(corpus, settings, console)
    accuracy = np.mean(outcome.held_scores.argmax(axis=1) == classes[outcome.held_rows])
    if outcome.interrupted or outcome.timed_out:
        cause = "Interrupted" if outcome.interrupted else "Out of time"
        console.note(f"{cause}: keeping the best model so far.")
    console.note(
        f"Best epoch: {outcome.best_epoch}. "
        f"Accuracy on {len(outcome.held_rows):,} held-out rows: {accuracy:.1%}."
    )
    if outcome.seen_share:
        console.note(
            f"That is too high: the starting model was trained on about {outcome.seen_share:.0%} "
            "of these texts. For a fair figure, start from a model that has not met them."
        )
    if unchecked := sorted(set(labels).difference(labels[classes[outcome.folds >= 0]])):
        console.note(f"That leaves out {listed(unchecked)}: each has only one distinct text.")
    return outcome


def blank_encoder(texts: Sequence[str], settings: Settings) -> TextEncoder:
    """The encoder that the model calls for, before it has learnt these texts' vocabulary."""
    sample = texts[:: max(1, len(texts) // 2000)]
    lang = settings.lang or detect_language([normalise(text) for text in sample])
    folds_scripts = lang == "zh" and settings.fold_scripts
    if settings.start is not None:
        encoder = settings.start.manifest.encoder
        if lang != encoder.lang and settings.lang is None:
            raise BushuError(
                f"The starting model reads {encoder.lang}, and these texts look like {lang}. "
                "To go on anyway, name their language with --lang."
            )
        if folds_scripts and not encoder.folding.source:
            encoder = replace(encoder, folding=chinese_folding())
        return replace(encoder, lang=lang)
    folding = chinese_folding() if folds_scripts else ScriptFolding()
    if settings.model == DEFAULT_MODEL:
        return TextEncoder(
            lang, "character", "components", radicals=settings.radicals, folding=folding
        )
    architecture = ARCHITECTURES[settings.model]
    tokens = settings.tokens or architecture.tokens
    if tokens == "word":
        require_segmenter(lang)
    return TextEncoder(
        lang,
        tokens,
        architecture.layout,
        max_tokens=settings.sizes.get("length", architecture.max_tokens),
        phrase_length=architecture.phrase_length,
        splitting=settings.splitting,
        radicals=settings.radicals if architecture.layout == "radicals" else RadicalTable(),
        folding=folding,
    )
