"""Which clauses a codebook's words catch, as they are written and with nothing added."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.clauses.built_in import listed_words
from bushu.analysis.clauses.models import fold
from bushu.analysis.clauses.table import Clauses
from bushu.analysis.codebook.names import BUILT_IN
from bushu.analysis.codebook.rules import forms_of, terms_of
from bushu.analysis.codebook.topics import Codebook
from bushu.analysis.records.record import Records
from bushu.analysis.word_index import Joined, WordIndex
from bushu.datasets.text.normalise import origins

BY_MODEL = -1
Indices = NDArray[np.int64]


class Mentions(NamedTuple):
    """A topic in a clause, once for each word that caught it. They are ordered by clause."""

    clause: Indices
    topic: Indices
    # An index into `words_of` the topic, or `BY_MODEL`.
    word: Indices

    def take(self, chosen: NDArray) -> "Mentions":
        return Mentions(*(column[chosen] for column in self))

    @classmethod
    def concatenate(cls, parts: Iterable["Mentions"]) -> "Mentions":
        nothing = [np.zeros(0, np.int64)] * len(cls._fields)
        return cls(*map(np.concatenate, zip(nothing, *parts, strict=True)))

    def in_order(self) -> "Mentions":
        return self.take(np.argsort(_pairs(self), kind="stable"))


def words_of(codebook: Codebook, topic: int) -> list[str] | tuple[str, ...]:
    own = codebook.topics[topic]
    return listed_words() if own.kind == "built_in" else own.words


def find_mentions(records: Records, clauses: Clauses, codebook: Codebook) -> Mentions:
    """It runs no model. A parent's mentions are only those of its own rule."""
    caught, excepted = [_built_in_mentions(clauses, codebook)], [np.zeros(0, np.int64)]
    for lang in records.langs.values if len(clauses) else []:
        found, is_exception = _matcher(codebook, lang).find(clauses.joined)
        is_own = records.langs.equals(lang)[clauses.record[found.clause]]
        caught.append(found.take(is_own & ~is_exception))
        excepted.append(_pairs(found.take(is_own & is_exception)))
    mentions = Mentions.concatenate(caught)
    return mentions.take(~np.isin(_pairs(mentions), np.concatenate(excepted))).in_order()


def word_spans(text: str, word: str, lang: str) -> list[tuple[int, int]]:
    """Where the terms of a codebook's word stand in a text as it was written."""
    folded, rule = fold([text, word], lang)
    index = WordIndex(list({form for term in terms_of(rule) for form in forms_of(term)}))
    found, places = index.find(joined := Joined.of([folded])).leftmost_longest(), origins(text)
    spans = zip(found.starts - joined.starts[0], found.ends - joined.starts[0], strict=True)
    return [(places[start][0], places[end - 1][1]) for start, end in spans]


def _pairs(mentions: Mentions) -> Indices:
    return mentions.clause << 16 | mentions.topic


def _built_in_mentions(clauses: Clauses, codebook: Codebook) -> Mentions:
    places = np.array([at for at, topic in enumerate(codebook) if topic.kind == "built_in"], int)
    columns = np.array([BUILT_IN.index(codebook.topics[at].name) for at in places], int)
    found, which = np.nonzero(clauses.topic_margins[:, columns] > 0)
    return Mentions(found, places[which], clauses.topic_words[found, columns[which]].astype(int))


class _Matcher:
    """A rule is one word of a topic, or one exception. Each of its terms has several forms."""

    def __init__(self, codebook: Codebook, lang: str) -> None:
        rules = [
            (at, number, is_exception, word)
            for at, topic in enumerate(codebook)
            for is_exception, words in enumerate([topic.words, topic.exceptions])
            for number, word in enumerate(words)
        ]
        terms = list(map(terms_of, fold([word for *_, word in rules], lang)))
        self._rules = np.array([rule[:3] for rule in rules], np.int64).reshape(-1, 3)
        self._sizes = np.array(list(map(len, terms)), np.int64)
        # Terms are numbered through all the rules.
        self._rule_of_term = np.repeat(np.arange(len(rules)), self._sizes)
        uses: dict[str, list[int]] = {}
        for number, term in enumerate(term for own in terms for term in own):
            for form in forms_of(term):
                uses.setdefault(form, []).append(number)
        self._index = WordIndex(list(uses))
        self._uses = np.array([term for own in uses.values() for term in own], np.int64)
        self._use_counts = np.array(list(map(len, uses.values())), np.int64)

    def find(self, clauses: Joined) -> tuple[Mentions, NDArray[np.bool_]]:
        """Each rule that holds in a clause, and whether it is an exception."""
        found = self._index.find(clauses)
        counts = self._use_counts[found.words]
        firsts = (self._use_counts.cumsum() - self._use_counts)[found.words]
        which = np.repeat(np.arange(len(counts)), counts)
        terms = self._uses[np.arange(len(which)) + (firsts - counts.cumsum() + counts)[which]]
        order = np.argsort(self._rule_of_term[terms], kind="stable")
        found, terms = found.take(which[order]), terms[order]
        # Inside one term, another does not count: 快递 alone is no 快递+快.
        ends = self._rule_of_term[terms] << 40 | found.ends
        is_free = ends > np.maximum.accumulate(np.append(-1, ends))[:-1]
        present, _ = np.unique_counts(clauses.owners(found.starts[is_free]) << 24 | terms[is_free])
        pairs, held = np.unique(
            present >> 24 << 24 | self._rule_of_term[present % 2**24], return_counts=True
        )
        pairs = pairs[held == self._sizes[pairs % 2**24]]
        topics, words, is_exception = self._rules[pairs % 2**24].T
        return Mentions(pairs >> 24, topics, words), is_exception > 0


_matcher = lru_cache(maxsize=4)(_Matcher)
