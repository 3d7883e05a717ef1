"""The commands that train."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import bushu
from bushu.backend import require_training
from bushu.classifier import Classifier, check_model_output
from bushu.cli import options
from bushu.console import Console, print_table, uninterrupted
from bushu.datasets.examples import read_examples
from bushu.datasets.files import check_output
from bushu.datasets.tables import ReadOptions
from bushu.training.api import fit
from bushu.training.comparison import DEFAULT_MODELS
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
        console.note("Interrupted. Nothing was saved.")
        raise
    with uninterrupted():
        Classifier(outcome.model).save(output)
        console.note(f"Saved {output}.")
    if outcome.interrupted:
        if report is not None:
            console.note(f"Skipped {report}.")
        raise Exit(_INTERRUPTED)
    if report is not None:
        from bushu.report import write_training_report

        write_training_report(report, examples, outcome)
        console.note(f"Wrote {report}.")


def compare(
    file: options.File,
    test: Annotated[
        str | None, Option(help="A labelled table to score on. By default, a fifth of the rows.")
    ] = None,
    models: Annotated[str, Option(help="Names, separated by commas.")] = ",".join(DEFAULT_MODELS),
    seeds: Annotated[int, Option(help="How many times to train each model.")] = 1,
    output: Annotated[
        Path,
        Option("--output", "-o", help="The CSV. The plot and the finished runs go beside it."),
    ] = Path("comparison.csv"),
    lang: options.Lang = None,
    epochs: options.Epochs = None,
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
    """Train several models on one split. Run it again to go on after an interruption."""
    frame = bushu.compare(
        file, test=test, models=models.split(","), seeds=seeds, output=output, lang=lang,
        epochs=epochs, radicals=radicals or None, splitting=splitting, tokens=tokens,
        sizes=options.parse_sizes(sizes), max_minutes=max_minutes, stars=stars,
        text_column=text_column, label_column=label_column, sheet=sheet, encoding=encoding,
        no_header=no_header,
    )  # fmt: skip
    print_table(
        ["model", "accuracy", "95% interval", "macro F1", "loss", "parameters", "vocabulary",
         "file", "time", "p against the best"],
        [
            [row.model, f"{row.accuracy:.1%}", f"{row.accuracy_low:.1%} to {row.accuracy_high:.1%}",
             f"{row.macro_f1:.1%}", f"{row.loss:.3f}", f"{row.parameters:,}", f"{row.vocabulary:,}",
             f"{row.file_bytes / 1e6:.1f} MB",
             f"{row.seconds:.0f} s" + (" (stopped)" if row.timed_out else ""), f"{row.p_value:.3f}"]
            for row in frame.itertuples()
        ],
    )  # fmt: skip
    Console(verbose=True).note(f"Wrote {output} and {output.with_suffix('.png')}.")


def pretrain(
    file: options.File,
    output: options.Output,
    lang: options.Lang = None,
    epochs: options.Epochs = None,
    seed: options.Seed = 0,
    radicals: options.Radicals = None,
    sizes: options.Sizes = None,
    max_minutes: options.MaxMinutes = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    no_header: options.NoHeader = False,
) -> None:
    """Learn from unlabelled text, for `train --from`."""
    result = bushu.pretrain(
        file, output, lang=lang, epochs=epochs, seed=seed, radicals=radicals or None,
        sizes=options.parse_sizes(sizes), max_minutes=max_minutes, text_column=text_column,
        label_column=label_column, sheet=sheet, encoding=encoding, no_header=no_header,
    )  # fmt: skip
    Console(verbose=True).note(f"Saved {output}.")
    if result.interrupted:
        raise Exit(_INTERRUPTED)
