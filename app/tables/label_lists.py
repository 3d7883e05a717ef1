"""Several labels a text. They travel as one string: joined by commas, or `none`."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from bushu.core.errors import BushuError
from bushu.core.messages import Listed, Message, Notify, Option
from bushu.tables import as_text
from bushu.tables.labels import check_against_model, check_class_count, label_key, spellings

NONE = "none"
_SEPARATORS = re.compile("[,，、;；|｜､]")
_NONE_WORDS = {NONE, "无", "無", "なし", "無し"}
_YES = {"1", "true", "yes", "y", "是", "有", "はい", "○", "〇", "✓", "✔", "√"}
_NO = {"0", "false", "no", "n", "否", "いいえ", "×", *_NONE_WORDS}
# How pandas and JSON spell a list in a cell: ['a', 'b'] or ["a", "b"].
_BRACKETED = re.compile(r"""\s*\[\s*((['"]).*\2)?\s*\]\s*""")


def join_labels(labels: Iterable[str]) -> str:
    return ",".join(labels) or NONE


def split_labels(joined: str) -> tuple[str, ...]:
    return () if joined == NONE else tuple(joined.split(","))


def check_label_name(name: str) -> str:
    """Refuse a label that could not be told apart once it stands in a list."""
    if _SEPARATORS.search(name) or label_key(name) in {"", *_NONE_WORDS}:
        raise BushuError(
            "{name!r} cannot be one of several labels: it is blank, means no label, or holds a "
            "separator such as a comma. Rename it.",
            name=name,
        )
    return name


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | set | frozenset) or getattr(value, "ndim", 0) == 1


def cell_of_list(labels: Any) -> str:
    """A list of labels as the cell that would hold it. Anything else is a cell already."""
    if not is_list(labels):
        return as_text(labels)
    return join_labels(check_label_name(as_text(label)) for label in labels)


def cell_of_indicators(names: Sequence[str], cells: Sequence[str], source: str, row: int) -> str:
    """Several 0/1 cells as one list. Blank is 0, unless all are: then the row is unlabelled."""
    keys = [label_key(cell) for cell in cells]
    for name, cell, key in zip(names, cells, keys, strict=True):
        if key and key not in _YES and key not in _NO:
            raise BushuError(
                "{source}, row {row}: {column!r} holds {cell}. Each of several label columns "
                "holds 1 or 0.",
                source=source,
                row=row,
                column=name,
                cell=Listed([cell]),
            )
    chosen = (name for name, key in zip(names, keys, strict=True) if key in _YES)
    return join_labels(chosen) if any(keys) else ""


def labels_in(cell: str) -> list[str]:
    """The labels of a cell as a user typed it."""
    quotes = ""
    if bracketed := _BRACKETED.fullmatch(cell):
        cell, quotes = bracketed[1] or "", "'\""
    parts = (part.strip().strip(quotes) for part in _SEPARATORS.split(cell))
    return [part for part in parts if label_key(part) not in {"", *_NONE_WORDS}]


def read_label_lists(
    cells: Sequence[str], known: Sequence[str] | None, source: str, notify: Notify
) -> list[str]:
    """Each cell's labels, in one spelling and order. `known` are a model's, to evaluate it."""
    parsed = {cell: labels_in(cell) for cell in dict.fromkeys(cells)}
    spelling = spellings([label for cell in cells for label in parsed[cell]], known or (), notify)
    sets = {cell: {spelling[label] for label in labels} for cell, labels in parsed.items()}
    every = [label for cell in cells for label in sorted(sets[cell])]
    if known is None:
        kept = _trainable_labels(Counter(every), source, notify)
    else:
        check_against_model(every, known, source, notify)
        kept = set(every)
    joined = {cell: join_labels(sorted(labels & kept)) for cell, labels in sets.items()}
    if known is None and len(set(joined.values())) == 1:
        raise BushuError(
            "{source}: every row has the same labels, so there is nothing to learn. Add other "
            "rows, with 'none' where no label applies.",
            source=source,
        )
    return [joined[cell] for cell in cells]


def _trainable_labels(counts: Counter[str], source: str, notify: Notify) -> set[str]:
    kept = {label for label, count in counts.items() if count > 1}
    if not kept:
        raise BushuError(
            "{source}: no label stands in two rows or more. Add rows, or choose another {option}.",
            source=source,
            option=Option("label_column"),
        )
    check_class_count(len(kept), source)
    if lone := [label for label in counts if label not in kept]:
        notify(Message("Left out the labels that have only one row: {lone}.", lone=Listed(lone)))
    return kept


def warn_of_lists(cells: Collection[str], notify: Notify) -> None:
    """Cells such as 物流,质量 are lists when their parts stand in other cells too."""
    parsed = {cell: set(map(label_key, labels_in(cell))) for cell in dict.fromkeys(cells)}
    counts = Counter(label for labels in parsed.values() for label in labels)
    lists = [
        c
        for c, parts in parsed.items()
        if len(parts) > 1 and max(map(counts.__getitem__, parts)) > 1
    ]
    if lists:
        notify(
            Message(
                "Labels such as {cells} look like lists, and each would be a class of its own. "
                "If a text can have several labels, use {option}.",
                cells=Listed(lists[:2]),
                option=Option("multi_label"),
            )
        )
