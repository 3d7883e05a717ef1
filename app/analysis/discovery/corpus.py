"""A sample's clauses in one language, split into words."""

from functools import cached_property
from itertools import islice
from math import log
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.clauses.table import NEGATIVE, POSITIVE, Clauses
from bushu.analysis.codebook.rules import forms_of
from bushu.analysis.discovery.compounds import compound_starts, is_noun
from bushu.analysis.discovery.word_lists import TOPIC_SECTIONS, word_lists
from bushu.analysis.records.record import Records
from bushu.datasets.text.characters import GAP, SPACE, Characters, in_chunks

Indices = NDArray[np.int64]
NOTHING = np.zeros(0, np.int64)
FEWEST_TEXTS = 3
# A few stray texts are not worth loading their language's words for.
_LEAST_LANGUAGE_PROPORTION = 0.01
# Splitting takes about 100 bytes a character.
_CHARACTERS_AT_ONCE = 100_000
# Verdicts, properties and faults are 5 to 12 in 100 words of feedback, and up to 3 of news.
_OPINION_PROPORTION = 0.04
# This many of the commonest nouns are 2 to 7 in 100 words of feedback, and under 1 of social posts.
_LEADING_NOUNS, _LEADING_PROPORTION = 20, 0.014
# A word is wholly a file's own when it is this many times commoner than in general text.
_FULL_OVERUSE = 40


