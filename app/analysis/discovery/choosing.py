"""Choosing among the candidates those that tell most, and do not repeat one another."""

from collections.abc import Collection, Iterator
from heapq import heapify, heappop, heappush
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.discovery.candidates import Candidate, find_candidates
from bushu.analysis.discovery.concepts import find_concepts
from bushu.analysis.discovery.corpus import Corpus, Indices
from bushu.analysis.discovery.pairs import Attachments
from bushu.analysis.discovery.precision import RuleMaker, Rules

FEWEST_TEXTS, _FEWEST_PROPORTION = 3, 0.001
# Beside a complaint, any other mention counts this much. A fault tells more than a thing.
_MENTION_WEIGHT, _FAULT_WEIGHT = 0.35, 2.0
# A topic needs this proportion of its clauses to be in no other one.
_LEAST_NOVELTY = 0.5


class Choice(NamedTuple):
    score: float
    candidate: Candidate
    rules: Rules


def choose(
    corpus: Corpus, count: int, is_open: NDArray[np.bool_], known_words: Collection[str]
) -> list[Choice]:
    """The best first. Only the open records count, and a synonym of a known word is no topic."""
    fewest = max(FEWEST_TEXTS, round(_FEWEST_PROPORTION * corpus.texts))
    concepts = find_concepts(corpus, fewest)
    things = [word for concept in concepts if not concept.is_fault for word in concept.words]
    attachments = Attachments(corpus, things)
    maker = RuleMaker(corpus, attachments)
    values = np.where(corpus.is_complaint, 1, _MENTION_WEIGHT) * is_open[corpus.record_of]

    def has_enough(clauses: Indices) -> bool:
        return corpus.text_count(clauses[values[clauses] > 0]) >= fewest

    def best(candidates: list[Candidate], earlier: list[Choice]) -> Iterator[Choice]:
        """A candidate's rules are made only when its turn comes, since they cost most."""
        queue = [(-_score(each, values[each.clauses]), at) for at, each in enumerate(candidates)]
        heapify(queue)
        made: dict[int, Rules] = {}
        owners = np.full(len(values), -1)
        is_told = np.zeros(len(values), bool)
        for choice in earlier:
            is_told[choice.rules.clauses] = True
        others: list[NDArray[np.bool_]] = []
        while queue:
            _, at = heappop(queue)
            candidate = candidates[at]
            if at not in made:
                made[at] = maker.rules(candidate.words, candidate.pairs, candidate.is_fault)
            clauses = made[at].clauses
            own = values[clauses]
            repeated = max((own[other[clauses]].sum() for other in others), default=0)
            new = own[~is_told[clauses]]
            if not has_enough(clauses) or min(own.sum() - repeated, new.sum()) < (
                _LEAST_NOVELTY * own.sum()
            ):
                continue
            score = _score(candidate, new)
            if queue and (-score, at) > queue[0]:
                heappush(queue, (-score, at))
                continue
            others.append(np.zeros(len(values), bool))
            others[-1][clauses] = True
            yield Choice(score, candidate, made[at])

    candidates = [
        candidate
        for candidate in find_candidates(corpus, concepts, attachments)
        if candidate.weight
        and has_enough(candidate.clauses)
        and not any(word in known_words for word in candidate.words)
    ]
    faults = list(islice(best([each for each in candidates if each.is_fault], []), count))
    plain = [each for each in candidates if not each.is_fault]
    scores = sorted(
        [*(each.score for each in faults), *(_score(each, values[each.clauses]) for each in plain)]
    )
    faults = [each for each in faults if each.score >= scores[-min(len(scores), count * 3 // 2)]]
    chosen = [*faults, *islice(best(plain, faults), count)]
    return sorted(chosen, key=lambda choice: -choice.score)[:count]


def _score(candidate: Candidate, values: NDArray[np.float64]) -> float:
    weight = candidate.weight * (_FAULT_WEIGHT if candidate.is_fault else 1)
    return round(float(weight * values.sum()), 4)
