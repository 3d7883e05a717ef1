"""Finding topics in a sample of records. Each is an ordinary row of a codebook."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bushu.analysis.clauses.models import fold
from bushu.analysis.clauses.table import Clauses
from bushu.analysis.codebook.names import BUILT_IN, built_in_named
from bushu.analysis.codebook.topics import Codebook, Topic
from bushu.analysis.discovery import DEFAULT_COUNT
from bushu.analysis.discovery.choosing import Choice, choose
from bushu.analysis.discovery.corpus import Corpus, corpora
from bushu.analysis.discovery.meanings import meanings
from bushu.analysis.discovery.naming import names_for
from bushu.analysis.discovery.parents import built_in_parent, children_of
from bushu.analysis.discovery.spelling import Speller
from bushu.analysis.discovery.word_lists import word_lists
from bushu.analysis.mentions.matching import find_mentions
from bushu.analysis.mentions.suitable import suitable_topics
from bushu.analysis.records.record import Records
from bushu.core.messages import Counted, Message
from bushu.datasets.text.normalise import normalise
from bushu.lexicon.vocabulary import vocabulary

FEW_TOPICS = 5
# A broad topic is listed where one with this proportion of its score would be.
_BROAD_WEIGHT = 0.15
_MANY_TEXTS = 5_000


@dataclass
class _Found:
    topic: Topic
    choice: Choice
    corpus: Corpus
    parent: str | None = None
    # The built-in topic that says much the same.
    restates: str = ""
    has_children: bool = False

    @property
    def prominence(self) -> float:
        return self.choice.score * (_BROAD_WEIGHT if self.restates or self.has_children else 1)


def find_topics(
    records: Records,
    clauses: Clauses,
    count: int = DEFAULT_COUNT,
    existing: Codebook | None = None,
    parents: Sequence[str] = (),
    restating: bool = False,
) -> list[Topic]:
    """At most `count` topics, the most telling first.

    Args:
        existing: The topics are then new ones, from the texts that this leaves uncovered.
        parents: The built-in topics that may be parents.
        restating: Keep a topic that says no more than one of `parents`, such as prices in general.
            That suits a codebook in which the parents have no rows of their own.
    """
    known, is_open = existing or Codebook(), np.ones(len(records), bool)
    if len(known):
        is_open[clauses.record[find_mentions(records, clauses, known).clause]] = False
    ranked, broad = [], list(filter(None, (built_in_named(topic.name) for topic in known)))
    # In a hotel's reviews, 送来 and 到达 are no sign of delivery.
    broad += set(BUILT_IN) - set(suitable_topics(records, clauses))
    for corpus in corpora(records, clauses):
        words = set(fold([word for topic in known for word in topic.words], corpus.lang))
        speller = Speller(records, clauses, corpus)
        ranked += [(each, corpus, speller) for each in choose(corpus, count, is_open, words, broad)]
    found = _named(sorted(ranked, key=lambda each: -each[0].score)[:count], known)
    for each in found:
        each.parent = built_in_parent(each.choice, each.corpus, clauses, parents)
        group = each.choice.candidate.group
        # Staff in general are to service what prices in general are to price.
        each.restates = (each.parent or "") if group.section == "general" else ""
        each.restates = group.restates if group.restates in BUILT_IN else each.restates
    for each in found:
        siblings = [other for other in found if other.corpus is each.corpus]
        for child in children_of(each.choice, [own.choice for own in siblings], each.corpus):
            siblings[child].parent, each.has_children = each.topic.name, True
    return [
        each.topic._replace(parent=each.parent)
        for each in sorted(found, key=lambda each: -each.prominence)
        if restating or each.has_children or each.restates not in parents
    ]


def free_memory(sample: Records) -> None:
    """Drop what finding has loaded, if so many texts follow that loading it again costs little."""
    if len(sample) >= _MANY_TEXTS:
        for loaded in (meanings, word_lists, vocabulary):
            loaded.cache_clear()


def notes_on_finding(found: int, wanted: int, sampled: int, seen: int) -> Iterator[Message]:
    """`sampled` of the `seen` texts gave the topics."""
    if sampled < seen:
        yield Message(
            "The topics were found in a sample of {sampled:,} texts, and counted in all of them.",
            sampled=sampled,
        )
    if wanted and not found:
        yield Message(
            "No topic was found in {texts}: too few of them speak of the same thing.",
            texts=Counted(sampled, "text"),
        )
    elif found < wanted:
        yield Message(
            "Found only {topics} in {texts}: too few of them speak of any other.",
            topics=Counted(found, "topic"),
            texts=Counted(sampled, "text"),
        )


def _named(ranked: list[tuple[Choice, Corpus, Speller]], known: Codebook) -> list[_Found]:
    taken, found = {normalise(topic.name) for topic in known}, []
    for choice, corpus, speller in ranked:
        names = (name for name in names_for(choice, corpus, speller) if not built_in_named(name))
        if name := next((each for each in names if normalise(each) not in taken), None):
            taken.add(normalise(name))
            words = tuple("+".join(map(speller.word, terms)) for terms in choice.rules.words)
            topic = Topic(name, "found", words, tuple(map(speller.word, choice.rules.exceptions)))
            found.append(_Found(topic, choice, corpus))
    return found
