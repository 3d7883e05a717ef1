"""The commands that train."""

from dataclasses import replace
from typing import Annotated

from typer import Exit, Option

from bushu.backend import require_training
from bushu.classifier import Classifier, check_model_output
from bushu.cli import options
from bushu.console import Console
from bushu.datasets.examples import read_examples
from bushu.datasets.files import check_output
from bushu.datasets.tables import ReadOptions
from bushu.training.api import fit
from bushu.training.job import check_settings

_INTERRUPTED = 130


def train(
    file: options.File,
    output: options.Output,
    model: Annotated[
        str | None, Option(help="radical-region by default, or one of the papers' models.")
    ] = None,
    lang: options.Lang = None,
    epochs: options.Epochs = None,
    seed: options.Seed = 0,
    start_from: Annotated[
        str | None, Option("--from", help="A model file or bundled model to go on from.")
    ] = None,
    report: options.Report = None,
    radicals: options.Radicals = None,
    splitting: options.Splitting = "leaves",
    tokens: options.Tokens = None,
    sizes: options.Sizes = None,
    max_minutes: options.MaxMinutes = None,
    stars: options.Stars = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    no_header: options.NoHeader = False,
) -> None:
    """Train a model on a labelled table. Ctrl-C saves the best so far."""
    require_training()
    check_model_output(output, ".keras", [file, start_from])
    if report is not None:
        check_output(report, [file, start_from, output])
    settings = check_settings(
        model, lang, epochs, seed, start_from, radicals or None, splitting, tokens,
        options.parse_sizes(sizes), max_minutes,
    )  # fmt: skip
    console = Console(verbose=True)
    table = ReadOptions(text_column, label_column, sheet, encoding, no_header)
    examples = read_examples(file, None, table, stars=stars, notify=console.note)
    try:
        outcome = fit(examples, replace(settings, judge_every_row=report is not None), console)
    except KeyboardInterrupt:
        console.note("Interrupted before the first epoch ended. Nothing was saved.")
        raise
    Classifier(outcome.model).save(output)
    console.note(f"Saved {output}.")
    if outcome.interrupted:
        raise Exit(_INTERRUPTED)
    if report is not None:
        from bushu.report import write_training_report

        write_training_report(report, examples, outcome)
        console.note(f"Wrote {report}.")
