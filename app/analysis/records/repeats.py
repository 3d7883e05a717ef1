"""Rows that repeat an earlier row, and long texts that repeat an earlier text."""

import re
from collections.abc import Sequence
from functools import cache
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.records.languages import character_sums
from bushu.tables import Row, Table
from bushu.tables.detect.names import any_word, name_key

# Different customers do write the same shorter text.
SHORTEST_COPY = 30
_CHARACTERS_COMPARED = 1000

_ID = any_word("""
    (?:id|ids|uid|uuid|guid|key|number|[编編序单單学學工账帳][号號]|流水号|番号|通番|連番)$
    ^(?:no|index|idx|項番)$ (?<![a-z])no$ ^(?:order|ticket|case|serial|review)no$
""")
_AUTHOR = any_word("""
    ^(?:name|お?名前)$ nick(?:name)?$ e?mail(?:address)?$
    ^(?:[来來]自)?ip(?:地址|address|アドレス)?$
    (?:author|reviewer|user|buyer|customer|member|guest|sender|respondent)(?:name)?$
    (?:profile|screen|display)name$ [昵暱][称稱] 姓名 氏名 ネーム メールアドレス [邮郵]箱
    手[机機][号號] 旺旺
    (?:用[户戶]|[买買]家|[会會][员員]|[顾顧]客|客[户戶人]|作者|使用者)(?:名[称稱字]?)?$
    (?:[评評][论論价價]|[点點][评評]|[发發][言送布佈]|提交)[人者](?:名[称稱字]?)?$
    (?:投稿者|回答者|購入者|注文者|送信者|発言者|ユーザー?|レビュ[アワ]ー|お客様)(?:名前?)?$
""")
# One such id may have several rows, as an order has its items and a respondent their answers.
_OF_A_VISIT = any_word("""
    order ticket session conversation response review comment [订訂工][单單] [会會][话話] 答卷
    [评評][论論价價] 注文 予約 回答 チケット 口コミ レビュー
""")
# These tell what a row is about, and many customers share one.
_OF_A_THING = any_word("""
    product item goods sku spu shop store hotel seller categor app video brand place poi model
    version room question type paid valid 商品 [产產]品 製品 [宝寶][贝貝] 店 ホテル 施設 部屋 房
    品牌 型 [货貨]号 [类類] カテゴリ [视視][频頻] 景[点點区] [题題] 設問 質問 郵便 [邮郵][编政] 版本
    crawl scrap export 抓取 爬取 采集 取得 [导導]出 所用 所要 duration
""")
_ANONYMOUS = re.compile(
    r"(?i)\W*(?:匿名\w{0,4}|佚名|[游遊]客|名無し\w{0,2}|購入者\s?さん|ゲスト\w{0,2}|非公開"
    r"|anonymous|guest|unknown|n/?a|null|none|(?:amazon|kindle|a google)\s?(?:カスタマー|のお客様"
    r"|customer|user)|(?:微信|[淘天京美][宝猫东团]|google ?)(?:用户|ユーザー)|空)?\W*"
)
_TIME_OF_DAY = any_word(r"""
    (?<![\d:+])(?!0?0:00(?::00)?(?![:\d]))\d\d?[:时時]\d\d ^1\d{9}(?:\d{3})?$ ^20\d{12}$
    ^4\d{4}\.\d{3}
""")
_SLOT = re.compile(r"\d\d?[:时時][03]0(?::00)?分?(?:\W{1,3}(?:\d\d?:[03]0)?)?")
_MOST_CHOICES = 8
_CODE = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w-]{4,}|\d{10,}", re.ASCII)


def is_long(text: str) -> bool:
    """Short answers to several questions do not add up to a long one."""
    if "\n" not in text or len(text) >= 3 * SHORTEST_COPY:
        return len(text) >= SHORTEST_COPY
    return max(map(len, text.split("\n"))) >= SHORTEST_COPY


class SeenHashes:
    """A set of 64-bit hashes at 8 bytes each, where Python's own would take about 70."""

    def __init__(self) -> None:
        self._runs: list[NDArray[np.uint64]] = []  # each sorted, and over twice as long as the next

    def add(self, hashes: NDArray[np.uint64]) -> NDArray[np.bool_]:
        """Whether each was there already, or stands earlier among these."""
        distinct, firsts = np.unique(hashes, return_index=True)
        for run in self._runs:
            is_new = run.take(run.searchsorted(distinct), mode="clip") != distinct
            distinct, firsts = distinct[is_new], firsts[is_new]
        if len(distinct):
            while self._runs and len(self._runs[-1]) <= 2 * len(distinct):
                distinct = np.concatenate([self._runs.pop(), distinct])
                distinct.sort(kind="stable")
            self._runs.append(distinct)
        is_repeat = np.ones(len(hashes), bool)
        is_repeat[firsts] = False
        return is_repeat


