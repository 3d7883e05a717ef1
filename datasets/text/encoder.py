"""The one way from text to ids, shared by training, Keras prediction and the NumPy runtime."""

import base64
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from bushu.core.errors import BushuError, require
from bushu.core.files import StrPath, atomic_write
from bushu.core.languages import LANGUAGES, check_language
from bushu.core.values import as_strings
from bushu.datasets.text import vocabulary
from bushu.datasets.text.characters import Characters
from bushu.datasets.text.cleaning import Cleaning
from bushu.datasets.text.ngrams import FIRST_ID, UNKNOWN, NgramIndex, frequent_ngrams
from bushu.datasets.text.normalise import (
    MAX_CHARACTERS,
    ScriptFolding,
    are_plain,
    chinese_folding,
    code_points,
    is_cut,
    normalise,
    normalise_all,
    origins,
)
from bushu.datasets.text.presets import ENCODERS, EncoderPreset, Layout, Tokens, check_model_name
from bushu.datasets.text.radicals import (
    MAX_COMPONENTS,
    PARTS_PER_CHARACTER,
    SPLITTING_RULES,
    RadicalFiles,
    RadicalTable,
    check_splitting,
    is_han,
    load_table,
)
from bushu.datasets.text.segment import (
    check_tokens,
    detect_language,
    require_segmenter,
    split_words,
)

WORD_LENGTH = 4
# Marks a symbol as a part, so that 木 inside 林 and 木 on its own have different ids.
COMPONENT_MARK = "+"
_FILE_FORMAT = 1


