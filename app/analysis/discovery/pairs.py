"""What is said of each thing: 慢 of 快递, or 少ない of バス."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.discovery.corpus import Corpus, Indices, is_among, union
from bushu.analysis.discovery.word_lists import Section
from bushu.lexicon.vocabulary import NOUN

Pair = tuple[str, str]
THING_SECTIONS: tuple[Section, ...] = (
    "aspects",
    "things",
    "general",
    "products",
    "filler",
    "verdicts",
)
PROPERTY_SECTIONS: tuple[Section, ...] = ("properties", "verdicts")
# How many characters may stand between a thing and the property after it, or before it.
_MOST_AFTER = {"zh": 7, "ja": 9}
_MOST_BEFORE = {"zh": 1, "ja": 0}
_MOST_TOKENS = 7
_WISH = ".{1,2}?[放给]?一?[点些]|.{1,3}く(?:し|なれ|なると)"


class Attachments:
    """For each thing and property, the clauses where the one is said of the other.

    A property belongs to the nearest noun before it, and to any aspect between the two, as in
    バスの本数が少ない. With none there, it belongs to the thing just after it.
    """

    def __init__(self, corpus: Corpus, things: Sequence[str]) -> None:
        lists = corpus.lists
        named = {
            *things,
            *(
                word
                for group in lists.groups
                for thing, _ in group.pairs
                for word in lists.group(thing, *THING_SECTIONS).words
            ),
        }
        is_aspect = np.array([bool(lists.groups_of(word, "aspects")) for word in corpus.words])
        is_thing = np.array([word in named for word in corpus.words]) | is_aspect
        is_property = np.array(
            [bool(lists.groups_of(word, *PROPERTY_SECTIONS)) for word in corpus.words]
        )
        is_other_noun = np.array(
            [
                len(w) > 1 and w not in lists and lists.part_of_speech(w) == NOUN
                for w in corpus.words
            ]
        )
        is_in_the_way = (is_thing | is_other_noun) & ~is_aspect
        properties = np.flatnonzero(is_property[corpus.word_of])
        found, is_open = [], _are_meant(corpus, properties)
        for step in [*range(-1, -_MOST_TOKENS - 1, -1), 1, 2]:
            others = (properties + step).clip(0, len(corpus.word_of) - 1)
            if step < 0:
                is_near = (
                    corpus.starts[properties] - corpus.ends[others] <= _MOST_AFTER[corpus.lang]
                )
            else:
                is_near = (
                    corpus.starts[others] - corpus.ends[properties] <= _MOST_BEFORE[corpus.lang]
                )
            is_near &= corpus.clause_of[others] == corpus.clause_of[properties]
            words = corpus.word_of[others]
            is_hit = is_open & is_near & is_thing[words] & (others != properties)
            found.append(np.stack([words[is_hit], properties[is_hit]]))
            is_open &= ~(is_near & is_in_the_way[words] & (others != properties))
        attached, tokens = np.hstack(found)
        keys = attached << 32 | corpus.word_of[tokens]
        order = np.lexsort([tokens, keys])
        keys, clauses = keys[order], corpus.clause_of[tokens[order]]
        bounds = np.flatnonzero(np.diff(keys, prepend=-1, append=-1)).tolist()
        self._by_property: dict[str, list[Indices]] = defaultdict(list)
        self._said: dict[str, dict[str, Indices]] = defaultdict(dict)
        for first, stop in zip(bounds, bounds[1:], strict=False):
            thing, said = (corpus.words[at] for at in divmod(int(keys[first]), 2**32))
            self._said[thing][said] = clauses[first:stop]
            self._by_property[said].append(clauses[first:stop])

    def said_of(self, thing: str) -> list[str]:
        return list(self._said.get(thing, ()))

    def clauses(self, *pairs: Pair) -> Indices:
        return union([self._said[thing][said] for thing, said in pairs])

    def said_of_any(self, said: str) -> Indices:
        """The clauses where the property belongs to some thing."""
        return union(self._by_property.get(said, []))


def _are_meant(corpus: Corpus, properties: Indices) -> NDArray[np.bool_]:
    """Whoever asks for 量を多くして has found the opposite. 増やす shows a lack only as a wish."""
    groups = (group for group in corpus.lists.groups if group.section == "properties")
    wishes = [corpus.numbers.get(word, -1) for group in groups for word in group.ambiguous]
    is_request = corpus.is_request[corpus.clause_of[properties]]
    is_meant = is_request | ~np.isin(corpus.word_of[properties], wishes)
    for at in np.flatnonzero(is_request).tolist():
        start = corpus.starts[properties[at]]
        is_meant[at] = not re.match(_WISH, corpus.text[start : start + 8])
    return is_meant


def as_terms(pair: Pair) -> tuple[str, ...]:
    """Almost any clause has がない, so that counts only right after its thing."""
    return ("".join(pair),) if re.match("[がはも](?:[な無]い|[ほ欲]しい|あ)", pair[1]) else pair


def together(corpus: Corpus, terms: Sequence[str]) -> Indices:
    """The clauses that a codebook would catch by all of the terms."""
    clauses = corpus.matches(terms[0])
    for term in terms[1:]:
        clauses = clauses[is_among(clauses, corpus.matches(term))]
    return clauses
