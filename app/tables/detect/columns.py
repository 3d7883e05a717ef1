"""Which column holds the text and which the label: by option, by name, else by content."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, TypeVar

from bushu.core.errors import BushuError
from bushu.core.messages import Option
from bushu.tables.detect import names
from bushu.tables.detect.content import (
    JSON_VALUE,
    NUMBER_OR_DATE,
    holds_categories,
    holds_sentences,
    holds_words,
    is_fixed_choice,
    is_sentence,
    is_words,
    mostly,
    repeats,
)
from bushu.tables.detect.headings import (
    FOLLOW_UP,
    OPEN_QUESTION,
    REASON,
    TITLE,
    is_named_as_other,
    is_named_as_staff,
    is_staff,
)
from bushu.tables.detect.names import name_key
from bushu.tables.detect.voices import Voice, voices
from bushu.tables.table import Columns, ReadOptions, Table, as_list

_T = TypeVar("_T")

_SHORTEST_PROSE = 8


def find_text_columns(table: Table, options: ReadOptions) -> list[int]:
    """One column, or several to be joined: those asked for, the customer's, or Zhang et al.'s."""
    found = _text_columns(table, options)
    table.reads_replies = all(is_named_as_staff(table, column) for column in found)
    return found


def _text_columns(table: Table, options: ReadOptions) -> list[int]:
    found = text_candidates(table, options)
    if as_list(options.text_column):
        return found
    if options.no_header and _is_class_index_then_texts(table):
        table.text_separator = " "
        return found
    if not found:
        raise BushuError(
            "{source}: none of {choices} looks like the text. Choose a column with {option}.",
            **_offer(table, Option("text_column")),
        )
    if options.joins_texts and len(table.header) > 1 and (own := _customers(table, found)):
        return own
    if len(found) > 1:
        raise BushuError(
            "{source}: the text could be in any of {choices}, with cells such as {samples}. "
            "Choose a column with {option}.",
            **_offer(table, Option("text_column"), found),
        )
    return found


def _customers(table: Table, likeliest: list[int]) -> list[int]:
    """Every column that the customer wrote, with a title first and a follow-up last."""
    found = voices(table, likeliest)
    own = [column for column, voice in found.items() if voice is Voice.CUSTOMER]
    unknown = [column for column, voice in found.items() if voice is Voice.UNKNOWN]
    keys = [name_key(table.wording(column)) for column in range(len(table.header))]
    places = {c: bool(FOLLOW_UP.search(key)) - bool(TITLE.match(key)) for c, key in enumerate(keys)}
    has_body = any(table.values(column) and not places[column] for column in own)
    if not has_body:
        bodies = [c for c in likeliest if c not in own and found[c] is not Voice.STAFF] or unknown
        if len(bodies) > 1 or not (bodies or any(map(table.values, own))):
            return []
        own = sorted({*own, *bodies})
    if unknown := [column for column in unknown if column not in own]:
        raise BushuError(
            "{source}: it is not clear whether customers wrote {columns}, with cells such as "
            "{cells}. Give {option} each of {choices} that they wrote.",
            columns=table.choices(unknown),
            cells=table.samples(unknown),
            **_offer(table, Option("text_column"), sorted(own + unknown)),
        )
    return sorted(own, key=places.__getitem__)


def text_candidates(table: Table, options: ReadOptions) -> list[int]:
    if as_list(options.text_column):
        return _all_requested(table, options.text_column, Option("text_column"))
    labels = _all_requested(table, options.label_column, Option("label_column"))
    columns = [column for column in range(len(table.header)) if column not in labels]
    if len(table.header) == len(columns) == 1:
        return columns
    if options.no_header and _is_class_index_then_texts(table):
        return [column for column in columns if column > 0]
    return _named_as_text(table, columns) or _reading_as_text(table, columns)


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
        found = [c for c in columns if len(columns) == 1 or repeats(table.values(c))]
    found = _prefer(found, lambda column: len(set(table.values(column))) > 1)
    if is_expected:
        found = _prefer(found, lambda column: mostly(table.values(column), is_expected))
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
    values = {column: table.values(column) for column in _named(table, columns, names.TEXT)}
    found = [column for column in values if not mostly(values[column], JSON_VALUE.fullmatch)]
    if replies := [column for column in found if is_staff(table, column)]:
        found = [column for column in found if column not in replies]
        if not found:
            return _reading_as_text(table, columns) or replies
    found = _prefer(found, lambda c: holds_words(values[c]) or holds_sentences(values[c]))
    found = _prefer(found, lambda c: not holds_categories(values[c]) or holds_sentences(values[c]))
    if _named(table, found, names.PLAINLY_TEXT):
        return found
    # "Reviews" may be a count of them, but "text" is what it says.
    if all(mostly(values[column], NUMBER_OR_DATE.fullmatch) for column in found):
        return _reading_as_text(table, columns) or found
    return found + _rivals(table, found[0], columns) if len(found) == 1 else found


def _rivals(table: Table, named: int, columns: list[int]) -> list[int]:
    """Other likely columns, where the one with a text's name does not look like one."""
    own = table.values(named)
    lacks_sentences = len(own) >= 5 and not any(map(is_sentence, own))
    return [
        column
        for column in _reading_as_text(table, [c for c in columns if c != named])
        if not _stands_beside_text(table, column)
        and not holds_categories(values := table.values(column))
        and (
            holds_categories(own)
            or 10 * len(own) < len(values)
            or (lacks_sentences and holds_sentences(values))
        )
    ]


