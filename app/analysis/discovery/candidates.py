"""Everything that might be a topic: things, faults, and things with what is said of them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from bushu.analysis.discovery.concepts import Concept
from bushu.analysis.discovery.corpus import Corpus, Indices, union
from bushu.analysis.discovery.pairs import Attachments
from bushu.analysis.discovery.word_lists import Group

# A pair says more than its thing if it has this proportion of the complaints about the thing.
_TELLING_PROPORTION = 0.15


class Candidate(NamedTuple):
    """In `name`, `{}` stands for the commonest thing. `clauses` are a first estimate."""

    name: str
    words: list[str]
    pairs: list[tuple[str, str]]
    is_fault: bool
    weight: float
    clauses: Indices


def find_candidates(
    corpus: Corpus, concepts: list[Concept], attachments: Attachments
) -> Iterator[Candidate]:
    def paired(pairs: list[tuple[str, str]]) -> Indices:
        return union([attachments.clauses(*pair) for pair in pairs])

    taken: set[tuple[str, str]] = set()
    for concept in concepts:
        pairs = [pair for listed in concept.pairs for pair in attachments.listed_pairs(*listed)]
        taken.update(pairs)
        clauses = union([concept.clauses(corpus), paired(pairs)])
        name = concept.name or "{}"
        yield Candidate(name, concept.words, pairs, concept.is_fault, concept.weight, clauses)
    things = [concept for concept in concepts if not concept.is_fault]
    aspects = [
        Concept(list(group.words), weight=0)
        for group in corpus.lists.groups
        if group.section == "aspects"
    ]
    for thing in [*things, *aspects]:
        by_property: dict[Group, list[tuple[str, str]]] = defaultdict(list)
        for word in thing.words:
            for said in attachments.said_of(word):
                for group in corpus.lists.groups_of(said, "properties")[:1]:
                    by_property[group] += [] if (word, said) in taken else [(word, said)]
        complaints = corpus.is_complaint[thing.clauses(corpus)].sum() if by_property else 0
        for group, pairs in by_property.items():
            own = corpus.is_complaint[clauses := paired(pairs)].sum()
            if own >= _TELLING_PROPORTION * complaints and 2 * own > len(clauses):
                yield Candidate(group.name, [], pairs, True, thing.weight or 0.7, clauses)
