"""From examples and settings to a trained model, with a summary for the user."""

from dataclasses import replace

import numpy as np

from bushu.backend import start_training
from bushu.datasets.examples import Examples
from bushu.datasets.messages import Listed, Message
from bushu.progress import Monitor
from bushu.report import findings
from bushu.training.corpus import Corpus
from bushu.training.loop import Trainer
from bushu.training.outcome import Outcome
from bushu.training.settings import Settings


def fit(examples: Examples, settings: Settings, monitor: Monitor) -> Outcome:
    corpus = Corpus.of(examples, settings)
    monitor.note(
        Message(
            "Training {model} on {rows:,} rows with {labels} labels (language: {lang}).",
            model=settings.model,
            rows=len(corpus.texts),
            labels=len(corpus.task.labels),
            lang=corpus.encoder.lang,
        )
    )
    monitor.check()
    start_training()
    if settings.architecture.fitting == "blended":
        from bushu.training.blended import train_blended as train
    else:
        from bushu.training.end_to_end import train_end_to_end as train
    trainer = Trainer(monitor, settings.max_minutes)
    with monitor.stage(Message("Training")):
        outcome = train(corpus, settings, trainer)
    outcome = replace(outcome, interrupted=trainer.interrupted, timed_out=trainer.timed_out)
    _summarise(examples, corpus, outcome, monitor)
    return outcome


def _summarise(examples: Examples, corpus: Corpus, outcome: Outcome, monitor: Monitor) -> None:
    if outcome.interrupted:
        monitor.note(Message("Interrupted: keeping the best model so far."), "interrupted")
    elif outcome.timed_out:
        monitor.note(Message("Out of time: keeping the best model so far."))
    truth = examples.take(outcome.validation_rows).labels
    result = outcome.scorer.manifest.task.evaluate(outcome.validation_scores, truth)
    commonest, share = findings.majority(truth)
    monitor.note(
        Message(
            "On {rows:,} validation rows: accuracy {accuracy:.1%}, macro F1 {f1:.1%}. Always "
            "giving {commonest} would get {share:.1%} right.",
            rows=result.rows,
            accuracy=result.accuracy,
            f1=result.macro_f1,
            commonest=Listed([commonest]),
            share=share,
        )
    )
    if warning := findings.mostly_missed(result):
        monitor.note(warning)
    if outcome.seen_share:
        monitor.note(
            Message(
                "That is too high: the pretrained model was trained on about {share:.0%} of these "
                "texts. For a fair figure, start from a model that has not met them.",
                share=outcome.seen_share,
            )
        )
    never_held_out = ~corpus.targets[outcome.folds >= 0].any(axis=0)
    if unchecked := np.array(corpus.task.labels)[never_held_out].tolist():
        monitor.note(
            Message(
                "That leaves out {labels}: each has only one distinct text.",
                labels=Listed(unchecked),
            )
        )
