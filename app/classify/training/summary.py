"""What a training run tells the user at its end."""

import numpy as np

from bushu.classify import diagnostics
from bushu.classify.training.outcome import Outcome
from bushu.core.messages import Listed, Message
from bushu.core.progress import Monitor
from bushu.tables.examples import Examples


def summarise(examples: Examples, outcome: Outcome, monitor: Monitor) -> None:
    if outcome.interrupted:
        monitor.note(Message("Interrupted: keeping the best model so far."), "interrupted")
    elif outcome.timed_out:
        monitor.note(Message("Out of time: keeping the best model so far."))
    task = outcome.scorer.manifest.task
    if not outcome.scorer.manifest.checked:
        monitor.note(diagnostics.never_checked())
        return
    if outcome.has_too_few_rows:
        monitor.note(diagnostics.too_few_rows())
    else:
        _note_scores(examples, outcome, monitor)
    if outcome.seen_proportion:
        monitor.note(
            Message(
                "That is too high: the pretrained model was trained on about {proportion:.0%} of "
                "these texts. For a fair figure, start from a model that has not met them.",
                proportion=outcome.seen_proportion,
            )
        )
    never_held_out = ~task.targets(examples.labels)[outcome.folds >= 0].any(axis=0)
    if never_held_out.any() and not outcome.has_too_few_rows:
        monitor.note(
            Message(
                "That leaves out {labels}: each has too few distinct labelled texts.",
                labels=Listed(np.array(task.labels)[never_held_out].tolist()),
            )
        )


def _note_scores(examples: Examples, outcome: Outcome, monitor: Monitor) -> None:
    truth = examples.take(outcome.validation_rows).labels
    result = outcome.scorer.manifest.task.evaluate(outcome.validation_scores, truth)
    commonest, proportion = diagnostics.majority(truth)
    low, high = result.accuracy_interval
    monitor.note(
        Message(
            "On {rows:,} validation rows: accuracy {accuracy:.1%} (95%: {low:.1%} to {high:.1%}), "
            "macro F1 {f1:.1%}. Always giving {commonest} would get {proportion:.1%} right.",
            rows=result.rows,
            accuracy=result.accuracy,
            low=low,
            high=high,
            f1=result.macro_f1,
            commonest=Listed([commonest]),
            proportion=proportion,
        )
    )
    if warning := diagnostics.mostly_missed(result):
        monitor.note(warning)
