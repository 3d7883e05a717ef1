"""How each ready-made model reads text."""

from dataclasses import dataclass
from typing import Literal

from bushu.core.errors import BushuError
from bushu.core.messages import Listed
from bushu.datasets.text.normalise import MAX_CHARACTERS
from bushu.datasets.text.radicals import RadicalTable

Tokens = Literal["word", "character"]
Layout = Literal["token", "characters", "radicals", "components"]


@dataclass(frozen=True)
class EncoderPreset:
    tokens: Tokens = "word"
    layout: Layout = "token"
    max_tokens: int = 500
    phrase_length: int = 1
    # A rarer symbol is unknown.
    min_count: int = 1
    max_vocabulary: int | None = None
    has_ngrams: bool = False
    has_radicals: bool = False

    def radicals_from(self, table: RadicalTable) -> RadicalTable:
        return table if self.has_radicals else RadicalTable()


_WORDS = EncoderPreset()
_RADICALS = EncoderPreset(layout="radicals", has_radicals=True)
_REGIONS = EncoderPreset(min_count=2)
_PHRASES = EncoderPreset(phrase_length=5, max_vocabulary=500_000)
_CHARACTERS = EncoderPreset("character", max_tokens=1024)

ENCODERS = {
    "radical-region": EncoderPreset(
        "character", "components", MAX_CHARACTERS, min_count=3, has_ngrams=True, has_radicals=True
    ),
    "linear": EncoderPreset(
        "character", "components", MAX_CHARACTERS, max_vocabulary=0, has_ngrams=True
    ),
    "radical": _RADICALS,
    "radical-highway": _RADICALS,
    "char-cnn": EncoderPreset(layout="characters"),
    "word-lstm": _WORDS,
    "hierarchical-attention": _WORDS,
    "fasttext": _WORDS,
    "region": _REGIONS,
    "region-context-word": _REGIONS,
    "region-multi": _REGIONS,
    "region-scalar": _REGIONS,
    "window-pool": _REGIONS,
    "fasttext-bigram": EncoderPreset(phrase_length=2),
    "ngrams": _PHRASES,
    "ngrams-tfidf": _PHRASES,
    "char-convnet": _CHARACTERS,
    "char-crnn": _CHARACTERS,
    "vdcnn": _CHARACTERS,
    "d-lstm": _WORDS,
}


def check_model_name(name: str) -> str:
    key = str(name).strip().lower()
    if key not in ENCODERS:
        raise BushuError(
            "Unknown model {name!r}. Choose one of: {choices}.",
            name=name,
            choices=Listed(ENCODERS, len(ENCODERS)),
        )
    return key
