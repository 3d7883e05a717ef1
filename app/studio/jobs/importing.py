"""Labels from a column of the project's files that is partly filled in."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from bushu.analysis.records.columns import Column
from bushu.analysis.records.sources import Source
from bushu.core.errors import BushuError
from bushu.core.messages import Listed, Message, ignore
from bushu.studio import limits
from bushu.studio.jobs.reading import MOST_COLUMNS
from bushu.studio.jobs.rows import Rows, TableFacts
from bushu.studio.storage.database import storable
from bushu.studio.storage.label_store import LabelStore
from bushu.studio.storage.labels import Labels
from bushu.studio.storage.project import Columns, Project
from bushu.studio.storage.work_store import Action
from bushu.tables import Table
from bushu.tables.detect import content, names
from bushu.tables.label_lists import labels_in, warn_of_lists
from bushu.tables.labels import label_key, spellings


class LabelColumn(NamedTuple):
    name: str
    commonest: list[str]
    # Its cells look like lists, so the person is asked whether they are.
    has_lists: bool


def label_columns(project: Project, rows: Rows) -> list[LabelColumn]:
    """The columns that could hold labels, the likeliest first."""
    found: dict[str, tuple[tuple[bool, bool, bool, int], LabelColumn]] = {}
    for _, columns, table in _tables(project, rows):
        for column, name in enumerate(table.choices(range(len(table.header)))[:MOST_COLUMNS]):
            values = table.values(column)
            counts = Counter(value[: limits.MAX_NAME] for value in values)
            is_named = names.name_key(name) in names.LABEL | names.SENTIMENT | names.CATEGORY
            is_full = len(values) == len(table.sample)
            if column in table.text_columns or name == columns.date:
                continue
            if name in columns.groups and is_full and not is_named:
                continue
            if is_named or len(counts) <= limits.MAX_CATEGORIES or content.repeats(values):
                commonest = [value for value, _ in counts.most_common(6)]
                rank = not is_named, not values, is_full, len(counts)
                found.setdefault(name, (rank, LabelColumn(name, commonest, _are_lists(counts))))
    return [column for _, column in sorted(found.values())]


def import_labels(
    project: Project, rows: Rows, labels: Labels, store: LabelStore, column: str, as_lists: bool
) -> Action:
    """Cells are read as `bushu train` reads them, and are split only with `as_lists`."""
    cells = {row: cell for row, cell in _cells(project, rows, column) if label_key(cell)}
    if not cells:
        raise BushuError("The column {name} holds no labels.", name=Listed([column]))
    multi_label = labels.multi_label or as_lists
    parsed = {cell: labels_in(cell) if multi_label else [cell] for cell in set(cells.values())}
    every = [name for cell in cells.values() for name in parsed[cell]]
    spelling = spellings(every, list(labels.names.values()), ignore)
    spelt = set(spelling.values())
    if len(spelt) > limits.MAX_CATEGORIES or any(len(name) > limits.MAX_NAME for name in spelt):
        raise BushuError(
            "The column {name} does not look like labels. It may hold {limit} different ones, of "
            "up to {length} characters each.",
            name=Listed([column]),
            limit=limits.MAX_CATEGORIES,
            length=limits.MAX_NAME,
        )
    named = {row: [spelling[name] for name in parsed[cell]] for row, cell in cells.items()}
    return store.fill(named, column, multi_label)


def _are_lists(cells: Collection[str]) -> bool:
    warnings: list[Message] = []
    warn_of_lists(cells, warnings.append)
    return bool(warnings)


def _cells(project: Project, rows: Rows, name: str) -> Iterator[tuple[int, str]]:
    """By the id of each row with a text, in every file that has such a column."""
    for facts, _, table in _tables(project, rows):
        if name in (choices := table.choices(range(len(table.header)))):
            column = Column(table, choices.index(name))
            cells = {row.number: column.cell(row) for row in table.rows}
            for at in range(facts.start, facts.stop):
                if (record := rows.records.items[at]).text.strip():
                    yield int(rows.ids[at]), storable(cells.get(record.row, ""))


def _tables(project: Project, rows: Rows) -> Iterator[tuple[TableFacts, Columns, Table]]:
    for facts in rows.tables:
        file = project.file(facts.file)
        assert file.columns is not None
        options = replace(file.columns.options, sheet=facts.sheet)
        with project.upload(file) as (path, _), Source(path, "", options).preview() as table:
            yield facts, file.columns, table
