"""From the teachers' vectors for words to the blocks of a lexicon."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import teachers
import words as word_lists
from numpy.typing import NDArray

from bushu.datasets.text import ngrams
from bushu.datasets.text.characters import Characters
from bushu.lexicon.features import presence_matrix
from bushu.lexicon.vectors import Block, Lexicon

WIDTHS = {"zh": {"field": 64, "meaning": 48}, "ja": {"field": 96, "meaning": 48}}
# MiniLM knows little of rarer words.
MEANING_WORDS = {"zh": 50_000, "ja": 60_000}
# A word this common counts half (Arora et al., 2017), and so does a single character.
_HALF_WEIGHT_SHARE, _CHARACTER_WEIGHT = 1e-3, 0.5
_WHOLE_RUN = re.compile("[a-z0-9]+|[ァ-ヺー]{5,}")


def distil(lang: str, data: Path) -> tuple[list[str], Lexicon]:
    """The words, commonest first, and their lexicon."""
    if lang == "zh":
        shares = word_lists.chinese_words()
        words = list(shares)
        field = chinese_fields(words)
    else:
        shares, lemmas = word_lists.japanese_words(data)
        words = list(shares)
        field = _japanese_fields(words, lemmas)
    common = words[: MEANING_WORDS[lang]]
    meaning = centred(teachers.sentence_vectors(common), common)
    vectors = {"field": field, "meaning": meaning}
    return words, lexicon_of(shares, {n: reduced(v, WIDTHS[lang][n]) for n, v in vectors.items()})


def chinese_fields(words: Sequence[str]) -> NDArray:
    return np.hstack([centred(half, words) for half in np.hsplit(teachers.prompted(words), 2)])


def _japanese_fields(words: Sequence[str], lemmas: Mapping[str, str]) -> NDArray:
    keys, table = word_lists.chive()
    rows = {word_lists.normalise(key): row for key, row in reversed(keys.items())}
    found = np.array([rows.get(word, rows.get(lemmas.get(word, ""), -1)) for word in words])
    table = table / np.linalg.norm(table, axis=1, keepdims=True)
    return (table - table.mean(axis=0))[found] * (found >= 0)[:, None]


def centred(vectors: NDArray, words: Sequence[str]) -> NDArray:
    """Less the mean of the words of the same length and script, and at unit scale."""
    vectors = vectors.astype(np.float32)
    groups = np.array([0 if word.isascii() else min(len(word), 5) for word in words])
    for group in np.unique(groups):
        vectors[groups == group] -= vectors[groups == group].mean(axis=0)
    vectors /= np.sqrt(np.einsum("ij,ij->", vectors, vectors) / len(vectors))
    return vectors


def reduced(vectors: NDArray, width: int) -> NDArray:
    """The main components, half whitened. Lengths stay: a word with no clear field is short."""
    common = vectors[:60_000]
    variances, axes = np.linalg.eigh(common.T @ common)
    vectors = vectors @ (axes[:, -width:] / variances[-width:] ** 0.25)[:, ::-1]
    return vectors / np.sqrt((vectors**2).sum(axis=1).mean())


def lexicon_of(shares: Mapping[str, float], vectors: Mapping[str, NDArray]) -> Lexicon:
    """Each array has a row for each of the first words."""
    # A longer word goes by its first four characters, unless it is a run of one script.
    spellings = [word if _WHOLE_RUN.fullmatch(word) else word[:4] for word in shares]
    keys, firsts, places = np.unique(_hashes(spellings), return_index=True, return_inverse=True)
    index, ids = ngrams.NgramIndex(keys), places + ngrams.FIRST_ID
    frequency = np.fromiter(shares.values(), float)
    totals = np.bincount(ids, frequency, len(index))
    distinct = [spellings[at] for at in firsts]
    lengths = np.array([0] * ngrams.FIRST_ID + list(map(len, distinct)))
    weights = _HALF_WEIGHT_SHARE / (_HALF_WEIGHT_SHARE + totals)
    weights[lengths == 1] *= _CHARACTER_WEIGHT
    contains = presence_matrix(index, distinct) > 0

    blocks = {}
    for name, rows in vectors.items():
        count = len(rows)
        table = np.zeros((len(index), rows.shape[1]), np.float32)
        np.add.at(table, ids[:count], rows * frequency[:count, None])
        table *= (weights / np.bincount(ids[:count], frequency[:count], len(index)).clip(1e-12))[
            :, None
        ]
        kept = np.flatnonzero(table.any(axis=1))
        # Shortest first, each word takes back what is stored for the words inside it.
        stored = np.zeros_like(table)
        for length in np.unique(lengths[kept]):
            chosen = kept[lengths[kept] == length]
            table[chosen] -= contains[chosen - ngrams.FIRST_ID] @ stored
            stored[chosen] = Block.quantised(chosen, table[chosen]).vectors()
        blocks[name] = Block.quantised(kept, table[kept])
    return Lexicon(index, blocks, totals.astype(np.float32))


def _hashes(spellings: list[str]) -> NDArray[np.uint32]:
    characters = Characters.of(spellings)
    is_run = np.array([bool(_WHOLE_RUN.fullmatch(word)) for word in spellings])
    kinds = np.where(is_run, 4, characters.lengths - 1)
    offsets = np.where(is_run, characters.lengths - 1, characters.lengths > 1)
    return ngrams.hashes(characters)[kinds, characters.starts + offsets]
