"""How near words are in meaning, by the bundled lexicon."""

import zipfile
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.discovery.word_lists import TOPIC_SECTIONS, word_lists
from bushu.core.archives import unzip_arrays
from bushu.lexicon import backbone_path
from bushu.lexicon.vectors import Floats, Lexicon

_BLOCKS = ("field", "meaning")
# Vectors hold whole numbers, whose sums are exact, so that every BLAS gives the same topics.
_LENGTH = 256
_NEIGHBOURS = 12


class Meanings:
    def __init__(self, lang: str) -> None:
        self._lists = word_lists(lang)
        parts = [f"{block}.{part}" for block in _BLOCKS for part in ("has_row", "steps", "scales")]
        with zipfile.ZipFile(backbone_path(lang)) as archive:
            arrays = unzip_arrays(archive, ["ngram_gaps", "shares", *parts])
        self._lexicon = Lexicon.from_arrays(arrays)

    def vectors(self, words: Sequence[str]) -> Floats:
        if not words:
            return np.zeros((0, self._listed[0].shape[1]), np.float32)
        blocks = [unit_rows(self._lexicon.embed(words, [name])) for name in _BLOCKS]
        return np.rint(_LENGTH * unit_rows(np.hstack(blocks))).astype(np.float32)

    def concreteness(self, vectors: Floats) -> NDArray[np.float64]:
        """From 0 to 1: how many of a word's nearest listed words name a topic."""
        listed, is_topic = self._listed
        near = cosines(vectors, listed)
        least = np.partition(near, -_NEIGHBOURS, axis=1)[:, -_NEIGHBOURS, None].copy()
        words, neighbours = np.nonzero(near >= least)
        votes = near[words, neighbours].clip(0.01).astype(np.float64) ** 3
        in_favour = np.bincount(words, votes * is_topic[neighbours], len(vectors))
        return in_favour / np.bincount(words, votes, len(vectors))

    @cached_property
    def _listed(self) -> tuple[Floats, NDArray[np.bool_]]:
        labels = {
            word: group.section in TOPIC_SECTIONS
            for group in self._lists.groups
            for word in group.words
            if len(word) > 1 and word not in group.ambiguous
        }
        return self.vectors(list(labels)), np.array(list(labels.values()))


meanings = cache(Meanings)


def cosines(rows: Floats, columns: Floats) -> Floats:
    return rows @ columns.T / np.float32(_LENGTH**2)


def unit_rows(vectors: NDArray) -> NDArray[np.float64]:
    lengths = np.sqrt((vectors.astype(np.float64) ** 2).sum(axis=1, keepdims=True))
    return vectors / lengths.clip(1e-9)
