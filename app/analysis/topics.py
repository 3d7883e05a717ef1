"""Which topics a clause speaks of: the built-in ones, or a user's own from a few words."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import resources

import numpy as np
from numpy.typing import NDArray

from bushu.classifier import load

BUILT_IN = (
    "price", "service", "delivery", "packaging", "quality", "usability", "food", "cleanliness",
    "location", "facilities", "ambience", "waiting",
)  # fmt: skip
# Each topic's example words. A built-in topic's name with none stands for that topic.
Topics = Mapping[str, Sequence[str]]


@cache
def built_in_words(lang: str) -> dict[str, list[str]]:
    words: dict[str, list[str]] = defaultdict(list)
    file = resources.files("bushu.analysis") / "data" / f"words-{lang}.tsv"
    for line in file.read_text(encoding="utf-8").splitlines():
        topic, _, listed = line.partition("\t")
        words[topic] += listed.split()
    return words


class TopicFinder:
    def __init__(self, lang: str, topics: Topics | None = None) -> None:
        topics = topics or dict.fromkeys(BUILT_IN, ())
        self.names, self._encoder = tuple(topics), load(f"{lang}-sentiment").encoder
        self._patterns = [
            re.compile("|".join(map(re.escape, self._encoder.normalise(words))))
            for words in (topics[name] or built_in_words(lang)[name] for name in topics)
        ]

    def find(self, clauses: Sequence[str]) -> NDArray[np.bool_]:
        """`(clauses, topics)`."""
        normalised = self._encoder.normalise(clauses)
        found = [[bool(each.search(text)) for each in self._patterns] for text in normalised]
        return np.array(found, bool).reshape(len(clauses), len(self.names))
