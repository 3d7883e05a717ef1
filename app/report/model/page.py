"""Filling in the report's template."""

import math
from pathlib import Path

from bushu.classify import diagnostics
from bushu.classify.runtime.predictor import Predictor
from bushu.classify.runtime.scorer import Scorer
from bushu.core.files import StrPath, atomic_write
from bushu.report.model import charts
from bushu.report.model.facts import ReportFacts, TrainingFacts
from bushu.report.model.verdict import Verdict
from bushu.report.web import render
from bushu.tables.examples import UNNAMED_SOURCES


def write_report(
    path: StrPath,
    facts: ReportFacts,
    training: TrainingFacts | None = None,
    ui_lang: str | None = None,
) -> None:
    """By default it is in the language of the text."""
    from bushu.report.model import downloads  # The workbook writer is slow to load.

    task, truth, source = facts.task, facts.scored.labels, facts.examples.source
    result = task.evaluate(facts.scores, truth)
    predicted, confidence = task.decide(facts.scores)
    correct = task.is_right(facts.scores, truth)
    curve = {"accuracy": diagnostics.coverage_curve(confidence, correct)}
    page = render(
        "report/model/report.html",
        ui_lang or facts.lang,
        source="" if source in UNNAMED_SOURCES else Path(source).name,
        facts=facts,
        training=training,
        result=result,
        verdict=Verdict(result),
        commonest=diagnostics.majority(truth)[0],
        mix_ups=diagnostics.mix_ups(result),
        too_few_rows=diagnostics.too_few_rows(),
        coverage_chart=charts.line_chart(curve, ".0%", ".0%", 0.1),
        learning_chart=training and _learning_chart(training.losses),
        phrases=diagnostics.strongest_phrases(task.labels, facts.explanations),
        suspects=diagnostics.suspects(facts.scored, task, predicted, confidence, correct),
        conflicts=diagnostics.conflicts(facts.examples, facts.normalised),
        shown=diagnostics.ROWS_SHOWN,
        downloads=downloads,
        box=charts,
    )
    _write(path, page)


def write_unchecked_report(
    path: StrPath, scorer: Scorer, texts: list[str], source: str, ui_lang: str | None
) -> None:
    """With no labels to score by, it shows which of the texts each category caught."""
    texts = [text for text in texts if text.strip()]
    manifest, scores = scorer.manifest, Predictor(scorer).predict_with_scores(texts)[1]
    page = render(
        "report/model/unchecked.html",
        ui_lang or manifest.encoder.lang,
        lang=manifest.encoder.lang,
        source="" if source in UNNAMED_SOURCES else Path(source).name,
        warning=diagnostics.never_checked(),
        total=len(texts),
        categories=diagnostics.category_samples(manifest.task, texts, scores),
    )
    _write(path, page)


def _write(path: StrPath, page: str) -> None:
    with atomic_write(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def _learning_chart(losses: list[tuple[float, float]]) -> charts.Chart | None:
    epochs = [(n, pair) for n, pair in enumerate(losses, 1) if all(map(math.isfinite, pair))]
    if not epochs:
        return None
    lines = {
        name: [(number, pair[at]) for number, pair in epochs]
        for at, name in enumerate(["training", "validation"])
    }
    return charts.line_chart(lines, ".0f", ".2f", 1)
