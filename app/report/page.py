"""Filling in the report's template."""

from importlib import resources
from pathlib import Path

from bushu.datasets.files import StrPath, written_whole
from bushu.report import charts, findings
from bushu.report.facts import ReportFacts, TrainingFacts

_LARGEST_MATRIX = 20


def write_report(path: StrPath, facts: ReportFacts, training: TrainingFacts | None = None) -> None:
    import jinja2

    task, truth = facts.task, facts.scored.labels
    result = task.evaluate(facts.scores, truth)
    commonest, majority = findings.majority(truth)
    predicted, confidence = task.decide(facts.scores)
    correct = task.is_right(facts.scores, truth)
    curve = {"accuracy": findings.coverage_curve(confidence, correct)}
    svm = None if training is None or facts.seen_share else training.svm.accuracy
    mix_ups = [
        (count, result.labels[actual], result.labels[guessed])
        for actual, row in enumerate(result.confusion or ())
        for guessed, count in enumerate(row)
        if count and actual != guessed
    ]
    template = resources.files("bushu.report").joinpath("report.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    page = environment.from_string(template).render(
        source=Path(facts.examples.source).name,
        facts=facts,
        training=training,
        result=result,
        commonest=commonest,
        majority=majority,
        verdict=findings.verdict(result, majority, svm),
        cautions=findings.cautions(task.labels, result, facts.seen_share),
        show_matrix=len(result.labels) <= _LARGEST_MATRIX,
        mix_ups=sorted(mix_ups, reverse=True),
        coverage=findings.coverage_table(confidence, correct),
        coverage_chart=charts.line_chart(curve, ".0%", ".0%", 0.1),
        learning_chart=training and _learning_chart(training),
        phrases=findings.strongest_phrases(task.labels, facts.explanations),
        suspects=findings.suspects(facts.scored, task, predicted, confidence, correct),
        conflicts=findings.conflicts(facts.examples, facts.normalised),
        shown=findings.ROWS_SHOWN,
        box=charts,
    )
    with written_whole(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def _learning_chart(training: TrainingFacts) -> charts.Chart:
    names, series = ("training", "validation"), zip(*training.losses, strict=True)
    lines = {name: list(enumerate(losses, 1)) for name, losses in zip(names, series, strict=True)}
    return charts.line_chart(lines, ".0f", ".2f", 1)
