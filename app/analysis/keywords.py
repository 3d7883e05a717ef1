"""Lists of words that signal topics, and finding them in text."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib import resources

import numpy as np
from numpy.typing import NDArray

# The words of this list signal nothing, and hide a shorter word inside them: 贵州 hides 贵.
FALSE_FRIENDS = "none"


@cache
def built_in_words(lang: str) -> dict[str, list[str]]:
    """They are model-written."""
    words: dict[str, list[str]] = defaultdict(list)
    file = resources.files("bushu.analysis") / "data" / f"words-{lang}.tsv"
    for line in file.read_text(encoding="utf-8").splitlines():
        topic, _, listed = line.partition("\t")
        words[topic] += listed.split()
    return words


class Keywords:
    """Reads a text from the left, taking the longest word at each place."""

    def __init__(self, columns: Mapping[str, Iterable[int]], width: int) -> None:
        self._columns = {word: list(own) for word, own in columns.items()}
        self._width = width
        self._prefixes = {word[:stop] for word in columns for stop in range(1, len(word) + 1)}

    def find(self, normalised: Sequence[str]) -> NDArray[np.bool_]:
        """`(texts, width)`: the columns of the words in each text."""
        found = np.zeros((len(normalised), self._width), bool)
        for row, text in enumerate(normalised):
            start = 0
            while start < len(text):
                word = self._longest(text, start) if text[start] in self._prefixes else ""
                if word:
                    found[row, self._columns[word]] = True
                start += len(word) or 1
        return found

    def _longest(self, text: str, start: int) -> str:
        longest, stop = "", start + 1
        while stop <= len(text) and (piece := text[start:stop]) in self._prefixes:
            if piece in self._columns and not (_in_word(text, start) or _in_word(text, stop)):
                longest = piece
            stop += 1
        return longest


def _in_word(text: str, place: int) -> bool:
    """Whether Latin letters stand on both sides of a place, as around the app of happy."""
    return 0 < place < len(text) and "a" <= text[place - 1] <= "z" and "a" <= text[place] <= "z"
