"""Which column holds the text and which the label: by option, by name, else by content."""

import re
from collections.abc import Callable, Collection, Sequence
from statistics import fmean
from typing import Any

from bushu.datasets.errors import BushuError
from bushu.datasets.messages import Option
from bushu.datasets.tables import names
from bushu.datasets.tables.names import name_key
from bushu.datasets.tables.table import Columns, ReadOptions, Table, as_list

NUMBER_OR_DATE = re.compile(r"(?=.*\d)[\d\W年月日时時分秒星点元円TZ]+")
SENTENCE_MARK = re.compile(r"[。，、！？!?]|[,.] ")
_CODE = re.compile(r"(?=.*[\d@/])[!-~]+|[★☆]+")
_ENGLISH_DATE = re.compile(r"(?=.*\d{4})(?:[\d\W]|\b[A-Z][a-z]{2,8}\b|[AP]M){8,32}")
_NOT_WORDS = (NUMBER_OR_DATE, _CODE, _ENGLISH_DATE)
_SHORTEST_PROSE = 8


def find_text_columns(table: Table, options: ReadOptions) -> list[int]:
    """One column, or the several that are joined in Zhang et al.'s layout."""
    if as_list(options.text_column):
        return _all_requested(table, options.text_column, Option("text_column"))
    labels = _all_requested(table, options.label_column, Option("label_column"))
    columns = [column for column in range(len(table.header)) if column not in labels]
    if len(table.header) == len(columns) == 1:
        return columns
    if options.no_header and _is_class_index_then_texts(table):
        table.text_separator = " "
        return [column for column in columns if column > 0]
    found = _named_as_text(table, columns) or _reading_as_text(table, columns)
    if not found:
        raise BushuError(
            "{source}: none of {choices} looks like the text. Choose a column with {option}.",
            **_offer(table, Option("text_column")),
        )
    if len(found) > 1:
        raise BushuError(
            "{source}: the text could be in any of {choices}, with cells such as {samples}. "
            "Choose a column with {option}.",
            **_offer(table, Option("text_column"), found),
        )
    return found


def find_label_columns(
    table: Table, options: ReadOptions, is_expected: Callable[[str], bool] | None, ratings: bool
) -> list[int]:
    """One column, unless several are named.

    `is_expected` knows a label when it sees one, and settles a tie between columns.
    """
    if named := _all_requested(table, options.label_column, Option("label_column")):
        if both := [column for column in named if column in table.text_columns]:
            raise BushuError(
                "{source}: {columns} cannot be both the text and the label. "
                "Change {text_option} or {option}.",
                columns=table.choices(both),
                text_option=Option("text_column"),
                **_offer(
                    table,
                    Option("label_column"),
                    [c for c in range(len(table.header)) if c not in both],
                ),
            )
        return named
    columns = [
        column
        for column, name in enumerate(table.header)
        if column not in table.text_columns
        and not re.fullmatch(r"(prediction|confidence|flags|evidence)\d*", name_key(name))
    ]
    if not columns:
        raise BushuError(
            "{source}: there is no column of labels beside the text. "
            "Add one, with the class of each row.",
            source=table.source,
        )
    groups = [names.LABEL, names.SENTIMENT, names.CATEGORY | names.RATING]
    for group in [names.RATING, *groups] if ratings else groups:
        if found := _named(table, columns, group):
            break
    else:
        found = [c for c in columns if len(columns) == 1 or _repeats(table.values(c))]
    found = _prefer(found, lambda column: len(set(table.values(column))) > 1)
    if is_expected:
        found = _prefer(found, lambda column: _mostly(table.values(column), is_expected))
    if not found:
        others = [c for c in range(len(table.header)) if c not in table.text_columns]
        raise BushuError(
            "{source}: none of {choices} looks like the label. Choose a column with {option}.",
            **_offer(table, Option("label_column"), others),
        )
    if len(found) > 1:
        raise BushuError(
            "{source}: the label could be in any of {choices}, with cells such as {samples}. "
            "Choose a column with {option}.",
            **_offer(table, Option("label_column"), found),
        )
    return found


