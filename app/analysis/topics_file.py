"""A user's own topics, from a table as it was saved or from a mapping."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from bushu.analysis.topics import BUILT_IN, Topics
from bushu.core.errors import BushuError
from bushu.core.files import StrPath
from bushu.core.messages import Listed, Message, Notify
from bushu.core.translations import wording
from bushu.datasets.text.normalise import normalise
from bushu.report.summary.wording import TOPIC_NAMES
from bushu.tables import ReadOptions, Row, as_text, format_suffix
from bushu.tables.detect.names import name_key
from bushu.tables.examples import is_path
from bushu.tables.read.reading import open_table

MAX_TOPICS, MAX_WORDS, MAX_NAME = 100, 10_000, 60

_CJK = "\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f"
# Between Latin letters, a space or a slash is part of a phrase.
_BETWEEN_WORDS = re.compile(
    rf"[,，、､;；|｜・･\t\r\n]|(?<=[{_CJK}])[\s/／]|[\s/／](?=[{_CJK}])|\u3000"
)
_AFTER_NAME = re.compile(r"[,;|\t:：=＝，、；｜]")
_SPACE_BY_CJK = re.compile(rf"(?<=[{_CJK}])\s|\s(?=[{_CJK}])")
_WRAPPING = "\"'“”‘’「」『』[] "
_NAME_HEADING = re.compile(
    "(?:topics?|aspects?|themes?|categor(?:y|ies)|labels?|tags?|主题|主題|话题|話題|类别|類別|分类"
    "|分類|类型|方面|维度|标签|標籤|项目|項目|トピック|テーマ|カテゴリー?|観点|ラベル)"
    "(?:name|名称|名稱|名)?|name|名称|名稱|名前"
)
_WORDS_HEADING = re.compile(
    "words?(?![a-z])|wordlist|example|phrase|synonym|^terms?\\d*$|关键[词字]|關鍵[詞字]|[示范範举舉]例"
    "|例[词詞子句]|[词詞][语語汇彙表组組]|说法|(?:相关|相關|同义|同義|近义)[词詞]"
    "|キーワード|単語|語句|言葉|フレーズ|表現|[連義]語|^[词詞語例]\\d*$"
)
# Beside the names that a summary shows, those in traditional script and the everyday ones.
_OTHER_NAMES = {
    "price": "價格 价钱 値段 料金",
    "service": "服務 サービス",
    "delivery": "物流 快递 配達",
    "packaging": "包裝",
    "quality": "質量 品质",
    "usability": "操作性",
    "food": "餐飲 口味 味道 料理",
    "cleanliness": "衛生 清潔",
    "location": "位置 交通 立地 アクセス",
    "facilities": "設施",
    "ambience": "環境 氛围",
    "waiting": "等待 排队",
}

_Entry = tuple[str, list[str]]


def read_topics(given: Any, notify: Notify) -> Topics:
    """Each topic's words. A built-in topic has its English name, and no words."""
    if is_path(given):
        source, entries = _file_entries(given, notify)
    elif isinstance(given, Mapping):
        source, entries = "topics", [(as_text(name), _cells(given[name])) for name in given]
    elif isinstance(given, list | tuple) and all(isinstance(name, str) for name in given):
        source, entries = "topics", [(name, []) for name in given]
    else:
        raise BushuError(
            "Expected topics but got {type}. Give a file, or a mapping of names to words.",
            type=type(given).__name__,
        )
    topics = _resolved(source, _gathered(source, entries))
    if not 0 < len(topics) <= MAX_TOPICS or sum(map(len, topics.values())) > MAX_WORDS:
        raise _wrong_size(source)
    notify(
        Message(
            "{source}: the topics are {names}.", source=source, names=Listed(topics, MAX_TOPICS)
        )
    )
    return topics


def _cells(words: Any) -> list[str]:
    is_several = isinstance(words, Iterable) and not isinstance(words, str | bytes)
    return list(map(as_text, words if is_several else [words]))


def _file_entries(path: StrPath, notify: Notify) -> tuple[str, list[_Entry]]:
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
    with open_table(path, options, about_the_file) as (table, _):
        filled = (row for row in table.rows if any(map(str.strip, map(as_text, row.cells))))
        rows = list(islice(filled, 2 * MAX_WORDS))
    if len(rows) == 2 * MAX_WORDS:
        raise _wrong_size(table.source)
    grid = _grid(rows)
    at = next((at for at, cells in enumerate(grid[:10]) if _is_header(cells, grid[:at])), None)
    if at is None:
        return table.source, list(_entries([], grid))
    notify(Message("{source}: the header is row {row}.", source=table.source, row=rows[at].number))
    return table.source, list(_entries(grid[at], [row for row in grid[at:] if row != grid[at]]))