@dataclass(frozen=True, eq=False)
class TextEncoder:
    """Normalises a text, splits it into tokens and looks up their ids. It is plain data.

    `TextEncoder.fit` makes one, and every classifier has its own as `encoder`.

    Id 0 is padding, 1 is unknown, and `vocabulary[i]` has the id `i + 2`. The `layout` says
    which ids stand for a token:

    - `token`: one id;
    - `characters`: one for each of its first 4 characters;
    - `radicals`: 3 for each of its first 4 characters;
    - `components`: a character's own id, then up to 6 components'.

    Example:
        >>> encoder = bushu.datasets.TextEncoder.fit(reviews.text, model="radical")
        >>> encoder.encode(["房间很干净"])["tokens"].shape
        (1, 3, 12)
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
    cleaning: Cleaning = field(default_factory=Cleaning, repr=False)

    @classmethod
    def fit(
        cls,
        texts: Iterable[Any],
        model: str = "radical-region",
        *,
        lang: str | None = None,
        tokens: str | None = None,
        radicals: RadicalFiles = None,
        splitting: str = "leaves",
    ) -> "TextEncoder":
        """Learn a vocabulary from texts, with no training.

        Args:
            texts: A list, Series or DataFrame.
            model: The ready-made model whose way of reading to take.
            lang: `zh`, `ja` or `en`. By default it is told from the texts.
            tokens: `word` or `character`, in place of that model's choice.
            radicals: CHISE or BabelStone files, in place of the bundled table.
            splitting: For the layout `radicals`, `leaves` or `fit`.

        Example:
            >>> bushu.datasets.TextEncoder.fit(["好吃", "好贵"], "char-crnn").vocabulary
            ('好', '吃', '贵')
        """
        preset, raw = ENCODERS[check_model_name(model)], as_strings(texts, "texts")
        if not any(map(str.strip, raw)):
            raise BushuError("An encoder learns from texts, and none was given.")
        lang = detect_language(raw) if lang is None else check_language(lang)
        blank = cls.blank(preset, lang, tokens, load_table(radicals), splitting)
        normalised = blank.normalise(raw)
        segmented = [blank.segment(text) for text in normalised]
        fitted = blank.with_vocabulary(segmented, preset.min_count, preset.max_vocabulary)
        return fitted.with_ngrams(frequent_ngrams(normalised)[0]) if preset.has_ngrams else fitted

    @classmethod
    def blank(
        cls,
        preset: EncoderPreset,
        lang: str,
        tokens: str | None,
        radicals: RadicalTable,
        splitting: str,
    ) -> "TextEncoder":
        """An encoder with no vocabulary yet."""
        chosen = check_tokens(tokens or preset.tokens)
        if chosen == "word" and preset.has_ngrams:
            raise BushuError("This model reads characters. For words, name another model.")
        if chosen == "word":
            require_segmenter(lang)
        return cls(
            lang,
            chosen,
            preset.layout,
            max_tokens=preset.max_tokens,
            phrase_length=preset.phrase_length,
            splitting=check_splitting(splitting),
            radicals=preset.radicals_from(radicals),
            folding=chinese_folding() if lang == "zh" else ScriptFolding(),
        )

    def with_vocabulary(
        self, segmented: Sequence[Sequence[str]], min_count: int = 1, max_size: int | None = None
    ) -> "TextEncoder":
        """A copy that also has the symbols met at least `min_count` times. Earlier ids stay.

        Whole tokens are counted once a text; characters and their parts each time they are met.
        """
        if self.layout == "token":
            tokens = counts = vocabulary.count_tokens(segmented)
        else:
            tokens = Counter(chain.from_iterable(segmented))
            counts = vocabulary.count_symbols(tokens, WORD_LENGTH, self.character_symbols)
        added = vocabulary.new_symbols(counts, self.symbol_ids, min_count)[:max_size]
        alphabet = "".join(sorted(set("".join(tokens)).union(self.alphabet)))
        return replace(self, vocabulary=(*self.vocabulary, *added), alphabet=alphabet)

    def with_ngrams(self, keys: NDArray[np.uint32]) -> "TextEncoder":
        """A copy that also has the n-grams with these sorted hashes."""
        known = keys[:0] if self.ngrams is None else self.ngrams.keys
        return replace(self, ngrams=NgramIndex(np.union1d(keys, known)))

    @property
    def id_count(self) -> int:
        """The number of ids, for an embedding's `input_dim`."""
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
        return self.clean(self.folding.apply(normalise_all(texts)))

    def clean(self, folded: list[str]) -> list[str]:
        return list(map(self.cleaning.apply, folded)) if self.cleaning else folded

    def are_cut(self, texts: Sequence[str]) -> NDArray[np.bool_]:
        return np.fromiter(map(is_cut, texts), bool, len(texts))

    def are_aligned(self, texts: Sequence[str], normalised: Sequence[str]) -> list[bool]:
        """Whether each character of a normalised text stands where its original does."""
        same_length = [len(a) == len(b) for a, b in zip(texts, normalised, strict=True)]
        return (are_plain(texts) & same_length).tolist()

    @cached_property
    def alphabet_mask(self) -> NDArray[np.bool_]:
        """By code point, whether training showed a character."""
        mask = np.zeros(0x110000, dtype=bool)
        mask[code_points(self.alphabet)] = True
        return mask

    def origins(self, text: str) -> list[tuple[int, int]]:
        """For each character of the normalised text, the span of `text` that it came from."""
        spans = origins(text)
        if not self.cleaning:
            return spans
        return self.cleaning.origins(self.folding.apply([normalise(text)])[0], spans)

    def split(self, normalised: str) -> Sequence[str]:
        """All of a text's words or characters, however many."""
        return split_words(normalised, self.lang) if self.tokens == "word" else normalised

    def model_tokens(self, tokens: Sequence[str]) -> Sequence[str]:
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
        """The tokens of one normalised text, as a model is given them."""
        return self.model_tokens(self.split(normalised))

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
        """Each symbol of the vocabulary, with its id."""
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
        """The model's input arrays for raw texts, padded to the longest.

        Returns:
            `tokens` of the shape `(texts, length, *token_shape)`. The default model's encoder
            adds `ngrams`, of `(texts, length, 6)`.
        """
        segmented = [self.segment(text) for text in self.normalise(as_strings(texts, "texts"))]
        return self.inputs(segmented, max([1, *map(len, segmented)]))

    def dataset(
        self, texts: Iterable[Any], targets: Any = None, batch_size: int = 32, *, seed: int = 0
    ) -> Any:
        """A `tf.data.Dataset` for `model.fit` or `model.predict`, on any Keras backend.

        Args:
            texts: A list, Series or DataFrame.
            targets: Numbers with a row for each text, such as class ids.
            batch_size: The most texts in a batch.
            seed: Seeds the shuffling.

        Returns:
            With targets, `(inputs, targets)` in batches of like length, shuffled anew for each
            epoch. Without, the inputs alone, in the order of the texts.

        Example:
            >>> encoder = bushu.datasets.TextEncoder.fit(reviews.text, model="radical")
            >>> batches = encoder.dataset(reviews.text, reviews.label == "positive")
            >>> inputs, targets = next(iter(batches))
            >>> inputs["tokens"].shape[-1], targets.dtype.name
            (12, 'int32')
        """
        require("train", "A tf.data pipeline", "tensorflow")
        from bushu.datasets.text.pipeline import dataset_of

        normalised = self.normalise(as_strings(texts, "texts"))
        segmented = [self.segment(text) for text in normalised]
        ngram_ids = None if self.ngrams is None else self.ngrams.signed_ids_of(normalised)
        return dataset_of(self, segmented, ngram_ids, targets, batch_size, seed)

    def save(self, path: StrPath) -> None:
        """Write the encoder as one JSON file, which `TextEncoder.load` opens."""
        content = {"bushu_encoder": _FILE_FORMAT, **self.to_config()}
        with atomic_write(path) as draft:
            draft.write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, path: StrPath) -> "TextEncoder":
        """Open a file that `save` wrote.

        Example:
            >>> bushu.datasets.TextEncoder.fit(["好吃"], "char-crnn").save("encoder.json")
            >>> bushu.datasets.TextEncoder.load("encoder.json").vocabulary
            ('吃', '好')
        """
        try:
            config = json.loads(Path(path).read_bytes())
            if config.pop("bushu_encoder") <= _FILE_FORMAT:
                return cls.from_config(config)
        except OSError as error:
            raise BushuError(
                "Cannot read {path}: {reason}.", path=path, reason=error.strerror
            ) from error
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise BushuError("{path} is not a saved encoder, or is damaged.", path=path) from error
        raise BushuError("A newer bushu wrote {path}. Upgrade bushu to open it.", path=path)

    def to_config(self) -> dict[str, Any]:
        config = {entry.name: getattr(self, entry.name) for entry in fields(self)}
        if self.ngrams is not None:
            config["ngrams"] = base64.b64encode(self.ngrams.keys.astype("<u4").tobytes()).decode()
        folding = [self.folding.source, self.folding.target]
        return config | {
            "radicals": self.radicals.text,
            "folding": folding,
            "cleaning": self.cleaning.to_config(),
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "TextEncoder":
        """Raises `ValueError` or `TypeError` for a config that `to_config` cannot have given."""
        rebuilt: dict[str, Any] = {
            "vocabulary": tuple(config["vocabulary"]),
            "radicals": RadicalTable(config["radicals"]),
            "folding": ScriptFolding(*config["folding"]),
        }
        if "cleaning" in config:
            cleaning = config["cleaning"]
            rebuilt["cleaning"] = Cleaning(tuple(cleaning["patterns"]), dict(cleaning["codes"]))
        if config["ngrams"] is not None:
            keys = np.frombuffer(base64.b64decode(config["ngrams"]), "<u4")
            rebuilt["ngrams"] = NgramIndex(keys)
        encoder = cls(**config | rebuilt)
        if not encoder._is_valid() or not isinstance(config["vocabulary"], list | tuple):
            raise ValueError("a field of the encoder has the wrong type or value")
        return encoder

    def _is_valid(self) -> bool:
        source, target = self.folding.source, self.folding.target
        strings = (*self.vocabulary, self.radicals.text, self.alphabet, source, target)
        return (
            all(isinstance(each, str) for each in strings)
            and all(type(n) is int and n > 0 for n in (self.max_tokens, self.phrase_length))
            and len(source) == len(target)
            and min(source + target, default="!") > " "
            and self.lang in LANGUAGES
            and self.tokens in get_args(Tokens)
            and self.layout in get_args(Layout)
            and self.splitting in SPLITTING_RULES
        )

    def __reduce__(self) -> tuple[Any, tuple[dict[str, Any]]]:
        return encoder_from_config, (self.to_config(),)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Pickles of the first release hold the fields, beside caches that are stale now."""
        state = {"cleaning": Cleaning()} | state
        vars(self).update({entry.name: state[entry.name] for entry in fields(self)})


def encoder_from_config(config: dict[str, Any]) -> TextEncoder:
    """Pickles name this function: never move it."""
    return TextEncoder.from_config(config)
