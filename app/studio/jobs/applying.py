"""The project's model on a file that does not join the project."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from bushu.classifier import Classifier
from bushu.core.errors import BushuError
from bushu.core.messages import Counted, Listed, Message, Option
from bushu.core.progress import Event
from bushu.studio.jobs.exports import relay
from bushu.tables import ReadOptions
from bushu.tables.read.reading import open_table


class Applied(NamedTuple):
    """`warnings` say what was not labelled, or not well."""

    notes: list[Message]
    warnings: list[Message]


def apply_model(
    model: Classifier, source: Path, output: Path, options: ReadOptions, usual: tuple[str, ...]
) -> Applied:
    """Label every sheet that has the table's header. `usual` are the project's text columns."""
    if options.text_column is None and not any(name.isdecimal() for name in usual):
        try:
            return _apply(model, source, output, replace(options, text_column=list(usual)))
        except BushuError as error:
            if error.fields.get("option") != Option("text_column"):
                raise
    return _apply(model, source, output, options)


def _apply(model: Classifier, source: Path, output: Path, options: ReadOptions) -> Applied:
    opening: list[Message] = []
    with open_table(source, options, opening.append) as (table, _):
        columns, sheet = table.choices(table.text_columns), table.sheet
        alike = table.alike_sheets if sheet and sheet.is_xlsx else []
        sheets: list[str | None] = [*alike] or [sheet.name if sheet else None]
    others = [
        n for note in opening if "sheet" in note.fields for n in note.fields.get("choices", ())
    ]
    applied = Applied([], [])

    def keep(event: Event) -> None:
        # Which sheet and column were read, and how many rows, is said below.
        if event.kind == "note" and not event.fields.keys() & {"sheet", "columns", "flags"}:
            (applied.warnings if "is_warning" in event.fields else applied.notes).append(
                event.message
            )

    for name, (first, second) in zip(sheets, relay(source, output, len(sheets)), strict=True):
        count = model.label_file(
            first, second, verbose=False, on_event=keep, text_column=list(columns), sheet=name,
            encoding=options.encoding, no_header=options.no_header,
        )  # fmt: skip
        done = Message(
            "Labelled {rows} from the column {columns}.",
            rows=Counted(count, "row"),
            columns=columns,
        )
        if name:
            done = Message("Sheet {sheet}: {done}", sheet=Listed([name]), done=done)
        applied.notes.append(done)
    if left := [name for name in others if name not in sheets]:
        applied.warnings.append(
            Message("These sheets were not labelled: {sheets}.", sheets=Listed(left))
        )
    return applied
