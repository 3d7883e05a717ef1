"""Telling the language of a set of texts, and splitting a text into words."""

import re
import shlex
import threading
import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, cast, get_args

from bushu.core.errors import BushuError, require
from bushu.datasets.text.normalise import normalise
from bushu.datasets.text.presets import Tokens
from bushu.datasets.text.radicals import HAN

_KANA = re.compile("[ぁ-ゖァ-ヺ]")
_HAN = re.compile(f"[{HAN}]")
_LETTERS = re.compile(rf"[^\W\d_{HAN}ぁ-ゖァ-ヺー]+")
_PLAIN_WORD = re.compile(r"\w+(?:'\w+)*|\S")

# fugashi's tagger cannot be shared between threads, and its nodes go stale at the next parse.
_per_thread = threading.local()


def check_tokens(tokens: str) -> Tokens:
    if tokens not in get_args(Tokens):
        raise BushuError("Unknown kind of token {kind!r}. Choose word or character.", kind=tokens)
    return cast(Tokens, tokens)


def detect_language(texts: Sequence[str]) -> str:
    """`ja` or `zh` by the share of kana, and `en` for whatever is written in spaced words."""
    sample = "\n".join(normalise(text[:500]) for text in texts[:: max(1, len(texts) // 2000)])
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
    # A tokenizer of our own is untouched by words that the program adds to jieba's shared one.
    tokenizer = jieba.Tokenizer()
    # Not `initialize`, which trusts any jieba.cache in the shared temporary folder.
    with tokenizer.get_dict_file() as dictionary:
        tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(dictionary)
    tokenizer.initialized = True
    return tokenizer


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
