"""The arguments and options that several commands share."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from bushu.core.errors import BushuError

_TABLE = "A CSV, Excel, JSON, Parquet or text file, or - for stdin."

Model = Annotated[str, Argument(help="A .keras or .npz file, or a bundled model's name.")]
File = Annotated[str, Argument(help=_TABLE)]
OptionalFile = Annotated[str | None, Argument(help=_TABLE, show_default=False)]
Output = Annotated[Path, Option("--output", "-o", help="The file to write.")]
Report = Annotated[Path | None, Option(help="Also write a report, as one .html page.")]
UILang = Annotated[
    str | None, Option(help="The report's language: zh, ja or en. By default, the text's.")
]

TextColumn = Annotated[
    list[str] | None,
    Option(help="The text column's name, or its number from 1. Repeat it to join several."),
]
LabelColumn = Annotated[str | None, Option(help="The label column's name, or its number from 1.")]
LabelColumns = Annotated[
    list[str] | None,
    Option(
        help="The label column's name or number. For several labels, repeat it for 0/1 columns."
    ),
]
Sheet = Annotated[str | None, Option(help="The workbook's sheet to read.")]
Encoding = Annotated[str | None, Option(help="Such as utf-8, gb18030, big5 or cp932.")]
NoHeader = Annotated[bool, Option("--no-header", help="The first row is data.")]
Stars = Annotated[str | None, Option(help="Map ratings to classes: 1-2=negative,4-5=positive.")]

MinConfidence = Annotated[
    float | None, Option(help="From 0 to 1. A text under it gets no label, and the flag unsure.")
]
Fallback = Annotated[
    str | None,
    Option(metavar="LABEL", help="The label for a text that is flagged unsure, such as other."),
]

Lang = Annotated[str | None, Option(help="zh, ja or en. By default it is told from the text.")]
Epochs = Annotated[int | None, Option(help="The most passes over the data.")]
Seed = Annotated[int, Option(help="The same seed gives the same model.")]
MaxMinutes = Annotated[float | None, Option(help="Stop a run then, and keep its best epoch.")]
Radicals = Annotated[
    list[Path] | None,
    Option(help="A CHISE or BabelStone IDS file, or a folder of them. May be repeated."),
]
Splitting = Annotated[
    str, Option(help="For the radical paper's model: split to the 'leaves', or while parts 'fit'.")
]
Tokens = Annotated[str | None, Option(help="For the papers' models: word or character.")]
Sizes = Annotated[
    list[str] | None, Option("--size", help="A size such as embedding=64. May be repeated.")
]


class Command(TyperCommand):
    """Refuses a second value for an option that takes one. Typer would drop the first."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            if count > 1 and not option.multiple and not getattr(option, "is_flag", False):
                ctx.fail(f"{option.opts[0]} takes one value, but was given {count} times.")
        return super().parse_args(ctx, args)


def parse_sizes(entries: list[str] | None) -> dict[str, int]:
    sizes = {}
    for entry in entries or []:
        name, _, value = entry.partition("=")
        if not value.strip().isdecimal():
            raise BushuError(f"--size takes a name and a number, such as embedding=64: {entry!r}.")
        if name.strip() in sizes:
            raise BushuError(f"--size gives {name.strip()!r} twice. Give it once.")
        sizes[name.strip()] = int(value)
    return sizes


def as_typed(text: str) -> str:
    """Under an ASCII locale, Python hands over an argument's UTF-8 bytes undecoded."""
    return re.sub(
        "[\udc80-\udcff]+", lambda run: os.fsencode(run[0]).decode(errors="replace"), text
    )
