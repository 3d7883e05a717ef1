"""Filling in the report's template."""

import math
from pathlib import Path

from bushu.classify import diagnostics as findings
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
    curve = {"accuracy": findings.coverage_curve(confidence, correct)}
    page = render(
        "report/model/report.html",
        ui_lang or facts.lang,
        source="" if source in UNNAMED_SOURCES else Path(source).name,
        facts=facts,
        training=training,
        result=result,
        verdict=Verdict(result),
        commonest=findings.majority(truth)[0],
        mix_ups=findings.mix_ups(result),
        coverage=findings.coverage_table(confidence, correct),
        coverage_chart=charts.line_chart(curve, ".0%", ".0%", 0.1),
        learning_chart=training and _learning_chart(training.losses),
        phrases=findings.strongest_phrases(task.labels, facts.explanations),
        suspects=findings.suspects(facts.scored, task, predicted, confidence, correct),
        conflicts=findings.conflicts(facts.examples, facts.normalised),
        shown=findings.ROWS_SHOWN,
        downloads=downloads,
        box=charts,
    )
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
