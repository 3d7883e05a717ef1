"""Grouping a file's words into things and faults, with the synonyms of each together."""

from dataclasses import dataclass

import numpy as np

from bushu.analysis.discovery.compounds import is_han
from bushu.analysis.discovery.corpus import Corpus, Indices, union
from bushu.analysis.discovery.meanings import cosines, meanings
from bushu.analysis.discovery.unlisted import Unlisted, unlisted_words
from bushu.analysis.discovery.word_lists import TOPIC_SECTIONS, Group

_UNLISTED = Group("things", "", ())
# How much a mention counts, beside one of a listed thing.
_WEIGHTS = {"products": 0.4, "general": 0.4}
_BROAD_WEIGHT = 0.7
_LEAST_CONCRETENESS = 0.6
# The cosine from which two words are synonyms, if they end alike and if they do not.
_NEAR, _VERY_NEAR = 0.84, 0.92
_SIMILAR = 0.75
# The product that a file is about is in this proportion of its texts, or this often follows "this".
_SUBJECT_PROPORTION, _POINTED_PROPORTION = 0.04, 0.15
_POINTERS = {
    "zh": ("这款", "这个", "这台", "这家", "这部", "这本", "此款", "该"),
    "ja": ("この", "こちらの"),
}


@dataclass(eq=False)
class Concept:
    """`words` are those that the file has, the commonest first. With no weight, it is no topic."""

    group: Group
    words: list[str]
    weight: float

    @property
    def is_fault(self) -> bool:
        return self.group.section == "faults"

    def clauses(self, corpus: Corpus) -> Indices:
        return union([corpus.clauses(word) for word in self.words])


def find_concepts(corpus: Corpus, fewest_texts: int) -> list[Concept]:
    listed = _listed_concepts(corpus)
    unlisted = _unlisted_concepts(corpus, listed, fewest_texts)
    for concept in _subjects(corpus, [*listed, *unlisted]):
        concept.weight = 0
    return [*listed, *unlisted]


def _listed_concepts(corpus: Corpus) -> list[Concept]:
    """A word of several groups goes to the one whose other words the file uses most."""
    lists = corpus.lists
    concepts = {
        group: Concept(group, [], _weight(group))
        for group in lists.groups
        if group.section in TOPIC_SECTIONS
    }

    def support(group: Group, word: str) -> int:
        others = (each for each in group.words if each != word and each not in group.ambiguous)
        return sum(map(corpus.count, others))

    for word in (each for each in corpus.words if each in lists and corpus.count(each)):
        fitting = [
            group
            for group in lists.groups_of(word, *TOPIC_SECTIONS)
            if word not in group.ambiguous or 3 * support(group, word) >= corpus.count(word)
        ]
        if fitting:
            concepts[max(fitting, key=lambda group: support(group, word))].words.append(word)
    for concept in concepts.values():
        concept.words.sort(key=lambda word: (-corpus.count(word), word))
    return [concept for concept in concepts.values() if concept.words or concept.group.pairs]


def _weight(group: Group) -> float:
    return _BROAD_WEIGHT if group.restates else _WEIGHTS.get(group.section, 1)


def _unlisted_concepts(corpus: Corpus, listed: list[Concept], fewest_texts: int) -> list[Concept]:
    """A word joins the thing whose commonest word it is near, or else is a concept of its own."""
    things = [concept for concept in listed if concept.words and not concept.is_fault]
    unlisted, meaning = unlisted_words(corpus), meanings(corpus.lang)
    heads = [*(concept.words[0] for concept in things), *(each.word for each in unlisted)]
    vectors = meaning.vectors(heads)
    own = vectors[len(things) :]
    owners, new = dict(enumerate(things)), []
    for at, (each, concreteness, near) in enumerate(
        zip(unlisted, meaning.concreteness(own), cosines(own, vectors), strict=True), len(things)
    ):
        if concreteness < _LEAST_CONCRETENESS:
            continue
        alike = [
            other
            for other in np.flatnonzero(near >= _NEAR).tolist()
            if other in owners and _are_synonyms(corpus, each, heads[other], near[other])
        ]
        if alike:
            owners[max(alike, key=near.__getitem__)].words.append(each.word)
        elif each.texts >= fewest_texts:
            weight = round(concreteness**2 * each.keyness, 3)
            # Beside a listed thing that is nearly the same, it would read as a repeat.
            if any(near[other] >= _SIMILAR for other in range(len(things))):
                weight /= 2
            owners[at] = Concept(_UNLISTED, [each.word], weight)
            new.append(owners[at])
    return new


def _are_synonyms(corpus: Corpus, unlisted: Unlisted, head: str, cosine: float) -> bool:
    word = unlisted.word
    if not unlisted.is_noun or unlisted.texts > corpus.count(head) or word in head or len(head) < 2:
        return False
    # Such as 和式 and 洋式, which are of one kind and are told apart by their first character.
    are_siblings = len(word) == len(head) and word[1:] == head[1:]
    # A compound's meaning lies in its end.
    ending = word[-1:] if is_han(word[-1]) else word[-3:]
    return not are_siblings and (cosine >= _VERY_NEAR or head.endswith(ending))


def _subjects(corpus: Corpus, concepts: list[Concept]) -> list[Concept]:
    """What the whole file is about. In a phone's reviews, headphones are a topic but not phones."""
    texts = {
        each: corpus.text_count(each.clauses(corpus)) for each in concepts if not each.is_fault
    }
    products = [each for each in texts if each.group.section == "products"]
    counts = [texts[each] for each in products]
    product_words = tuple(word for each in products for word in each.words)

    def is_subject(concept: Concept) -> bool:
        tokens = union([corpus.tokens(word) for word in concept.words])
        # A few tokens tell little.
        pointed = _pointed(corpus, tokens) / (len(tokens) + 5)
        is_common = texts[concept] >= _SUBJECT_PROPORTION * corpus.texts
        if concept in products and is_common and 3 * texts[concept] >= max(counts):
            return pointed >= _POINTED_PROPORTION / 5 or 3 * texts[concept] > sum(counts)
        if concept.group is _UNLISTED:
            # A brand stands before its product.
            brands = (corpus.text.startswith(product_words, end) for end in corpus.ends[tokens])
            pointed = max(pointed, sum(brands) / (len(tokens) + 5) / 3)
        elif concept not in products:
            # People point at any listed thing now and then: 这个价格.
            return is_common and not concept.group.restates and pointed >= _POINTED_PROPORTION
        return pointed >= _POINTED_PROPORTION

    return list(filter(is_subject, texts))


def _pointed(corpus: Corpus, tokens: Indices) -> int:
    """How many of them follow a word such as "this"."""
    before = (corpus.text[max(at - 5, 0) : at].rstrip() for at in corpus.starts[tokens].tolist())
    return sum(text.endswith(_POINTERS[corpus.lang]) for text in before)
