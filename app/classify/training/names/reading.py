"""A user's categories, and a table whose rows may or may not have one of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from bushu.core.errors import BushuError
from bushu.core.messages import Counted, Listed, Message, Notify, Option, ignore
from bushu.core.values import as_strings, as_text, has_content, without_invisible
from bushu.tables import ReadOptions, as_texts, label_lists
from bushu.tables.detect import names as headings
from bushu.tables.detect.columns import find_label_columns
from bushu.tables.examples import UNNAMED_SOURCES, is_path, opened, rows_in_memory
from bushu.tables.frames import is_frame
from bushu.tables.labels import label_key
from bushu.tables.limits import MAX_CLASSES
from bushu.tables.table import Table, as_list

_MAX_ROWS, _MAX_NAME = 100_000, 200
_ROWS_ABOVE_HEADER = 5
_LABEL_HEADINGS = headings.LABEL | headings.CATEGORY
_NAME_HEADING = re.compile(
    f"(?:{'|'.join(sorted(_LABEL_HEADINGS))}|categories|intents|意圖|意図)(?:name|名称|名稱|名)?"
    "|names?|名称|名稱|名前"
)
_EXAMPLE_HEADING = re.compile(
    r"(?:examples?|samples?|texts?|[示范範举舉样樣用文]?例[子句文]?|文本)\d*"
)

# A row's number, its category and its examples.
_Entry = tuple[int, str, list[str]]

# Each name as it was written, with its examples and the row of each.
Categories = dict[str, dict[str, int]]


@dataclass(frozen=True)
class PartlyLabelled:
    texts: list[str]
    rows: list[int]
    # For each labelled position, its categories.
    labels: dict[int, list[str]]
    source: str


def read_categories(given: Any, multi_label: bool, notify: Notify) -> Categories:
    """From a file, a DataFrame, a list of names, or a mapping of names to examples."""
    source = "categories"
    if is_path(given) or is_frame(given):
        source, entries = _table_entries(given)
    elif isinstance(given, Mapping):
        entries = [(at, as_text(name), _listed(given[name])) for at, name in enumerate(given, 1)]
    else:
        entries = [(at, name, []) for at, name in enumerate(as_strings(given, "categories"), 1)]
    spellings, found, name = dict[str, str](), Categories(), ""
    for row, cell, examples in entries:
        if key := label_key(cell):
            name = spellings.setdefault(key, without_invisible(cell).strip())
        if len(name) > _MAX_NAME or (not name and any(map(str.strip, examples))):
            raise BushuError(
                "{source}, row {row}: a category needs a name, of at most {limit} characters.",
                source=source,
                row=row,
                limit=_MAX_NAME,
            )
        # A blank name, as under a merged cell, is that of the row above.
        if name:
            own = found.setdefault(label_lists.check_label_name(name) if multi_label else name, {})
            own |= {text: row for text in examples if text.strip()}
    if not (1 if multi_label else 2) <= len(found) <= MAX_CLASSES:
        raise BushuError(
            "{source} has {count:,} categories. Give 2 to {limit:,}, one on each row.",
            source=source,
            count=len(found),
            limit=MAX_CLASSES,
        )
    notify(
        Message(
            "{source}: {count:,} categories ({names}), and {examples:,} examples.",
            source=source,
            count=len(found),
            names=Listed(found, 5),
            examples=sum(map(len, found.values())),
        )
    )
    return found


def _listed(examples: Any) -> list[str]:
    return list(map(as_text, examples if label_lists.is_list(examples) else [examples]))


def _table_entries(given: Any) -> tuple[str, list[_Entry]]:
    """The header is optional. Without one, a name comes first and its examples follow."""
    options = ReadOptions(text_column="1", no_header=not is_frame(given))
    with opened(given, options, ignore) as table:
        rows = [(0, table.header)] if is_frame(given) else []
        rows += [(r.number, list(map(as_text, r.cells))) for r in islice(table.rows, _MAX_ROWS + 1)]
    if len(rows) > _MAX_ROWS:
        raise BushuError(
            "{source} has over {limit:,} rows. Put labelled texts in the table to train on.",
            source=table.source,
            limit=_MAX_ROWS,
        )
    rows = [(number, cells) for number, cells in rows if has_content(cells)]
    width = max((len(cells) for _, cells in rows), default=0)
    rows = [(number, cells + [""] * (width - len(cells))) for number, cells in rows]
    # Records, as in JSON, have their header apart from their rows.
    tops = [(0, table.header), *enumerate((cells for _, cells in rows[:_ROWS_ABOVE_HEADER]), 1)]
    for start, cells in tops:
        keys = list(map(headings.name_key, cells))
        named = [at for at, key in enumerate(keys) if _NAME_HEADING.fullmatch(key)]
        examples = [at for at, key in enumerate(keys) if _EXAMPLE_HEADING.fullmatch(key)]
        if examples and not named and start <= 1:
            named = [at for at, key in enumerate(keys) if key and at not in examples]
        # Lower down, such a word alone is a category, unless it is the plain heading.
        if named and (start <= 1 or examples or keys[named[0]] in ("category", "类别", "カテゴリ")):
            body = [row for row in rows[max(start, is_frame(given)) :] if row[1] != cells]
            return table.source, [(n, c[named[0]], [c[at] for at in examples]) for n, c in body]
    return table.source, [(n, cells[0], cells[1:]) for n, cells in rows[is_frame(given) :]]


def read_partly_labelled(
    data: Any,
    labels: Iterable[Any] | None,
    options: ReadOptions,
    names: Iterable[str],
    multi_label: bool,
    notify: Notify,
) -> PartlyLabelled:
    """A label that is none of `names` is reported, and its row is taken as unlabelled."""
    by_key = {label_key(name): name for name in names}

    def categories_in(cell: str) -> list[str] | None:
        keys = map(label_key, label_lists.labels_in(cell) if multi_label else [cell])
        found = [by_key.get(key) for key in keys]
        return None if None in found else sorted(set(filter(None, found)))

    if labels is None and (is_path(data) or is_frame(data)):
        with opened(data, options, notify) as table:
            texts, rows, cells = _from_table(table, options, by_key, multi_label, notify)
        source = table.source
    else:
        texts, cells = _from_sequences(data, labels, options, multi_label)
        source, rows = UNNAMED_SOURCES[0], list(range(1, len(texts) + 1))
    if not any(map(str.strip, texts)):
        raise BushuError(
            "{source} has no text. Check the data and {option}.",
            source=source,
            option=Option("text_column"),
        )
    cells = {at: cell for at, cell in cells.items() if label_key(cell) and texts[at].strip()}
    found = {cell: categories_in(cell) for cell in set(cells.values())}
    if unknown := Counter(cell for cell in cells.values() if found[cell] is None):
        notify(
            Message(
                "Took {rows} as unlabelled, whose label is none of the categories: {labels}.",
                rows=Counted(unknown.total(), "row"),
                labels=Listed(unknown, 5),
            )
        )
    known = {at: own for at, cell in cells.items() if (own := found[cell]) is not None}
    return PartlyLabelled(texts, rows, known, source)


def _from_sequences(
    data: Any, labels: Iterable[Any] | None, options: ReadOptions, multi_label: bool
) -> tuple[list[str], dict[int, str]]:
    if is_path(data) or isinstance(labels, str):
        raise BushuError("Labels go with a list of texts. For a table, give `label_column`.")
    texts = as_texts(data, options)
    if labels is None:
        return texts, {}
    cells = as_strings(
        list(map(label_lists.cell_of_list, labels)) if multi_label else labels, "labels"
    )
    if len(texts) != len(cells):
        raise BushuError(
            "Got {texts} and {labels}. Give one label for each text.",
            texts=Counted(len(texts), "text"),
            labels=Counted(len(cells), "label"),
        )
    return texts, dict(enumerate(cells))


def _from_table(
    table: Table, options: ReadOptions, keys: Mapping[str, str], multi_label: bool, notify: Notify
) -> tuple[list[str], list[int], dict[int, str]]:
    """The texts, their rows, and the label cells by position. Labels may start on any row."""
    asked = find_label_columns(table, options, None, False) if as_list(options.label_column) else []
    if len(asked) > 1 and not multi_label:
        raise BushuError(
            "Several label columns go with {option}. For one label a text, name one column.",
            option=Option("multi_label"),
        )
    columns = asked or [
        at
        for at, name in enumerate(table.header)
        if at not in table.text_columns and not headings.name_key(name).startswith("prediction")
    ]
    texts, rows, cells = list[str](), list[int](), defaultdict[int, dict[int, str]](dict)
    # A merged cell shows its label beside every row that it spans, and stores it in the first.
    merged = {at: table.sheet.merged_rows(at) if table.sheet else {} for at in columns}
    latest = dict.fromkeys(columns, ("", 0))
    for row, text in rows_in_memory(table, columns):
        for at in columns:
            if row.number > latest[at][1]:
                latest[at] = row.text(at), merged[at].get(row.number, 0)
            if latest[at][0].strip():
                cells[at][len(texts)] = latest[at][0]
        texts.append(text)
        rows.append(row.number)

    chosen = asked or _label_column(table, cells, keys, multi_label)
    names = [table.header[at].strip() or str(at + 1) for at in chosen]
    if not chosen:
        return texts, rows, {}
    notify(Message("{source}: the label is in {names}.", source=table.source, names=Listed(names)))
    if len(chosen) == 1:
        return texts, rows, cells[chosen[0]]
    joined = {
        at: label_lists.cell_of_indicators(
            names, [cells[column].get(at, "") for column in chosen], table.source, row
        )
        for at, row in enumerate(rows)
    }
    return texts, rows, joined


def _label_column(
    table: Table, cells: Mapping[int, Mapping[int, str]], keys: Mapping[str, str], multi_label: bool
) -> Sequence[int]:
    """That headed as the label, or else that which mostly holds the categories' names."""

    def proportion_named(column: int) -> float:
        counts = Counter(cells[column].values())
        parts = {cell: label_lists.labels_in(cell) if multi_label else [cell] for cell in counts}
        named = [c for c in counts if any(label_key(part) in keys for part in parts[c])]
        return sum(map(counts.__getitem__, named)) / counts.total()

    named = {column: proportion_named(column) for column in cells}
    heading = {column: headings.name_key(table.header[column]) for column in cells}
    found = [c for c in cells if heading[c] in headings.LABEL]
    found = found or [c for c in cells if named[c] > (0 if heading[c] in _LABEL_HEADINGS else 0.5)]
    if len(found) > 1:
        raise BushuError(
            "{source}: the label could be in any of {choices}, with cells such as {samples}. "
            "Choose a column with {option}.",
            source=table.source,
            choices=table.choices(found),
            samples=Listed(next(iter(cells[column].values())) for column in found),
            option=Option("label_column"),
        )
    return found
