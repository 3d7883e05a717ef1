"""The one way from normalised texts to features: which n-grams they hold, and lexicon vectors.

Both are sums over a text's distinct n-grams, divided by the root of its length. So any linear
model of them folds into one table of n-gram scores. This module needs SciPy.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from bushu.datasets.text.characters import chunks
from bushu.datasets.text.ngrams import FIRST_ID, NgramIndex
from bushu.lexicon.vectors import Floats, Lexicon

# Looking up one character's n-grams takes 300 bytes.
_CHARACTERS_AT_ONCE = 40_000
_LEXICON_ROWS_AT_ONCE = 30_000
# Ordinary texts spread by about 1 in a block. Where the given texts hardly differ, scaling that
# up would let the block overrule all else on a new text.
_MIN_SPREAD = 0.3


def presence_matrix(
    index: NgramIndex, normalised: Sequence[str], ids: NDArray[np.int32] | None = None
) -> sparse.csr_array:
    """`(texts, n-grams)`: one over the root of a text's length, wherever it has an n-gram.

    `ids` are the index's `signed_ids_of` the texts, if those are at hand.
    """
    if ids is None:
        parts = [normalised[part] for part in chunks(normalised, _CHARACTERS_AT_ONCE)]
        rows = [presence_matrix(index, part, index.signed_ids_of(part)) for part in parts]
        return sparse.vstack(rows, "csr")
    lengths = np.fromiter(map(len, normalised), np.intp, len(normalised))
    first = ids >= FIRST_ID
    ends = np.append(0, np.cumsum(first.sum(axis=1, dtype=np.int32))).astype(np.int32)
    ends = ends[np.append(0, np.cumsum(lengths))]
    values = np.repeat((lengths.clip(1) ** -0.5).astype(np.float32), np.diff(ends))
    return sparse.csr_array((values, ids[first], ends), (len(lengths), len(index)))


def document_counts(presence: sparse.csr_array) -> NDArray[np.intp]:
    """How many of the texts hold each n-gram."""
    return np.bincount(presence.indices, minlength=presence.shape[1])


def is_frequent(documents: NDArray, min_count: int) -> NDArray[np.bool_]:
    """Which n-grams stand in so many texts. If none does, all of them."""
    frequent = documents > min_count - 0.5
    return frequent if frequent.any() else np.ones_like(frequent)


def idf(documents: NDArray, rows: int) -> NDArray:
    return np.log((1 + rows) / (1 + documents)) + 1


def unit_idf(presence: sparse.csr_array, min_count: int) -> Floats:
    """Inverse document frequencies, at the scale that gives the mean row a length of 1."""
    documents = document_counts(presence)
    weights = idf(documents, presence.shape[0]) * is_frequent(documents, min_count)
    length = np.sqrt(((presence.data * weights[presence.indices]) ** 2).sum() / presence.shape[0])
    return (weights / length).astype(np.float32)


def lexicon_blocks(lexicon: Lexicon, normalised: Sequence[str]) -> list[Floats]:
    """Each text's vectors. A narrow block's columns mean different things, and go singly."""
    presence, blocks = presence_matrix(lexicon.index, normalised), list[Floats]()
    documents = document_counts(presence)
    for block in lexicon.blocks.values():
        rows = np.flatnonzero(documents[block.ids])
        vectors = presence[:, block.ids[rows]] @ block.vectors(rows)
        blocks += [vectors] if block.width >= 8 else np.hsplit(vectors, block.width)
    return blocks


def spread(block: NDArray) -> float:
    """The root mean square distance of a block's rows from their mean."""
    return max(np.sqrt(block.var(axis=0).sum()), _MIN_SPREAD)


@dataclass(frozen=True)
class DenseFeatures:
    """`values` is `(vectors - means) * scales`, with the blocks of vectors side by side."""

    values: Floats
    means: Floats
    scales: Floats

    @classmethod
    def of(cls, blocks: Sequence[NDArray], variances: Sequence[float]) -> "DenseFeatures":
        """Each block centred, and scaled to its variance."""
        factors = np.sqrt(variances) / [spread(block) for block in blocks]
        means = np.concatenate([block.mean(axis=0) for block in blocks])
        scales = np.repeat(factors, [block.shape[1] for block in blocks]).astype(np.float32)
        return cls((np.hstack(blocks) - means) * scales, means, scales)

    def folded(self, lexicon: Lexicon, kernel: Floats) -> tuple[Floats, Floats]:
        """The scores of the lexicon's n-grams, and a bias, that give `values @ kernel`."""
        kernel = kernel * self.scales[:, None]
        scores, first = np.zeros((len(lexicon.index), kernel.shape[1]), np.float32), 0
        for block in lexicon.blocks.values():
            for start in range(0, len(block.ids), _LEXICON_ROWS_AT_ONCE):
                rows = slice(start, start + _LEXICON_ROWS_AT_ONCE)
                scores[block.ids[rows]] += block.vectors(rows) @ kernel[first : first + block.width]
            first += block.width
        return scores, -self.means @ kernel


@dataclass(frozen=True)
class Features:
    """TF-IDF beside lexicon vectors, so that a dot product says how alike two texts are."""

    ngrams: sparse.csr_array
    dense: Floats

    @classmethod
    def of(
        cls, presence: sparse.csr_array, weights: Floats, dense: DenseFeatures | None
    ) -> "Features":
        """`weights` are the n-grams', as from `unit_idf`."""
        ngrams = (presence * weights).tocsr()
        ngrams.eliminate_zeros()
        nothing = np.zeros((presence.shape[0], 0), np.float32)
        return cls(ngrams, nothing if dense is None else dense.values)

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, rows: NDArray[np.intp] | slice) -> "Features":
        return Features(self.ngrams[rows], self.dense[rows])

    def scaled(self, factors: NDArray | float) -> "Features":
        """By one factor, or by one for each row."""
        column = np.asarray(factors, np.float32).reshape(-1, 1)
        return Features((self.ngrams * column).tocsr(), self.dense * column)

    def kernel(self, other: "Features") -> Floats:
        """`(rows, other's rows)`."""
        return (self.ngrams @ other.ngrams.T).toarray() + self.dense @ other.dense.T

    def kernel_times(self, other: "Features", weights: NDArray) -> NDArray:
        """`kernel(other) @ weights`, without the cost of that matrix."""
        return self.ngrams @ (other.ngrams.T @ weights) + self.dense @ (other.dense.T @ weights)

    def lengths(self) -> NDArray:
        return np.sqrt(self.ngrams.power(2).sum(axis=1) + (self.dense**2).sum(axis=1))
