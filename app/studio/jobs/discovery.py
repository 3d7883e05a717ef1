"""What a change to the codebook would catch, and changes to propose. Every count is exact."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.codebook.topics import Codebook, Topic
from bushu.analysis.discovery.finding import find_topics, free_memory
from bushu.analysis.discovery.suggesting import added_records, suggest_words
from bushu.analysis.mentions.coded import CodedTexts
from bushu.analysis.records.record import Records
from bushu.analysis.summary.filters import Filter, select
from bushu.studio.jobs.index import Analysis, AnalysisIndex
from bushu.studio.jobs.memory import release_freed_memory
from bushu.studio.jobs.worker import Worker
from bushu.studio.storage.work import Work

_EXAMPLES, _PROPOSED_TOPICS = 5, 10
# An example reads best at about this length.
_GOOD_LENGTH = 30
T = TypeVar("T")
Places = NDArray[np.int64]


class TopicPreview(NamedTuple):
    """`examples` are the places of some records that it would gain or lose."""

    texts: int
    change: int
    examples: list[int]


class Proposal(NamedTuple):
    """A topic, or one word as a topic, with the texts that it would add and one of them."""

    topic: Topic
    texts: int
    example: int


def preview_topic(analysis: Analysis, changed: Work, name: str) -> TopicPreview:
    """The topic as `changed` has it. Since no other topic bears on its count, none is matched."""
    codebook, index = changed.codebook, analysis.index
    family = [
        codebook[name]._replace(parent=None),
        *map(codebook.__getitem__, codebook.descendants(name)),
    ]
    coded = replace(index.code(Codebook(tuple(family))), corrections=index.corrections(changed))
    after = select(coded, Filter(name))
    place = analysis.work.codebook.places.get(name)
    before = np.zeros_like(after) if place is None else analysis.has_topic[:, place]
    differing = np.flatnonzero(before != after)
    spread = differing[:: max(len(differing) // _EXAMPLES, 1)][:_EXAMPLES]
    return TopicPreview(int(after.sum()), int(after.sum() - before.sum()), spread.tolist())


def suggested_words(analysis: Analysis, name: str, worker: Worker) -> list[Proposal]:
    """They are found in a sample, and then counted in all the rows."""
    coded = analysis.coded
    found = _from_sample(analysis.index, worker, suggest_words, analysis.work.codebook, [name])[
        name
    ]
    words, gained = {name: [each.word for each in found]}, defaultdict(list)
    for span, batch in analysis.index.batches.of(coded):
        for (_, word), places in added_records(batch, words).items():
            gained[word].append(span.start + places)
    # No word brings back a row that a person took out.
    barred = [at for at, each in coded.corrections.items() if name in each.topics]
    topics = [Topic(each.word, words=(each.word,)) for each in found]
    caught = [np.setdiff1d(np.concatenate(gained[topic.name]), barred) for topic in topics]
    return _proposals(coded, topics, caught)


def proposed_topics(index: AnalysisIndex, work: Work, worker: Worker) -> list[Proposal]:
    """From the texts that no topic covers."""
    topics = _from_sample(index, worker, find_topics, _PROPOSED_TOPICS, work.codebook)
    counted = {at: replace(each, topics={}) for at, each in index.corrections(work).items()}
    coded = replace(index.code(Codebook.of(topics)), corrections=counted)
    return _proposals(
        coded, topics, [np.flatnonzero(select(coded, Filter(t.name))) for t in topics]
    )


def _from_sample(index: AnalysisIndex, worker: Worker, find: Callable[..., T], *rest: Any) -> T:
    worker.unload_for(len(index.rows))
    found = worker.call(_in_worker, find, *index.sample(), *rest)
    release_freed_memory()
    return found


def _in_worker(find: Callable[..., T], sample: Records, *arguments: Any) -> T:
    try:
        return find(sample, *arguments)
    finally:
        free_memory(sample)


def _proposals(coded: CodedTexts, topics: list[Topic], caught: Sequence[Places]) -> list[Proposal]:
    def example(places: Places) -> int:
        return min(places[:200].tolist(), key=lambda at: abs(len(texts[at]) - _GOOD_LENGTH))

    texts, pairs = coded.records.texts, zip(topics, caught, strict=True)
    return [Proposal(topic, len(own), example(own)) for topic, own in pairs if len(own)]
