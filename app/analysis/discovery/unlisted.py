"""The words and phrases of a file that no list has, and that may name a topic."""

import re
from collections.abc import Iterator
from math import log
from typing import NamedTuple

import numpy as np

from bushu.analysis.discovery.corpus import Corpus
from bushu.lexicon.vocabulary import ADJECTIVE, NOUN, VERB

_MOST_WORDS = 600
# A word counts in full when it is this many times commoner than in general text.
_FULL_OVERUSE = 40
# A phrase takes the place of a word that has this proportion of its occurrences in it.
_BOUND_PROPORTION = 0.6
# Anything but a noun is a topic only if this proportion of its clauses are complaints.
_COMPLAINT_PROPORTION = 0.7
_KATAKANA = "[ァ-ヺ][ァ-ヺー]{2,}"
_NUMERALS = frozenset("一二三四五六七八九十百千万数何")
_FUNCTION_CHARACTERS = frozenset(
    "的了着过是在有和与跟及或我你您他她它们这那哪啥谁么吗呢吧啊呀啦嘛哦哈哎唉呵也都很太就还又再才"
    "最更挺真好不没无非未别把被让给从对向比为以而但却得地所之其此该各每某个些点次一二两三四五六七"
    "八九十百千万亿半几多少来去到说看想要会能可买卖年月日天号元块啦咯喔噢等只已并且如若因将"
)


class Unlisted(NamedTuple):
    word: str
    texts: int
    # From 0 to 1: how far it is from being common everywhere.
    keyness: float
    is_noun: bool


def unlisted_words(corpus: Corpus, fewest_texts: int) -> list[Unlisted]:
    """The commonest first."""
    phrases = dict(_phrases(corpus, fewest_texts))
    found = {each.word: each for each in phrases.values()}
    for at in np.flatnonzero(corpus.document_counts > 1).tolist():
        word = corpus.words[at]
        if len(word) < 2 or word in corpus.lists or word in phrases:
            continue
        is_noun = _is_noun(corpus, word)
        if is_noun or (_is_predicate(corpus, word) and _is_complaint(corpus, word)):
            expected = corpus.lists.general_frequency(word) * len(corpus.word_of)
            keyness = log(len(corpus.tokens(word)) / expected) / log(_FULL_OVERUSE)
            found[word] = Unlisted(word, corpus.count(word), min(max(keyness, 0), 1), is_noun)
    return sorted(found.values(), key=lambda each: (-each.texts, each.word))[:_MOST_WORDS]


def is_han(character: str) -> bool:
    return "\u3400" <= character <= "\u9fff"


def _phrases(corpus: Corpus, fewest_texts: int) -> Iterator[tuple[str, Unlisted]]:
    """Each word that seldom stands without one neighbour, and the two together.

    That gives compounds, and words that the dictionary lacks and so splits into characters.
    """
    touching = np.flatnonzero(corpus.ends[:-1] == corpus.starts[1:])
    keys, counts = np.unique(
        corpus.word_of[touching] << 32 | corpus.word_of[touching + 1], return_counts=True
    )
    sides, totals = np.stack([keys >> 32, keys % 2**32], axis=1), np.bincount(corpus.word_of)
    is_bound = counts[:, None] >= (_BOUND_PROPORTION * totals[sides]).clip(fewest_texts)
    for at in np.flatnonzero(is_bound.any(axis=1)).tolist():
        words = [corpus.words[side] for side in sides[at]]
        bound = [word for word, own in zip(words, is_bound[at], strict=True) if own]
        phrase = "".join(words)
        if not all(_is_part(corpus, word) for word in words) or words[0] == words[1]:
            continue
        # Unless it is a complaint, anything but a compound of nouns is a name or a turn of speech.
        are_nouns = all(
            len(word) > 1 or corpus.lists.part_of_speech(word) == NOUN for word in words
        )
        if (are_nouns and len(phrase) > 2) or _is_complaint(corpus, phrase):
            own = Unlisted(phrase, corpus.text_count(corpus.matches(phrase)), 1, True)
            yield from ((word, own) for word in bound if word not in corpus.lists)


def _is_part(corpus: Corpus, word: str) -> bool:
    lists = corpus.lists
    if lists.groups_of(word, "verdicts", "names", "faults", "properties", "products"):
        return False
    if len(word) == 1:
        return is_han(word) and word not in (
            _NUMERALS if corpus.lang == "ja" else _FUNCTION_CHARACTERS
        )
    return bool(lists.groups_of(word, "things", "aspects")) or _is_noun(corpus, word)


def _is_noun(corpus: Corpus, word: str) -> bool:
    lists = corpus.lists
    if re.fullmatch(_KATAKANA, word) and not lists.is_known(word):
        halves = ((word[:at], word[at:]) for at in range(2, len(word) - 1))
        return any(all(lists.part_of_speech(half) == NOUN for half in own) for own in halves)
    # With one character and its kana, a Japanese word is nearly always a form of a verb.
    is_full = sum(map(is_han, word)) > 1 or bool(re.search(_KATAKANA, word))
    return is_full and lists.part_of_speech(word) == NOUN and word[0] not in _NUMERALS


def _is_predicate(corpus: Corpus, word: str) -> bool:
    is_content = corpus.lang == "zh" and _FUNCTION_CHARACTERS.isdisjoint(word)
    return is_content and corpus.lists.part_of_speech(word) in (VERB, ADJECTIVE)


def _is_complaint(corpus: Corpus, word: str) -> bool:
    clauses = corpus.clauses(word)
    return bool(corpus.is_complaint[clauses].sum() >= _COMPLAINT_PROPORTION * len(clauses))
