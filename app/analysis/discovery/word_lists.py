"""What is known of words before any file is read: synonyms, faults, and what is no topic."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import resources
from typing import Literal, NamedTuple, cast

import numpy as np

from bushu.analysis.codebook.rules import forms_of
from bushu.datasets.text.words import LONGEST_WORD, WordSplitter
from bushu.lexicon.vocabulary import FRAGMENT, NOUN, OTHER, vocabulary

Section = Literal[
    "things",
    "general",
    "products",
    "aspects",
    "properties",
    "faults",
    "verdicts",
    "filler",
    "names",
]
TOPIC_SECTIONS: tuple[Section, ...] = ("things", "general", "products", "faults")
_INFLECTED_SECTIONS: tuple[Section, ...] = ("properties", "faults", "verdicts")
# The splitter takes a listed word for one of this rank, unless it is commoner.
_LISTED_RANK = 4_000
# Of rarer words, only the nouns are worth their time.
_COMMON_WORDS = 90_000
_UNLISTED_RARITY = 21
DEGREES = (*"太很好超真挺巨偏略更较极最越就都", "有点", "非常", "特别", "比较")
_WITH_DEGREE = re.compile(f"(?:{'|'.join(DEGREES)}|过)?(.+?)(?:死了?|[了得的])?")
_HIRAGANA = re.compile("[ぁ-ゖ]")


class Group(NamedTuple):
    """One line of a list: the words for one thing, fault or property."""

    section: Section
    name: str
    words: tuple[str, ...]
    # These have other meanings too, so they count only in a file that has the group's other words.
    ambiguous: frozenset[str] = frozenset()
    # Each side names a group by one of its words.
    pairs: tuple[tuple[str, str], ...] = ()
    # The built-in topic that says the same. For a property, a word of the one that does.
    restates: str = ""
    # The built-in topic that it most likely belongs under, or the first word of such a thing.
    parent: str = ""
    # A property that is asked about, such as 什么时候.
    is_question: bool = False


class WordLists:
    def __init__(self, lang: str) -> None:
        self.lang, self.groups = lang, list(read_groups(lang))
        self._groups_of: dict[str, list[Group]] = {}
        for group in self.groups:
            for word in group.words:
                self._groups_of.setdefault(word, []).append(group)
        self._lemmas = {
            form: word
            for group in self.groups
            if group.section in _INFLECTED_SECTIONS
            for word in group.words
            for form in forms_of(word)
        } | {word: word for word in self._groups_of}
        self._vocabulary = vocabulary(lang)
        self._ranks = dict(self._dictionary())
        words = list(self._ranks)
        listed = [form for form in self._lemmas if len(form) <= LONGEST_WORD]
        self.splitter = WordSplitter([*words[:_LISTED_RANK], *listed, *words[_LISTED_RANK:]])

    def __contains__(self, word: str) -> bool:
        return word in self._groups_of

    def groups_of(self, word: str, *sections: Section) -> list[Group]:
        """In the order of `sections`."""
        groups = self._groups_of.get(word, ())
        return [group for section in sections for group in groups if group.section == section]

    def group(self, word: str, *sections: Section) -> Group:
        """The one that the word heads, or else the first that has it, or else the word alone."""
        groups = sorted(self.groups_of(word, *sections), key=lambda own: own.words[0] != word)
        return groups[0] if groups else Group(sections[0], "", (word,))

    def part_of_speech(self, word: str) -> int:
        rank = self._ranks.get(word)
        return OTHER if rank is None else int(self._vocabulary.parts_of_speech[rank])

    def is_known(self, word: str) -> bool:
        return word in self._ranks or word in self._groups_of

    def general_frequency(self, word: str) -> float:
        rank = self._ranks.get(word)
        return 0.5 ** (_UNLISTED_RARITY if rank is None else int(self._vocabulary.rarities[rank]))

    def lemma(self, token: str) -> str:
        """The listed word that a token is a form of: 慢 for 太慢, and 少ない for 少なかった."""
        if token in self._lemmas:
            return self._lemmas[token]
        if self.lang == "zh":
            bare = without_degree(token)
            is_form = self.groups_of(bare, "properties", "faults", "verdicts")
            # 偏差 is a word of its own. The dictionary takes 太差 for one too.
            is_noun = self.part_of_speech(token) == NOUN and token[0] not in "太很真最极较"
            return bare if is_form and not is_noun else token
        stem = token
        while len(stem) > 2 and _HIRAGANA.match(stem[-1]):
            if self.groups_of(
                lemma := self._lemmas.get(stem := stem[:-1], ""), *_INFLECTED_SECTIONS
            ):
                return lemma
        return token

    def _dictionary(self) -> Iterator[tuple[str, int]]:
        """Words and their ranks, less the phrases that would hide a listed word, as 速度慢 does."""
        words, listed = self._vocabulary.words, self._lemmas
        parts = self._vocabulary.parts_of_speech
        is_word = np.where(np.arange(len(parts)) < _COMMON_WORDS, parts != FRAGMENT, parts == NOUN)
        for rank in np.flatnonzero(is_word).tolist():
            word = words[rank]
            if (
                self.lang == "ja"
                or len(word) < 3
                or not (word[:2] in listed and word[2:] in listed)
            ):
                yield word, rank


word_lists = cache(WordLists)


def read_groups(lang: str) -> Iterator[Group]:
    folder, section = resources.files("bushu.analysis.discovery") / "data", ""
    for part in ("things", "faults", "ignored"):
        for line in (folder / f"{lang}-{part}.txt").read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                section = line.strip("[]")
            elif line and not line.startswith("#"):
                yield _group(section, line)


def _group(section: str, line: str) -> Group:
    heading, _, listed = line.rpartition(": ")
    heading, _, parent = heading.partition("<")
    name, _, restates = heading.partition("=")
    entries = list(dict.fromkeys(each.rstrip("?") for each in listed.split()))
    return Group(
        "properties" if section == "questions" else cast(Section, section),
        name,
        tuple(each for each in entries if "+" not in each),
        frozenset(each[:-1] for each in listed.split() if each.endswith("?")),
        tuple(each.partition("+")[::2] for each in entries if "+" in each),
        restates,
        parent,
        section == "questions",
    )


def without_degree(word: str) -> str:
    """慢 for 太慢 and for 慢死了."""
    return found[1] if (found := _WITH_DEGREE.fullmatch(word)) else word
