"""Grouping a file's words into things and faults, with the synonyms of each together."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import log

import numpy as np

from bushu.analysis.discovery.corpus import Corpus, Indices, union
from bushu.analysis.discovery.meanings import cosines, meanings
from bushu.analysis.discovery.word_lists import TOPIC_SECTIONS, Group
from bushu.lexicon.vocabulary import NOUN, VERB

_MOST_UNLISTED = 600
_LEAST_CONCRETENESS = 0.6
# An unlisted word counts in full when it is this many times commoner than in general text.
_FULL_OVERUSE = 100
_UNLISTED_WEIGHT = 0.8
# The cosine from which two words are synonyms, if they share a character and if they do not.
_NEAR, _VERY_NEAR = 0.78, 0.88
_CONTENT = re.compile("[\u3400-\u9fff]|[ァ-ヺー]{3}")
# What the whole file is about is in this proportion of its texts, or is often pointed at.
_SUBJECT_PROPORTION, _POINTED_PROPORTION = 0.05, 0.15
_POINTERS = {
    "zh": ("这款", "这个", "这台", "这家", "这部", "这本", "此款", "该"),
    "ja": ("この", "こちらの"),
}


@dataclass(eq=False)
class Concept:
    """`words` are those that the file has, and `weight` is how sure it is to be a topic."""

    words: list[str]
    is_fault: bool = False
    name: str = ""
    weight: float = 1.0
    pairs: list[tuple[str, str]] = field(default_factory=list)
    is_listed: bool = True

    def clauses(self, corpus: Corpus) -> Indices:
        return union([corpus.clauses(word) for word in self.words])


def find_concepts(corpus: Corpus, fewest_texts: int) -> list[Concept]:
    """The product or shop that the file is about has no weight."""
    listed = _listed_concepts(corpus)
    products = {
        concept: corpus.text_count(concept.clauses(corpus))
        for group, concept in listed.items()
        if group.section == "products"
    }
    least = max(_SUBJECT_PROPORTION * corpus.texts, max(products.values(), default=0) / 3)
    for concept, texts in products.items():
        if texts >= least and _pointed_proportion(corpus, concept) >= _POINTED_PROPORTION / 5:
            concept.weight = 0
    concepts = _with_unlisted(corpus, list(listed.values()), fewest_texts)
    for concept in concepts:
        is_open = concept in products or not concept.is_listed
        if is_open and _pointed_proportion(corpus, concept) >= _POINTED_PROPORTION:
            concept.weight = 0
    return concepts


def _listed_concepts(corpus: Corpus) -> dict[Group, Concept]:
    """A word of several groups goes to the one whose other words the file uses most."""
    lists = corpus.lists
    groups = [group for group in lists.groups if group.section in TOPIC_SECTIONS]
    concepts = {group: Concept([], group.section == "faults", group.name) for group in groups}
    for group, concept in concepts.items():
        concept.pairs = list(group.pairs)

    def support(group: Group, word: str) -> int:
        others = (each for each in group.words if each != word and each not in group.ambiguous)
        return sum(
            corpus.count(each)
            for each in others
            if len(lists.groups_of(each, *TOPIC_SECTIONS)) == 1
        )

    for word in corpus.words:
        fitting = [
            group
            for group in lists.groups_of(word, *TOPIC_SECTIONS)
            if word not in group.ambiguous or 2 * support(group, word) >= corpus.count(word)
        ]
        if fitting:
            best = max(fitting, key=lambda own: support(own, word)) if fitting[1:] else fitting[0]
            concepts[best].words.append(word)
    for concept in concepts.values():
        concept.words.sort(key=lambda word: (-corpus.count(word), word))
    return {group: each for group, each in concepts.items() if each.words or each.pairs}


def _with_unlisted(corpus: Corpus, listed: list[Concept], fewest_texts: int) -> list[Concept]:
    """An unlisted word joins the concept whose commonest word it is near, or starts its own."""
    concepts, meaning = [concept for concept in listed if concept.words], meanings(corpus.lang)
    words = list(_unlisted_words(corpus))[:_MOST_UNLISTED]
    heads = [*(concept.words[0] for concept in concepts), *words]
    vectors = meaning.vectors(heads)
    own = vectors[len(concepts) :]
    owners, new = dict(enumerate(concepts)), []
    for at, (word, concreteness, near) in enumerate(
        zip(words, meaning.concreteness(own), cosines(own, vectors), strict=True), len(concepts)
    ):
        if concreteness < _LEAST_CONCRETENESS:
            continue
        alike = [
            other
            for other in np.flatnonzero(near >= _NEAR).tolist()
            if other in owners and _are_synonyms(corpus, word, heads[other], near[other])
        ]
        if alike:
            owners[max(alike, key=near.__getitem__)].words.append(word)
        elif corpus.count(word) >= fewest_texts:
            weight = _UNLISTED_WEIGHT * concreteness**2 * _keyness(corpus, word)
            weight *= 1 if corpus.lists.part_of_speech(word) == NOUN else 0.6
            owners[at] = Concept([word], weight=round(weight, 3), is_listed=False)
            new.append(owners[at])
    return [*listed, *new]


def _unlisted_words(corpus: Corpus) -> Iterator[str]:
    """The commonest first."""
    lists, counts = corpus.lists, corpus.document_counts
    parts = (NOUN, VERB) if corpus.lang == "zh" else (NOUN,)
    common = (corpus.words[at] for at in np.flatnonzero(counts > 1).tolist())
    for word in sorted(common, key=lambda word: (-corpus.count(word), word)):
        if len(word) > 1 and word not in lists and lists.part_of_speech(word) in parts:
            # With one character and its kana, a Japanese word is nearly always a verb.
            if len(_CONTENT.findall(word)) > 1 or re.search("[ァ-ヺ]{2}", word):
                yield word


def _are_synonyms(corpus: Corpus, word: str, head: str, cosine: float) -> bool:
    if corpus.count(word) > corpus.count(head) or len(head) < 2:
        return False
    return cosine >= _VERY_NEAR or any(part in head for part in _CONTENT.findall(word))


def _keyness(corpus: Corpus, word: str) -> float:
    expected = corpus.lists.general_frequency(word) * len(corpus.word_of)
    return min(max(log(len(corpus.tokens(word)) / expected) / log(_FULL_OVERUSE), 0), 1)


def _pointed_proportion(corpus: Corpus, concept: Concept) -> float:
    """How often it follows a word such as "this"."""
    starts = np.concatenate([corpus.starts[corpus.tokens(word)] for word in concept.words] or [[]])
    pointers = _POINTERS[corpus.lang]
    pointed = [
        corpus.text[max(start - 5, 0) : start].rstrip().endswith(pointers)
        for start in starts.tolist()
    ]
    return sum(pointed) / (len(pointed) + 5)
