"""Adding tallies up. Only topics that have the same rule in both can be added."""

from collections import Counter

import numpy as np

from bushu.analysis.codebook.topics import Codebook, Topic
from bushu.analysis.mentions.coded import CodedTexts, Mask
from bushu.analysis.summary.counts import FIRST_TOPIC, Integers
from bushu.analysis.summary.tally import Tally


def added(first: Tally, second: Tally) -> Tally:
    # One with no texts counts nothing under any rule.
    filled = [tally for tally in (first, second) if tally.langs] or [first]
    codebook = _common(filled[0].codebook, filled[-1].codebook)
    both = Tally(codebook, first.columns.filled_from(second.columns))
    for tally in (first, second):
        _update(both, tally)
    for tally in filled:
        both.dropped_topics |= tally.dropped_topics | (
            tally.codebook.places.keys() - codebook.places
        )
    both.check_groups()
    return both


def recount(tally: Tally, before: CodedTexts, after: CodedTexts, among: Mask | None = None) -> None:
    """Bring a tally of `before` to that of `after`, which differs only in its corrections.

    Only the corrected rows are counted again, so a large table takes no longer than a small one.
    """
    among = np.ones(len(after), bool) if among is None else among
    corrected = sorted(before.corrections.keys() | after.corrections.keys())
    changed = [
        at
        for at in corrected
        if among[at] and before.corrections.get(at) != after.corrections.get(at)
    ]
    for coded, sign in ((before, -1), (after, 1)):
        part = Tally(tally.codebook)
        part.add(coded.take(changed))
        _update(tally, part, sign)
    tally.left_out, tally.examples = Counter(), {}
    tally.add_left_out(after, among)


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


def _update(both: Tally, part: Tally, sign: int = 1) -> None:
    slots, size = _slots(both.codebook, part.codebook), len(part.codebook)
    both.marks[slots[slots >= 0]] += sign * part.marks[slots >= 0]
    pairs = np.where(slots[:, None] >= 0, FIRST_TOPIC + 2 * slots[:, None] + [0, 1], -1)
    columns = np.append(np.arange(FIRST_TOPIC), pairs)
    for name in ("whole", "sources", "questions"):
        getattr(both, name).update(getattr(part, name), columns, sign)
    for name, table in part.by.items():
        both.by[name].update(table, columns, sign)
    for name in ("langs", "rows", "left_out", "spellings", "words"):
        own, theirs = getattr(both, name), getattr(part, name)
        setattr(both, name, own + theirs if sign > 0 else own - theirs)
    for reason, example in part.examples.items():
        both.examples[reason] = min(example, both.examples.get(reason, example))
    for (topic, kind), sample in part.samples.items():
        if sample.seen and (topic is None or topic in both.codebook.places):
            if sign > 0:
                both.sample(topic, kind).extend(sample.clauses, sample.seen)
            else:
                both.sample(topic, kind).remove(sample)
    both.ratings.update(part.ratings, slots[:size], sign)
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
