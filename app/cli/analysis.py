"""The command that analyses texts with no labels."""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import bushu
from bushu.cli import options
from bushu.cli.output import console, print_json
from bushu.core.errors import BushuError


def analyze(
    file: Annotated[
        list[str] | None,
        Argument(
            help="CSV, Excel, JSON, Parquet or text files, oldest first, or - for stdin.",
            show_default=False,
        ),
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="The file to write, or for several files a folder. A workbook gains a summary "
            "sheet. By default, CSV on stdout.",
        ),
    ] = None,
    topics: Annotated[
        Path | None,
        Option(help="A codebook: a table with a topic's name and its words on each row."),
    ] = None,
    model: Annotated[
        str | None, Option(help="A trained classifier, whose labels become topics too.")
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="Add each topic's clause, and the word that caught it.")
    ] = False,
    measure: Annotated[
        str, Option(help="What is counted: complaints, or mentions with no side taken.")
    ] = "complaints",
    by: Annotated[
        list[str] | None,
        Option(help="A column of products, shops or other groups to compare. May be repeated."),
    ] = None,
    date_column: Annotated[
        str | None, Option(help="The dates for the trend. An obvious column is found by itself.")
    ] = None,
    rating_column: Annotated[
        str | None, Option(help="Stars or satisfaction. An obvious column is found by itself.")
    ] = None,
    count_all: Annotated[
        bool, Option("--count-all", help="Also count the rows that are no customer's opinion.")
    ] = False,
    report: Annotated[
        Path | None, Option(help="Also write the summary: an .html page or an .xlsx workbook.")
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print the summary as JSON. The rows then go only to -o.")
    ] = False,
    lang: Annotated[
        str | None, Option(help="zh or ja. By default it is told from the text.")
    ] = None,
    ui_lang: Annotated[
        str | None, Option(help="The summary's language: zh, ja or en. By default, the text's.")
    ] = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    no_header: options.NoHeader = False,
) -> None:
    """Find what texts complain about: each row's sentiment and topics, and a summary."""
    if not file and (sys.stdin is None or sys.stdin.isatty()):
        raise BushuError("There is nothing to analyse. Name a file.")
    date_column, rating_column, sheet = (
        name and options.as_typed(name) for name in (date_column, rating_column, sheet)
    )
    by, text_column = (list(map(options.as_typed, names or [])) for names in (by, text_column))
    files = file or ["-"]
    analysis = bushu.analyze(
        files if files[1:] else files[0], output or (os.devnull if as_json else "-"), topics=topics,
        model=model, explain=explain, measure=measure, by=by, date_column=date_column,
        rating_column=rating_column, count_all=count_all, report=report, lang=lang, ui_lang=ui_lang,
        text_column=text_column or None, label_column=label_column, sheet=sheet, encoding=encoding,
        no_header=no_header, verbose=False, on_event=console(),
    )  # fmt: skip
    if as_json:
        print_json(analysis.to_dict())
