"""More words for a user's topics, from the texts themselves. None is added unseen."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.clauses.table import Clauses
from bushu.analysis.codebook.topics import Codebook, Topic
from bushu.analysis.discovery.corpus import corpora
from bushu.analysis.discovery.related import WordFinder
from bushu.analysis.discovery.spelling import Speller
from bushu.analysis.mentions.coded import CodedTexts
from bushu.analysis.mentions.matching import find_mentions
from bushu.analysis.records.record import Records

MOST_SUGGESTIONS = 20
_GOOD_EXAMPLE_LENGTH = 25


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
    relevances = {name: dict[str, float]() for name in names}
    for corpus in corpora(records, clauses) if names else []:
        finder, speller = WordFinder(corpus), Speller(records, clauses, corpus)
        for name in names:
            for terms, relevance in finder.related(codebook[name], most + 5).items():
                relevances[name]["+".join(map(speller.word, terms))] = relevance
    words = {
        name: sorted(own, key=own.__getitem__, reverse=True) for name, own in relevances.items()
    }
    added = added_records(CodedTexts.of(records, clauses, codebook), words)

    def suggestion(word: str, found: list[int]) -> Suggestion:
        example = min(found, key=lambda at: abs(len(records.texts[at]) - _GOOD_EXAMPLE_LENGTH))
        return Suggestion(word, len(found), example)

    return {
        name: [suggestion(w, added[name, w].tolist()) for w in own if len(added[name, w])][:most]
        for name, own in words.items()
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
