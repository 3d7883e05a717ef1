"""Every paper's model by name, with how it reads text and how it is trained.

To add one, write a function from ids to logits and give it a line in `ARCHITECTURES`. This
module does not import Keras, so a wrong name is refused at once.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from bushu.datasets.encoder import Layout, Tokens
from bushu.datasets.errors import BushuError
from bushu.manifest import DEFAULT_MODEL


@dataclass(frozen=True)
class Architecture:
    # "module.function" within this package.
    function: str
    tokens: Tokens = "word"
    layout: Layout = "token"
    max_tokens: int = 500
    phrase_length: int = 1
    # A token in fewer training texts than this is unknown.
    min_count: int = 1
    max_vocabulary: int | None = None
    optimizer: str = "adam"
    learning_rate: float = 1e-3
    batch_size: int = 32

    @property
    def build(self) -> Callable[..., Any]:
        module, function = self.function.split(".")
        return getattr(import_module(f"bushu.models.{module}"), function)


def _family(module: str, **shared: Any) -> Callable[..., Architecture]:
    return lambda name, **own: replace(Architecture(f"{module}.{name}", **shared), **own)


_radical = _family("radical_paper", optimizer="rmsprop", batch_size=100)
_region = _family("region_paper", min_count=2, learning_rate=1e-4, batch_size=16)
_words = _family("comparators")
_bag = _family("comparators", phrase_length=5, max_vocabulary=500_000, learning_rate=5e-3)
_characters = _family("comparators", tokens="character", max_tokens=1024, learning_rate=3e-4)

ARCHITECTURES = {
    "radical": _radical("radical", layout="radicals"),
    "radical-highway": _radical("radical_highway", layout="radicals"),
    "char-cnn": _radical("char_cnn", layout="characters"),
    "word-lstm": _radical("word_lstm"),
    "hierarchical-attention": _radical("hierarchical_attention"),
    "fasttext": _radical("fasttext"),
    "region": _region("region"),
    "region-context-word": _region("region_context_word"),
    "region-multi": _region("region_multi"),
    "region-scalar": _region("region_scalar"),
    "window-pool": _region("window_pool"),
    "fasttext-bigram": _words("fasttext_bigram", phrase_length=2, learning_rate=3e-3),
    "ngrams": _bag("ngrams"),
    "ngrams-tfidf": _bag("ngrams_tfidf"),
    "char-convnet": _characters("char_convnet"),
    "char-crnn": _characters("char_crnn", learning_rate=2e-3),
    "vdcnn": _characters("vdcnn"),
    "d-lstm": _words("d_lstm"),
}


def check_model_name(name: str) -> str:
    names = [DEFAULT_MODEL, *ARCHITECTURES]
    if name.strip().lower() not in names:
        raise BushuError(f"Unknown model {name!r}. Choose one of: {', '.join(names)}.")
    return name.strip().lower()
