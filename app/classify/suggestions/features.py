"""Texts as vectors whose dot products say how alike they are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from bushu.classify.presets.backbone import open_backbone
from bushu.classify.training.dense_features import lexicon_blocks
from bushu.classify.training.linear import presence_matrix, unit_idf
from bushu.datasets.text.characters import chunks
from bushu.datasets.text.ngrams import NgramIndex, frequent_ngrams
from bushu.datasets.text.normalise import normalise_all
from bushu.lexicon import BACKBONES

# A text's opening tells enough for choosing it, and bounds the cost.
CHARACTERS_READ = 200
_CHARACTERS_AT_ONCE = 40_000
# The variance of a block of the lexicon, and of one scalar, where the n-grams have 1.
_BLOCK_VARIANCE, _SCALAR_VARIANCE = 0.4, 0.08
_MIN_SPREAD = 0.3


def normalised_openings(texts: Sequence[str], lang: str) -> list[str]:
    openings = [text.strip()[:CHARACTERS_READ] for text in texts]
    if lang in BACKBONES:
        return open_backbone(lang).manifest.encoder.normalise(openings)
    return normalise_all(openings)


@dataclass(frozen=True)
class Features:
    """TF-IDF beside the lexicon's vectors, if the language has one. The mean row has length 1."""

    ngrams: sparse.csr_array
    dense: NDArray[np.float32]

    @classmethod
    def of(cls, normalised: Sequence[str], lang: str) -> "Features":
        presence = _presence(NgramIndex(frequent_ngrams(normalised)[0]), normalised)
        ngrams = (presence * unit_idf(presence, 2)).tocsr()
        ngrams.eliminate_zeros()
        blocks = [np.zeros((len(normalised), 0), np.float32)]
        if lang in BACKBONES:
            lexicon = open_backbone(lang).lexicon
            words = _presence(lexicon.index, normalised)
            blocks += map(_standardised, lexicon_blocks(lexicon, words))
        dense = np.hstack(blocks)
        scale = np.float32((1 + (dense**2).sum(axis=1).mean()) ** -0.5)
        return cls(ngrams * scale, dense * scale)

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, rows: NDArray[np.intp]) -> "Features":
        return Features(self.ngrams[rows], self.dense[rows])

    def kernel(self, other: "Features") -> NDArray[np.float32]:
        """`(rows, other's rows)`."""
        return (self.ngrams @ other.ngrams.T).toarray() + self.dense @ other.dense.T

    def kernel_times(self, other: "Features", weights: NDArray) -> NDArray:
        """`kernel(other) @ weights`, without the cost of that matrix."""
        return self.ngrams @ (other.ngrams.T @ weights) + self.dense @ (other.dense.T @ weights)

    def lengths(self) -> NDArray:
        return np.sqrt(self.ngrams.power(2).sum(axis=1) + (self.dense**2).sum(axis=1))


def _presence(index: NgramIndex, normalised: Sequence[str]) -> sparse.csr_array:
    """In parts, since looking up a character's n-grams takes 300 bytes."""
    parts = chunks(normalised, _CHARACTERS_AT_ONCE)
    return sparse.vstack([presence_matrix(index, normalised[part]) for part in parts], "csr")


def _standardised(block: NDArray) -> NDArray[np.float32]:
    variance = _BLOCK_VARIANCE if block.shape[1] > 1 else _SCALAR_VARIANCE
    spread = max(np.sqrt(block.var(axis=0).sum()), _MIN_SPREAD)
    return ((block - block.mean(axis=0)) * variance**0.5 / spread).astype(np.float32)
