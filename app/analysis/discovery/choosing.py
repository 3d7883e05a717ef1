"""Choosing among the candidates those that tell most, and do not repeat one another."""

from collections.abc import Collection, Iterator
from heapq import heapify, heappop, heappush
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.discovery.candidates import Candidate, find_candidates
from bushu.analysis.discovery.concepts import find_concepts
from bushu.analysis.discovery.corpus import FEWEST_TEXTS, Corpus, Indices, is_among, union
from bushu.analysis.discovery.pairs import Attachments
from bushu.analysis.discovery.precision import RuleMaker, Rules

_FEWEST_PROPORTION = 0.001
# Beside a complaint, any other mention counts this much. A fault tells more than a thing.
_MENTION_WEIGHT, _FAULT_WEIGHT = 0.3, 2.0
# A topic needs this proportion of its weight to be outside any other, and outside all the faults.
_LEAST_NOVELTY = 0.5


class Choice(NamedTuple):
    score: float
    candidate: Candidate
    rules: Rules


def choose(
    corpus: Corpus,
    count: int,
    is_open: NDArray[np.bool_],
    known_words: Collection[str],
    known_topics: Collection[str],
) -> list[Choice]:
    """The best first. Only the open records count, and what a codebook has already is no topic."""
    fewest = max(FEWEST_TEXTS, round(_FEWEST_PROPORTION * corpus.texts))
    concepts = find_concepts(corpus, fewest)
    things = [word for concept in concepts if not concept.is_fault for word in concept.words]
    attachments = Attachments(corpus, things)
    ranking = _Ranking(corpus, RuleMaker(corpus), is_open, fewest)
    candidates = [
        candidate
        for candidate in find_candidates(corpus, concepts, attachments)
        if candidate.weight
        and candidate.group.restates not in known_topics
        and ranking.has_enough(candidate.clauses)
        and not any(word in known_words for word in candidate.words)
        and not any("+".join(pair) in known_words for pair in candidate.pairs)
    ]

    def best(are_faults: bool, told: list[Choice]) -> list[Choice]:
        own = [candidate for candidate in candidates if candidate.is_fault == are_faults]
        return list(islice(ranking.best(own, union([each.rules.clauses for each in told])), count))

    def merged(*parts: list[Choice]) -> list[Choice]:
        return sorted(sum(parts, []), key=lambda choice: -choice.score)[:count]

    # A thing gives way to its faults, but only to those that are common enough to be chosen.
    faults = best(True, [])
    faults = [each for each in merged(faults, best(False, faults)) if each.candidate.is_fault]
    return merged(faults, best(False, faults))


class _Ranking:
    def __init__(
        self, corpus: Corpus, maker: RuleMaker, is_open: NDArray[np.bool_], fewest_texts: int
    ) -> None:
        self._corpus, self._maker, self._fewest_texts = corpus, maker, fewest_texts
        # Where few clauses take a side, any mention counts more. Bad news is no complaint.
        neutral = round(1 - (corpus.is_complaint | corpus.is_praise).mean(), 2)
        neutral = neutral if corpus.is_feedback else 1
        mention = _MENTION_WEIGHT + (1 - _MENTION_WEIGHT) * neutral
        self._values = np.where(corpus.is_complaint, 1, mention) * is_open[corpus.record_of]
        self._fault_weight = _FAULT_WEIGHT if corpus.is_feedback else 1
        self._rules: dict[int, Rules] = {}

    def has_enough(self, clauses: Indices) -> bool:
        return self._corpus.text_count(clauses[self._values[clauses] > 0]) >= self._fewest_texts

    def best(self, candidates: list[Candidate], told: Indices) -> Iterator[Choice]:
        """A candidate's rules are made only when its turn comes, since they cost most."""
        queue = [(-self._score(each, each.clauses), at) for at, each in enumerate(candidates)]
        heapify(queue)
        chosen: list[Indices] = []
        while queue:
            _, at = heappop(queue)
            candidate = candidates[at]
            rules = self._rules_of(candidate)
            new, whole = self._outside(rules.clauses, told), self._value(rules.clauses)
            parts = [new, *(self._outside(rules.clauses, other) for other in chosen)]
            novelty = min(map(self._value, parts)) / (whole or 1)
            if novelty < _LEAST_NOVELTY or not self.has_enough(new):
                continue
            score = round(self._score(candidate, new) * novelty, 4)
            if queue and (-score, at) > queue[0]:
                heappush(queue, (-score, at))
            else:
                chosen.append(rules.clauses)
                yield Choice(score, candidate, rules)

    def _rules_of(self, candidate: Candidate) -> Rules:
        if id(candidate) not in self._rules:
            self._rules[id(candidate)] = self._maker.rules(candidate)
        return self._rules[id(candidate)]

    def _outside(self, clauses: Indices, others: Indices) -> Indices:
        return clauses[~is_among(clauses, others)]

    def _value(self, clauses: Indices) -> float:
        return round(float(self._values[clauses].sum()), 4)

    def _score(self, candidate: Candidate, clauses: Indices) -> float:
        weight = candidate.weight * (self._fault_weight if candidate.is_fault else 1)
        return self._value(clauses) * weight
