"""How well each text's words match the words of each name, by the lexicon.

A whole text's vector blurs the one word that gives its category away. So each word of a name is
compared with the word of the text that is most like it.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

from bushu.datasets.text.characters import LETTER, Characters
from bushu.lexicon.features import document_counts
from bushu.lexicon.vectors import Floats, Lexicon, word_splitter

_BLOCKS = ("field", "meaning")


def word_matches(normalised: Sequence[str], names: int, lexicon: Lexicon, lang: str) -> Floats:
    """`(texts, names)`, where the first texts are the names. Zero is the mean text's match."""
    words, holds = _words(normalised, lang)
    documents = document_counts(holds)
    name_words = np.unique(holds[:names].indices)
    if not name_words.size:
        return np.zeros((len(normalised), names), np.float32)
    vectors = np.hstack([_directions(lexicon.embed(words, [b]), documents) for b in _BLOCKS])
    likeness = (vectors @ vectors[name_words].T / len(_BLOCKS)).clip(0) ** 2
    best = np.zeros((len(normalised), len(name_words)), np.float32)
    for row, (start, stop) in enumerate(pairwise(holds.indptr)):
        best[row] = likeness[holds.indices[start:stop]].max(axis=0, initial=0)

    # A word counts for less if many texts hold it, or many names.
    in_name = holds[:names][:, name_words].toarray() > 0
    weights = in_name * np.log1p(len(normalised) / documents[name_words])
    weights *= np.log1p(names / in_name.sum(axis=0))
    matches = (best - best.mean(axis=0)) @ _unit(weights).T
    # This takes off what a match owes to words that the name has in common with other names.
    overlap = np.linalg.inv(_unit(weights) @ _unit(weights).T + np.eye(names))
    return (matches @ overlap).astype(np.float32)


def _words(normalised: Sequence[str], lang: str) -> tuple[list[str], sparse.csr_array]:
    """The distinct words, and `(texts, words)` with an entry where a text holds one."""
    characters = Characters.of(normalised)
    starts = np.flatnonzero(word_splitter(lang).starts(characters))
    stops = np.append(starts[1:], len(characters.codes))
    is_word = characters.kinds[starts] >= LETTER
    starts, stops = starts[is_word], stops[is_word]
    text, ids = "".join(map(chr, characters.codes.tolist())), dict[str, int]()
    columns = [ids.setdefault(text[a:b], len(ids)) for a, b in zip(starts, stops, strict=True)]
    entries = np.ones(len(columns), np.float32), (characters.owners[starts], columns)
    return list(ids), sparse.csr_array(entries, (len(normalised), len(ids)))


def _directions(vectors: Floats, documents: np.ndarray) -> Floats:
    return _unit(vectors - np.average(vectors, 0, np.sqrt(documents))).astype(np.float32)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-6)
