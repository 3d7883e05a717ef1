"""The words of a file that no list has, and that may name a topic."""

from math import log
from typing import NamedTuple

import numpy as np

from bushu.analysis.discovery.compounds import COMPLAINT_PROPORTION, FUNCTION_CHARACTERS, is_noun
from bushu.analysis.discovery.corpus import Corpus
from bushu.lexicon.vocabulary import ADJECTIVE, VERB

_MOST_WORDS = 600
# A word counts in full when it is this many times commoner than in general text.
_FULL_OVERUSE = 40


class Unlisted(NamedTuple):
    word: str
    texts: int
    # From 0 to 1: how far it is from being common everywhere.
    keyness: float
    is_noun: bool


def unlisted_words(corpus: Corpus) -> list[Unlisted]:
    """The commonest first."""
    found = []
    for at in np.flatnonzero(corpus.document_counts > 1).tolist():
        word = corpus.words[at]
        if len(word) < 2 or word in corpus.lists:
            continue
        is_nominal = word in corpus.compounds or is_noun(corpus.lists, word)
        if is_nominal or _is_predicate_of_complaints(corpus, word):
            expected = corpus.lists.general_frequency(word) * len(corpus.word_of)
            keyness = log(len(corpus.tokens(word)) / expected) / log(_FULL_OVERUSE)
            found.append(Unlisted(word, corpus.count(word), min(max(keyness, 0), 1), is_nominal))
    return sorted(found, key=lambda each: (-each.texts, each.word))[:_MOST_WORDS]


def _is_predicate_of_complaints(corpus: Corpus, word: str) -> bool:
    """Only in Chinese, where a verb has one form."""
    if corpus.lang != "zh" or corpus.lists.part_of_speech(word) not in (VERB, ADJECTIVE):
        return False
    is_complaint = corpus.is_complaint[corpus.clauses(word)]
    return FUNCTION_CHARACTERS.isdisjoint(word) and is_complaint.mean() >= COMPLAINT_PROPORTION
