"""Which topic a found one goes under. A parent gains its rows, so they must belong there."""

from collections.abc import Sequence

import numpy as np

from bushu.analysis.clauses.table import Clauses
from bushu.analysis.codebook.names import BUILT_IN
from bushu.analysis.discovery.candidates import TELLING_PROPORTION, Candidate
from bushu.analysis.discovery.choosing import Choice
from bushu.analysis.discovery.corpus import Corpus, union
from bushu.analysis.discovery.pairs import together

# A parent has this proportion of a child's clauses already. Less will do for the listed parent.
_AGREEMENT, _LISTED_AGREEMENT = 0.85, 0.5
# It also has most of the clauses of each word that catches this proportion of the child's.
_MAIN_WORD_PROPORTION = 0.1


def built_in_parent(
    choice: Choice, corpus: Corpus, clauses: Clauses, parents: Sequence[str]
) -> str | None:
    own, group = choice.rules.clauses, choice.candidate.group
    by_word = [np.intersect1d(together(corpus, terms), own) for terms in choice.rules.words]
    main = [each for each in by_word if len(each) >= _MAIN_WORD_PROPORTION * len(own)]
    whole, *parts = (
        (clauses.topic_margins[corpus.clause_indices[each]] > 0).mean(axis=0)
        for each in [own, *main]
    )
    if (listed := group.parent or group.restates) in BUILT_IN:
        fits = listed in parents and whole[BUILT_IN.index(listed)] >= _LISTED_AGREEMENT
        return listed if fits else None
    if not corpus.is_feedback:
        return None
    agreement = whole * (np.min([whole, *parts], axis=0) > 0.5)
    best = max(parents, key=lambda name: agreement[BUILT_IN.index(name)], default=None)
    return best if best and agreement[BUILT_IN.index(best)] >= _AGREEMENT else None


def children_of(thing: Choice, choices: Sequence[Choice], corpus: Corpus) -> list[int]:
    """The indices of the faults of this thing, if they have much of its complaints."""
    parent = thing.candidate
    if parent.is_fault or parent.group.restates:
        return []

    def is_child(candidate: Candidate) -> bool:
        if candidate.group.section == "properties":
            return candidate.pairs[0][0] in parent.words
        return candidate.group.parent in parent.group.words[:1]

    children = [at for at, each in enumerate(choices) if is_child(each.candidate)]
    told, whole = union([choices[at].rules.clauses for at in children]), thing.rules.clauses
    least = TELLING_PROPORTION * corpus.is_complaint[whole].sum()
    return children if corpus.is_complaint[told].sum() >= least else []
