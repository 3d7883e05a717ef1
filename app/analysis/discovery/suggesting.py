"""More words for a user's topics, from the texts themselves. None is added unseen."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.clauses.models import fold
from bushu.analysis.clauses.table import Clauses
from bushu.analysis.codebook.rules import terms_of
from bushu.analysis.codebook.topics import Codebook, Topic
from bushu.analysis.discovery.corpus import Corpus, corpora, is_among, union
from bushu.analysis.discovery.meanings import cosines, meanings
from bushu.analysis.discovery.pairs import PROPERTY_SECTIONS, THING_SECTIONS, together
from bushu.analysis.discovery.spelling import Speller
from bushu.analysis.discovery.word_lists import TOPIC_SECTIONS, Group
from bushu.analysis.mentions.coded import CodedTexts
from bushu.analysis.mentions.matching import find_mentions
from bushu.analysis.records.record import Records
from bushu.lexicon.vocabulary import ADJECTIVE, NOUN, VERB

MOST_SUGGESTIONS = 20
_MOST_CANDIDATES = 6_000
# A word's relevance is its cosine with the topic's words, and these on top.
_SYNONYM_BONUS, _COMPANY_WEIGHT, _GAIN_WEIGHT = 0.4, 0.5, 0.04
_LEAST_RELEVANCE = 0.5
_PENALTIES = {"things": 0.1, "faults": 0.1, "general": 0.1, "aspects": 0.2, "products": 0.35}


class Suggestion(NamedTuple):
    word: str
    # How many texts it would add to the topic, and the index of one of them.
    added: int
    record: int


def suggest_words(
    records: Records,
    clauses: Clauses,
    codebook: Codebook,
    topics: Sequence[str] | None = None,
    most: int = MOST_SUGGESTIONS,
) -> dict[str, list[Suggestion]]:
    """For each of `topics`, or for all, the likeliest first. One with no words gets none."""
    names = list(codebook.places if topics is None else topics)
    if not names:
        return {}
    relevances = {name: Counter[str]() for name in names}
    for corpus in corpora(records, clauses):
        finder, speller = _WordFinder(corpus), Speller(records, clauses, corpus)
        for name in names:
            for terms, relevance in finder.related(codebook[name], most + most // 2):
                relevances[name]["+".join(map(speller.word, terms))] = relevance
    words = {name: [word for word, _ in own.most_common()] for name, own in relevances.items()}
    added = added_records(CodedTexts.of(records, clauses, codebook), words)
    return {
        name: [
            Suggestion(
                word, len(found), min(found.tolist(), key=lambda at: _awkwardness(records, at))
            )
            for word in words[name]
            if len(found := added[name, word])
        ][:most]
        for name in names
    }


def added_records(
    coded: CodedTexts, words: Mapping[str, Sequence[str]]
) -> dict[tuple[str, str], NDArray[np.int64]]:
    """For each topic and word, the counted records that the topic would gain by that word alone."""
    codebook, codes = coded.codebook, coded.codes
    keys = [(name, word) for name in words for word in words[name]]
    if not keys:
        return {}
    trials = (Topic(word, "own", (word,), codebook[name].exceptions) for name, word in keys)
    found = find_mentions(coded.records, coded.clauses, Codebook(tuple(trials)))
    found = found.take(coded.is_clause_counted[found.clause])
    record = coded.clauses.record[found.clause].astype(np.int64)
    places = np.array([codebook.places[name] for name, _ in keys])
    is_new = ~np.isin(record << 16 | places[found.topic], codes.pairs)
    pairs = np.unique(found.topic[is_new] << 32 | record[is_new])
    bounds = np.searchsorted(pairs >> 32, np.arange(1, len(keys)))
    return dict(zip(keys, np.split(pairs % 2**32, bounds), strict=True))


def _awkwardness(records: Records, record: int) -> int:
    """An example reads best at about this length."""
    return abs(len(records.texts[record]) - 25)


class _WordFinder:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._meanings = corpus, meanings(corpus.lang)
        commonest = np.argsort(-corpus.document_counts, kind="stable").tolist()
        content = [
            at
            for at in commonest
            if corpus.document_counts[at] and self._is_content(corpus.words[at])
        ]
        self._numbers = np.array(content[:_MOST_CANDIDATES], np.int64)
        self._words = [corpus.words[at] for at in self._numbers]
        self._vectors = self._meanings.vectors(self._words)

    def related(self, topic: Topic, most: int) -> list[tuple[tuple[str, ...], float]]:
        """The terms of each word, and its relevance."""
        corpus = self._corpus
        rules = [terms for terms in map(terms_of, fold(topic.words, corpus.lang)) if terms]
        if not rules:
            return []
        caught = union([together(corpus, terms) for terms in rules])
        covered = corpus.record_of[caught]
        # Half of a pair is no word for it.
        halves = {
            each for terms in rules if terms[1:] for side in self._sides(terms) for each in side
        }
        synonyms = dict.fromkeys(each for terms in rules for each in self._synonyms(terms))
        seeds = self._meanings.vectors([*map("".join, rules), *fold([topic.name], corpus.lang)])
        near = cosines(self._vectors, seeds).astype(np.float64)
        relevance = (near.max(axis=1) + near.mean(axis=1)) / 2
        is_caught = is_among(corpus.clause_of, caught)
        beside, total = (
            np.bincount(words, minlength=len(corpus.words))[self._numbers]
            for words in (corpus.word_of[is_caught], corpus.word_of)
        )
        relevance += _COMPANY_WEIGHT * (beside / (total + 3) - is_caught.mean()).clip(0, 0.5)
        relevance += _GAIN_WEIGHT * np.log((total - beside).clip(0.01))
        # A word that is listed for something else is seldom a synonym, however near it is.
        own = {group for terms in rules for group in self._groups(terms)}
        is_fault = all(terms[1:] or corpus.lists.groups_of(terms[0], "faults") for terms in rules)
        scores = {}
        for at in np.argsort(-relevance.round(6), kind="stable")[: 6 * most].tolist():
            groups = corpus.lists.groups_of(self._words[at], *TOPIC_SECTIONS, "aspects")
            penalty = min(
                (
                    0
                    if group in own
                    else _PENALTIES.get(group.section, 0)
                    + (_PENALTIES["products"] if is_fault and group.section != "faults" else 0)
                    for group in groups
                ),
                default=0,
            )
            scores[(self._words[at],)] = float(relevance[at]) - penalty
        for terms in synonyms:
            usual = _LEAST_RELEVANCE + _GAIN_WEIGHT * log(len(together(corpus, terms)) + 0.01)
            scores[terms] = max(scores.get(terms, 0), usual) + _SYNONYM_BONUS
        ranked = sorted(scores.items(), key=lambda item: (-round(item[1], 6), item[0]))
        return [
            (terms, score)
            for terms, score in ranked
            if score >= _LEAST_RELEVANCE
            and (terms[1:] or terms[0] not in halves)
            and not is_among(corpus.record_of[together(corpus, terms)], covered).all()
        ][:most]

    def _sides(self, terms: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        lists = self._corpus.lists
        return lists.group(terms[0], *THING_SECTIONS).words, lists.group(
            terms[-1], *PROPERTY_SECTIONS
        ).words

    def _groups(self, terms: list[str]) -> list[Group]:
        """The lines of the lists that have this word or pair."""
        lists = self._corpus.lists
        if not terms[1:]:
            return lists.groups_of(terms[0], *TOPIC_SECTIONS, "aspects")
        things, properties = self._sides(terms)
        return [
            group
            for group in lists.groups
            if any(thing in things and said in properties for thing, said in group.pairs)
        ]

    def _synonyms(self, terms: list[str]) -> Iterator[tuple[str, ...]]:
        """The listed ones that the file has."""
        groups, has = self._groups(terms), self._corpus.count
        yield from ((word,) for group in groups for word in group.words if has(word))
        pairs = [list(pair) for group in groups for pair in group.pairs]
        for things, properties in map(self._sides, [terms, *pairs] if terms[1:] else pairs):
            yield from product(filter(has, things), filter(has, properties))

    def _is_content(self, word: str) -> bool:
        lists = self._corpus.lists
        if lists.groups_of(word, *TOPIC_SECTIONS, "aspects"):
            return True
        if word in self._corpus.compounds:
            return True
        if len(word) < 2 or lists.groups_of(word, "verdicts", "filler", "names"):
            return False
        if word.isascii():
            # Any longer one may be someone's account.
            return word.isalpha() and (lists.is_known(word) or len(word) <= 4)
        parts = (NOUN, VERB, ADJECTIVE) if self._corpus.lang == "zh" else (NOUN,)
        is_loanword = all("ァ" <= character <= "ー" for character in word)
        return word in lists or lists.part_of_speech(word) in parts or is_loanword
