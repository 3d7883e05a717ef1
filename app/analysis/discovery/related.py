"""The words of a file that may mean what a topic's own words do."""

from collections.abc import Iterator
from itertools import product
from math import log

import numpy as np

from bushu.analysis.clauses.models import fold
from bushu.analysis.codebook.rules import terms_of
from bushu.analysis.codebook.topics import Topic
from bushu.analysis.discovery.compounds import is_noun
from bushu.analysis.discovery.corpus import Corpus, Indices, distinct, is_among, union
from bushu.analysis.discovery.meanings import cosines, meanings
from bushu.analysis.discovery.pairs import PROPERTY_SECTIONS, THING_SECTIONS, as_terms, together
from bushu.analysis.discovery.word_lists import TOPIC_SECTIONS, Group
from bushu.lexicon.vocabulary import ADJECTIVE, VERB

Terms = tuple[str, ...]
_MOST_CANDIDATES = 6_000
# A word's relevance is its cosine with the topic's words. It gains for being a listed synonym,
# for standing beside those words, and by the logarithm of the clauses that it would add.
_SYNONYM_BONUS, _COMPANY_WEIGHT, _GAIN_WEIGHT = 0.4, 0.5, 0.04
# It loses for being listed as something else, and by the logarithm of how far it dwarfs the topic.
_PENALTIES = {"things": 0.1, "faults": 0.1, "general": 0.1, "aspects": 0.2, "products": 0.35}
_BREADTH_WEIGHT = 0.08
_LEAST_COSINE, _LEAST_RELEVANCE = 0.45, 0.5
# A longer line of the lists is a heap of verdicts or filler, not of synonyms.
_MOST_SYNONYMS = 30


class WordFinder:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._meanings = corpus, meanings(corpus.lang)
        counts = corpus.document_counts
        commonest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
        content = [at for at in commonest if self._is_content(corpus.words[at])]
        self._numbers = np.array(content[:_MOST_CANDIDATES], np.int64)
        self._words = [corpus.words[at] for at in self._numbers]
        self._vectors = self._meanings.vectors(self._words)

    def related(self, topic: Topic, most: int) -> dict[Terms, float]:
        """Each word's relevance. It adds texts, and not only those of one word before it."""
        corpus = self._corpus
        rules = [tuple(terms) for terms in map(terms_of, fold(topic.words, corpus.lang)) if terms]
        if not rules:
            return {}
        caught = union([together(corpus, terms) for terms in rules])
        scores = dict(self._near(rules, fold([topic.name], corpus.lang)[0], caught, 6 * most))
        for terms in dict.fromkeys(each for rule in rules for each in self._synonyms(rule)):
            usual = _LEAST_RELEVANCE + _GAIN_WEIGHT * log(len(together(corpus, terms)) + 0.01)
            is_closer = any(terms[1:] and terms[0] == rule[0] for rule in rules)
            scores[terms] = max(scores.get(terms, 0), usual) + _SYNONYM_BONUS * (1 + is_closer / 2)
        chosen: dict[Terms, Indices] = {}
        for terms in sorted(scores, key=lambda terms: (-round(scores[terms], 6), terms)):
            if scores[terms] < _LEAST_RELEVANCE or len(chosen) == most:
                break
            added = distinct(corpus.record_of[together(corpus, terms)])
            added = added[~is_among(added, corpus.record_of[caught])]
            if len(added) and not any(is_among(added, own).all() for own in chosen.values()):
                chosen[terms] = added
        return {terms: scores[terms] for terms in chosen}

    def _near(
        self, rules: list[Terms], name: str, caught: Indices, most: int
    ) -> Iterator[tuple[Terms, float]]:
        corpus, lists = self._corpus, self._corpus.lists
        seeds = self._meanings.vectors([*map("".join, rules), name])
        near = cosines(self._vectors, seeds).astype(np.float64)
        is_caught = is_among(corpus.clause_of, caught)
        beside, total = (
            np.bincount(words, minlength=len(corpus.words))[self._numbers]
            for words in (corpus.word_of[is_caught], corpus.word_of)
        )
        relevance = (near.max(axis=1) + near.mean(axis=1)) / 2
        relevance += _COMPANY_WEIGHT * (beside / (total + 3) - is_caught.mean()).clip(0, 0.5)
        relevance += _GAIN_WEIGHT * np.log((total - beside).clip(0.01))
        relevance -= _BREADTH_WEIGHT * np.log(((total - beside) / (len(caught) + 10)).clip(1))
        relevance[near.max(axis=1) < _LEAST_COSINE] = 0
        own = {group for terms in rules for group in self._groups(terms)}
        # A thing is no word for a fault: 快递员 would swamp 快递+慢.
        is_fault = all(terms[1:] or lists.groups_of(terms[0], "faults") for terms in rules)
        halves = {each for terms in rules if terms[1:] for each in self._sides(terms)[1]}

        def penalty(group: Group) -> float:
            is_thing = is_fault and group.section != "faults"
            return 0 if group in own else _PENALTIES["products" if is_thing else group.section]

        for at in np.argsort(-relevance.round(6), kind="stable")[:most].tolist():
            groups = lists.groups_of(word := self._words[at], *TOPIC_SECTIONS, "aspects")
            if word not in halves and not any(word in terms for terms in rules):
                yield (word,), float(relevance[at]) - min(map(penalty, groups), default=0)

    def _sides(self, terms: Terms) -> list[Terms]:
        """The synonyms of a pair's thing, and those of its property."""
        sides = [(terms[0], THING_SECTIONS), (terms[-1], PROPERTY_SECTIONS)]
        found = [
            (word, self._corpus.lists.group(word, *sections).words) for word, sections in sides
        ]
        return [own if len(own) <= _MOST_SYNONYMS else (word,) for word, own in found]

    def _groups(self, terms: Terms) -> list[Group]:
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

    def _synonyms(self, terms: Terms) -> Iterator[Terms]:
        """The listed ones that the file has."""
        groups, has = self._groups(terms), self._corpus.count
        # Half of a pair is no word for it.
        halves = self._sides(terms)[1] if terms[1:] else ()
        words = (word for group in groups for word in group.words)
        yield from ((word,) for word in words if has(word) and word not in halves)
        pairs = [pair for group in groups if group.section == "faults" for pair in group.pairs]
        for things, properties in map(self._sides, [terms, *pairs] if terms[1:] else pairs):
            yield from map(as_terms, product(filter(has, things), filter(has, properties)))

    def _is_content(self, word: str) -> bool:
        lists = self._corpus.lists
        if lists.groups_of(word, *TOPIC_SECTIONS, "aspects") or word in self._corpus.compounds:
            return True
        if len(word) < 2 or lists.groups_of(word, "verdicts", "filler", "names"):
            return False
        if word.isascii():
            # An unknown one may be someone's account, unless it is as short as an acronym.
            return word.isalpha() and len(word) > 2 and (lists.is_known(word) or len(word) <= 4)
        is_predicate = lists.lang == "zh" and lists.part_of_speech(word) in (VERB, ADJECTIVE)
        return word in lists or is_predicate or is_noun(lists, word)
