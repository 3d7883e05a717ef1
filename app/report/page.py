"""Filling in the report's template."""

import warnings
from collections import Counter
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from numpy.typing import NDArray

from bushu.classifier import Classifier
from bushu.datasets.examples import Examples
from bushu.datasets.files import StrPath, written_whole
from bushu.evaluation import evaluate_scores
from bushu.manifest import DEFAULT_MODEL
from bushu.peers import tfidf_svm
from bushu.report import charts, findings
from bushu.training.job import Outcome

_LARGEST_MATRIX = 20
# The other architectures are explained by deletion, which takes far longer a row.
_ROWS_EXPLAINED = {True: 2000, False: 100}


def write_report(
    path: StrPath,
    classifier: Classifier,
    examples: Examples,
    scores: NDArray,
    seen_share: float,
    judged: Examples | None = None,
    **training: Any,
) -> None:
    """`scores` are for `judged`, which by default is all of `examples`."""
    judged = judged or examples
    result = evaluate_scores(scores, classifier.labels, judged.labels)
    commonest, count = Counter(judged.labels).most_common(1)[0]
    majority = count / result.rows
    confidence = scores.max(axis=1)
    correct = np.array(classifier.labels)[scores.argmax(axis=1)] == np.array(judged.labels)
    curve = {"accuracy": findings.coverage_curve(confidence, correct)}
    step = max(1, len(examples.texts) // _ROWS_EXPLAINED[classifier.architecture == DEFAULT_MODEL])
    mix_ups = [
        (count, result.labels[actual], result.labels[guessed])
        for actual, row in enumerate(result.confusion)
        for guessed, count in enumerate(row)
        if count and actual != guessed
    ]
    template = resources.files("bushu.report").joinpath("report.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    page = environment.from_string(template).render(
        source=Path(examples.source).name,
        classifier=classifier,
        all_rows=len(examples.rows),
        result=result,
        commonest=commonest,
        majority=majority,
        seen_share=seen_share,
        verdict=findings.verdict(result, majority, None if seen_share else training.get("svm")),
        cautions=findings.cautions(classifier.labels, judged.labels, seen_share),
        show_matrix=len(result.labels) <= _LARGEST_MATRIX,
        mix_ups=sorted(mix_ups, reverse=True),
        coverage=findings.coverage_table(confidence, correct),
        coverage_chart=charts.line_chart(curve, ".0%", ".0%", 0.1),
        phrases=findings.strongest_phrases(classifier, examples.texts[::step]),
        suspects=findings.suspects(judged, classifier.labels, scores),
        conflicts=findings.conflicts(examples, classifier.encoder.normalise(examples.texts)),
        shown=findings.ROWS_SHOWN,
        box=charts,
        **training,
    )
    with written_whole(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def write_training_report(path: StrPath, examples: Examples, outcome: Outcome) -> None:
    """Scores only rows that were held out, each by a model that had not seen it."""
    classifier, judged = Classifier(outcome.model), examples.take(outcome.held_rows)
    losses = {
        "training": [(at, epoch.training_loss) for at, epoch in enumerate(outcome.curve, 1)],
        "held out": [(at, epoch.held_out_loss) for at, epoch in enumerate(outcome.curve, 1)],
    }
    write_report(
        path,
        classifier,
        examples,
        outcome.held_scores,
        outcome.seen_share,
        judged,
        svm=_svm_accuracy(classifier.encoder.normalise(examples.texts), examples, outcome),
        learning_chart=charts.line_chart(losses, ".0f", ".2f", 1),
        outcome=outcome,
    )


def _svm_accuracy(normalised: list[str], examples: Examples, outcome: Outcome) -> float:
    """Trained and scored on the same folds as the model was."""
    texts, labels = np.array(normalised, dtype=object), np.array(examples.labels)
    hits = 0
    for fold in np.unique(outcome.folds[outcome.held_rows]):
        held = outcome.folds == fold
        # scikit-learn suspects a regression when the classes are many and small.
        with warnings.catch_warnings(action="ignore"):
            svm = tfidf_svm(min_df=2 if len(texts) > 100 else 1).fit(texts[~held], labels[~held])
        hits += int((svm.predict(texts[held]) == labels[held]).sum())
    return hits / len(outcome.held_rows)
