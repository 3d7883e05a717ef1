"""Finding topics in a sample of records. Each is an ordinary row of a codebook."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.clauses.models import fold
from bushu.analysis.clauses.table import Clauses
from bushu.analysis.codebook.names import BUILT_IN, built_in_named
from bushu.analysis.codebook.topics import Codebook, Topic
from bushu.analysis.discovery.choosing import Choice, choose
from bushu.analysis.discovery.corpus import Corpus, corpora
from bushu.analysis.discovery.spelling import Speller
from bushu.analysis.mentions.matching import find_mentions
from bushu.analysis.records.record import Records
from bushu.datasets.text.normalise import normalise

DEFAULT_COUNT = 30
# A topic goes under a built-in one that has this proportion of its clauses already.
_PARENT_PROPORTION = 0.75
_JOINERS = {"zh": "{}和{}", "ja": "{}と{}"}
_ABOUT = {"zh": "{}方面", "ja": "{}について"}


def find_topics(
    records: Records,
    clauses: Clauses,
    count: int = DEFAULT_COUNT,
    existing: Codebook | None = None,
    parents: Sequence[str] = (),
) -> list[Topic]:
    """At most `count` topics, the most telling first.

    Args:
        existing: The topics are then new ones, from the texts that this leaves uncovered.
        parents: The built-in topics that may be parents.
    """
    known, is_open = existing or Codebook(), np.ones(len(records), bool)
    if len(known):
        is_open[clauses.record[find_mentions(records, clauses, known).clause]] = False
    ranked = []
    for corpus in corpora(records, clauses):
        words = set(fold([word for topic in known for word in topic.words], corpus.lang))
        speller = Speller(records, clauses, corpus)
        ranked += [(each, corpus, speller) for each in choose(corpus, count, is_open, words)]
    taken = {normalise(topic.name) for topic in known}
    topics = []
    for choice, corpus, speller in sorted(ranked, key=lambda each: -each[0].score)[:count]:
        names = _names(choice, corpus, speller)
        name = next((n for n in names if normalise(n) not in taken and not built_in_named(n)), None)
        if name is not None:
            taken.add(normalise(name))
            words = ("+".join(map(speller.word, terms)) for terms in choice.rules.words)
            exceptions = map(speller.word, choice.rules.exceptions)
            parent = _parent(clauses, corpus.clause_indices[choice.rules.clauses], parents)
            topics.append(Topic(name, "found", tuple(words), tuple(exceptions), parent))
    return topics


def _names(choice: Choice, corpus: Corpus, speller: Speller) -> Iterator[str]:
    """The best first."""
    template, terms = choice.candidate.name, choice.rules.words
    words = ["".join(map(speller.word, each)) for each in terms]
    things = [thing for thing, _ in choice.candidate.pairs if terms[0][0].startswith(thing)]
    thing = max(things, key=len) if "{}" in template and things else terms[0][0]
    parts = [speller.name(part) if part else "" for part in template.split("{}")]
    if None not in parts:
        yield speller.word(thing).join(filter(lambda part: part is not None, parts))
    yield words[0]
    yield from (_JOINERS[corpus.lang].format(words[0], other) for other in words[1:])
    yield _ABOUT[corpus.lang].format(words[0])


def _parent(clauses: Clauses, own: NDArray[np.int64], parents: Sequence[str]) -> str | None:
    agreeing = (clauses.topic_margins[own] > 0).mean(axis=0)
    fitting = [name for name in parents if agreeing[BUILT_IN.index(name)] >= _PARENT_PROPORTION]
    return max(fitting, key=lambda name: agreeing[BUILT_IN.index(name)], default=None)
