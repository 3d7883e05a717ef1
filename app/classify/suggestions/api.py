"""`bushu.suggest`: its arguments are checked, and rows are chosen."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

from bushu.core.errors import BushuError, require
from bushu.core.languages import check_language
from bushu.core.messages import Counted, Option
from bushu.core.values import as_strings
from bushu.datasets.text.segment import detect_language
from bushu.tables import as_text, as_texts, label_lists
from bushu.tables.labels import label_key


def suggest(
    texts: Iterable[Any],
    labels: Iterable[Any] | None = None,
    count: int = 20,
    *,
    multi_label: bool = False,
    categories: Iterable[Any] = (),
    lang: str | None = None,
    seed: int = 0,
) -> list[int]:
    """Choose the texts to label next: varied ones at first, then uncertain and rare ones.

    They are harder than most, so judge a model on other rows, drawn at random.

    Args:
        texts: A list or Series of all the texts, labelled or not.
        labels: One for each text, as `train` takes them. `None`, NaN or a blank is unlabelled.
        count: How many to choose. Fewer come back if fewer distinct texts are left.
        multi_label: A text has any number of labels. Lists among `labels` imply it.
        categories: Labels that no text has yet. Texts that resemble their names are sought out.
        lang: `zh`, `ja` or `en`. By default it is told from the texts.
        seed: The same seed gives the same choice.

    Returns:
        Positions in `texts`, from 0, with the most useful first.

    Example:
        >>> labels = [*reviews.label[:50], *[None] * 190]
        >>> positions = bushu.suggest(reviews.text, labels, count=5)
        >>> len(positions), min(positions) >= 50
        (5, True)
    """
    for name, value in (("count", count), ("seed", seed)):
        if not isinstance(value, Integral) or value < 0:
            raise BushuError(
                "{option} is a whole number, at least 0, not {given!r}.",
                option=Option(name),
                given=value,
            )
    require("studio", "Suggesting rows", "scipy")
    from bushu.classify.suggestions.choosing import choose

    strings = as_texts(texts)
    cells, multi_label = _cells(labels, len(strings), multi_label)
    answers = {
        position: _keys(cell, multi_label) for position, cell in enumerate(cells) if label_key(cell)
    }
    names = [*as_strings(categories, "categories"), *sorted(set().union(*answers.values()))]
    return choose(
        strings,
        answers,
        [position for position in range(len(strings)) if position not in answers],
        count,
        names={key: key for key in map(label_key, names) if key},
        multi_label=multi_label,
        lang=detect_language(strings) if lang is None else check_language(lang),
        seed=seed,
    )


def _cells(labels: Any, texts: int, multi_label: bool) -> tuple[list[str], bool]:
    """Each text's labels as a table's cell would hold them, and whether those are lists."""
    if labels is None:
        return [""] * texts, multi_label
    is_column = isinstance(labels, Iterable) and getattr(labels, "ndim", 1) == 1
    if is_column and not isinstance(labels, str | bytes | dict):
        labels = list(labels)
        multi_label = multi_label or any(map(label_lists.is_list, labels))
        labels = list(map(label_lists.cell_of_list if multi_label else as_text, labels))
    cells = as_strings(labels, "labels")
    if len(cells) != texts:
        raise BushuError(
            "Got {texts} and {labels}. Give one label for each text.",
            texts=Counted(texts, "text"),
            labels=Counted(len(cells), "label"),
        )
    return cells, multi_label


def _keys(cell: str, multi_label: bool) -> set[str]:
    return set(map(label_key, label_lists.labels_in(cell) if multi_label else [cell]))
