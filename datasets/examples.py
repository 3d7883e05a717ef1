"""Texts, with or without labels, read into memory from a file, a DataFrame or lists."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import compress
from typing import Any

from bushu.datasets.errors import BushuError
from bushu.datasets.labels import (
    StarRules,
    check_against_model,
    label_key,
    merge_spellings,
    parse_stars,
    read_rating,
    trainable_classes,
)
from bushu.datasets.normalise import normalise
from bushu.datasets.tables import limits
from bushu.datasets.tables.columns import find_label_columns
from bushu.datasets.tables.frames import as_strings, as_texts, is_frame, table_from_frame
from bushu.datasets.tables.reading import open_table
from bushu.datasets.tables.table import (
    DEFAULT_OPTIONS,
    Notify,
    ReadOptions,
    Row,
    Table,
    counted,
    ignore,
    listed,
)


@dataclass(frozen=True)
class Examples:
    """Labelled texts. `rows` numbers them as a spreadsheet would, or from 1 in a sequence."""

    texts: list[str]
    labels: list[str]
    rows: list[int]
    source: str

    def take(self, places: Iterable[int]) -> "Examples":
        chosen = list(places)
        return Examples(
            [self.texts[at] for at in chosen],
            [self.labels[at] for at in chosen],
            [self.rows[at] for at in chosen],
            self.source,
        )


def read_examples(
    data: Any,
    labels: Iterable[Any] | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    stars: str | None = None,
    known_labels: Sequence[str] | None = None,
    notify: Notify = ignore,
) -> Examples:
    """Read a path, "-" for stdin, a DataFrame, or texts beside their `labels`.

    `stars`, such as "1-2=negative,4-5=positive", maps ratings to classes. `known_labels` are a
    model's, for evaluating it. Every row skipped and label merged is reported to `notify`.
    """
    rules = None if stars is None else parse_stars(stars)
    if labels is None:
        found = _from_table(data, options, stars is not None, known_labels or (), notify)
    else:
        found = _from_sequences(data, labels, options)
    blank = {label for label in set(found.labels) if not label_key(label)}
    found = _keep(found, [label not in blank for label in found.labels], "no label", notify)
    found = _keep(found, [bool(normalise(text)) for text in found.texts], "no text", notify)
    if rules:
        found = _with_ratings_as_classes(found, rules, notify)
    found.labels[:] = merge_spellings(found.labels, known_labels or (), notify)
    if known_labels is not None:
        check_against_model(found.labels, known_labels, found.source, notify)
        return found
    classes = trainable_classes(found.labels, found.source, notify)
    return _keep(found, [label in classes for label in found.labels], "a lone label", ignore)


def read_texts(
    data: Any, options: ReadOptions = DEFAULT_OPTIONS, *, notify: Notify = ignore
) -> list[str]:
    """Read the texts that are not blank from a path, "-", a DataFrame or a sequence."""
    if _is_path(data):
        with _opened(data, options, notify) as table:
            texts = [text for _, text in _held(table)]
            source = table.source
    else:
        texts, source = as_texts(data, options), "The input"
    kept = [text for text in texts if text.strip()]
    if not kept:
        raise BushuError(f"{source} has no text. Check the data and --text-column.")
    if len(kept) < len(texts):
        notify(f"Skipped {counted(len(texts) - len(kept), 'row')} with no text.")
    return kept


def _is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


@contextmanager
def _opened(data: Any, options: ReadOptions, notify: Notify) -> Iterator[Table]:
    if is_frame(data):
        yield table_from_frame(data, options)
    elif _is_path(data):
        with open_table(data, options, notify) as (table, _):
            yield table
    else:
        raise BushuError("These texts have no labels. Give labels too, or a file or DataFrame.")


def _held(table: Table, label_column: int | None = None) -> Iterator[tuple[Row, str]]:
    """Rows and their texts, for as long as they fit in memory."""
    characters = 0
    for count, row in enumerate(table.rows, 1):
        text = table.text(row)
        characters += len(text) + (0 if label_column is None else len(row.text(label_column)))
        if count > limits.MAX_HELD_ROWS or characters > limits.MAX_HELD_CHARACTERS:
            raise BushuError(
                f"{table.source}, row {row.number:,}: past the limit of {limits.MAX_HELD_ROWS:,} "
                f"rows or {limits.MAX_HELD_CHARACTERS:,} characters in memory. Use a sample of it."
            )
        if row.cells:
            yield row, text


def _from_table(
    data: Any, options: ReadOptions, ratings: bool, known: Sequence[str], notify: Notify
) -> Examples:
    known_keys = set(map(label_key, known))

    def is_expected(label: str) -> bool:
        return read_rating(label) is not None if ratings else label_key(label) in known_keys

    with _opened(data, options, notify) as table:
        (column,) = find_label_columns(table, options, is_expected, ratings)
        notify(f"{table.source}: the label is in {table.names([column])}.")
        found = Examples([], [], [], table.source)
        # A merged cell shows its label beside every row that it spans, and stores it in the first.
        merged = table.sheet.merged_rows(column) if table.sheet else {}
        label, last_row = "", 0
        for row, text in _held(table, column):
            if row.number > last_row:
                label, last_row = sys.intern(row.text(column)), merged.get(row.number, 0)
            found.texts.append(text)
            found.labels.append(label)
            found.rows.append(row.number)
    return found


def _from_sequences(data: Any, labels: Iterable[Any], options: ReadOptions) -> Examples:
    if _is_path(data) or (is_frame(data) and isinstance(labels, str)):
        raise BushuError("Labels go with a list of texts. For a table, give `label_column`.")
    texts, names = as_texts(data, options), as_strings(labels, "labels")
    if len(texts) != len(names):
        raise BushuError(
            f"Got {counted(len(texts), 'text')} and {counted(len(names), 'label')}. "
            "Give one label for each text."
        )
    return Examples(texts, names, list(range(1, len(texts) + 1)), "The input")


def _keep(found: Examples, wanted: list[bool], fault: str, notify: Notify) -> Examples:
    if not any(wanted):
        problem = f"every row has {fault}" if wanted else "there are no rows"
        raise BushuError(f"{found.source}: {problem}. Give rows with a text and a label each.")
    if all(wanted):
        return found
    first = found.rows[wanted.index(False)]
    notify(f"Skipped {counted(wanted.count(False), 'row')} with {fault} (first: row {first}).")
    return Examples(
        list(compress(found.texts, wanted)),
        list(compress(found.labels, wanted)),
        list(compress(found.rows, wanted)),
        found.source,
    )


def _with_ratings_as_classes(found: Examples, rules: StarRules, notify: Notify) -> Examples:
    ratings = {label: read_rating(label) for label in dict.fromkeys(found.labels)}
    unread = [label for label, rating in ratings.items() if rating is None]
    readable = [ratings[label] is not None for label in found.labels]
    if 2 * sum(readable) < len(readable):
        raise BushuError(
            f"{found.source}, row {found.rows[readable.index(False)]}: {listed(unread[:1])} is not "
            "a rating such as 4, 4星 or ★★★★☆. Drop --stars, or choose another --label-column."
        )
    found = _keep(found, readable, f"a label that is no rating, {listed(unread, 3)}", notify)
    rules.check_scale(found.labels, found.source)
    classes = {k: rules.class_of(rating) for k, rating in ratings.items() if rating is not None}
    found.labels[:] = [classes[label] or "" for label in found.labels]
    return _keep(found, list(map(bool, found.labels)), "a rating that --stars leaves out", notify)
