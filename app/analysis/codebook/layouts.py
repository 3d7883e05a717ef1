"""The ways in which people lay a codebook out, read into one entry for each row."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bushu.analysis.codebook.rules import SPACE_IN_LOANWORD
from bushu.core.messages import Message, Notify
from bushu.core.values import without_invisible
from bushu.datasets.text.normalise import normalise
from bushu.tables import Row, as_text
from bushu.tables.detect.names import name_key

_CJK = "\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f"
# Between Latin letters, a space or a slash is part of a phrase.
_BETWEEN_WORDS = re.compile(
    rf"[,，、､;；|｜・･\t\r\n]|(?<=[{_CJK}])[\s/／]|[\s/／](?=[{_CJK}])|\u3000"
)
# In a list that 、 parts, a space between katakana is inside a loanword: ハード ドライブ.
_BETWEEN_LISTED_WORDS = re.compile(f"(?!{SPACE_IN_LOANWORD.pattern})(?:{_BETWEEN_WORDS.pattern})")
_AFTER_NAME = re.compile(r"[,;|\t:：=＝，、；｜]")
_SPACE_BY_CJK = re.compile(rf"(?<=[{_CJK}])\s|\s(?=[{_CJK}])")
_WRAPPING = "\"'“”‘’「」『』[] "
_NAME_HEADING = re.compile(
    "(?:topics?|aspects?|themes?|categor(?:y|ies)|labels?|tags?|主题|主題|话题|話題|类别|類別|分类"
    "|分類|类型|方面|维度|标签|標籤|项目|項目|トピック|テーマ|カテゴリー?|観点|ラベル)"
    "(?:name|名称|名稱|名)?|name|名称|名稱|名前"
)
_WORDS_HEADING = re.compile(
    "words?(?![a-z])|wordlist|phrase|synonym|^terms?\\d*$|关键[词字]|關鍵[詞字]|[词詞][语語汇彙表组組]"
    "|说法|(?:相关|相關|同义|同義|近义)[词詞]|キーワード|単語|語句|言葉|フレーズ|表現|[連義]語"
    "|^[词詞語]\\d*$"
)
# These hold the words only where no column has a heading of the kind above.
_EXAMPLES_HEADING = re.compile("example|[示范範举舉]例|例[词詞子句文]|^例\\d*$")
_EXCEPT_HEADING = re.compile("^except|^exclu|排除|除外|例外|不包[含括]|不含")
_PARENT_HEADING = re.compile(
    "^parent|^broad|^[父親]|^上[级級位层層]|^所[属屬]|^大(?:类|類|分類|分类|項目)$"
)
# What `bushu topics` adds for the reader.
_REMARK_HEADING = re.compile(
    "^texts$|^suggest|^(?:建[议議]|推[荐薦]|候[选選補]|提案)|^(?:文本[数數]|[条條件][数數]|テキスト数)$"
)
_LOOSE_AND = re.compile(rf"\s+[+＋]\s*(?=[^\s\d])|(?<=[{_CJK}])[+＋]\s+")


class Entry(NamedTuple):
    """One row as it was typed. A mapping's entries have no row."""

    row: int | None
    name: str
    words: list[str]
    exceptions: list[str]
    parent: str


def split_words(cells: Iterable[str]) -> list[str]:
    tidy = (_LOOSE_AND.sub("+", without_invisible(cell)) for cell in cells)
    pieces = ((_BETWEEN_LISTED_WORDS if "、" in c else _BETWEEN_WORDS).split(c) for c in tidy)
    words = (word.strip().strip(_WRAPPING) for own in pieces for word in own)
    return [word for word in words if normalise(word).strip("-—….。")]


def join_words(words: Iterable[str]) -> str:
    """One cell that `split_words` reads back. A lone ハード ドライブ needs a 、 to stay whole."""
    cell = "、".join(words)
    return cell if split_words([cell]) == split_words([f"{cell}、"]) else f"{cell}、"


def unwrapped(cell: str) -> str:
    """Less the quotes and brackets around it, but not half of a pair, as in `[至急]返品`."""
    bare, pairs = cell.strip(_WRAPPING), zip("[「『“", "]」』”", strict=True)
    is_parted = any(
        cell.count(a) == cell.count(b) and bare.count(a) != bare.count(b) for a, b in pairs
    )
    return cell.strip() if is_parted else bare