class Repeats:
    """`earlier` is that of the table before, whose rows and texts count as seen."""

    def __init__(self, table: Table, earlier: "Repeats | None") -> None:
        self._rows: SeenHashes = earlier._rows if earlier else SeenHashes()
        self._texts: SeenHashes = earlier._texts if earlier else SeenHashes()
        keys = list(map(name_key, table.header))
        # Another export of the same rows may have its columns in another order.
        self._order = sorted(
            (c for c, key in enumerate(keys) if key or table.values(c)), key=keys.__getitem__
        )
        self._identities = _identity_columns(table)
        # A table of a row or two may not show which column holds its ids.
        if earlier and not self._identities:
            self._identities = [c for c, key in enumerate(keys) if key in earlier._identity_keys]
        self._identity_keys: set[str] = {keys[column] for column in self._identities}

    def duplicates(self, rows: list[Row], texts: Sequence[str]) -> list[int]:
        """The positions of the rows that repeat an earlier one in every cell."""
        if not self._identities:
            return []
        try:
            lines = list(map("\0".join, map(itemgetter(*self._order), [row.cells for row in rows])))
        except (IndexError, TypeError):  # a short row, or a workbook's numbers
            lines = ["\0".join(map(row.text, self._order)) for row in rows]
        hashes = np.fromiter(map(hash, lines), np.int64, len(rows)).view(np.uint64)
        repeated = np.flatnonzero(self._rows.add(hashes)).tolist()
        return [at for at in repeated if is_long(texts[at]) or self._is_signed(rows[at])]

    def copies(self, texts: Sequence[str]) -> NDArray[np.bool_]:
        """Whether each has the letters and digits of an earlier one, whatever its punctuation."""
        return self._texts.add(
            character_sums([t[:_CHARACTERS_COMPARED] for t in texts], _letter_hashes())
        )

    def _is_signed(self, row: Row) -> bool:
        """Two anonymous customers may well write 好评 on one day."""
        return not all(_ANONYMOUS.fullmatch(row.text(column)[:100]) for column in self._identities)


def _identity_columns(table: Table) -> list[int]:
    """Those of ids, authors or times of day. With none, equal rows may be different customers."""
    width = range(len(table.header))
    rows = list(
        dict.fromkeys(tuple(row.text(c).strip() for c in width) for row in table.sample[:300])
    )
    others = (column for column in width if column not in table.text_columns)
    return [
        column
        for column in others
        if _tells_rows_apart(table.wording(column), [row[column] for row in rows if row[column]])
    ]


def _tells_rows_apart(heading: str, cells: list[str]) -> bool:
    """`cells` are those of distinct rows."""
    key, distinct = re.sub("[来入到]店", "", name_key(heading)), {cell[:100] for cell in cells}
    if not cells or _OF_A_THING.search(key):
        return False
    is_id = bool(_ID.search(key)) or heading.strip() == "#"
    is_author = _AUTHOR.search(key) or _AUTHOR.search(_ID.sub("", key))
    is_time = 2 * sum(bool(_TIME_OF_DAY.search(cell)) for cell in distinct) > len(distinct)
    if is_id and (is_author or _OF_A_VISIT.search(key)):
        return len(distinct) > 1 or len(cells) == 1
    if is_author or is_time:
        # Not a few kinds of respondent, or the slots of a booking.
        is_choice = len(distinct) <= min(len(cells) / 3, _MOST_CHOICES)
        is_slot = all(map(_SLOT.fullmatch, distinct)) and 2 * len(distinct) < len(cells)
        return len(cells) == 1 or not (len(distinct) == 1 or is_choice or is_slot)
    if is_id:
        return 2 * len(distinct) > len(cells)
    return len(distinct) == len(cells) > 2 and all(map(_CODE.fullmatch, distinct))


@cache
def _letter_hashes() -> NDArray[np.uint64]:
    table = np.random.default_rng(0).integers(2**64, size=0x10000, dtype=np.uint64)
    characters = np.arange(0x10000, dtype="<u4").view("<U1")
    return np.where(np.char.isalnum(characters), table, np.uint64(0))
