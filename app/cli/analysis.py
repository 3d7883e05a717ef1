"""The command that analyses texts with no labels."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

import bushu
from bushu.cli import options
from bushu.cli.output import console
from bushu.core.errors import BushuError


def analyze(
    file: options.OptionalFile = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="The file to write. A workbook gains a summary sheet. By default, CSV on stdout.",
        ),
    ] = None,
    topics: Annotated[
        Path | None,
        Option(help="Your own topics: a table with a name and a few words on each row."),
    ] = None,
    by: Annotated[
        str | None, Option(help="A column of products, shops or other groups to compare.")
    ] = None,
    date_column: Annotated[
        str | None, Option(help="The dates for the trend. An obvious column is found by itself.")
    ] = None,
    report: Annotated[Path | None, Option(help="Also write the summary, as one HTML page.")] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print the summary as JSON. The rows then go only to -o.")
    ] = False,
    lang: Annotated[
        str | None, Option(help="zh or ja. By default it is told from the text.")
    ] = None,
    ui_lang: Annotated[
        str | None, Option(help="The summary's language: zh, ja or en. By default, the text's.")
    ] = None,
    text_column: Annotated[
        list[str] | None,
        Option(help="The text column's name, or its number from 1. Repeat it to join several."),
    ] = None,
    label_column: options.LabelColumn = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    no_header: options.NoHeader = False,
) -> None:
    """Find what texts complain about: each row's sentiment and topics, and a summary."""
    if file is None and (sys.stdin is None or sys.stdin.isatty()):
        raise BushuError("There is nothing to analyse. Name a file.")
    by, date_column, sheet = (name and options.as_typed(name) for name in (by, date_column, sheet))
    text_column = list(map(options.as_typed, text_column or []))
    analysis = bushu.analyze(
        file or "-", output or (os.devnull if as_json else "-"), topics=topics, by=by,
        date_column=date_column, report=report, lang=lang, ui_lang=ui_lang,
        text_column=text_column or None, label_column=label_column, sheet=sheet, encoding=encoding,
        no_header=no_header, verbose=False, on_event=console(),
    )  # fmt: skip
    if as_json:
        print(json.dumps(analysis.to_dict(), ensure_ascii=False), flush=True)
