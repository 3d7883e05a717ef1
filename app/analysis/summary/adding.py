"""Adding tallies up. Only topics that have the same rule in both can be added."""

import numpy as np

from bushu.analysis.codebook.topics import Codebook, Topic
from bushu.analysis.records.reader import ColumnNames
from bushu.analysis.summary.counts import FIRST_TOPIC, Integers
from bushu.analysis.summary.tally import Tally


def added(first: Tally, second: Tally) -> Tally:
    # One with no texts counts nothing under any rule.
    filled = [tally for tally in (first, second) if tally.langs] or [first]
    codebook = _common(filled[0].codebook, filled[-1].codebook)
    names = (a or b for a, b in zip(first.columns, second.columns, strict=True))
    both = Tally(codebook, ColumnNames(*names))
    for tally in (first, second):
        _update(both, tally)
    for tally in filled:
        both.dropped_topics |= tally.dropped_topics | (
            tally.codebook.places.keys() - codebook.places
        )
    both.check_groups()
    return both


def _whole_rule(codebook: Codebook, name: str) -> tuple[object, ...]:
    children = {(t.name, _whole_rule(codebook, t.name)) for t in codebook.children(name)}
    return codebook[name].rule, frozenset(children)


def _common(first: Codebook, second: Codebook) -> Codebook:
    """A parent whose children differ keeps only its own rule, and the children leave it."""
    shared = [topic for topic in first if topic.name in second.places]
    whole = {t.name for t in shared if _whole_rule(first, t.name) == _whole_rule(second, t.name)}
    kept: list[Topic] = []
    for topic in shared:
        other = second[topic.name]
        if topic.name in whole or (topic.rule == other.rule and not topic.is_sum):
            parent = topic.parent if topic.parent in whole else None
            kept.append(topic._replace(kind=min(topic.kind, other.kind), parent=parent))
    return Codebook(tuple(kept))


def _update(both: Tally, part: Tally) -> None:
    slots, size = _slots(both.codebook, part.codebook), len(part.codebook)
    both.marks[slots[slots >= 0]] += part.marks[slots >= 0]
    pairs = np.where(slots[:, None] >= 0, FIRST_TOPIC + 2 * slots[:, None] + [0, 1], -1)
    columns = np.append(np.arange(FIRST_TOPIC), pairs)
    for name in ("whole", "sources", "questions"):
        getattr(both, name).update(getattr(part, name), columns)
    for name, table in part.by.items():
        both.by[name].update(table, columns)
    for name in ("langs", "rows", "left_out", "spellings"):
        getattr(both, name).update(getattr(part, name))
    both.words.update({key: n for key, n in part.words.items() if key[0] in both.codebook.places})
    for reason, example in part.examples.items():
        both.examples[reason] = min(example, both.examples.get(reason, example))
    for (topic, kind), sample in part.samples.items():
        if topic is None or topic in both.codebook.places:
            both.sample(topic, kind).update(sample)
    both.ratings.update(part.ratings, slots[:size])
    for at in slots[size:][(slots[size:] >= 0) & (slots[:size] < 0)].tolist():
        both.ratings.uncounted.add(both.codebook.topics[at].name)
    both.ratings.uncounted |= part.ratings.uncounted


def _slots(both: Codebook, part: Codebook) -> Integers:
    """For each of the part's rows of `Tally.marks`, the row that it is added to, or -1."""
    slots = np.full(2 * len(part), -1, np.int64)
    for at, topic in enumerate(part):
        if (place := both.places.get(topic.name)) is None:
            continue
        if part.children(topic.name) and not both.children(topic.name):
            slots[len(part) + at] = place
        else:
            slots[at], slots[len(part) + at] = place, len(both) + place
    return slots