class Corpus:
    """Clauses are numbered among these alone. A token is one occurrence of a word.

    Attributes:
        text: The folded clauses end to end. A place is an index into it.
        words: The distinct words, where a listed word stands for all its forms.
        compounds: The words that were joined from pieces.
        starts, ends, word_of, clause_of: For each token.
        record_of, is_request, is_complaint, is_praise: For each clause. A request is a complaint.
    """

    def __init__(self, records: Records, clauses: Clauses, lang: str) -> None:
        self.lang, self.lists = lang, word_lists(lang)
        is_own = records.langs.equals(lang) & records.left_out.equals("")
        self.texts = int(is_own.sum())
        self.clause_indices = own = np.flatnonzero(is_own[clauses.record])
        self.record_of = clauses.record[own].astype(np.int64)
        self.is_request = clauses.is_request[own]
        self.is_complaint = (clauses.polarity[own] == NEGATIVE) | self.is_request
        self.is_praise = (clauses.polarity[own] == POSITIVE) & ~self.is_complaint
        folded = [clauses.folded[at] for at in own.tolist()] or [""]
        characters = Characters.of(folded)
        self.text = ("\n" * GAP).join(["", *folded, ""])
        self.clause_starts, self._codes = characters.starts, characters.codes
        split = map(self.lists.splitter.starts, in_chunks(folded, _CHARACTERS_AT_ONCE))
        bounds = np.flatnonzero(np.concatenate([[True] * GAP, *(each[GAP:] for each in split)]))
        is_token = characters.kinds[bounds[:-1]] != SPACE
        self.starts, self.ends = bounds[:-1][is_token], bounds[1:][is_token]
        self.numbers: dict[str, int] = {}
        self.word_of = self._numbered(self.starts, self.ends)
        self.compounds = self._join_compounds()
        self.words, self.clause_of = list(self.numbers), self.clause_at(self.starts)
        self._by_word = np.argsort(self.word_of, kind="stable")
        self._firsts = np.searchsorted(self.word_of[self._by_word], np.arange(len(self.words) + 1))
        self._places: dict[str, tuple[Indices, Indices]] = {}

    @cached_property
    def document_counts(self) -> Indices:
        """For each word, how many texts have it."""
        pairs = self.word_of[self._by_word] << 32 | self.record_of[self.clause_of[self._by_word]]
        return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] >> 32, minlength=len(self.words))

    @cached_property
    def is_feedback(self) -> bool:
        """Whether the texts are opinions on one subject, unlike news, reports or social posts."""
        lists, counts, total = self.lists, np.bincount(self.word_of), len(self.word_of)
        words = [(self.words[at], int(counts[at])) for at in np.argsort(-counts, kind="stable")]
        opinions = (n for w, n in words if lists.groups_of(w, "verdicts", "properties", "faults"))
        nouns = (
            count
            for word, count in words
            if lists.groups_of(word, *TOPIC_SECTIONS) or word not in lists and is_noun(lists, word)
        )
        # The commonest may be meant otherwise, or be what the news is about.
        return (
            sum(islice(opinions, 1, None)) >= _OPINION_PROPORTION * total
            and sum(islice(nouns, _LEADING_NOUNS)) >= _LEADING_PROPORTION * total
        )

    def count(self, word: str) -> int:
        return int(self.document_counts[self.numbers[word]]) if word in self.numbers else 0

    def keyness(self, word: str) -> float:
        """From 0 to 1: how far a word of the file is from being common everywhere."""
        expected = self.lists.general_frequency(word) * len(self.word_of)
        return min(max(log(len(self.tokens(word)) / expected) / log(_FULL_OVERUSE), 0), 1)

    def tokens(self, word: str) -> Indices:
        if (number := self.numbers.get(word)) is None:
            return NOTHING
        return self._by_word[self._firsts[number] : self._firsts[number + 1]]

    def clauses(self, word: str) -> Indices:
        """Those that have it as a word of its own."""
        return distinct(self.clause_of[self.tokens(word)])

    def spelling(self, token: int) -> str:
        return self.text[self.starts[token] : self.ends[token]]

    def text_count(self, clauses: Indices) -> int:
        """`clauses` are in order."""
        return len(distinct(self.record_of[clauses]))

    def clause_at(self, places: Indices) -> Indices:
        return np.searchsorted(self.clause_starts, places, "right") - 1

    def token_at(self, places: Indices) -> Indices:
        return np.searchsorted(self.starts, places, "right") - 1

    def places(self, term: str) -> tuple[Indices, Indices]:
        """Where a codebook would match it, inside other words too: the starts and the ends."""
        if term not in self._places:
            if term.isascii() and term.isalnum():
                self._places[term] = self.starts[self.tokens(term)], self.ends[self.tokens(term)]
            else:
                found = [(self._find(form), len(form)) for form in forms_of(term)]
                starts = np.concatenate([own for own, _ in found])
                ends = np.concatenate([own + length for own, length in found])
                order = np.argsort(starts, kind="stable")
                self._places[term] = starts[order], ends[order]
        return self._places[term]

    def matches(self, term: str) -> Indices:
        """The clauses of those places."""
        return distinct(self.clause_at(self.places(term)[0]))

    def _numbered(self, starts: Indices, ends: Indices) -> Indices:
        """The number of each span's word. A new word gains one."""
        spellings: dict[str, int] = {}
        spans = map(self.text.__getitem__, map(slice, starts.tolist(), ends.tolist()))
        spelt = [spellings.setdefault(each, len(spellings)) for each in spans]
        lemmas = map(self.lists.lemma, spellings)
        numbers = [self.numbers.setdefault(lemma, len(self.numbers)) for lemma in lemmas]
        return np.array(numbers, np.int64)[np.array(spelt, np.int64)]

    def _join_compounds(self) -> set[str]:
        firsts = compound_starts(
            self.lists,
            list(self.numbers),
            self.word_of,
            self.ends[:-1] == self.starts[1:],
            self.is_complaint[self.clause_at(self.starts)],
        )
        is_inner = np.zeros(len(self.starts), bool)
        is_inner[firsts + 1] = True
        self.starts, self.ends = self.starts[~is_inner], self.ends[~np.roll(is_inner, -1)]
        is_joined, self.word_of = np.roll(is_inner, -1)[~is_inner], self.word_of[~is_inner]
        self.word_of[is_joined] = self._numbered(self.starts[is_joined], self.ends[is_joined])
        words = list(self.numbers)
        return {words[number] for number in np.unique(self.word_of[is_joined])}

    def _find(self, form: str) -> Indices:
        order, keys = self._by_character
        key = np.uint16(ord(form[0]) % 2**16)
        places = order[keys.searchsorted(key) : keys.searchsorted(key, "right")]
        # No form holds the line feed that ends the text, so this stops before the end.
        for offset, character in enumerate(form):
            places = places[self._codes[places + offset] == ord(character)]
        return places

    @cached_property
    def _by_character(self) -> tuple[Indices, NDArray[np.uint16]]:
        # NumPy sorts 16 bits in linear time.
        keys = self._codes.astype(np.uint16)
        order = np.argsort(keys, kind="stable")
        return order, keys[order]


_CORPORA = WeakKeyDictionary[Clauses, list[Corpus]]()


def corpora(records: Records, clauses: Clauses) -> list[Corpus]:
    """One for each language. They are kept while the clauses are, since splitting costs most."""
    if clauses not in _CORPORA:
        is_read = records.left_out.equals("")
        is_read &= np.bincount(clauses.record, minlength=len(records)) > 0
        fewest = max(FEWEST_TEXTS, _LEAST_LANGUAGE_PROPORTION * is_read.sum())
        _CORPORA[clauses] = [
            Corpus(records, clauses, lang)
            for lang in sorted(records.langs.values)
            if (records.langs.equals(lang) & is_read).sum() >= fewest
        ]
    return _CORPORA[clauses]


def distinct(ordered: Indices) -> Indices:
    return ordered[np.append(True, ordered[1:] != ordered[:-1])] if len(ordered) else ordered


def union(parts: list[Indices]) -> Indices:
    return distinct(np.sort(np.concatenate([NOTHING, *parts])))


def is_among(items: Indices, ordered: Indices) -> NDArray[np.bool_]:
    if not len(ordered):
        return np.zeros(len(items), bool)
    return ordered.take(ordered.searchsorted(items), mode="clip") == items
