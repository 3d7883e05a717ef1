"""The features of the rows that self-training works on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from bushu.classify.formats.weights import Floats
from bushu.classify.training.corpus import Corpus
from bushu.datasets.text.characters import Characters
from bushu.datasets.text.ngrams import NO_NGRAM, NgramIndex, hashes
from bushu.lexicon.features import (
    DenseFeatures,
    Features,
    lexicon_blocks,
    presence_matrix,
    unit_idf,
)

# A text's opening tells enough, and bounds the cost.
_CHARACTERS_READ = 200
# With few labels, n-grams longer than a pair only make a text look unlike all others. English
# needs its runs of four letters instead. These are places among the kinds of n-gram.
_SHORT_KINDS, _ENGLISH_KINDS, _WORD_KIND = [0, 1], [3], 4
# The variances of the lexicon's wide blocks and of each scalar, where the n-grams have 1.
_BLOCK_VARIANCES, _SCALAR_VARIANCE = (0.4, 0.15), 0.02
_KERNEL_ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class Sample:
    corpus: Corpus
    openings: list[str]
    index: NgramIndex
    presence: sparse.csr_array
    idf: Floats
    dense: DenseFeatures | None
    features: Features
    # The dot products of all rows' features.
    kernel: Floats

    @classmethod
    def of(cls, corpus: Corpus) -> "Sample":
        openings = [text[:_CHARACTERS_READ] for text in corpus.texts]
        index = _index_of(openings, corpus.encoder.lang)
        presence = presence_matrix(index, openings)
        idf, dense = unit_idf(presence, 1), None
        if corpus.backbone is not None:
            blocks = lexicon_blocks(corpus.backbone.lexicon, openings)
            variances = [*_BLOCK_VARIANCES, *[_SCALAR_VARIANCE] * len(blocks)][: len(blocks)]
            dense = DenseFeatures.of(blocks, variances)
        features = Features.of(presence, idf, dense)
        kernel = np.empty((len(openings), len(openings)), np.float32)
        for start in range(0, len(openings), _KERNEL_ROWS_AT_ONCE):
            rows = slice(start, start + _KERNEL_ROWS_AT_ONCE)
            kernel[rows] = features[rows].kernel(features)
        return cls(corpus, openings, index, presence, idf, dense, features, kernel)

    def cosines(self, rows: NDArray[np.intp]) -> Floats:
        """`(those rows, all rows)`."""
        lengths = np.sqrt(self.kernel.diagonal()).clip(1e-6)
        cosines = self.kernel[rows]
        cosines /= lengths
        cosines /= lengths[rows, None]
        return cosines


def _index_of(normalised: list[str], lang: str) -> NgramIndex:
    found = hashes(Characters.of(normalised))
    # A run of Han characters is one "word", and may be a whole message. One met once is not kept.
    words, counts = np.unique(found[_WORD_KIND], return_counts=True)
    keys = np.union1d(found[_ENGLISH_KINDS if lang == "en" else _SHORT_KINDS], words[counts > 1])
    return NgramIndex(keys[keys != NO_NGRAM])
