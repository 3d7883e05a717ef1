"""A JSON document: a list of records or of texts, perhaps wrapped in an object."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import Any

from bushu.core.errors import BushuError
from bushu.core.messages import Listed, Message, Notify, Option
from bushu.tables import limits
from bushu.tables.detect import names
from bushu.tables.detect.content import is_sentence
from bushu.tables.read.lines import read_json_lines
from bushu.tables.table import ReadOptions, Row, Table, peek


def read_json_array(
    source: str, pieces: Iterator[str], options: ReadOptions, notify: Notify
) -> Table:
    text = _whole(source, pieces)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BushuError(
            "{source}, line {line}: this is not valid JSON, or it is cut off. Export it again.",
            source=source,
            line=getattr(error, "lineno", 1),
        ) from error
    if isinstance(document, dict):
        if _is_record(document, options):
            return read_json_lines(source, iter([text.replace("\r", "").replace("\n", "")]))
        document = _wrapped_list(source, document, options.sheet, notify)
    if not _is_table(document):
        raise BushuError(
            "{source} holds no list of records or of texts. Give one such as {records} or {texts}.",
            source=source,
            records='[{"text": "…"}]',
            texts='["…"]',
        )
    keys = list(dict.fromkeys(chain.from_iterable(map(_as_record, document))))
    rows = (
        Row(number, list(map(record.get, keys)), json.dumps(record, ensure_ascii=False))
        for number, record in enumerate(map(_as_record, document), 1)
    )
    return Table(source, keys, *peek(rows))


def _whole(source: str, pieces: Iterator[str]) -> str:
    held, size = [], 0
    for piece in pieces:
        held.append(piece)
        size += len(piece)
        if size > limits.MAX_JSON_CHARACTERS:
            raise BushuError(
                "{source} is longer than the limit of {limit:,} characters for one JSON document. "
                "Save it as JSON Lines, with one record a line.",
                source=source,
                limit=limits.MAX_JSON_CHARACTERS,
            )
    return "".join(held)


def _as_record(item: dict[str, Any] | str | None) -> dict[str, Any]:
    if isinstance(item, dict):
        return item
    return {} if item is None else {"text": item}


def _is_table(value: object) -> bool:
    kinds = set(map(type, value)) - {type(None)} if isinstance(value, list) else set()
    return kinds in ({dict}, {str})


def _is_record(document: dict[str, Any], options: ReadOptions) -> bool:
    """One line of JSON Lines, whose lists are only its tags or its pictures."""
    if options.sheet is not None:
        return False
    lists = _lists(document).values()
    if not lists:
        return not all(isinstance(value, dict | list) for value in document.values())
    has_records = any(isinstance(items[0], dict) for items in lists)
    wanted = (names.TEXT - {"message"}) | set(map(names.name_key, options.asked_names()))
    return any(
        names.name_key(key) in wanted or (not has_records and is_sentence(value))
        for key, value in document.items()
        if isinstance(value, str)
    )


def _lists(document: dict[str, Any], depth: int = 3) -> dict[str, list[Any]]:
    """The lists that could be the table, by a path such as "data.comments"."""
    found = {}
    for key, value in document.items():
        if _is_table(value):
            found[key] = value
        elif isinstance(value, dict) and depth > 1:
            found |= {f"{key}.{path}": items for path, items in _lists(value, depth - 1).items()}
    return found


def _wrapped_list(
    source: str, document: dict[str, Any], wanted: str | None, notify: Notify
) -> list[Any]:
    lists = _lists(document)
    if not lists:
        return []
    if wanted is None and len(lists) == 1:
        (wanted,) = lists
    if wanted not in lists:
        raise BushuError(
            "{source}: the rows could be in any of the lists {choices}. Choose one with {option}.",
            source=source,
            option=Option("sheet"),
            choices=Listed(lists),
        )
    notify(Message("{source}: using the list {name!r} alone.", source=source, name=wanted))
    return lists[str(wanted)]
