"""The part of speech and the general frequency of each word of a bundled lexicon."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from bushu.core.archives import unzip_arrays
from bushu.lexicon import backbone_path
from bushu.lexicon.vectors import word_splitter

# `NAME` is a proper noun, and Japanese nouns that take する are nouns. A `FRAGMENT` is in no
# dictionary: the lexicon has it from a teacher's tokenizer, as with 的价格.
OTHER, NOUN, VERB, ADJECTIVE, NAME, FRAGMENT = range(6)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The words are folded, and come in the order that a `WordSplitter` wants."""

    words: Sequence[str]
    parts_of_speech: NDArray[np.uint8]
    # A word is about one in `2 ** rarity` of the words of general text.
    rarities: NDArray[np.uint8]

    def to_arrays(self) -> dict[str, NDArray]:
        """The words themselves are the backbone's, and only their checksum is stored."""
        return {
            "checksum": np.array(_checksum(self.words), np.uint32),
            "parts_of_speech": self.parts_of_speech,
            "rarities": self.rarities,
        }


def vocabulary_path(lang: str) -> Path:
    return backbone_path(lang).with_name(f"{lang}-vocabulary.npz")


@cache
def vocabulary(lang: str) -> Vocabulary:
    words = word_splitter(lang).words
    with zipfile.ZipFile(vocabulary_path(lang)) as archive:
        arrays = unzip_arrays(archive)
    if arrays["checksum"] != _checksum(words):
        raise RuntimeError("The backbone's words have changed. Run scripts/weights/vocabulary.py.")
    return Vocabulary(words, arrays["parts_of_speech"], arrays["rarities"])


def _checksum(words: Sequence[str]) -> int:
    return crc32("\n".join(words).encode())
