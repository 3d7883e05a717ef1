"""The report on a training run."""

import numpy as np

from bushu.classify.results import Evaluation
from bushu.classify.tasks import task_for
from bushu.classify.training.baseline import svm_probabilities
from bushu.classify.training.outcome import Outcome
from bushu.core.files import StrPath
from bushu.report.model import ReportFacts, TrainingFacts, write_report
from bushu.tables.examples import Examples


def write_training_report(
    path: StrPath, examples: Examples, outcome: Outcome, name: str, ui_lang: str | None
) -> None:
    """It scores only rows that were held out, each by a model that had not seen it."""
    normalised = outcome.scorer.manifest.encoder.normalise(examples.texts)
    training = TrainingFacts(
        svm=_svm_evaluation(normalised, examples, outcome),
        losses=[(epoch.training_loss, epoch.validation_loss) for epoch in outcome.curve],
        best_epoch=outcome.best_epoch,
        member_weights=outcome.member_weights,
        has_too_few_rows=outcome.has_too_few_rows,
    )
    scored = examples.take(outcome.validation_rows)
    facts = ReportFacts.of(
        outcome.scorer, name, examples, scored, outcome.validation_scores, outcome.seen_proportion
    )
    write_report(path, facts, training, ui_lang)


def _svm_evaluation(normalised: list[str], examples: Examples, outcome: Outcome) -> Evaluation:
    """Trained and scored on the same folds as the model was."""
    task, texts = task_for(examples), np.array(normalised, dtype=object)
    targets, rows = task.targets(examples.labels), outcome.validation_rows
    probabilities = np.zeros(targets.shape)
    for fold in np.unique(outcome.folds[rows]):
        held = outcome.folds == fold
        probabilities[held] = svm_probabilities(
            task, texts[~held].tolist(), targets[~held], texts[held].tolist()
        )
    return task.evaluate(probabilities[rows], examples.take(rows).labels)
