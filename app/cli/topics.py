"""The command that proposes a codebook."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import bushu
from bushu.analysis.discovery import DEFAULT_COUNT
from bushu.cli import options
from bushu.cli.output import console, print_table
from bushu.core.errors import BushuError
from bushu.tables import as_text

_CHARACTERS_SHOWN = 24


def topics(
    file: Annotated[
        list[str] | None,
        Argument(
            help="CSV, Excel, JSON, Parquet or text files, or - for stdin.", show_default=False
        ),
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="The codebook to write: .xlsx or .csv. By default, stdout."),
    ] = None,
    count: Annotated[int, Option(help="The most topics to find.")] = DEFAULT_COUNT,
    topics: Annotated[
        Path | None,
        Option(help="Your codebook. It gains suggested words, and topics for what it misses."),
    ] = None,
    count_all: Annotated[
        bool, Option("--count-all", help="Also read the rows that are no customer's opinion.")
    ] = False,
    lang: Annotated[
        str | None, Option(help="zh or ja. By default it is told from the text.")
    ] = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    no_header: options.NoHeader = False,
) -> None:
    """Find the topics in texts, and write them as a codebook to edit and to analyse with."""
    if not file and (sys.stdin is None or sys.stdin.isatty()):
        raise BushuError("There is nothing to analyse. Name a file.")
    files, columns = file or ["-"], list(map(options.as_typed, text_column or []))
    codebook = bushu.find_topics(
        files if files[1:] else files[0], output or "-", count=count, topics=topics,
        count_all=count_all, lang=lang, text_column=columns or None, label_column=label_column,
        sheet=sheet and options.as_typed(sheet), encoding=encoding, no_header=no_header,
        verbose=False, on_event=console(),
    )  # fmt: skip
    if output and str(output) != "-" and topics is None and len(codebook):
        shown = codebook[["topic", "texts", "words"]]
        print_table(list(shown), [[_cut(as_text(cell)) for cell in row] for row in shown.values])


def _cut(words: str) -> str:
    if len(words) <= _CHARACTERS_SHOWN:
        return words
    return words[:_CHARACTERS_SHOWN].rpartition("、")[0] + "…"
