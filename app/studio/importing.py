"""Labels from a column of the upload that is partly filled in."""

from bushu.core.errors import BushuError
from bushu.core.messages import Listed, Message, ignore
from bushu.studio import limits
from bushu.studio.label_book import LabelBook
from bushu.studio.project import Project
from bushu.studio.reading import read_column
from bushu.studio.rows import Rows
from bushu.tables.label_lists import labels_in, warn_of_lists
from bushu.tables.labels import label_key, spellings


def import_labels(project: Project, rows: Rows, book: LabelBook, column: str) -> int:
    """Cells are read as `bushu train` reads them. Lists among them allow several labels a text."""
    by_number = read_column(project, column)
    known = {cell for cell in set(by_number.values()) if label_key(cell)}
    cells = {
        row: by_number[number]
        for row, number in enumerate(rows.numbers.tolist())
        if rows.texts[row] and by_number.get(number) in known
    }
    if not cells:
        raise BushuError("The column {name} holds no labels.", name=Listed([column]))
    lists: list[Message] = []
    warn_of_lists(known, lists.append)
    labels = book.current()
    multi_label = labels.multi_label or bool(lists)
    parsed = {cell: labels_in(cell) if multi_label else [cell] for cell in known}
    every = [name for cell in cells.values() for name in parsed[cell]]
    spelling = spellings(every, list(labels.names.values()), ignore)
    names = set(spelling.values())
    if len(names) > limits.MAX_CATEGORIES or any(len(name) > limits.MAX_NAME for name in names):
        raise BushuError(
            "The column {name} does not look like labels. It may hold {limit} different ones, of "
            "up to {length} characters each.",
            name=Listed([column]),
            limit=limits.MAX_CATEGORIES,
            length=limits.MAX_NAME,
        )
    named = {row: [spelling[name] for name in parsed[cell]] for row, cell in cells.items()}
    return book.fill(named, multi_label)
