"""Telling the language of a set of texts, and splitting a text into words."""

import logging
import re
import shlex
import threading
import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from bushu.datasets.errors import BushuError, require
from bushu.datasets.radicals import HAN

LANGUAGES = ("zh", "ja", "en")

_KANA = re.compile("[ぁ-ゖァ-ヺ]")
_HAN = re.compile(f"[{HAN}]")
_LETTERS = re.compile(rf"[^\W\d_{HAN}ぁ-ゖァ-ヺー]+")
_PLAIN_WORD = re.compile(r"\w+(?:'\w+)*|\S")

# fugashi's tagger cannot be shared between threads, and its nodes go stale at the next parse.
_per_thread = threading.local()


def check_language(lang: str) -> str:
    if lang.lower() not in LANGUAGES:
        raise BushuError(f"Unknown language {lang!r}. Choose one of: {', '.join(LANGUAGES)}.")
    return lang.lower()


def detect_language(normalised: Sequence[str]) -> str:
    """`ja` or `zh` by the share of kana, and `en` for whatever is written in spaced words."""
    sample = "\n".join(text[:500] for text in normalised[:: max(1, len(normalised) // 2000)])
    kana, han, words = (len(kind.findall(sample)) for kind in (_KANA, _HAN, _LETTERS))
    if kana + han <= words / 4:
        return "en"
    return "ja" if kana > han / 10 else "zh"


def require_segmenter(lang: str) -> None:
    modules = {"zh": ["jieba"], "ja": ["fugashi", "unidic_lite"], "en": []}[lang]
    require("train", "Splitting text into words", *modules)


def split_words(normalised: str, lang: str) -> list[str]:
    if lang == "zh":
        words = _jieba().lcut(normalised)
    elif lang == "ja":
        words = [node.surface for node in _fugashi()(normalised)]
    else:
        words = _PLAIN_WORD.findall(normalised)
    return [word for word in words if not word.isspace()]


@cache
def _jieba() -> Any:
    require_segmenter("zh")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import jieba
    jieba.setLogLevel(logging.ERROR)
    # A tokenizer of our own is untouched by words that the program adds to jieba's shared one.
    return jieba.Tokenizer()


def _fugashi() -> Any:
    if not hasattr(_per_thread, "tagger"):
        require_segmenter("ja")
        import fugashi
        import unidic_lite

        # Named outright, since fugashi would prefer the full unidic where that is installed.
        folder = Path(unidic_lite.DICDIR)
        options = ["-r", str(folder / "mecabrc"), "-d", str(folder)]
        _per_thread.tagger = fugashi.GenericTagger(shlex.join(options))
    return _per_thread.tagger
