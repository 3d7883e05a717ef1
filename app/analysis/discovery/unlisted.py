"""The words of a file that no list has, and that may name a topic."""

from typing import Literal, NamedTuple

import numpy as np

from bushu.analysis.discovery.compounds import (
    COMPLAINT_PROPORTION,
    FUNCTION_CHARACTERS,
    is_han,
    is_katakana,
    is_noun,
)
from bushu.analysis.discovery.contexts import topicality
from bushu.analysis.discovery.corpus import Corpus
from bushu.analysis.discovery.meanings import meanings
from bushu.lexicon.vocabulary import ADJECTIVE, NAME, VERB

Kind = Literal["noun", "complaint", "event", "name"]
_MOST_WORDS = 600
# The lists have no names to judge one by.
_NAME_CONCRETENESS = 0.85
_LEAST_CONCRETENESS = 0.55
# How far a word's contexts in the file move its concreteness, and the most that they add.
_CONTEXT_WEIGHT, _MOST_FROM_CONTEXT = 3.0, 0.6
_EVENT_WEIGHT = 0.7


class Unlisted(NamedTuple):
    word: str
    kind: Kind
    texts: int
    # From 0 to 1: how much a mention counts, beside one of a listed thing.
    weight: float


def unlisted_words(corpus: Corpus) -> list[Unlisted]:
    """The commonest first."""
    repeated = (corpus.words[at] for at in np.flatnonzero(corpus.document_counts > 1).tolist())
    kinds = {word: kind for word in repeated if (kind := _kind(corpus, word))}
    words = sorted(kinds, key=lambda word: (-corpus.count(word), word))[:_MOST_WORDS]
    meaning, found = meanings(corpus.lang), []
    by_lists = meaning.concreteness(meaning.vectors(words))
    by_lists[[kinds[word] == "name" for word in words]] = _NAME_CONCRETENESS
    # A review runs from one topic to the next, so there mixed company is nothing against a word.
    least = 0 if corpus.is_feedback else -1
    by_file = (_CONTEXT_WEIGHT * topicality(corpus, words)).clip(least, _MOST_FROM_CONTEXT)
    for word, concreteness in zip(words, (by_lists + by_file).clip(max=1).tolist(), strict=True):
        if concreteness >= _LEAST_CONCRETENESS:
            weight = concreteness**2 * corpus.keyness(word)
            weight *= _EVENT_WEIGHT if kinds[word] == "event" else 1
            found.append(Unlisted(word, kinds[word], corpus.count(word), round(weight, 3)))
    return found


def _kind(corpus: Corpus, word: str) -> Kind | None:
    if len(word) < 2 or word in corpus.lists:
        return None
    if word in corpus.compounds or is_noun(corpus.lists, word):
        return "noun"
    part = corpus.lists.part_of_speech(word)
    # Only in Chinese has a verb one form.
    if corpus.lang == "zh" and part in (VERB, ADJECTIVE) and FUNCTION_CHARACTERS.isdisjoint(word):
        if corpus.is_complaint[corpus.clauses(word)].mean() >= COMPLAINT_PROPORTION:
            return "complaint"
        return "event" if part == VERB and not corpus.is_feedback else None
    # In feedback a name is the product's or the shop's. In news it is what a text is about.
    if word.isascii():
        is_name = word.isalpha() and len(word) > 2
    else:
        is_name = part == NAME and (all(map(is_han, word)) or is_katakana(word))
    return "name" if is_name and not corpus.is_feedback else None
