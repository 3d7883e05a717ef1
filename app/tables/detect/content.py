"""What kind of thing a column's cells are: numbers and codes, categories, words or sentences."""

import re
from collections import Counter
from collections.abc import Callable

NUMBER_OR_DATE = re.compile(r"(?=.*\d)[\d\W年月日时時分秒星点元円TZ]+")
SENTENCE_MARK = re.compile(r"[。，、！？!?]|[,.] ")
_CODE = re.compile(r"(?=.*[\d@/])[!-~]+|[★☆]+")
_ENGLISH_DATE = re.compile(r"(?=.*\d{4})(?:[\d\W]|\b[A-Z][a-z]{2,8}\b|[AP]M){8,32}")
JSON_VALUE = re.compile(r'(?s)\{"[^"]*": .*|\[(?:[{"].*|\])|\{\}')
_NOT_WORDS = (NUMBER_OR_DATE, _CODE, _ENGLISH_DATE, JSON_VALUE)

# Punctuation or grammar, which names of people, places and products lack.
_SENTENCE = re.compile(
    r"[。，！？!?]|\b[a-z]+,? [a-z]+,? [a-z]+\b"
    r"|です|ます|[まで]した|ません|ない|かった|ほしい|しい$|すぎ|[一-龥ァ-ー][がをはも]."
    r"|^[^ぁ-ヶ]*(?:[很没沒了还還也就挺]|不[^锈鏽粘]|太[^郎原平阳田]"
    r"|非常|有[点點]|喜[欢歡]|[满滿]意)"
)


def is_words(value: str) -> bool:
    return not any(kind.fullmatch(value[:200]) for kind in _NOT_WORDS)


def is_sentence(value: str) -> bool:
    return len(value) >= 4 and bool(_SENTENCE.search(value[:200])) and is_words(value)


def mostly(values: list[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(bool(test(value[:200])) for value in values) > len(values)


def holds_words(values: list[str]) -> bool:
    return mostly(values, is_words)


def holds_sentences(values: list[str]) -> bool:
    """Numbers and repeats count for little: comments include many a "666" and a stock phrase."""
    words = set(filter(is_words, set(values)))
    sentences = sum(map(is_sentence, words))
    if sentences < 3 and not holds_words(values):  # a stray note among numbers
        return 5 * sentences >= len(set(values)) > 0
    return 10 * sentences >= 3 * len(words) and not (
        holds_categories(values) and is_fixed_choice(values)
    )


def holds_categories(values: list[str]) -> bool:
    return repeats(values) and not any(len(v) > 20 or SENTENCE_MARK.search(v) for v in values)


def is_fixed_choice(values: list[str]) -> bool:
    """A few answers, again and again. Free text always has some that only one person wrote."""
    counts = Counter(values)
    return (
        repeats(values) and len(counts) <= 12 and 2 * list(counts.values()).count(1) <= len(counts)
    )


def repeats(values: list[str]) -> bool:
    return bool(values) and len(set(values)) <= 0.7 * len(values)
