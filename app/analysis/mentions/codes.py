"""Each text's topics, with one polarity for each."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.clauses.polarity import SURE, SURE_ENOUGH_TO_MIX
from bushu.analysis.clauses.table import MIXED, NEGATIVE, NEUTRAL, POSITIVE, Clauses
from bushu.analysis.codebook.topics import Codebook
from bushu.analysis.mentions.matching import Indices, Mentions

# Beside a polarity's two bits: a clause of the topic asks for something, or a person said so.
REQUEST, BY_PERSON = 4, 8


class Codes(NamedTuple):
    """A topic of a record, once, in the order of the records."""

    record: Indices
    topic: Indices
    bits: NDArray[np.uint8]

    @classmethod
    def joined(cls, *parts: "Codes") -> "Codes":
        """Where parts have the same topic of a record, their bits add up."""
        every = cls(*map(np.concatenate, zip(*parts, strict=True)))
        every = every.take(np.argsort(every.pairs, kind="stable"))
        firsts = np.flatnonzero(np.diff(every.pairs, prepend=-1))
        bits = np.bitwise_or.reduceat(every.bits, firsts) if firsts.size else every.bits
        return every.take(firsts)._replace(bits=bits)

    @property
    def pairs(self) -> Indices:
        return self.record << 16 | self.topic

    @property
    def polarity(self) -> NDArray[np.uint8]:
        return self.bits & np.uint8(MIXED)

    @property
    def is_complaint(self) -> NDArray[np.bool_]:
        return self.bits & NEGATIVE > 0

    def take(self, chosen: NDArray) -> "Codes":
        return Codes(*(column[chosen] for column in self))

    def with_parents(self, codebook: Codebook) -> "Codes":
        """A parent has a text once, and is a complaint there if any topic under it is."""
        parents = np.array([codebook.places.get(t.parent or "", -1) for t in codebook], np.int64)
        levels = [self]
        while (children := levels[-1].take(parents[levels[-1].topic] >= 0)).topic.size:
            levels.append(children._replace(topic=parents[children.topic]))
        return Codes.joined(*levels) if levels[1:] else self


def codes_of(
    clauses: Clauses, mentions: Mentions, codebook: Codebook, is_complaint: NDArray[np.bool_]
) -> Codes:
    """A topic is mixed where neither polarity has twice as many sure clauses as the other."""
    is_first = np.diff(mentions.clause << 16 | mentions.topic, prepend=-1) > 0
    clause, topic = mentions.clause[is_first], mentions.topic[is_first]
    record = clauses.record[clause].astype(np.int64)
    pairs, which = np.unique(record << 16 | topic, return_inverse=True)
    confidence, polarity = clauses.confidence[clause], clauses.polarity[clause]
    # Words also catch a thing named in passing, so amid praise their clause must be sure.
    is_by_words = np.array([each.kind != "built_in" for each in codebook], bool)[topic]
    is_doubtful = is_by_words & (clauses.text_polarity[record] == POSITIVE) & (confidence < SURE)
    # A topic is a complaint only in a text that is one.
    sides = polarity == POSITIVE, (polarity == NEGATIVE) & is_complaint[record] & ~is_doubtful

    def total(values: NDArray) -> NDArray:
        return np.bincount(which, values, len(pairs))

    sure = [total(side & (confidence >= SURE_ENOUGH_TO_MIX)) for side in sides]
    praise, blame = (total(side * np.maximum(confidence - 0.5, 0.01)) for side in sides)
    bits = np.select(
        [2 * np.minimum(*sure) > np.maximum(*sure), praise > blame, blame > 0],
        [MIXED, POSITIVE, NEGATIVE],
        NEUTRAL,
    )
    bits |= REQUEST * (total(clauses.is_request[clause]) > 0)
    return Codes(pairs >> 16, pairs % 2**16, bits.astype(np.uint8))
