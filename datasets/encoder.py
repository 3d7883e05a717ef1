"""The one way from text to ids, shared by training, Keras prediction and the NumPy runtime."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from bushu.datasets.characters import Characters
from bushu.datasets.ngrams import FIRST_ID, UNKNOWN, NgramIndex
from bushu.datasets.normalise import MAX_CHARACTERS, ScriptFolding, normalise_all
from bushu.datasets.radicals import MAX_COMPONENTS, PARTS_PER_CHARACTER, RadicalTable, is_han
from bushu.datasets.segment import split_words
from bushu.datasets.tables import as_texts

WORD_LENGTH = 4
# Marks a symbol as a part, so that 木 inside 林 and 木 on its own have different ids.
COMPONENT_MARK = "+"

Tokens = Literal["word", "character"]
Layout = Literal["token", "characters", "radicals", "components"]


@dataclass(frozen=True, eq=False)
class TextEncoder:
    """Normalises a text, splits it into tokens and looks up their ids. It is plain data.

    Id 0 is padding, 1 is unknown, and `vocabulary[i]` has the id `i + 2`. The `layout` says
    which ids stand for a token:

    - `token`: one id;
    - `characters`: one for each of its first 4 characters;
    - `radicals`: 3 for each of its first 4 characters;
    - `components`: a character's own id, then up to 6 components'.
    """

    lang: str
    tokens: Tokens
    layout: Layout
    vocabulary: tuple[str, ...] = field(default=(), repr=False)
    max_tokens: int = MAX_CHARACTERS
    # Above 1, a text's tokens are followed by its runs of up to this many tokens.
    phrase_length: int = 1
    splitting: str = "leaves"
    radicals: RadicalTable = RadicalTable()
    folding: ScriptFolding = field(default=ScriptFolding(), repr=False)
    # Every character that training showed.
    alphabet: str = field(default="", repr=False)
    ngrams: NgramIndex | None = field(default=None, repr=False)

    @property
    def id_count(self) -> int:
        return FIRST_ID + len(self.vocabulary)

    @property
    def character_width(self) -> int:
        widths = {"radicals": PARTS_PER_CHARACTER, "components": 1 + MAX_COMPONENTS}
        return widths.get(self.layout, 1)

    @property
    def token_shape(self) -> tuple[int, ...]:
        """The shape of one token's ids."""
        if self.layout == "token":
            return ()
        return (self.character_width * (1 if self.layout == "components" else WORD_LENGTH),)

    def normalise(self, texts: Sequence[str]) -> list[str]:
        return self.folding.apply(normalise_all(texts))

    def split(self, normalised: str) -> Sequence[str]:
        """All of a text's words or characters, however many."""
        return split_words(normalised, self.lang) if self.tokens == "word" else normalised

    def kept(self, tokens: Sequence[str]) -> Sequence[str]:
        """The tokens that a model is given: those within the limit, and any phrases."""
        tokens = tokens[: self.max_tokens]
        if self.phrase_length == 1:
            return tokens
        return [
            " ".join(tokens[start : start + length])
            for length in range(1, self.phrase_length + 1)
            for start in range(len(tokens) - length + 1)
        ]

    def segment(self, normalised: str) -> Sequence[str]:
        return self.kept(self.split(normalised))

    def character_symbols(self, character: str) -> list[str]:
        """What a character is looked up as. A Han character that the table lacks is ""."""
        if self.layout == "components":
            parts = self.radicals.components(character)
            return [character, *(COMPONENT_MARK + part for part in parts)]
        if self.layout == "radicals" and is_han(character):
            known = character in self.radicals
            return list(self.radicals.split(character, self.splitting)) if known else [""]
        return [character]

    @cached_property
    def symbol_ids(self) -> dict[str, int]:
        return {symbol: number for number, symbol in enumerate(self.vocabulary, FIRST_ID)}

    def character_ids(self, codes: NDArray[np.integer]) -> NDArray[np.int32]:
        """`(characters, character_width)` for an array of code points."""
        ids = np.zeros((len(codes), self.character_width), np.int32)
        for row, code in zip(ids, codes.tolist(), strict=True):
            found = [self.symbol_ids.get(s, UNKNOWN) for s in self.character_symbols(chr(code))]
            if self.layout == "components":
                found[1:] = [number for number in found[1:] if number != UNKNOWN]
            row[: len(found)] = found
        return ids

    def inputs(self, segmented: Sequence[Sequence[str]], length: int) -> dict[str, NDArray]:
        """The model's input tensors for segmented texts, padded to `length` tokens."""
        flat = [token for tokens in segmented for token in tokens]
        ids = np.zeros((len(segmented), length, *self.token_shape), np.int32)
        lengths = np.array([len(tokens) for tokens in segmented])
        ids[np.arange(length) < lengths[:, None]] = self._token_ids(flat)
        if self.ngrams is None:
            return {"tokens": ids}
        characters = Characters.of(["".join(tokens) for tokens in segmented])
        ngram_ids = characters.padded(self.ngrams.signed_ids(characters), length)
        return {"tokens": ids, "ngrams": ngram_ids}

    def _token_ids(self, tokens: Sequence[str]) -> NDArray[np.int32]:
        if self.layout == "token":
            return np.array([self.symbol_ids.get(token, UNKNOWN) for token in tokens], np.int32)
        letters = self.token_shape[0] // self.character_width
        codes = np.array(tokens, dtype=f"<U{letters}").view("<u4")
        distinct, places = np.unique(codes, return_inverse=True)
        rows = self.character_ids(distinct) * (distinct != 0)[:, None]
        return rows[places].reshape(len(tokens), *self.token_shape)

    def encode(self, texts: Sequence[str]) -> dict[str, NDArray]:
        """The model's input tensors for raw texts, padded to the longest."""
        segmented = [self.segment(text) for text in self.normalise(as_texts(texts))]
        return self.inputs(segmented, max([1, *map(len, segmented)]))

    def to_config(self) -> dict[str, Any]:
        config = {entry.name: getattr(self, entry.name) for entry in fields(self)}
        if self.ngrams is not None:
            config["ngrams"] = base64.b64encode(self.ngrams.keys.astype("<u4").tobytes()).decode()
        folding = [self.folding.source, self.folding.target]
        return config | {"radicals": self.radicals.text, "folding": folding}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "TextEncoder":
        rebuilt: dict[str, Any] = {
            "vocabulary": tuple(config["vocabulary"]),
            "radicals": RadicalTable(config["radicals"]),
            "folding": ScriptFolding(*config["folding"]),
        }
        if config["ngrams"] is not None:
            keys = np.frombuffer(base64.b64decode(config["ngrams"]), "<u4")
            rebuilt["ngrams"] = NgramIndex(keys)
        return cls(**config | rebuilt)