def _grid(rows: list[Row]) -> list[list[str]]:
    """Words hold separators too, so the reader may have left some of them in the name's cell."""
    grid = [[as_text(cell).strip() for cell in row.cells] for row in rows]
    is_joined = all(_AFTER_NAME.search(row[0]) for row in grid if any(row[1:]))
    for row in grid:
        if is_joined or not any(row[1:]):
            separator = _AFTER_NAME if _AFTER_NAME.search(row[0]) else _SPACE_BY_CJK
            row[:1] = separator.split(row[0], maxsplit=1)
    return [[cell.strip(_WRAPPING) for cell in row] for row in grid]


def _is_header(cells: list[str], above: list[list[str]]) -> bool:
    """Only a title may stand above it, and a title has no list of words."""
    keys = list(filter(None, map(name_key, cells)))
    if not above and keys == list(map(str, range(max(len(keys), 2)))):  # as pandas names columns
        return True
    if any(len(list(filter(None, row))) > 2 or len(_words(row[1:])) > 1 for row in above):
        return False
    if any(_WORDS_HEADING.search(name_key(cell)) and _is_one_name(cell) for cell in cells[1:]):
        return len(keys) > 1 and (not above or any(map(_NAME_HEADING.fullmatch, keys)))
    return any(map(_NAME_HEADING.fullmatch, keys[:2])) and all(map(_is_one_name, cells))


def _is_one_name(cell: str) -> bool:
    return not re.search("[,，、;；|]", re.sub("[(（].*", "", cell))


def _entries(header: list[str], grid: list[list[str]]) -> Iterator[_Entry]:
    keys = [name_key(cell) for cell in header]
    width = max(map(len, [keys, *grid]))
    keys += [""] * (width - len(keys))
    grid = [row + [""] * (width - len(row)) for row in grid]
    # Not a margin, or a column that numbers the rows.
    columns = [c for c in range(width) if any(re.search(r"[^\d.]", row[c]) for row in grid)]
    if not columns:
        return
    name = next((c for c in columns if _NAME_HEADING.fullmatch(keys[c])), columns[0])
    words = list(range(name + 1, width))
    if named := [c for c in range(width) if c != name and _WORDS_HEADING.search(keys[c])]:
        # Other headings, such as a note's, are not over words.
        words = named + [c for c in range(named[0], width) if not keys[c] and c != name]
    for row in grid:
        yield row[name], [row[column] for column in words]


def _words(cells: Iterable[str]) -> list[str]:
    words = (word.strip().strip(_WRAPPING) for cell in cells for word in _BETWEEN_WORDS.split(cell))
    return [word for word in words if normalise(word).strip("-—….。")]


def _gathered(source: str, entries: Iterable[_Entry]) -> dict[str, list[str]]:
    """A name may recur, and a blank one, as under a merged cell, is that of the row above."""
    topics: dict[str, list[str]] = {}
    spellings: dict[str, str] = {}
    name = ""
    for given, cells in entries:
        words = _words(cells)
        if not given.strip() and not words:
            continue
        name = " ".join(given.replace("\0", " ").split()) or name
        if not name or len(name) > MAX_NAME:
            raise BushuError(
                "{source}: each topic needs a name of at most {limit} characters before its words, "
                "but found {cells}.",
                source=source,
                limit=MAX_NAME,
                cells=Listed([name, *words], 4),
            )
        topics.setdefault(spellings.setdefault(normalise(name), name), []).extend(words)
    return topics


def _resolved(source: str, topics: dict[str, list[str]]) -> dict[str, list[str]]:
    resolved: dict[str, list[str]] = {}
    for name, words in topics.items():
        if words:
            resolved[name] = list(dict.fromkeys(words))
        elif built_in := _built_in_named(name):
            resolved.setdefault(built_in, [])
        else:
            raise BushuError(
                "{source}: the topic {name} has no words. Put a few beside it, or name a built-in "
                "topic: {choices}.",
                source=source,
                name=Listed([name]),
                choices=Listed(BUILT_IN),
            )
    return resolved


def _built_in_named(name: str) -> str | None:
    for topic in BUILT_IN:
        shown = (wording(lang).render(TOPIC_NAMES[topic]) for lang in ("zh", "ja", "en"))
        if name_key(name) in map(name_key, [topic, *shown, *_OTHER_NAMES[topic].split()]):
            return topic
    return None


def _wrong_size(source: str) -> BushuError:
    return BushuError(
        "{source}: give 1 to {topics} topics, with at most {words:,} words in all.",
        source=source,
        topics=MAX_TOPICS,
        words=MAX_WORDS,
    )