def find_column(table: Table, wanted: str, option: Option) -> int:
    """The index of the column that a user gave `option`, by its name or its number from 1."""
    wanted = str(wanted)
    found = [column for column, name in enumerate(table.header) if name == wanted]
    found = found or _named(table, list(range(len(table.header))), {name_key(wanted)} - {""})
    if len(found) == 1:
        return found[0]
    if found:
        raise BushuError(
            "{source}: several columns are named {name!r}, with cells such as {samples}. "
            "Give {option} one of {choices}.",
            name=wanted,
            **_offer(table, option, found),
        )
    if len(wanted) < 7 and wanted.isdecimal() and 1 <= int(wanted) <= len(table.header):
        return int(wanted) - 1
    raise BushuError(
        "{source}: no column is named {name!r}. Give {option} one of {choices}, or its number.",
        name=wanted,
        **_offer(table, option),
    )


def _all_requested(table: Table, wanted: Columns, option: Option) -> list[int]:
    return list(dict.fromkeys(find_column(table, name, option) for name in as_list(wanted)))


def _offer(table: Table, option: Option, columns: Sequence[int] | None = None) -> dict[str, Any]:
    """The fields of an error that a choice among `columns` would settle. By default, among all."""
    if columns is None:
        columns = range(len(table.header))
    return {
        "source": table.source,
        "option": option,
        "choices": table.choices(columns),
        "samples": table.samples(columns),
    }


def _named_as_text(table: Table, columns: list[int]) -> list[int]:
    found = _named(table, columns, names.TEXT)
    found = _prefer(found, lambda column: _holds_words(table.values(column)))
    found = _prefer(found, lambda column: not _holds_categories(table.values(column)))
    # "Reviews" may be a count of them, but "text" is what it says.
    are_counts = all(_mostly(table.values(c), NUMBER_OR_DATE.fullmatch) for c in found)
    if are_counts and not _named(table, found, names.PLAINLY_TEXT):
        return _reading_as_text(table, columns) or found
    return found + _rivals(table, found, columns) if len(found) == 1 else found


def _rivals(table: Table, named: list[int], columns: list[int]) -> list[int]:
    """Columns of sentences, where the one with a text's name is nearly empty or has categories."""
    values = table.values(named[0])
    if _named(table, named, names.PLAINLY_TEXT):
        return []
    return [
        column
        for column in _reading_as_text(table, [c for c in columns if c not in named])
        if not names.PART_OF_OTHER.search(name_key(table.header[column]))
        and not _holds_categories(table.values(column))
        and (_holds_categories(values) or 10 * len(values) < len(table.values(column)))
    ]


def _reading_as_text(table: Table, columns: list[int]) -> list[int]:
    keys = [name_key(name) for name in table.header]
    found = [
        column
        for column in columns
        if keys[column] not in names.LABEL | names.SENTIMENT and _holds_words(table.values(column))
    ]
    found = _prefer(found, lambda column: not names.PART_OF_OTHER.search(keys[column]))
    found = [c for c in found if not _holds_categories(table.values(c))] or [
        c for c in found if names.PART_OF_TEXT.search(keys[c]) and keys[c] not in names.ANY_LABEL
    ]
    lengths = {column: fmean(map(len, table.values(column))) for column in found}
    shortest = min(_SHORTEST_PROSE, max(lengths.values(), default=0) / 2)
    found = [column for column in found if lengths[column] >= shortest]
    found = _prefer(found, lambda column: names.PART_OF_TEXT.search(keys[column]))
    return _prefer(found, lambda column: keys[column] not in names.ANY_LABEL)


def _is_class_index_then_texts(table: Table) -> bool:
    fields = [table.values(column) for column in range(1, min(len(table.header), 5))]
    return (
        1 <= len(fields) <= 3
        and all(value.isdecimal() for value in table.values(0))
        and all(_holds_words(values) for values in fields if values)
        # Row numbers, a text and its label have the same shape, and the label must not be joined.
        and (_repeats(table.values(0)) or not any(map(_holds_categories, fields)))
    )


def _named(table: Table, columns: list[int], keys: Collection[str]) -> list[int]:
    return [column for column in columns if name_key(table.header[column]) in keys]


def _prefer(columns: list[int], is_better: Callable[[int], object]) -> list[int]:
    return [column for column in columns if is_better(column)] or columns


def _mostly(values: list[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(bool(test(value[:200])) for value in values) > len(values)


def _holds_words(values: list[str]) -> bool:
    return _mostly(values, lambda v: not any(kind.fullmatch(v) for kind in _NOT_WORDS))


def _holds_categories(values: list[str]) -> bool:
    return _repeats(values) and not any(len(v) > 20 or SENTENCE_MARK.search(v) for v in values)


def _repeats(values: list[str]) -> bool:
    return bool(values) and len(set(values)) <= 0.7 * len(values)
