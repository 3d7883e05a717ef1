"""The commands that use a model, or need none."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from threadpoolctl import threadpool_limits
from typer import Argument, Option

import bushu
from bushu.classify.diagnostics import never_checked
from bushu.classify.labelling import added_cells, added_columns, as_decisions
from bushu.classify.runtime import saving
from bushu.classify.runtime.predictor import Abstention
from bushu.cli import options
from bushu.cli.output import console, note, print_json, print_table, tell
from bushu.core.errors import BushuError
from bushu.core.files import HTML_SUFFIXES, check_output, check_suffix
from bushu.core.parallel import quick_thread_switches
from bushu.datasets.text.ngrams import FIRST_ID
from bushu.tables import write_rows


def predict(
    model: options.Model,
    file: options.OptionalFile = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The file to write. By default, CSV on stdout.")
    ] = None,
    text: Annotated[
        list[str] | None, Option(help="A text to label, in place of a file. May be repeated.")
    ] = None,
    explain: Annotated[bool, Option("--explain", help="Add the column 'evidence'.")] = False,
    min_confidence: options.MinConfidence = None,
    fallback: options.Fallback = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    no_header: options.NoHeader = False,
) -> None:
    """Give a table back with the columns prediction, confidence and flags."""
    if text and file is not None:
        raise BushuError("Give a file or --text, not both.")
    if not text and file is None and (sys.stdin is None or sys.stdin.isatty()):
        raise BushuError("There is nothing to label. Name a file, or use --text.")
    if output is not None:
        check_output(output, [model, file])
    _check_exists(file)
    abstention = asdict(Abstention(min_confidence, fallback and options.as_typed(fallback)))
    classifier = _load_to_label(model)
    if text:
        texts, columns = list(map(options.as_typed, text)), added_columns(explain)
        decisions = as_decisions(classifier.predict(texts, **abstention))
        added = added_cells(decisions, classifier.explain(texts) if explain else [])
        rows = [[each, *cells] for each, cells in zip(texts, added, strict=True)]
        write_rows(output, ["text", *columns], rows, len(columns), tell)
        return
    # The products are small, and idle BLAS threads would spin on the workers' cores.
    with quick_thread_switches(), threadpool_limits(1, "blas"):
        classifier.label_file(
            file or "-",
            output,
            explain=explain,
            **abstention,
            text_column=text_column,
            label_column=label_column,
            sheet=sheet,
            encoding=encoding,
            no_header=no_header,
            verbose=False,
            on_event=console(),
        )


def evaluate(
    model: options.Model,
    file: options.File,
    as_json: Annotated[bool, Option("--json", help="Print the scores as JSON.")] = False,
    report: options.Report = None,
    ui_lang: options.UILang = None,
    stars: options.Stars = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumns = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    no_header: options.NoHeader = False,
) -> None:
    """Score a model on a labelled table."""
    if report is not None:
        check_output(report, [model, file])
        check_suffix(report, HTML_SUFFIXES)
    _check_exists(file)
    result = bushu.load(model).evaluate(
        file,
        stars=stars,
        report=report,
        ui_lang=ui_lang,
        text_column=text_column,
        label_column=label_column,
        sheet=sheet,
        encoding=encoding,
        no_header=no_header,
        verbose=False,
        on_event=console(),
    )
    if as_json:
        print_json(asdict(result))
        return
    low, high = result.accuracy_interval
    print(f"Accuracy {result.accuracy:.1%} on {result.rows:,} rows (95%: {low:.1%} to {high:.1%}).")
    print(f"Macro F1 {result.macro_f1:.1%}. Micro F1 {result.micro_f1:.1%}.")
    print_table(
        ["label", "rows", "precision", "recall", "F1"],
        [
            [label, f"{s.rows:,}", f"{s.precision:.1%}", f"{s.recall:.1%}", f"{s.f1:.1%}"]
            for label, s in result.classes.items()
        ],
    )
    for each in result.thresholds:
        if each.threshold is None:
            print(f"On these rows, no threshold is shown to hold {each.target:.0%} accuracy.")
        else:
            print(
                f"--min-confidence {each.threshold:g} holds {each.target:.0%} accuracy, at "
                f"{each.confidence_level:.0%} confidence, and labels {each.coverage:.1%} of rows."
            )


def export(
    model: options.Model,
    output: options.Output,
    max_bytes: Annotated[
        int | None,
        Option(
            min=1,
            help="For a .npz, by default 1 MB for 2 classes, 3 MB to 10, then 10 MB. A .onnx by "
            "default holds the same weights as the .npz.",
        ),
    ] = None,
) -> None:
    """Write a small .npz file for NumPy alone, or a .onnx file for other languages."""
    saving.check_model_output(output, saving.EXPORTS, [model])
    classifier = bushu.load(model)
    classifier.export(output, max_bytes=max_bytes)
    note(f"Saved {output}: {output.stat().st_size:,} bytes.")
    kept, had = saving.count_ngrams(output), len(classifier.encoder.ngrams or ()) - FIRST_ID
    if kept < had:
        note(f"To fit, it keeps {kept:,} of {had:,} n-grams. --max-bytes allows more.")


def serve(
    model: options.Model,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    allow_origin: Annotated[
        list[str] | None,
        Option(help="A site whose pages may call it: https://example.com. May be repeated."),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        Option(help="A host name to answer under, in place of localhost. May be repeated."),
    ] = None,
    min_confidence: options.MinConfidence = None,
    fallback: options.Fallback = None,
) -> None:
    """Serve a model over HTTP, with a page to try it on."""
    from bushu.serve import run

    run(
        _load_to_label(model),
        host=host,
        port=port,
        allow_origin=allow_origin,
        allow_host=allow_host,
        min_confidence=min_confidence,
        fallback=fallback and options.as_typed(fallback),
    )


def radicals(
    text: Annotated[str, Argument(help="Any text, such as 語森.")],
    radicals: options.Radicals = None,
    splitting: options.Splitting = "leaves",
) -> None:
    """Show the parts by which the models read each character."""
    readings = bushu.radicals(
        options.as_typed(text), radicals=radicals or None, splitting=splitting
    )
    print_table(
        ["character", "radical", "radical-region"],
        [
            [
                r.character,
                r.parts or "(not in the table)",
                "+".join(filter(None, [r.character, r.components])),
            ]
            for r in readings
        ],
    )


def _load_to_label(model: str) -> bushu.Classifier:
    classifier = bushu.load(model)
    if not classifier.checked:
        tell(never_checked())
    return classifier


def _check_exists(file: str | None) -> None:
    """Ahead of opening the model, which can take seconds."""
    if file not in (None, "-") and not Path(str(file)).exists():
        raise BushuError(f"There is no file {file}.")
