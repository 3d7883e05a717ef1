"""What a user takes away. Each function writes one file into a folder, and gives its path."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bushu.analysis.codebook.writing import HEADER, codebook_rows
from bushu.analysis.mentions.columns import added_cells, column_names
from bushu.core.errors import BushuError
from bushu.core.messages import Notify, ignore
from bushu.report.summary.sheet import summary_sheet
from bushu.studio.jobs.index import Analysis
from bushu.studio.jobs.learning import Predictions
from bushu.studio.jobs.rows import Rows, TableFacts
from bushu.studio.jobs.workspace import Workspace
from bushu.studio.storage.assignment import Categories
from bushu.studio.storage.labels import Labels
from bushu.studio.storage.project import File
from bushu.studio.storage.row_store import read_texts
from bushu.tables import extend_table, write_rows
from bushu.tables.label_lists import join_labels
from bushu.tables.table import AddedCells


class _Columns(NamedTuple):
    """`cells` gives them for the records at some places, which are in order."""

    names: list[str]
    cells: Callable[[list[int]], Sequence[AddedCells]]


def settled_analysis(workspace: Workspace) -> Analysis:
    """With a model that has learnt from every label."""
    workspace.analysis.background.wait()
    if (index := workspace.analysis.index) is None:
        raise BushuError("Only Chinese and Japanese texts have a summary.")
    work = workspace.store.current()
    return index.at(work, workspace.training.settled(work.labels))


def write_table(
    workspace: Workspace,
    file: File,
    folder: Path,
    ui_lang: str,
    *,
    as_excel: bool = False,
    notify: Notify = ignore,
) -> Path:
    """One of the project's files, with the labels and the analysis in new columns."""
    rows, parts, add_sheet = workspace.analysis.rows, [], None
    assert rows is not None and file.columns is not None
    if (labels := workspace.store.current().labels).names:
        parts.append(_label_columns(rows, labels, workspace.training.settled(labels)))
    try:
        if rows.lang != "en":
            parts.append(_analysis_columns(analysis := settled_analysis(workspace)))
            add_sheet = partial(summary_sheet, analysis.summary(), ui_lang)
    except BushuError as error:
        # The labels do not depend on the analysis.
        if not parts:
            raise
        notify(error.message)
    if not parts:
        raise _no_labels()
    tables = [table for table in rows.tables if table.file == file.id]
    with workspace.project.upload(file) as (source, sent):
        is_kept = not as_excel or sent.output_suffix == ".xlsm"
        output = folder / f"labelled{sent.output_suffix if is_kept else '.xlsx'}"
        for table, (first, second) in zip(tables, relay(source, output, len(tables)), strict=True):
            extend_table(
                first, second, [name for part in parts for name in part.names],
                _by_number(rows, table, parts), replace(file.columns.options, sheet=table.sheet),
                notify=notify, keys=lambda _, rows: [str(row.number) for row in rows],
                add_sheet=add_sheet if second is output else None,
            )  # fmt: skip
    return output


def relay(source: Path, output: Path, sheets: int) -> Iterator[tuple[Path, Path]]:
    """What to read and to write for each sheet: it is extended in what the one before it left."""
    drafts = [output.with_stem(f"draft-{number}") for number in range(sheets - 1)]
    return zip([source, *drafts], [*drafts, output], strict=True)


def write_codebook(workspace: Workspace, folder: Path) -> Path:
    rows = codebook_rows(workspace.store.current().codebook)
    write_rows(folder / "codebook.xlsx", HEADER, rows, added_columns=0)
    return folder / "codebook.xlsx"


def write_model(workspace: Workspace, folder: Path) -> Path:
    (folder / "model.npz").write_bytes(settled_model(workspace).model_file)
    return folder / "model.npz"


def write_training_table(workspace: Workspace, folder: Path) -> Path:
    labels = workspace.store.current().labels
    if not (answers := labels.given.answers()):
        raise _no_labels()
    texts = read_texts(workspace.project)
    rows = ([texts[row], _cell(own, labels)] for row, own in answers.items())
    write_rows(folder / "training.xlsx", ["text", "label"], rows, added_columns=1)
    return folder / "training.xlsx"


def settled_model(workspace: Workspace) -> Predictions:
    if (predictions := workspace.training.settled(workspace.store.current().labels)) is None:
        raise BushuError("There is no model yet. Name at least two categories under “Teach”.")
    return predictions


def _label_columns(rows: Rows, labels: Labels, predictions: Predictions | None) -> _Columns:
    def cells(row: int) -> AddedCells:
        if (given := labels.given[row]) is not None:
            return _cell(given, labels), "person", None
        if predictions and (guessed := predictions.categories[row]) is not None:
            return _cell(guessed, labels), "model", round(float(predictions.confidence[row]), 4)
        return None, None, None

    names = ["label", "labelled_by", "confidence"]
    return _Columns(names, lambda places: list(map(cells, rows.ids[places].tolist())))


def _analysis_columns(analysis: Analysis) -> _Columns:
    """The command's, with the topics straight after the sentiment. `confidence` is a label's."""
    coded, topics = analysis.coded, list(analysis.coded.codebook.places)
    names = column_names(topics, explain=True)
    wanted = ["sentiment", *(name for name in names if name.startswith("topic_"))]
    wanted += [name for name in names if name not in wanted and name != "confidence"]
    order = list(map(names.index, wanted))

    def cells(places: list[int]) -> Sequence[AddedCells]:
        found = added_cells(coded.take(places), topics, analysis.work.measure, explain=True)
        return [[own[at] for at in order] for own in found]

    return _Columns(wanted, cells)


def _by_number(
    rows: Rows, table: TableFacts, parts: list[_Columns]
) -> Callable[[list[str]], Sequence[AddedCells]]:
    places = {str(rows.records.items[at].row): at for at in range(table.start, table.stop)}
    blank = [None] * sum(len(part.names) for part in parts)

    def cells(numbers: list[str]) -> Sequence[AddedCells]:
        known = [number for number in numbers if number in places]
        own = zip(*(part.cells([places[n] for n in known]) for part in parts), strict=True)
        found = {
            n: [cell for part in row for cell in part] for n, row in zip(known, own, strict=True)
        }
        return [found.get(number, blank) for number in numbers]

    return cells


def _cell(categories: Categories, labels: Labels) -> str:
    return join_labels(labels.names[category] for category in sorted(categories))


def _no_labels() -> BushuError:
    return BushuError("There are no labels yet. Label some rows first.")