def _reading_as_text(table: Table, columns: list[int]) -> list[int]:
    """The columns that could be the text by their cells. A heading is only a hint."""
    found = [_Column.of(table, column) for column in columns]
    found = [c for c in found if c.length and c.key not in names.LABEL | names.SENTIMENT]
    has_prose = any(c.is_prose and not c.is_other for c in found)
    found = [
        c
        for c in found
        if c.is_prose or not holds_categories(c.values) or (c.is_hinted and not has_prose)
    ]
    # A title stands beside a body. Where nothing could be its body, it may be the text.
    for title in [c for c in found if c.key in names.TITLE]:
        title.is_other = any(_could_be_body(c, title) for c in found)
    if any((c.is_prose or c.is_hinted) and not c.is_other for c in found):
        found = [c for c in found if not c.is_other]
    else:  # beside a title or a shop's reply, a few words under an unknown heading are a guess
        found = _prefer(found, lambda c: c.is_prose or not c.is_other)
    shortest = min(_SHORTEST_PROSE, max((c.length for c in found), default=0) / 2)
    found = [c for c in found if c.length >= shortest or c.is_hinted]
    found = _prefer(found, lambda c: c.is_prose or c.key not in names.ANY_LABEL)
    found = _prefer(found, lambda c: c.is_hinted or not is_fixed_choice(c.values))
    prose = [c for c in found if c.is_prose and not c.is_other]
    if any(c.is_hinted for c in prose):
        found = prose
    elif prose:
        # Headlines have no grammar to know them by, so length and number count too.
        most, longest = max(len(c.values) for c in prose), max(c.length for c in prose)
        are_remarks = all(c.key in names.REMARKS for c in prose)
        found = [
            c
            for c in found
            if c.is_prose
            or c.length > longest
            or len(c.values) > 3 * most
            or (c.is_hinted and are_remarks)
        ]
    else:
        longest = max((c.length for c in found), default=0)
        found = _prefer(found, lambda c: c.is_hinted and 1.5 * c.length >= longest)
    return [c.index for c in found]


@dataclass
class _Column:
    index: int
    key: str
    values: list[str]
    length: float  # the mean of its distinct words or sentences; 0 for numbers, dates and codes
    is_prose: bool
    is_hinted: bool  # its heading has a word such as "review"
    is_other: bool  # its heading says that it stands beside the text

    @classmethod
    def of(cls, table: Table, index: int) -> "_Column":
        key, values = name_key(table.wording(index)), table.values(index)
        is_prose, is_other = holds_sentences(values), _stands_beside_text(table, index)
        words = set(filter(is_words, values)) if is_prose or holds_words(values) else set()
        length = fmean(map(len, words)) if words else 0
        is_asked = (OPEN_QUESTION.search(key) or REASON.search(key)) and not is_fixed_choice(values)
        has_hint = bool(names.PART_OF_TEXT.search(key) or is_asked) and key not in names.ANY_LABEL
        return cls(index, key, values, length, is_prose, has_hint and not is_other, is_other)


def _could_be_body(column: _Column, title: _Column) -> bool:
    is_as_full = 3 * len(column.values) >= len(title.values)
    is_as_long = column.is_prose and column.length >= title.length
    return not column.is_other and (column.is_hinted or (is_as_full and is_as_long))


def _stands_beside_text(table: Table, column: int) -> bool:
    return is_named_as_other(table, column) or is_staff(table, column)


def _is_class_index_then_texts(table: Table) -> bool:
    fields = [table.values(column) for column in range(1, min(len(table.header), 5))]
    return (
        1 <= len(fields) <= 3
        and all(value.isdecimal() for value in table.values(0))
        and all(holds_words(values) for values in fields if values)
        # Row numbers, a text and its label have the same shape, and the label must not be joined.
        and (repeats(table.values(0)) or not any(map(holds_categories, fields)))
    )


def _named(table: Table, columns: list[int], keys: Collection[str]) -> list[int]:
    return [column for column in columns if name_key(table.header[column]) in keys]


def _prefer(columns: list[_T], is_better: Callable[[_T], object]) -> list[_T]:
    return [column for column in columns if is_better(column)] or columns
