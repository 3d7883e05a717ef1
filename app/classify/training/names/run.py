"""A user's training run from names: checked against labels if there are enough, and summarised."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import optimize
from threadpoolctl import threadpool_limits

from bushu.classify.formats.weights import Floats
from bushu.classify.runtime.loading import plain_scorer, without_keras
from bushu.classify.tasks import Task
from bushu.classify.training.loop import Trainer
from bushu.classify.training.names.corpus import NamedCorpus
from bushu.classify.training.names.learning import topped_up
from bushu.classify.training.names.reading import Categories, PartlyLabelled
from bushu.classify.training.names.self_training import SelfTraining
from bushu.classify.training.names.student import Student
from bushu.classify.training.outcome import MIN_VALIDATION_ROWS, Outcome
from bushu.classify.training.run import train_on
from bushu.classify.training.settings import Settings
from bushu.classify.training.summary import summarise
from bushu.core.messages import Message
from bushu.core.progress import Monitor
from bushu.datasets.splits import assign_folds
from bushu.tables.examples import Examples
from bushu.tables.label_lists import join_labels

_FOLDS = 5
# A few dozen rows may all be right, or all wrong, by luck.
_SCALE_BOUNDS = (0.3, 3.0)


def fit_from_names(
    table: PartlyLabelled,
    categories: Categories,
    multi_label: bool,
    settings: Settings,
    monitor: Monitor,
) -> tuple[Outcome, Examples]:
    """The outcome, and what its validation rows count in: the labelled rows, then the examples."""
    names = {name: name for name in categories}
    seeds = {name: list(own) for name, own in categories.items()}
    named = NamedCorpus.of(table.texts, table.labels, names, seeds, multi_label, settings)
    examples = _examples(table, categories, multi_label)
    monitor.note(
        Message(
            "Training {model} on {labelled:,} labelled rows and {unlabelled:,} unlabelled ones "
            "(language: {lang}).",
            model=settings.model,
            labelled=len(table.labels),
            unlabelled=len(named.corpus.texts) - named.corpus.labelled_rows,
            lang=named.corpus.encoder.lang,
        )
    )
    monitor.check()
    with threadpool_limits(1, "blas"):
        if named.has_enough_labels:
            monitor.note(
                Message(
                    "These are enough labels for ordinary training. Only the categories with few "
                    "rows learn from their names and from unlabelled rows."
                )
            )
            outcome = train_on(topped_up(named, settings.seed), settings, monitor)
            folds = outcome.folds[: len(examples.texts)]
            outcome = replace(outcome, folds=folds, has_too_few_rows=False)
        elif settings.architecture.needs_keras:
            outcome = _distilled(named, settings, monitor)
        else:
            outcome = _self_trained(named, settings, monitor)
    summarise(examples, outcome, monitor)
    return outcome, examples


def _examples(table: PartlyLabelled, categories: Categories, multi_label: bool) -> Examples:
    rows = [(table.texts[at], own, table.rows[at]) for at, own in table.labels.items()]
    rows += [(t, [name], n) for name, own in categories.items() for t, n in own.items()]
    return Examples(
        [text for text, _, _ in rows],
        [join_labels(labels) for _, labels, _ in rows],
        [number for _, _, number in rows],
        table.source,
        multi_label,
    )


def _self_trained(named: NamedCorpus, settings: Settings, monitor: Monitor) -> Outcome:
    corpus, folds = named.corpus, _folds(named, settings.seed)
    every, count = np.arange(corpus.labelled_rows), int(folds.max()) + 1
    trainer = Trainer(monitor, settings.max_minutes)
    logits, scored = np.zeros(corpus.targets.shape, np.float32), np.zeros(len(folds), bool)
    with monitor.stage(Message("Training")):
        trainer.plan(count + 1)
        training = SelfTraining(named)
        student = Student(training.sample, training.run(every), every)
        trainer.advance(1)
        with trainer.interruptible():
            for fold in range(count):
                if trainer.has_stopped:
                    break
                given, held = every[folds != fold], every[folds == fold]
                logits[held] = Student(training.sample, training.run(given), given).left_out[held]
                scored[held] = True
                trainer.advance(1)
    is_checked = bool(scored.sum() >= MIN_VALIDATION_ROWS)
    rows = every[scored & is_checked]
    scale = _calibrating_scale(corpus.task, logits[rows], corpus.targets[rows]) if is_checked else 1
    return Outcome(
        student.scorer(settings, scale, is_checked),
        np.append(folds[named.labelled], folds[len(corpus.task.labels) : named.first_labelled]),
        rows - named.first_labelled,
        corpus.task.probabilities(scale * logits[rows]),
        [],
        1,
        interrupted=trainer.interrupted,
        timed_out=trainer.timed_out and not scored[folds >= 0].all(),
    )


def _folds(named: NamedCorpus, seed: int) -> NDArray[np.int64]:
    """Only the file's own rows check the model. Examples are chosen to be plain cases."""
    texts = named.corpus.texts
    folds, seeds = np.full(named.corpus.labelled_rows, -1), set(texts[: named.first_labelled])
    rows = [row for row in named.labelled if texts[row] not in seeds]
    if len(rows) >= MIN_VALIDATION_ROWS:
        folds[rows] = assign_folds([texts[r] for r in rows], np.zeros(len(rows), int), _FOLDS, seed)
    return folds


def _calibrating_scale(task: Task, logits: Floats, targets: Floats) -> float:
    def loss(scale: float) -> float:
        return task.loss_and_errors(scale * logits, targets)[0]

    return float(optimize.minimize_scalar(loss, bounds=_SCALE_BOUNDS).x)


def _distilled(named: NamedCorpus, settings: Settings, monitor: Monitor) -> Outcome:
    """The default model learns the linear one's probabilities, which cannot also check it."""
    corpus, given = named.corpus, np.arange(named.corpus.labelled_rows)
    training = SelfTraining(named)
    teacher = Student(training.sample, training.run(given), given).scorer(settings)
    targets = np.vstack([corpus.targets, teacher.score(corpus.texts)[0][len(given) :]])
    outcome = train_on(replace(corpus, targets=targets), settings, monitor, reports_scores=False)
    trained = without_keras(outcome.scorer)
    manifest = replace(trained.manifest, checked=False, seen=teacher.manifest.seen)
    return replace(
        outcome,
        scorer=plain_scorer(manifest, trained.weights),
        validation_rows=outcome.validation_rows[:0],
        validation_scores=outcome.validation_scores[:0],
    )
