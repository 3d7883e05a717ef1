"""The commands that train."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import bushu
from bushu.api.comparison import DEFAULT_MODELS
from bushu.cli import options
from bushu.cli.output import console, note, print_table
from bushu.core.progress import Event

_INTERRUPTED = 130


def train(
    file: options.File,
    output: Annotated[Path, Option("--output", "-o", help="The .keras, .npz or .onnx to write.")],
    model: Annotated[
        str | None, Option(help="radical-region by default, linear, or one of the papers' models.")
    ] = None,
    multi_label: Annotated[
        bool, Option("--multi-label", help="A text has any number of labels, such as price,food.")
    ] = False,
    categories: Annotated[
        str | None,
        Option(
            help="A table of names, in the columns category and example. Labels are then optional."
        ),
    ] = None,
    lang: options.Lang = None,
    epochs: options.Epochs = None,
    seed: options.Seed = 0,
    start_from: Annotated[
        str | None, Option("--from", help="A model file or bundled model to fine-tune.")
    ] = None,
    backbone: Annotated[
        str, Option(help="What it knows of words at the start: zh, ja, a file, or none.")
    ] = "auto",
    teacher: Annotated[
        str | None, Option(help="A Hugging Face encoder's name or folder. Needs --unlabelled.")
    ] = None,
    unlabelled: Annotated[
        str | None, Option(help="More texts, for --teacher or --categories to learn from.")
    ] = None,
    report: options.Report = None,
    ui_lang: options.UILang = None,
    radicals: options.Radicals = None,
    splitting: options.Splitting = "leaves",
    tokens: options.Tokens = None,
    sizes: options.Sizes = None,
    max_minutes: options.MaxMinutes = None,
    stars: options.Stars = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumns = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    no_header: options.NoHeader = False,
) -> None:
    """Train a model on a labelled table, or from --categories. Ctrl-C saves the best so far."""
    show, kinds = console(), set()

    def listen(event: Event) -> None:
        kinds.add(event.kind)
        show(event)

    try:
        bushu.train(
            file, output=output, model=model, multi_label=multi_label, lang=lang, epochs=epochs,
            seed=seed, start_from=start_from, report=report, radicals=radicals or None,
            splitting=splitting, tokens=tokens, sizes=options.parse_sizes(sizes),
            max_minutes=max_minutes, stars=stars, text_column=text_column,
            label_column=label_column or None, sheet=sheet, encoding=encoding, no_header=no_header,
            ui_lang=ui_lang, verbose=False, on_event=listen,
            backbone=backbone, teacher=teacher, unlabelled=unlabelled, categories=categories,
        )  # fmt: skip
    except KeyboardInterrupt:
        note("Interrupted.")
        raise
    if "interrupted" in kinds:
        raise Exit(_INTERRUPTED)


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
    """Train several models on one split. Run it again to resume after an interruption."""
    frame = bushu.compare(
        file, test=test, models=models.split(","), seeds=seeds, output=output, lang=lang,
        epochs=epochs, radicals=radicals or None, splitting=splitting, tokens=tokens,
        sizes=options.parse_sizes(sizes), max_minutes=max_minutes, stars=stars,
        text_column=text_column, label_column=label_column, sheet=sheet, encoding=encoding,
        no_header=no_header, verbose=False, on_event=console(),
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
    note(f"Wrote {output} and {output.with_suffix('.png')}.")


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
        verbose=False, on_event=console(),
    )  # fmt: skip
    if result.interrupted:
        raise Exit(_INTERRUPTED)
