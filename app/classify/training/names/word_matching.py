"""What a text's words have to do with the words of the names, by the lexicon.

A whole text's vector blurs the one word that gives its category away. So each word of a name is
compared with the word of the text that is most like it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from bushu.datasets.text.characters import LETTER, Characters
from bushu.lexicon.features import document_counts
from bushu.lexicon.vectors import Floats, Lexicon, word_splitter

_BLOCKS = ("field", "meaning")
# A word that is like no word of any name still counts as if it were this much like one.
_LEAST_RELEVANCE = 0.1


@dataclass(frozen=True)
class WordMatches:
    # `(texts, names)`. Zero is the mean text's match.
    scores: Floats
    # For each text, a unit vector made mostly of its words that are like some name's.
    vectors: Floats

    @classmethod
    def of(
        cls, normalised: Sequence[str], names: int, lexicon: Lexicon | None, lang: str
    ) -> "WordMatches":
        """The first texts are the names."""
        words, holds = _words(normalised, lang)
        name_words = np.unique(holds[:names].indices)
        if lexicon is None or not name_words.size:
            nothing = np.zeros((len(normalised), names), np.float32)
            return cls(nothing, nothing[:, :0])
        documents = document_counts(holds)
        rarity = np.log1p(len(normalised) / documents)
        vectors = np.hstack([_directions(lexicon.embed(words, [b]), documents) for b in _BLOCKS])
        likeness = (vectors @ vectors[name_words].T / len(_BLOCKS)).clip(0)

        best = np.zeros((len(normalised), len(name_words)), np.float32)
        for row, (start, stop) in enumerate(pairwise(holds.indptr)):
            best[row] = likeness[holds.indices[start:stop]].max(axis=0, initial=0) ** 2
        # A name's word counts for less if many texts hold it, or many names.
        in_name = holds[:names][:, name_words].toarray()
        weights = _unit(in_name * rarity[name_words] * np.log1p(names / in_name.sum(axis=0)))
        # This takes off what a match owes to words that the name has in common with others.
        overlap = np.linalg.inv(weights @ weights.T + np.eye(names, dtype=np.float32))
        scores = (best - best.mean(axis=0)) @ weights.T @ overlap

        relevance = (_LEAST_RELEVANCE + likeness.max(axis=1)) ** 2 * rarity
        sums = _unit(holds @ (vectors * relevance[:, None]))
        return cls(scores, _unit(sums - sums.mean(axis=0)))


def _words(normalised: Sequence[str], lang: str) -> tuple[list[str], sparse.csr_array]:
    """The distinct words, and `(texts, words)` with a 1 where a text holds one."""
    characters = Characters.of(normalised)
    starts = np.flatnonzero(word_splitter(lang).starts(characters))
    stops = np.append(starts[1:], len(characters.codes))
    is_word = characters.kinds[starts] >= LETTER
    starts, stops = starts[is_word], stops[is_word]
    text, ids = "".join(map(chr, characters.codes.tolist())), dict[str, int]()
    columns = [ids.setdefault(text[a:b], len(ids)) for a, b in zip(starts, stops, strict=True)]
    entries = np.ones(len(columns), bool), (characters.owners[starts], np.array(columns, np.intp))
    return list(ids), sparse.csr_array(entries, (len(normalised), len(ids))).astype(np.float32)


def _directions(vectors: Floats, documents: NDArray) -> Floats:
    return _unit(vectors - np.average(vectors, 0, np.sqrt(documents)))


def _unit(rows: NDArray) -> Floats:
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-6)).astype(np.float32)
