"""Whose words each column holds, so that all the customer's are read together and no others."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import groupby
from statistics import fmean

from bushu.core.messages import Message, Option
from bushu.tables.detect import headings, names
from bushu.tables.detect.content import (
    holds_sentences,
    holds_words,
    is_fixed_choice,
    is_sentence,
    is_words,
    mostly,
)
from bushu.tables.detect.names import any_word, name_key
from bushu.tables.table import Table


class Voice(Enum):
    CUSTOMER = auto()
    STAFF = auto()
    OTHER = auto()  # sentences of another kind, such as a product's description or a translation
    UNKNOWN = auto()
    NONE = auto()  # no sentences: names, numbers and choices


_ADDED_BY_BUSHU = re.compile(r"(?:prediction|flags|evidence|request|source)\d*|topic\w+")
_NOT_WRITTEN = re.compile(
    "(?:time|date|at|count|num|ids?|url|link|images?|pics?|videos?|tags?|type|status|[时時][间間刻]"
    "|日[期時付]?|[数數]量?|[图圖]片?|[视視][频頻]|[链連][接結]|画像|写真|[标標][签籤]"
    "|[类類分][型别別类類]|状態|[状狀][态態]|区分|種別|有無)$"
)
_ABOUT_SOMETHING_ELSE = re.compile(
    "transl|翻[译譯訳]|[译譯訳]文|[和英]訳|分[词詞]|摘要|要約|^(?:parent|quoted|original|source)"
    "|原[帖文]|父[评評]|被回|^(?:product|item|goods|video|article|note|商品|[产產]品|製品"
    "|[宝寶][贝貝]|[视視][频頻]|動画|文章|記事|[笔筆][记記]|帖子|店[铺舗]|酒店|プラン|注文"
    "|[订訂][单單])の?(?:desc|info|detail|content|text|描述|[详詳][情細]|[简簡介][介绍紹]"
    "|[说說説]明|信息|情報|概要|[内內]容|正文|[卖賣][点點])|[签簽]名|自己紹介|プロフィール|^bio$"
)
_PERSONAL = any_word("""
    名前 氏名 姓名 住所 地址 メール [邮郵]箱 [电電][话話] 連絡先 [联聯][系絡]方式 職業 [职職][业業]
""")
_CHOOSE = any_word("""
    お選び 選んで 選択 複数 いくつでも [单單多复複][选選] [请請][选選] select choose
""")
_SCALE_WORD = re.compile(
    "満足|不満|[满滿]意|思[うわ]|同意|どちら|普通|ふつう|一般|はい|いいえ|した[いく]|[わ分]から"
    "|当てはま|[愿願]意|可能|符合|^(?:とても|やや|非常に?|比[较較]|很|不太?)?(?:[良よ悪]い"
    "|[良よ悪]かった|[好差是否有会會]|推[荐薦])$"
)
_VERDICT = any_word("""
    [好差棒赞讚烂爛慢坏壞] 垃圾 失望 推[荐薦] 一般 [闪閃]退 卡 最[高悪低] 満足 残念 不[良具満便]
    便利 快適 微妙 普通 [良悪] [いるたずん]$ [ぁ-ん]{3}