def entries_of_rows(source: str, rows: list[Row], notify: Notify) -> list[Entry]:
    """`rows` are not blank. The header is optional, and may have a title above it."""
    grid = _grid(rows)
    at = next((at for at, cells in enumerate(grid[:10]) if _is_header(cells, grid[:at])), None)
    numbered = list(zip((row.number for row in rows), grid, strict=True))
    if at is None:
        return list(entries_under([], numbered))
    notify(Message("{source}: the header is row {row}.", source=source, row=rows[at].number))
    return list(entries_under(grid[at], [each for each in numbered[at:] if each[1] != grid[at]]))


def entries_under(header: list[str], rows: list[tuple[int, list[str]]]) -> Iterator[Entry]:
    width = max(map(len, [header, *(cells for _, cells in rows)]))
    keys = [*map(name_key, header), *[""] * (width - len(header))]
    grid = [cells + [""] * (width - len(cells)) for _, cells in rows]
    roles = [_role(key) for key in keys]
    # Not a margin, or a column that numbers the rows.
    filled = [c for c in range(width) if any(re.search(r"[^\d.]", cells[c]) for cells in grid)]
    named = [c for c in filled if _NAME_HEADING.fullmatch(keys[c])]
    if not (candidates := named or [c for c in filled if roles[c] != "parent"]):
        return
    name = candidates[0]
    roles[name] = "name"
    wanted = "words" if "words" in roles else "examples" if "examples" in roles else None
    if wanted is None:
        roles[name:] = [role or "words" for role in roles[name:]]
    else:
        roles = ["words" if role == wanted else role for role in roles]
        for column in range(roles.index("words") + 1, width):
            # Cells with no heading run on from those before them.
            if not keys[column] and column != name:
                roles[column] = "except" if roles[column - 1] == "except" else "words"
    for (number, _), cells in zip(rows, grid, strict=True):
        words, exceptions, parents = (
            [cell for cell, role in zip(cells, roles, strict=True) if role == own]
            for own in ("words", "except", "parent")
        )
        yield Entry(
            number, cells[name], split_words(words), split_words(exceptions), "".join(parents[:1])
        )


def _role(key: str) -> str | None:
    headings = {
        "except": _EXCEPT_HEADING,
        "parent": _PARENT_HEADING,
        "remark": _REMARK_HEADING,
        "words": _WORDS_HEADING,
        "examples": _EXAMPLES_HEADING,
    }
    return next((role for role, heading in headings.items() if heading.search(key)), None)


def _is_over_words(key: str) -> bool:
    return bool(_WORDS_HEADING.search(key) or _EXAMPLES_HEADING.search(key))


def _grid(rows: list[Row]) -> list[list[str]]:
    """Words hold separators too, so the reader may have left some of them in the name's cell."""
    grid = [[as_text(cell).strip() for cell in row.cells] for row in rows]
    is_joined = all(_AFTER_NAME.search(row[0]) for row in grid if any(row[1:]))
    for row in grid:
        if is_joined or not any(row[1:]):
            separator = _AFTER_NAME if _AFTER_NAME.search(row[0]) else _SPACE_BY_CJK
            row[:1] = separator.split(row[0], maxsplit=1)
    return [list(map(unwrapped, row)) for row in grid]


def _is_header(cells: list[str], above: list[list[str]]) -> bool:
    """Only a title may stand above it, and a title has no list of words."""
    keys = list(filter(None, map(name_key, cells)))
    if not above and keys == list(map(str, range(max(len(keys), 2)))):  # as pandas names columns
        return True
    if any(len(list(filter(None, row))) > 2 or len(split_words(row[1:])) > 1 for row in above):
        return False
    if any(_is_over_words(name_key(cell)) and _is_one_name(cell) for cell in cells[1:]):
        return len(keys) > 1 and (not above or any(map(_NAME_HEADING.fullmatch, keys)))
    return any(map(_NAME_HEADING.fullmatch, keys[:2])) and all(map(_is_one_name, cells))


def _is_one_name(cell: str) -> bool:
    return not re.search("[,，、;；|]", re.sub("[(（].*", "", cell))
