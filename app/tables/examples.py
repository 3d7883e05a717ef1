"""Texts, with or without labels, read into memory from a file, a DataFrame or lists."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from bushu.core.errors import BushuError
from bushu.core.messages import Counted, Listed, Message, Notify, Option, ignore
from bushu.core.values import as_strings
from bushu.datasets.text.normalise import normalise_all
from bushu.tables import label_lists, limits
from bushu.tables.detect.columns import find_label_columns
from bushu.tables.frames import as_texts, is_frame, table_from_frame
from bushu.tables.labels import (
    check_against_model,
    label_key,
    spellings,
    trainable_classes,
    warn_of_scores,
)
from bushu.tables.ratings import StarRules, parse_stars, read_rating
from bushu.tables.read.reading import open_table
from bushu.tables.table import DEFAULT_OPTIONS, ReadOptions, Row, Table

_INPUT = "The input"
# What `source` is for rows that came from no file.
UNNAMED_SOURCES = (_INPUT, "DataFrame")


@dataclass(frozen=True)
class Examples:
    """Labelled texts. `rows` numbers them as a spreadsheet would, or from 1 in a sequence."""

    texts: list[str]
    # With `multi_label`, each is a list as `label_lists` joins it.
    labels: list[str]
    rows: list[int]
    source: str
    multi_label: bool = False
    # One sentence for each kind of row that was left out.
    skipped: tuple[Message, ...] = ()

    def take(self, places: Iterable[int]) -> "Examples":
        chosen = list(places)
        return replace(
            self,
            texts=[self.texts[at] for at in chosen],
            labels=[self.labels[at] for at in chosen],
            rows=[self.rows[at] for at in chosen],
        )


def read_examples(
    data: Any,
    labels: Iterable[Any] | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    stars: str | None = None,
    multi_label: bool = False,
    known_labels: Sequence[str] | None = None,
    notify: Notify = ignore,
) -> Examples:
    """Read a path, "-" for stdin, a DataFrame, or texts beside their `labels`.

    `stars`, such as "1-2=negative,4-5=positive", maps ratings to classes. `known_labels` are a
    model's, for evaluating it. Every row skipped and label merged is reported to `notify`.
    """
    if stars is not None and multi_label:
        raise BushuError(
            "{stars} gives each text one class, so it does not go with several labels.",
            stars=Option("stars"),
        )
    rules = None if stars is None else parse_stars(stars)
    if labels is None:
        found = _from_table(data, options, rules, multi_label, known_labels or (), notify)
    else:
        found = _from_sequences(data, labels, options, multi_label)
    blank = {label for label in set(found.labels) if not label_key(label)}
    found = _keep(found, [x not in blank for x in found.labels], Message("no label"), notify)
    found = _keep(found, list(map(bool, normalise_all(found.texts))), Message("no text"), notify)
    if multi_label:
        lists = label_lists.read_label_lists(found.labels, known_labels, found.source, notify)
        return replace(found, labels=lists, multi_label=True)
    if rules:
        found = _with_ratings_as_classes(found, rules, notify)
    spelling = spellings(found.labels, known_labels or (), notify)
    found = replace(found, labels=[spelling[label] for label in found.labels])
    if known_labels is not None:
        check_against_model(found.labels, known_labels, found.source, notify)
        return found
    label_lists.warn_of_lists(found.labels, notify)
    warn_of_scores(found.labels, notify)
    classes = trainable_classes(found.labels, found.source, notify)
    reason = Message("a class that no other row has")
    return _keep(found, [label in classes for label in found.labels], reason, ignore)


def read_texts(
    data: Any, options: ReadOptions = DEFAULT_OPTIONS, *, notify: Notify = ignore
) -> list[str]:
    """Read the texts that are not blank from a path, "-", a DataFrame or a sequence."""
    if is_path(data):
        with opened(data, options, notify) as table:
            texts = [text for _, text in rows_in_memory(table)]
            source = table.source
    else:
        texts, source = as_texts(data, options), _INPUT
    kept = [text for text in texts if text.strip()]
    if not kept:
        raise BushuError(
            "{source} has no text. Check the data and {option}.",
            source=source,
            option=Option("text_column"),
        )
    if len(kept) < len(texts):
        notify(Message("Skipped {rows} with no text.", rows=Counted(len(texts) - len(kept), "row")))
    return kept


def is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


@contextmanager
def opened(data: Any, options: ReadOptions, notify: Notify) -> Iterator[Table]:
    if is_frame(data):
        yield table_from_frame(data, options)
    elif is_path(data):
        with open_table(data, options, notify) as (table, _):
            yield table
    else:
        raise BushuError("These texts have no labels. Give labels too, or a file or DataFrame.")


def rows_in_memory(table: Table, label_columns: Sequence[int] = ()) -> Iterator[tuple[Row, str]]:
    """Rows and their texts, for as long as they fit in memory."""
    characters = 0
    for count, row in enumerate(table.rows, 1):
        text = table.text(row)
        characters += len(text) + sum(len(row.text(column)) for column in label_columns)
        if count > limits.MAX_HELD_ROWS or characters > limits.MAX_HELD_CHARACTERS:
            raise BushuError(
                "{source}, row {row:,}: past the limit of {rows:,} rows or {characters:,} "
                "characters in memory. Use a sample of it.",
                source=table.source,
                row=row.number,
                rows=limits.MAX_HELD_ROWS,
                characters=limits.MAX_HELD_CHARACTERS,
            )
        if row.cells and row.is_record:
            yield row, text


def _from_table(
    data: Any,
    options: ReadOptions,
    rules: StarRules | None,
    multi_label: bool,
    known: Sequence[str],
    notify: Notify,
) -> Examples:
    known_keys = set(map(label_key, known))

    def is_expected(cell: str) -> bool:
        if multi_label:
            return known_keys.issuperset(map(label_key, label_lists.labels_in(cell)))
        return read_rating(cell) is not None if rules else label_key(cell) in known_keys

    with opened(data, options, notify) as table:
        columns = find_label_columns(table, options, is_expected, rules is not None)
        names = [table.header[column].strip() or str(column + 1) for column in columns]
        if len(columns) > 1 and not multi_label:
            raise BushuError(
                "Several label columns go with {option}. For one label a text, name one column.",
                option=Option("multi_label"),
            )
        notify(
            Message("{source}: the label is in {names}.", source=table.source, names=Listed(names))
        )
        found = Examples([], [], [], table.source)
        for row, text, label in _labelled_rows(table, columns, names):
            found.texts.append(text)
            found.labels.append(sys.intern(label))
            found.rows.append(row.number)
    return found


def _labelled_rows(
    table: Table, columns: list[int], names: list[str]
) -> Iterator[tuple[Row, str, str]]:
    if len(columns) > 1:
        names = list(map(label_lists.check_label_name, names))
        for row, text in rows_in_memory(table, columns):
            cells = list(map(row.text, columns))
            yield row, text, label_lists.cell_of_indicators(names, cells, table.source, row.number)
        return
    # A merged cell shows its label beside every row that it spans, and stores it in the first.
    merged = table.sheet.merged_rows(columns[0]) if table.sheet else {}
    label, last_row = "", 0
    for row, text in rows_in_memory(table, columns):
        if row.number > last_row:
            label, last_row = row.text(columns[0]), merged.get(row.number, 0)
        yield row, text, label


def _from_sequences(
    data: Any, labels: Iterable[Any], options: ReadOptions, multi_label: bool
) -> Examples:
    if is_path(data) or (is_frame(data) and isinstance(labels, str)):
        raise BushuError("Labels go with a list of texts. For a table, give `label_column`.")
    texts = as_texts(data, options)
    if multi_label and getattr(labels, "ndim", 1) != 1:
        raise BushuError(
            "Give each text's labels as a list. For 0/1 columns, give one DataFrame and name them "
            "as `label_column`."
        )
    if multi_label and isinstance(labels, Iterable) and not isinstance(labels, str):
        labels = list(map(label_lists.cell_of_list, labels))
    names = as_strings(labels, "labels")
    if len(texts) != len(names):
        raise BushuError(
            "Got {texts} and {labels}. Give one label for each text.",
            texts=Counted(len(texts), "text"),
            labels=Counted(len(names), "label"),
        )
    return Examples(texts, names, list(range(1, len(texts) + 1)), _INPUT)


def _keep(found: Examples, wanted: list[bool], reason: Message, notify: Notify) -> Examples:
    if not wanted:
        raise BushuError(
            "{source}: there are no rows. Give rows with a text and a label each.",
            source=found.source,
        )
    if not any(wanted):
        raise BushuError(
            "{source}: every row has {reason}. Give rows with a text and a label each.",
            source=found.source,
            reason=reason,
        )
    if all(wanted):
        return found
    skipped = Message(
        "Skipped {rows} with {reason} (first: row {first}).",
        rows=Counted(wanted.count(False), "row"),
        reason=reason,
        first=found.rows[wanted.index(False)],
    )
    notify(skipped)
    kept = found.take(at for at, is_wanted in enumerate(wanted) if is_wanted)
    return replace(kept, skipped=(*found.skipped, skipped))


def _with_ratings_as_classes(found: Examples, rules: StarRules, notify: Notify) -> Examples:
    ratings = {label: read_rating(label) for label in dict.fromkeys(found.labels)}
    unread = [label for label, rating in ratings.items() if rating is None]
    readable = [ratings[label] is not None for label in found.labels]
    if 2 * sum(readable) < len(readable):
        raise BushuError(
            "{source}, row {row}: {label} is not a rating such as 4, 4星 or ★★★★☆. "
            "Drop {stars}, or choose another {option}.",
            source=found.source,
            row=found.rows[readable.index(False)],
            label=Listed(unread[:1]),
            stars=Option("stars"),
            option=Option("label_column"),
        )
    reason = Message("a label that is no rating, {labels}", labels=Listed(unread, 3))
    found = _keep(found, readable, reason, notify)
    rules.check_scale(found.labels, found.source)
    classes = {k: rules.class_of(rating) for k, rating in ratings.items() if rating is not None}
    found = replace(found, labels=[classes[label] or "" for label in found.labels])
    reason = Message("a rating that {stars} leaves out", stars=Option("stars"))
    return _keep(found, list(map(bool, found.labels)), reason, notify)
