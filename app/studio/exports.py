"""What a user takes away. Each function writes one file into a folder, and gives its path."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from bushu.classifier import Classifier
from bushu.core.errors import BushuError
from bushu.core.messages import Notify, Option, ignore
from bushu.report.summary.page import write_summary_page
from bushu.report.summary.sheet import summary_sheet
from bushu.studio.assignment import Categories
from bushu.studio.labels import Labels
from bushu.studio.learning import Predictions
from bushu.studio.project import Columns
from bushu.studio.understanding import Understanding
from bushu.studio.workspace import Workspace
from bushu.tables import extend_table, write_rows
from bushu.tables.label_lists import join_labels
from bushu.tables.table import AddedCells


def write_workbook(
    workspace: Workspace,
    folder: Path,
    ui_lang: str,
    *,
    as_excel: bool = False,
    notify: Notify = ignore,
) -> Path:
    """The upload, with the labels and the analysis in new columns."""
    (labels, predictions), project = workspace.teaching.settled(), workspace.project
    parts: list[tuple[list[str], Callable[[int], AddedCells]]] = []
    if labels.names:
        parts.append((["label", "labelled_by", "confidence"], _label_cells(labels, predictions)))
    add_sheet = None
    try:
        if workspace.analysing.is_possible:
            understanding = _understanding(workspace)
            topics = [f"topic_{topic}" for topic in understanding.topics]
            parts.append((["sentiment", *topics], understanding.sides))
            add_sheet = partial(summary_sheet, understanding.summary, ui_lang)
    except BushuError as error:
        # The labels do not depend on the analysis.
        if not parts:
            raise
        notify(error.message)
    if not parts:
        raise _no_labels()
    names = [name for own, _ in parts for name in own]
    # By number and not by position, in case a newer bushu reads the upload a little differently.
    ids = {str(number): row for row, number in enumerate(workspace.rows.numbers.tolist())}

    def cells(numbers: list[str]) -> Sequence[AddedCells]:
        return [
            [cell for _, of in parts for cell in of(ids[n])] if n in ids else [None] * len(names)
            for n in numbers
        ]

    columns = project.columns()
    assert columns is not None
    with project.upload() as (source, sent):
        is_kept = not as_excel or sent.output_suffix == ".xlsm"
        output = folder / f"labelled{sent.output_suffix if is_kept else '.xlsx'}"
        extend_table(
            source, output, names, cells, columns.options, notify=notify,
            key=lambda _, row: str(row.number), add_sheet=add_sheet,
        )  # fmt: skip
    return output


def write_summary(workspace: Workspace, folder: Path, ui_lang: str) -> Path:
    write_summary_page(folder / "summary.html", _understanding(workspace).summary, ui_lang)
    return folder / "summary.html"


def write_model(workspace: Workspace, folder: Path) -> Path:
    model(workspace).export(folder / "model.npz")
    return folder / "model.npz"


def write_training_table(workspace: Workspace, folder: Path) -> Path:
    """A workbook, since Excel would run a CSV's text that starts with "=" as a formula."""
    labels = workspace.book.current()
    answers = labels.given.answers()
    if not answers:
        raise _no_labels()
    rows = ([workspace.rows.texts[row], _cell(own, labels)] for row, own in answers.items())
    write_rows(folder / "training.xlsx", ["text", "label"], rows, added_columns=1)
    return folder / "training.xlsx"


def model(workspace: Workspace) -> Classifier:
    """Trained on every label that there is now."""
    labels, predictions = workspace.teaching.settled()
    if predictions is None:
        raise BushuError(
            "There is no model yet. Label at least two rows in each of two categories."
        )
    return predictions.classifier(labels.names)


def _understanding(workspace: Workspace) -> Understanding:
    workspace.analysing.background.wait()
    if workspace.analysing.result is None:
        raise BushuError("Only Chinese and Japanese texts have a summary.")
    return workspace.analysing.result


def _label_cells(labels: Labels, predictions: Predictions | None) -> Callable[[int], AddedCells]:
    def cells(row: int) -> AddedCells:
        if (given := labels.given[row]) is not None:
            return _cell(given, labels), "person", None
        if predictions and (guessed := predictions.categories[row]) is not None:
            return _cell(guessed, labels), "model", round(float(predictions.confidence[row]), 4)
        return None, None, None

    return cells


def _cell(categories: Categories, labels: Labels) -> str:
    return join_labels(labels.names[category] for category in sorted(categories))


def _no_labels() -> BushuError:
    return BushuError("There are no labels yet. Label some rows first.")


def with_text_column(
    label: Callable[..., None], chosen: str | None, own: Columns | None, *arguments: object
) -> None:
    """Next month's file most likely has this month's headings. If not, its text is looked for."""
    if chosen is None and own and not any(name.isdecimal() for name in own.text):
        try:
            return label(*arguments, text_column=list(own.text))
        except BushuError as error:
            if error.fields.get("option") != Option("text_column"):
                raise
    return label(*arguments, text_column=chosen)
