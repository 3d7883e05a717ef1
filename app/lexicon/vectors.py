"""A backbone's lexicon: vectors for words and other n-grams, known by their hashes.

A text's vector is the sum over its distinct n-grams, over the root of its length. A word's row
takes back the rows of the shorter words inside it, so that sum is nearly the one over longest
matches, with no segmenter. And a linear head on it folds into a model's table of n-gram scores.
"""

import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from bushu.core.archives import from_gaps, to_gaps, unzip_arrays
from bushu.datasets.text.ngrams import NgramIndex
from bushu.datasets.text.words import WordSplitter
from bushu.lexicon import BACKBONES, backbone_path

Floats = NDArray[np.float32]
# A value is one of 15 steps, each this multiple of its row's root mean square.
_STEP, _LARGEST = 0.65, 7
_LEVELS_PER_DOUBLING = 8


@dataclass(frozen=True, eq=False)
class Block:
    """What one teacher knows. Row `i` is that of the n-gram `ids[i]`."""

    ids: NDArray[np.intp]
    steps: NDArray[np.int8]
    scales: Floats

    @classmethod
    def quantised(cls, ids: NDArray[np.intp], vectors: NDArray) -> "Block":
        sizes = np.maximum(
            _STEP * np.sqrt((vectors**2).mean(axis=1)), abs(vectors).max(1) / _LARGEST
        )
        if vectors.shape[1] < 8:
            # So few values cost little, and each matters.
            sizes = abs(vectors).max(axis=1) / _LARGEST
        scales = _from_levels(_to_levels(sizes))
        steps = np.rint(vectors / scales[:, None]).clip(-_LARGEST, _LARGEST)
        return cls(ids, steps.astype(np.int8), scales)

    @property
    def width(self) -> int:
        return self.steps.shape[1]

    def vectors(self, rows: NDArray | slice = slice(None)) -> Floats:
        return self.steps[rows] * self.scales[rows, None]


@dataclass(frozen=True, eq=False)
class Lexicon:
    index: NgramIndex
    blocks: Mapping[str, Block]
    # For each id, about how often a character of running text ends that n-gram.
    frequencies: Floats

    def to_arrays(self) -> dict[str, NDArray]:
        arrays: dict[str, NDArray] = {
            "ngram_gaps": to_gaps(self.index.keys),
            "shares": _to_levels(self.frequencies) // 8,
        }
        for name, block in self.blocks.items():
            nibbles = (block.steps + 8).astype(np.uint8)
            arrays |= {
                f"{name}.has_row": np.packbits(np.isin(np.arange(len(self.index)), block.ids)),
                f"{name}.steps": nibbles[:, ::2] << 4 | nibbles[:, 1::2],
                f"{name}.scales": _to_levels(block.scales),
            }
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> "Lexicon":
        blocks = {}
        for name in (key.removesuffix(".steps") for key in arrays if key.endswith(".steps")):
            packed = arrays[f"{name}.steps"]
            nibbles = np.stack([packed >> 4, packed & 15], axis=-1).reshape(len(packed), -1)
            ids = np.flatnonzero(np.unpackbits(arrays[f"{name}.has_row"]))
            blocks[name] = Block(
                ids, nibbles.view(np.int8) - 8, _from_levels(arrays[f"{name}.scales"])
            )
        index = NgramIndex(from_gaps(arrays["ngram_gaps"]))
        return cls(index, blocks, _from_levels(arrays["shares"] * 8 + 4))

    def embed(self, normalised: Sequence[str], names: Sequence[str]) -> Floats:
        """Each text's summed vector in those blocks. It is for short texts, such as words."""
        ids, lengths = self.index.signed_ids_of(normalised), list(map(len, normalised))
        owners = np.repeat(np.arange(len(lengths)), lengths)
        sums = []
        for block in map(self.blocks.__getitem__, names):
            rows = np.searchsorted(block.ids, ids).clip(max=len(block.ids) - 1)
            places, kinds = np.nonzero(block.ids[rows] == ids)
            sums.append(np.zeros((len(lengths), block.width), np.float32))
            np.add.at(sums[-1], owners[places], block.vectors(rows[places, kinds]))
        return np.hstack(sums)


@cache
def word_splitter(lang: str) -> WordSplitter:
    """By the words of a language's bundled lexicon. For any other language, by script alone."""
    if lang not in BACKBONES:
        return WordSplitter([])
    with zipfile.ZipFile(backbone_path(lang)) as archive:
        words = unzip_arrays(archive, ["words"])["words"]
    return WordSplitter(words.tobytes().decode().split("\n"))


def _to_levels(values: NDArray) -> NDArray[np.uint8]:
    """From 2 ** -24 to 2 ** 8, in a byte."""
    logs = np.log2(np.maximum(values, 2.0**-24)) + 24
    return np.rint(_LEVELS_PER_DOUBLING * logs).clip(0, 255).astype(np.uint8)


def _from_levels(levels: NDArray) -> Floats:
    return (2 ** (levels / _LEVELS_PER_DOUBLING - 24)).astype(np.float32)
