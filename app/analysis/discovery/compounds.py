"""Words that a file has and the dictionary lacks, which the splitter leaves in pieces."""

import re

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.discovery.word_lists import WordLists
from bushu.lexicon.vocabulary import NOUN

# An unlisted word is joined to a neighbour that it has this often, and in this proportion.
_FEWEST_OCCURRENCES, _BOUND_PROPORTION = 3, 0.6
# Anything but a noun counts only if this proportion of its occurrences are in complaints.
COMPLAINT_PROPORTION = 0.65
_KATAKANA = "[ァ-ヺ][ァ-ヺー]{2,}"
_NUMERALS = frozenset("一二三四五六七八九十百千万数何")
FUNCTION_CHARACTERS = frozenset(
    "的了着过是在有和与跟及或我你您他她它们这那哪啥谁么吗呢吧啊呀啦嘛哦哈哎唉呵也都很太就还又再才"
    "最更挺真好不没无非未别把被让给从对向比为以而但却得地所之其此该各每某个些点次一二两三四五六七"
    "八九十百千万亿半几多少来去到说看想要会能可买卖年月日天号元块咯喔噢等只已并且如若因将用上下后"
    "回送换做拿放吃喝找问叫带加"
)


def compound_starts(
    lists: WordLists,
    words: list[str],
    word_of: NDArray[np.int64],
    touches_next: NDArray[np.bool_],
    is_complaint: NDArray[np.bool_],
) -> NDArray[np.int64]:
    """The tokens that make one word with the next. Each array has an item for each token."""
    firsts = np.flatnonzero(touches_next)
    keys, which, counts = np.unique(
        word_of[firsts] << 32 | word_of[firsts + 1], return_inverse=True, return_counts=True
    )
    complaints = np.bincount(which, is_complaint[firsts], len(keys))
    sides, totals = np.stack([keys >> 32, keys % 2**32], axis=1), np.bincount(word_of)
    is_bound = counts[:, None] >= (_BOUND_PROPORTION * totals[sides]).clip(_FEWEST_OCCURRENCES)
    is_joined = np.zeros(len(keys), bool)
    for at in np.flatnonzero(is_bound.any(axis=1)).tolist():
        parts = [words[side] for side in sides[at]]
        is_loose = all(part in lists for part, own in zip(parts, is_bound[at], strict=True) if own)
        if is_loose or parts[0] == parts[1] or not all(_is_part(lists, part) for part in parts):
            continue
        # Unless it is a complaint, anything but a compound of nouns is a name or a turn of speech.
        are_nouns = all(len(part) > 1 or lists.part_of_speech(part) == NOUN for part in parts)
        is_joined[at] = are_nouns or complaints[at] >= COMPLAINT_PROPORTION * counts[at]
    return firsts[is_joined[which]]


def is_han(character: str) -> bool:
    return "\u3400" <= character <= "\u9fff"


def is_katakana(word: str) -> bool:
    return bool(re.fullmatch(_KATAKANA, word))


def is_noun(lists: WordLists, word: str) -> bool:
    """A common noun of two characters or more, or a loanword made of two."""
    if is_katakana(word) and not lists.is_known(word):
        halves = ((word[:at], word[at:]) for at in range(2, min(len(word) - 1, 12)))
        return any(all(lists.part_of_speech(half) == NOUN for half in own) for own in halves)
    # With one character and its kana, a Japanese word is nearly always a form of a verb.
    is_full = sum(map(is_han, word)) > 1 or bool(re.search(_KATAKANA, word))
    return is_full and lists.part_of_speech(word) == NOUN and word[0] not in _NUMERALS


def _is_part(lists: WordLists, word: str) -> bool:
    if lists.groups_of(word, "verdicts", "names", "faults", "properties", "products", "filler"):
        return False
    if len(word) == 1:
        return is_han(word) and word not in (
            _NUMERALS if lists.lang == "ja" else FUNCTION_CHARACTERS
        )
    return bool(lists.groups_of(word, "things", "aspects")) or is_noun(lists, word)
