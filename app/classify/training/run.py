"""From examples and settings to a trained model, with a summary for the user."""

from dataclasses import replace
from functools import partial

import numpy as np

from bushu.classify import diagnostics as findings
from bushu.classify.backend import start_training
from bushu.classify.training.corpus import Corpus
from bushu.classify.training.loop import Trainer
from bushu.classify.training.outcome import Outcome
from bushu.classify.training.settings import Settings, Teacher
from bushu.core.errors import BushuError
from bushu.core.messages import Listed, Message
from bushu.core.progress import Cancelled, Monitor
from bushu.tables.examples import Examples


def fit(examples: Examples, settings: Settings, monitor: Monitor) -> Outcome:
    corpus = Corpus.of(examples, settings)
    if settings.architecture.is_ensemble and settings.seen.are_among(corpus.texts):
        # Validation rows would flatter it, and the ensemble would then keep its old mistakes.
        monitor.note(
            Message(
                "These rows hold nearly all that the pretrained model learnt from, so it has "
                "nothing to add: training afresh."
            )
        )
        earlier = corpus.encoder
        settings = replace(
            settings, pretrained=None, radicals=earlier.radicals, cleaning=earlier.cleaning
        )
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
    if settings.teacher is None:
        outcome = _train(corpus, settings, monitor)
    else:
        outcome = _train_with_teacher(corpus, settings, settings.teacher, monitor)
    _summarise(examples, corpus, outcome, monitor)
    return outcome


def _train(corpus: Corpus, settings: Settings, monitor: Monitor) -> Outcome:
    if settings.architecture.needs_keras:
        start_training()
    if settings.architecture.is_ensemble:
        from bushu.classify.training.ensemble import train_ensemble as train
    else:
        from bushu.classify.training.end_to_end import train_end_to_end as train
    trainer = Trainer(monitor, settings.max_minutes)
    with monitor.stage(Message("Training")):
        outcome = train(corpus, settings, trainer)
    return replace(outcome, interrupted=trainer.interrupted, timed_out=trainer.timed_out)


def _train_with_teacher(
    corpus: Corpus, settings: Settings, teacher: Teacher, monitor: Monitor
) -> Outcome:
    from bushu.classify.training.teachers.distillation import distil
    from bushu.classify.training.teachers.encoder import FrozenEncoder

    known = {"", *corpus.texts}
    unlabelled = [
        t for t in dict.fromkeys(corpus.encoder.normalise(teacher.texts)) if t not in known
    ]
    if not unlabelled:
        raise BushuError("Every unlabelled text is among the labelled ones. Give other texts.")
    if settings.architecture.needs_keras:
        start_training()
    encoder = FrozenEncoder(teacher.name)
    train = partial(_train, settings=settings, monitor=monitor)
    alone = train(corpus)
    try:
        if not (alone.interrupted or alone.timed_out):
            return distil(corpus, alone, encoder, unlabelled, train, monitor)
    except (KeyboardInterrupt, Cancelled):
        return replace(alone, interrupted=True)
    return alone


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
    if outcome.seen_proportion:
        monitor.note(
            Message(
                "That is too high: the pretrained model was trained on about {share:.0%} of these "
                "texts. For a fair figure, start from a model that has not met them.",
                share=outcome.seen_proportion,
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
