"""From examples and settings to a trained model, with a summary for the user."""

from dataclasses import replace
from functools import partial

from bushu.classify.backend import start_training
from bushu.classify.training.corpus import Corpus
from bushu.classify.training.loop import Trainer
from bushu.classify.training.outcome import MIN_VALIDATION_ROWS, Outcome
from bushu.classify.training.settings import Settings, Teacher
from bushu.classify.training.summary import summarise
from bushu.core.errors import BushuError
from bushu.core.messages import Message
from bushu.core.progress import Cancelled, Monitor
from bushu.tables.examples import Examples

_FEWEST_ROWS_OF_A_CLASS = 6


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
        outcome = train_on(corpus, settings, monitor, not _is_tiny(corpus))
    else:
        outcome = _train_with_teacher(corpus, settings, settings.teacher, monitor)
    summarise(examples, outcome, monitor)
    return outcome


def train_on(
    corpus: Corpus, settings: Settings, monitor: Monitor, reports_scores: bool = True
) -> Outcome:
    if settings.architecture.needs_keras:
        start_training()
    if settings.architecture.is_ensemble:
        from bushu.classify.training.ensemble import train_ensemble as train
    else:
        from bushu.classify.training.end_to_end import train_end_to_end as train
    trainer = Trainer(monitor, settings.max_minutes, reports_scores)
    with monitor.stage(Message("Training")):
        outcome = train(corpus, settings, trainer)
    return replace(
        outcome,
        has_too_few_rows=len(outcome.validation_rows) < MIN_VALIDATION_ROWS or _is_tiny(corpus),
        interrupted=trainer.interrupted,
        timed_out=trainer.timed_out,
    )


def _is_tiny(corpus: Corpus) -> bool:
    """Whether most rows are of classes so small that holding one row out costs them much."""
    sizes = corpus.targets.sum(axis=0)
    return bool(2 * sizes[sizes < _FEWEST_ROWS_OF_A_CLASS].sum() > sizes.sum())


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
    train = partial(train_on, settings=settings, monitor=monitor)
    alone = train(corpus)
    try:
        if not (alone.interrupted or alone.timed_out):
            return distil(corpus, alone, encoder, unlabelled, train, monitor)
    except (KeyboardInterrupt, Cancelled):
        return replace(alone, interrupted=True)
    return alone
