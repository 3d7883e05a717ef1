"""The language of each text, by the characters that only Chinese or only Japanese uses."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from bushu.datasets.text.normalise import code_points

# Six counts share one 64-bit sum, so each must stay under 2**10.
_HAN, _HIRAGANA, _KATAKANA, _CHINESE, _JAPANESE, _OTHER_LETTER = _SHIFTS = range(0, 60, 10)
_CHARACTERS_READ = 400
# Chinese writers use の for 的, and draw faces with the others.
_DECORATIVE_KANA = "のノﾉツﾂシｼっつづへヘくしロﾛェｪエｴミﾐぅ"
# The Japanese standard has these among its common characters, and reviews in Japanese do not.
_CHINESE_ALL_THE_SAME = "吃這挺很們沒嗎呢吧啊哦啦喔讚"
# It has these among its rare ones, and reviews in Japanese use them.
_JAPANESE_ALL_THE_SAME = (
    "綺餃炒璧贅饅饂飩籠曖昧嗅拉罠鰤鯖鮪鰈鱈鮑蟹螺澤濱邊邉齋龍國嶋眞廣藝證槃檜洒煌絆繋"
    "苺檸檬珈琲咖茗荷蜥蝦凛翔炙燗焙揉箋瞑祠禊媚羹冑蠣"
)
# These settle a text that has no kana, and only characters that both languages have.
_CHINESE_WORD = re.compile(
    "[餐没慢就也是我，]|[好太超棒]棒|不[好行会太送如]|味道|有点|便宜|方便|可以|一般般|服務|房間"
    "|差評|(?:態度|品質|太|超|真)差|(?<![良友格恰絶同])好(?![評感印物立])|(?<![終完修魅満])了"
    "|(?<![目力倒心史統想体放較率本般人])的(?=[一-鿿])"
)
_JAPANESE_WORD = re.compile("残念|丁寧|快適|不良品|接客|綺麗|素敵|駐車場|子供|料金")
_WORD = re.compile(r"[^\W\d_]+(?:[-'’][^\W\d_]+)*")
# What customers write in Latin letters, whatever their language.
_LOAN_WORD = re.compile(
    r"(?i)(?:o+k+(?:ay)?|(?:very)?go+d|ni+ce|very|cool|perfect|great|best|yes|wow|lol|thanks?|thx"
    r"|you|happy|yyds|wi-?fi|free|h+|(?:ha)+|w+|orz|e+m+)++"
)
_NATIVE_WORDS = re.compile("[ぁ-ヿ一-鿿]{8}")
_FOREIGN_LETTERS = 12
_ALPHABET = re.compile(
    "[가-힣]|[Ѐ-ӿ]{3}|[\u0590-\u06ff]{3}|[\u0900-\u109f\u1780-\u17ff]{4}|[Ͱ-Ͽ]{4}"
)


def languages(texts: Sequence[str], usual: str) -> list[str]:
    """`zh` or `ja`, or a blank for any other. A text that could be either is in the `usual` one."""
    han, hiragana, katakana, chinese, japanese, letters = _counts(texts)
    # A Chinese review may name a Japanese brand in katakana.
    lead = 6 * hiragana + 4 * (japanese - chinese) + katakana
    native = han + hiragana + katakana
    if usual == "zh":
        is_much = 5 * (hiragana + katakana + 2 * japanese) >= han
        is_other = (lead > 1) & (is_much | ((chinese == 0) & (hiragana > 0)))
        is_open, words = (lead == 0) & (chinese == 0) & (han <= 8), _JAPANESE_WORD
    else:
        is_other = lead < 0
        is_open, words = (hiragana + japanese == 0) & (han > katakana), _CHINESE_WORD
    found = np.where(is_other == (usual == "zh"), "ja", "zh").tolist()
    for at in np.flatnonzero(is_open & ~is_other & (han > 1)).tolist():
        if words.search(texts[at][:_CHARACTERS_READ]):
            found[at] = "ja" if usual == "zh" else "zh"
    for at in np.flatnonzero(letters > 2 * native).tolist():
        # A reviewer may paste a long log, and give the verdict after it.
        goes_on = _NATIVE_WORDS.search(texts[at], _CHARACTERS_READ)
        if not goes_on and _is_foreign(texts[at][:_CHARACTERS_READ], int(native[at])):
            found[at] = ""
    return found


def usual_language(texts: Sequence[str]) -> str | None:
    """Of most texts that show theirs, or None if none has a Han character or kana."""
    han, hiragana, katakana, *_ = _counts(texts)
    pairs = list(zip(languages(texts, "zh"), languages(texts, "ja"), strict=True))
    if not any(
        lang and count for (lang, _), count in zip(pairs, han + hiragana + katakana, strict=True)
    ):
        return None
    return "ja" if pairs.count(("ja", "ja")) > pairs.count(("zh", "zh")) else "zh"


def _is_foreign(text: str, native: int) -> bool:
    """Not so an emoticon, "ok" or a brand's name, nor a review that quotes an error message."""
    text = re.sub(r"https?://\S+|&\w+;|<[^<>]*>", " ", unicodedata.normalize("NFKC", text))
    if _ALPHABET.search(text):
        return True
    words = [word for word in _WORD.findall(text) if max(word) < "ぁ" and word[1:]]
    words = [word for word in words if not _LOAN_WORD.fullmatch(word)]
    if native:
        return len(words) > native + 2 and not "ぁ" <= text.lstrip()[0] <= "鿿"
    # A name has capitals inside it, as PayPay and JR have.
    plain = [word for word in words if word[1:].islower()]
    return len("".join(words)) >= _FOREIGN_LETTERS or len("".join(plain)) >= 7 or len(plain) > 1