""")
_BETWEEN_OPTIONS = re.compile("[┋;|]|, ")
_HAN_OR_KANA = re.compile("[ぁ-ヶ一-鿿]")


def voices(table: Table, likeliest: list[int]) -> dict[int, Voice]:
    """Of every column. `likeliest` are those that would be taken for the text by themselves."""
    main = max(likeliest, key=lambda column: len(set(table.values(column))))
    return {column: _voice(table, column, main) for column in range(len(table.header))}


def unread_columns(table: Table) -> Iterator[Message]:
    """A note for the columns of sentences that are not read."""
    found = voices(table, table.text_columns) if table.header[1:] else {}
    unread = {c: v for c, v in found.items() if c not in table.text_columns and table.values(c)}
    if replies := [column for column, voice in unread.items() if voice is Voice.STAFF]:
        yield Message(
            "{source}: not read, as the shop's own words: {columns}, such as {samples}.",
            source=table.source,
            columns=table.choices(replies),
            samples=table.samples(replies),
        )
    if others := [c for c, voice in unread.items() if voice not in (Voice.STAFF, Voice.NONE)]:
        yield Message(
            "{source}: the sentences in {columns}, such as {samples}, are not read. If customers "
            "wrote them, give {option} each column to read.",
            source=table.source,
            columns=table.choices(others),
            samples=table.samples(others),
            option=Option("text_column"),
        )


def _voice(table: Table, column: int, main: int) -> Voice:
    heading, values = table.wording(column), table.values(column)
    key = name_key(heading)
    if values and not (holds_words(values) or holds_sentences(values)):
        return Voice.NONE
    if _ADDED_BY_BUSHU.fullmatch(key) or headings.names_questions(table, column):
        return Voice.NONE
    words = [value for value in dict.fromkeys(values) if is_words(value)][:200]
    sentences = sum(map(is_sentence, words))
    is_prose = 10 * sentences >= 3 * len(words) > 0
    passed_over = Voice.OTHER if is_prose else Voice.NONE
    if headings.is_staff(table, column):
        return Voice.STAFF if is_prose else Voice.NONE
    if words and column != main and _adds_nothing(table, column, main):
        return passed_over
    if headings.FOLLOW_UP.search(key):
        return Voice.CUSTOMER
    # Repeats tell of fixed choices, or of a post that is commented on, only beside varied texts.
    others = table.values(main)
    is_repeated = 2 * _variety(values) < _variety(others) or (
        _is_choice(values) and not _is_choice(others)
    )
    if title := headings.TITLE.match(key):
        is_own = title["of_review"] or (
            _are_verdicts(words) and not (is_repeated and _are_posts(values))
        )
        return Voice.CUSTOMER if is_own else Voice.OTHER if words else Voice.NONE
    if _ABOUT_SOMETHING_ELSE.search(key):
        return passed_over
    if headings.is_named_as_other(table, column):  # a nickname may look like a sentence
        return Voice.NONE if is_repeated or sum(map(len, words)) < 12 * len(words) else passed_over
    if _NOT_WRITTEN.search(key) and len(key) < 20 or _is_scale(words):
        return Voice.NONE
    is_ticked = _CHOOSE.search(key) or is_repeated and any(map(_BETWEEN_OPTIONS.search, words))
    if is_ticked and _is_choice(values):
        return passed_over
    is_open = headings.OPEN_QUESTION.search(key) or key in names.TEXT
    if not words:  # a question that few answer may be blank in all the first rows
        return Voice.CUSTOMER if is_open else Voice.NONE
    if not is_prose:
        is_asked = (is_open or headings.REASON.search(key)) and not _PERSONAL.search(key)
        return (
            Voice.CUSTOMER if is_asked and not (is_repeated and _is_choice(values)) else Voice.NONE
        )
    if headings.OPEN_QUESTION.search(key):
        return Voice.CUSTOMER
    if is_repeated and (_is_choice(values) or not headings.is_question(heading)):
        return Voice.OTHER
    if is_open or headings.is_question(heading) or names.CUSTOMERS_TEXT.search(key):
        return Voice.CUSTOMER
    # A stray note is not worth stopping for.
    return Voice.UNKNOWN if sentences >= 3 and 10 * len(values) >= len(others) else Voice.OTHER


def _adds_nothing(table: Table, column: int, main: int) -> bool:
    """A cleaned or shortened copy of the main text, or its translation into another script."""
    pairs = [(row.text(column), row.text(main)) for row in table.sample[:100]]
    pairs = [(name_key(own), name_key(text)) for own, text in pairs if own.strip() and text.strip()]
    copies = sum(own in text for own, text in pairs)
    foreign = sum(not _HAN_OR_KANA.search(own) and len(own) > 15 for own, _ in pairs)
    return 10 * max(copies, foreign) > 8 * len(pairs)


def _variety(values: list[str]) -> float:
    """The proportion of distinct cells, leaving out the commonest, which may mark no answer."""
    distinct = set(values)
    commonest = max(map(values.count, list(dict.fromkeys(values))[:20]), default=0)
    return len(distinct) / (len(values) - commonest + 1) if len(distinct) > 1 else 0


def _is_choice(values: list[str]) -> bool:
    """One of a few options, or several of them in a list."""
    return is_fixed_choice(values) or is_fixed_choice(
        [part.strip() for value in values for part in _BETWEEN_OPTIONS.split(value[:500])]
    )


def _is_scale(words: list[str]) -> bool:
    return 1 < len(words) <= 7 and max(map(len, words)) <= 12 and mostly(words, _SCALE_WORD.search)


def _are_posts(titles: list[str]) -> bool:
    """Customers repeat short titles too, but not long ones, nor one many times in a row."""
    runs = len(list(groupby(titles)))
    return 2 * runs < len(titles) or fmean(map(len, set(titles))) > 10


def _are_verdicts(titles: list[str]) -> bool:
    """A plain "title" may as well be the product's name."""
    verdicts = sum(
        is_sentence(title) or (len(title) <= 12 and bool(_VERDICT.search(title)))
        for title in titles
    )
    return 3 * verdicts >= len(titles) > 0
