"""A user's codebook, from a file, a DataFrame, a mapping or a list of names."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from bushu.analysis.codebook.layouts import Entry, entries_of_rows, entries_under, split_words
from bushu.analysis.codebook.names import built_in_named
from bushu.analysis.codebook.rules import terms_of
from bushu.analysis.codebook.topics import Codebook, Topic
from bushu.core.errors import BushuError
from bushu.core.files import StrPath
from bushu.core.messages import Listed, Message, Notify, Option
from bushu.core.values import has_content, without_invisible
from bushu.datasets.text.normalise import normalise
from bushu.tables import ReadOptions, as_text, format_suffix
from bushu.tables.examples import is_path
from bushu.tables.frames import is_frame, table_from_frame
from bushu.tables.read.reading import open_table

MAX_TOPICS, MAX_WORDS, MAX_NAME = 200, 10_000, 60
_HALF_A_PAIR = re.compile("\\+[\u3040-\u30ff\u3400-\u9fff]")


def read_codebook(given: Any, notify: Notify) -> Codebook:
    if is_path(given):
        source, entries = _file_entries(given, notify)
    elif is_frame(given):
        table = table_from_frame(given, ReadOptions(text_column="1"))
        rows = [(row.number, [", ".join(_cells(cell)) for cell in row.cells]) for row in table.rows]
        source, entries = "topics", list(entries_under(table.header, rows))
    elif isinstance(given, Mapping):
        source, entries = "topics", [_entry(name, given[name]) for name in given]
    elif isinstance(given, list | tuple) and all(isinstance(name, str) for name in given):
        source, entries = "topics", [_entry(name, []) for name in given]
    else:
        raise BushuError(
            "Expected topics but got {type}. Give a file, or a mapping of names to words.",
            type=type(given).__name__,
        )
    codebook = checked_codebook(source, entries)
    names = Listed(codebook.places, MAX_TOPICS)
    notify(Message("{source}: the topics are {names}.", source=source, names=names))
    return codebook


def checked_codebook(source: str, entries: Iterable[Entry]) -> Codebook:
    gathered = _gathered(source, entries)
    size = sum(len(each.words) + len(each.exceptions) for each in gathered)
    if not 0 < len(gathered) <= MAX_TOPICS or size > MAX_WORDS:
        raise _wrong_size(source)
    topics: dict[str, Topic] = {}
    rows: dict[str, Entry] = {}
    # A row with words comes before a built-in topic of its name.
    for entry in gathered:
        topic = _topic(entry)
        if topic.name not in topics or topic.words:
            topics[topic.name], rows[topic.name] = topic, entry
    # A parent goes by its row's name as typed, or by any name of a built-in row.
    names = {normalise(entry.name): name for name, entry in rows.items()}
    for name, entry in rows.items():
        if entry.parent:
            built_in = built_in_named(entry.parent)
            parent = built_in if built_in is not None and built_in in topics else entry.parent
            parent = names.setdefault(normalise(entry.parent), parent)
            topics[name] = topics[name]._replace(parent=parent)
    codebook = Codebook.of(topics.values())
    for name, entry in rows.items():
        _check_ancestors(source, entry, name, codebook)
    return codebook


def _cells(words: Any) -> list[str]:
    is_several = isinstance(words, Iterable) and not isinstance(words, str | bytes)
    return list(map(as_text, words if is_several else [words]))


def _entry(name: Any, given: Any) -> Entry:
    columns = given if isinstance(given, Mapping) else {"words": given}
    if unknown := [as_text(key) for key in columns if key not in ("words", "except", "parent")]:
        raise BushuError(
            "topics: the topic {name} has {keys}. It may have words, except and parent.",
            name=Listed([as_text(name)]),
            keys=Listed(unknown),
        )
    words, exceptions = (split_words(_cells(columns.get(key))) for key in ("words", "except"))
    return Entry(None, as_text(name), words, exceptions, as_text(columns.get("parent")))


def _file_entries(path: StrPath, notify: Notify) -> tuple[str, list[Entry]]:
    if format_suffix(path) == ".json":
        raise BushuError(
            "{source}: topics are read from a table, not from JSON. Put a name and its words on "
            "each row.",
            source=str(path),
        )

    def about_the_file(message: Message) -> None:
        if message.fields.keys() & {"encoding", "sheet"}:
            notify(message)

    options = ReadOptions(text_column="1", no_header=True)
    try:
        with open_table(path, options, about_the_file) as (table, _):
            filled = (row for row in table.rows if has_content(row.cells))
            rows = list(islice(filled, 2 * MAX_WORDS))
    except BushuError as error:
        # That option is for the texts, and would not help.
        if error.message.fields.get("option") != Option("encoding"):
            raise
        raise BushuError(
            "{source}: its encoding cannot be told. Save it as UTF-8 CSV or .xlsx.",
            source=str(path),
        ) from error
    if len(rows) == 2 * MAX_WORDS:
        raise _wrong_size(table.source)
    return table.source, entries_of_rows(table.source, rows, notify)


def _tidy(name: str) -> str:
    return " ".join(without_invisible(name).replace("\0", " ").split())


def _gathered(source: str, entries: Iterable[Entry]) -> list[Entry]:
    """A name may recur, and a blank one, as under a merged cell, is that of the row above."""
    topics: dict[str, Entry] = {}
    name = ""
    for entry in entries:
        if not (_tidy(entry.name) or entry.words or entry.exceptions):
            continue
        name, parent = _tidy(entry.name) or name, _tidy(entry.parent)
        if not name or max(len(name), len(parent)) > MAX_NAME:
            raise BushuError(
                "{where}: each topic needs a name of at most {limit} characters before its words, "
                "but found {cells}.",
                where=_where(source, entry),
                limit=MAX_NAME,
                cells=Listed([max(name, parent, key=len) if name else "", *entry.words], 4),
            )
        earlier = topics.get(normalise(name), Entry(entry.row, name, [], [], parent))
        if parent and earlier.parent and normalise(parent) != normalise(earlier.parent):
            raise BushuError(
                "{where}: the topic {name} is put under both {parents}. It can have one parent.",
                where=_where(source, entry),
                name=Listed([name]),
                parents=Listed([earlier.parent, parent]),
            )
        earlier.words.extend(entry.words)
        earlier.exceptions.extend(entry.exceptions)
        topics[normalise(name)] = earlier._replace(parent=earlier.parent or parent)
        if entry.exceptions or any(word[0] in "+＋" for word in entry.words):
            _check_rules(source, earlier._replace(row=entry.row))
    return list(topics.values())


def _check_rules(source: str, entry: Entry) -> None:
    for word in [*entry.words, *entry.exceptions]:
        if _HALF_A_PAIR.match(normalise(word)):
            raise BushuError(
                "{where}: {word} has nothing before its plus. Write a pair as in 快递+慢.",
                where=_where(source, entry),
                word=Listed([word]),
            )
    excepted = {frozenset(terms_of(normalise(each))) for each in entry.exceptions}
    for word in entry.words:
        if frozenset(terms_of(normalise(word))) in excepted:
            raise BushuError(
                "{where}: {word} is among both the words and the exceptions, so it would catch "
                "nothing. Take it out of one.",
                where=_where(source, entry),
                word=Listed([word]),
            )


def _topic(entry: Entry) -> Topic:
    words, exceptions = (tuple(dict.fromkeys(own)) for own in (entry.words, entry.exceptions))
    if not words and (built_in := built_in_named(entry.name)):
        return Topic(built_in, "built_in", exceptions=exceptions)
    return Topic(entry.name, "own", words or (entry.name,), exceptions)


def _check_ancestors(source: str, entry: Entry, name: str, codebook: Codebook) -> None:
    line = [name]
    while (parent := codebook[line[-1]].parent) is not None and parent not in line:
        line.append(parent)
    if parent == name:
        raise BushuError(
            "{where}: the topic {name} would be under itself, by way of {parents}. Clear one "
            "parent.",
            where=_where(source, entry),
            name=Listed([name]),
            parents=Listed([*line[1:], name]),
        )


def _where(source: str, entry: Entry) -> Message | str:
    if entry.row is None:
        return source
    return Message("{source}, row {row}", source=source, row=entry.row)


def _wrong_size(source: str) -> BushuError:
    return BushuError(
        "{source}: give 1 to {topics} topics, with at most {words:,} words in all.",
        source=source,
        topics=MAX_TOPICS,
        words=MAX_WORDS,
    )
