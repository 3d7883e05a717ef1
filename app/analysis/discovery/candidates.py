"""Everything that might be a topic: things, faults, and things with what is said of them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from bushu.analysis.discovery.concepts import Concept
from bushu.analysis.discovery.corpus import Corpus, Indices, is_among, union
from bushu.analysis.discovery.pairs import PROPERTY_SECTIONS, THING_SECTIONS, Attachments, Pair
from bushu.analysis.discovery.word_lists import Group

# Pairs say more than their thing if together they have this proportion of its complaints.
TELLING_PROPORTION = 0.2
# So do those that are in this proportion of all texts.
_COMMON_PAIR = 0.015
_ASPECT_WEIGHT = 0.7
# An ambiguous word, such as 慢, is of a fault unless more than this of it is said of other things.
_FOREIGN_PROPORTION = 0.15
# An ambiguous pair is of a fault whose words are this many times commoner.
_SUPPORT = 4


class Candidate(NamedTuple):
    """`group` gives the name. `clauses` are a first estimate."""

    group: Group
    words: list[str]
    pairs: list[Pair]
    weight: float
    clauses: Indices

    @property
    def is_fault(self) -> bool:
        return self.group.section in ("faults", "properties")


def find_candidates(
    corpus: Corpus, concepts: list[Concept], attachments: Attachments
) -> list[Candidate]:
    listed = list(_of_concepts(corpus, concepts, attachments))
    taken = {pair for candidate in listed for pair in candidate.pairs}
    things = [concept for concept in concepts if concept.weight and not concept.is_fault]
    things += [
        Concept(group, list(group.words), 0)
        for group in corpus.lists.groups
        if group.section == "aspects"
    ]
    return listed + [
        each for thing in things for each in _of_pairs(corpus, thing, attachments, taken)
    ]


def _of_concepts(
    corpus: Corpus, concepts: list[Concept], attachments: Attachments
) -> Iterator[Candidate]:
    """A pair that is listed under several faults goes to the commonest."""
    own_words = {concept.group: concept.words for concept in concepts if not concept.is_fault}
    heads = {group.words[0] for group in corpus.lists.groups if group.section == "things"}
    taken = set[Pair]()

    def with_synonyms(thing: str, said: str) -> list[Pair]:
        things = corpus.lists.group(thing, *THING_SECTIONS)
        properties = corpus.lists.group(said, *PROPERTY_SECTIONS).words
        # コスパ may stand for the price, but コスパが高い is no high price.
        borrowed = things.ambiguous & heads
        return [
            (word, each)
            for word in own_words.get(things, ()) or set(things.words) - things.ambiguous
            if word not in borrowed
            for each in attachments.said_of(word)
            if each in properties and (word, each) not in taken
        ]

    for concept in sorted(concepts, key=lambda each: -sum(map(corpus.count, each.words))):
        group, own, pairs = concept.group, concept.clauses(corpus), list[Pair]()
        for listed in group.pairs:
            found = sorted(with_synonyms(*listed))
            is_sure = "+".join(listed) not in group.ambiguous
            if is_sure or len(own) >= _SUPPORT * len(attachments.clauses(*found)):
                pairs += found
                taken.update(found)
        paired = attachments.clauses(*pairs)
        words = [
            word
            for word in concept.words
            if word not in group.ambiguous
            or (~is_among(attachments.said_of_any(word), paired)).sum()
            <= _FOREIGN_PROPORTION * len(corpus.clauses(word))
        ]
        clauses = union([paired, *map(corpus.clauses, words)])
        yield Candidate(group, words, pairs, concept.weight, clauses)


def _of_pairs(
    corpus: Corpus, thing: Concept, attachments: Attachments, taken: set[Pair]
) -> list[Candidate]:
    # Having few, having none and wanting some are one topic, which the commonest names.
    families: dict[str, dict[Group, list[Pair]]] = defaultdict(lambda: defaultdict(list))
    for word in thing.words:
        # The verbs that show a broad topic, such as 送到, are nothing to have a property.
        if thing.group.restates and word in thing.group.ambiguous:
            continue
        for said in attachments.said_of(word):
            if (word, said) not in taken and corpus.lists.groups_of(said, "properties"):
                group = corpus.lists.group(said, "properties")
                families[group.restates or group.words[0]][group].append((word, said))
    by_property = {
        max(own, key=lambda group: len(attachments.clauses(*own[group]))): sum(own.values(), [])
        for own in families.values()
    }
    complaints = corpus.is_complaint[thing.clauses(corpus)].sum() if by_property else 0
    complaints = min(complaints, _COMMON_PAIR * corpus.texts / TELLING_PROPORTION)
    faults, questions = [], []
    for group, pairs in by_property.items():
        own = corpus.is_complaint[clauses := attachments.clauses(*pairs)].sum()
        candidate = Candidate(group, [], pairs, max(thing.weight, _ASPECT_WEIGHT), clauses)
        if group.is_question:
            if thing.weight and len(clauses) >= TELLING_PROPORTION * len(thing.clauses(corpus)):
                questions.append(candidate)
        elif own >= TELLING_PROPORTION / 3 * complaints and 2 * own > len(clauses):
            faults.append(candidate)
    told = corpus.is_complaint[union([each.clauses for each in faults])].sum()
    are_telling = told >= TELLING_PROPORTION * complaints or thing.weight < _ASPECT_WEIGHT
    return questions + (faults if are_telling else [])