def _counts(texts: Sequence[str]) -> list[NDArray[np.int64]]:
    cut = [text[:_CHARACTERS_READ] for text in texts]
    sums = character_sums(cut, _kinds())
    return [(sums >> np.uint64(shift) & np.uint64(1023)).astype(np.int64) for shift in _SHIFTS]


def character_sums(texts: Sequence[str], table: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """For each text, the sum of `table` at its code points. Its last entry serves the rest."""
    if not texts:
        return np.zeros(0, np.uint64)
    lengths = np.fromiter(map(len, texts), np.int64, len(texts)) + 1
    values = table.take(code_points("\n".join(texts) + "\n"), mode="clip")
    return np.add.reduceat(values, lengths.cumsum() - lengths)


@cache
def _kinds() -> NDArray[np.uint64]:
    han = _between("一", "鿿")
    common_in_chinese = _encoded(han, "gb2312", b"\xd8") | _encoded(han, "big5", b"\xc7")
    chinese = common_in_chinese - _encoded(han, "euc_jp", b"\xd0") - set(_JAPANESE_ALL_THE_SAME)
    japanese = _encoded(han, "euc_jp", b"\xd0") - _encoded(han, "gb2312") - _encoded(han, "big5")
    kinds = {
        _HAN: set(han),
        _HIRAGANA: set(_between("ぁ", "ゖ")) - set(_DECORATIVE_KANA),
        _KATAKANA: set(_between("ァ", "ヺ") + _between("ｱ", "ﾝ")) - set(_DECORATIVE_KANA),
        _CHINESE: chinese | set(_CHINESE_ALL_THE_SAME),
        _JAPANESE: japanese | set("々"),
        _OTHER_LETTER: set(
            filter(
                str.isalpha, _between("A", "\u1fff") + _between("Ａ", "ｚ") + _between("가", "힣")
            )
        ),
    }
    table = np.zeros(0x10000, np.uint64)
    for shift, characters in kinds.items():
        table[code_points("".join(characters))] += np.uint64(1 << shift)
    return table


def _between(first: str, last: str) -> str:
    return "".join(map(chr, range(ord(first), ord(last) + 1)))


def _encoded(characters: str, encoding: str, below: bytes = b"\xff") -> set[str]:
    """Those that an encoding has. A standard lists its common ones first, `below` some byte."""
    known = characters.encode(encoding, "ignore").decode(encoding)
    return {character for character in known if b"\x90" < character.encode(encoding) < below}
