"""What the report says beyond the scores."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bushu.classify.results import Evaluation, Explanation
from bushu.classify.tasks import Task
from bushu.core.messages import Listed, Message
from bushu.tables.examples import Examples
from bushu.tables.label_lists import split_labels

ROWS_SHOWN = 30
_PHRASES_PER_CLASS = 12
_SURE_OF_ANOTHER = 0.9
_PLACES_SHOWN = (0, 0.25, 0.5, 0.75, 1)


@dataclass(frozen=True)
class CategorySample:
    label: str
    rows: int
    # Texts with their confidence.
    examples: list[tuple[str, float]]


@dataclass(frozen=True)
class Suspect:
    row: int
    text: str
    label: str
    prediction: str
    confidence: float


@dataclass(frozen=True)
class Conflict:
    text: str
    rows_by_label: dict[str, list[int]]


def majority(truth: Sequence[str]) -> tuple[str, float]:
    """The commonest label, and its proportion."""
    label, count = Counter(truth).most_common(1)[0]
    return label, count / len(truth)


def never_checked() -> Message:
    return Message(
        "This model has not been checked against labels, so its accuracy is unknown. Label 100 "
        "or more rows drawn at random, and evaluate it on those."
    )


def too_few_rows() -> Message:
    return Message(
        "There are too few rows to tell how accurate the model is. Evaluate it on other labelled "
        "rows, or add more of each class."
    )


def mostly_missed(result: Evaluation) -> Message | None:
    missed = [label for label, each in result.classes.items() if each.rows and each.recall < 0.5]
    if not missed:
        return None
    return Message(
        "The model misses most rows of {labels}. More rows of each would help.",
        labels=Listed(missed),
    )


def mix_ups(result: Evaluation) -> list[tuple[str, str, int]]:
    """The true class, the class given and the count of each kind of mistake, commonest first."""
    cells = [
        (result.labels[actual], result.labels[given], count)
        for actual, row in enumerate(result.confusion or ())
        for given, count in enumerate(row)
        if count and actual != given
    ]
    return sorted(cells, key=lambda cell: -cell[2])


def coverage_curve(confidence: NDArray, correct: NDArray) -> list[tuple[float, float]]:
    order = np.argsort(-confidence, kind="stable")
    running = np.cumsum(correct[order]) / np.arange(1, len(order) + 1)
    counts = np.unique(np.ceil(np.linspace(0.01, 1, 100) * len(order)).astype(int))
    return [(count / len(order), float(running[count - 1])) for count in counts]


def category_samples(task: Task, texts: Sequence[str], scores: NDArray) -> list[CategorySample]:
    """How many texts each label was given, and a few of them, from the surest to the least."""
    samples = []
    for label, chosen, own in zip(task.labels, task.chosen(scores).T, scores.T, strict=True):
        rows = np.flatnonzero(chosen)[np.argsort(-own[chosen], kind="stable")]
        shown = {rows[round(place * (len(rows) - 1))]: 0 for place in _PLACES_SHOWN if len(rows)}
        samples.append(CategorySample(label, len(rows), [(texts[r], float(own[r])) for r in shown]))
    return samples


def strongest_phrases(
    labels: Sequence[str], explanations: Sequence[Explanation]
) -> dict[str, list[str]]:
    """For each class, the spans that did most for it over these texts."""
    totals: dict[str | None, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for explanation in explanations:
        for span in explanation.spans:
            totals[explanation.prediction.label][span.text] += span.weight
    phrases = {}
    for label in labels:
        weights = totals[label]
        ranked = sorted((text for text in weights if weights[text] > 0), key=lambda t: -weights[t])
        phrases[label] = ranked[:_PHRASES_PER_CLASS]
    return phrases


def suspects(
    examples: Examples, task: Task, predicted: Sequence[str], confidence: NDArray, correct: NDArray
) -> list[Suspect]:
    """Rows that the model, which never saw them, is sure should have another label."""
    named = [len(split_labels(label)) if task.multi_label else 1 for label in examples.labels]
    is_known = task.targets(examples.labels).sum(axis=1) == named
    found = [
        Suspect(
            examples.rows[at],
            examples.texts[at],
            examples.labels[at],
            predicted[at],
            float(confidence[at]),
        )
        for at in np.flatnonzero(~correct & is_known & (confidence >= _SURE_OF_ANOTHER)).tolist()
    ]
    return sorted(found, key=lambda suspect: -suspect.confidence)


def conflicts(examples: Examples, normalised: Sequence[str]) -> list[Conflict]:
    """Texts that are equal once normalised, and have more than one label."""
    counts = Counter(normalised)
    repeated: dict[str, Conflict] = {}
    for key, text, label, row in zip(
        normalised, examples.texts, examples.labels, examples.rows, strict=True
    ):
        if counts[key] > 1:
            conflict = repeated.setdefault(key, Conflict(text, {}))
            conflict.rows_by_label.setdefault(label, []).append(row)
    return [conflict for conflict in repeated.values() if len(conflict.rows_by_label) > 1]
