"""What the teachers make of words and texts. Their work is cached, so a build resumes."""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pooch
from numpy.typing import NDArray

from bushu.classify.training.teachers.cache import cached_vectors

BERT = "google-bert/bert-base-chinese"
MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CACHE = Path(pooch.os_cache("bushu")) / "build"
# Asked which channel a word belongs to, BERT tells its field far better than when it
# reads the word alone.
PROMPT = "{}_[MASK][MASK]频道"
_WORD_LAYER = 10


@cache
def tokenizer(name: str) -> Any:
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(name)


@cache
def _model(name: str) -> Any:
    import torch
    from transformers import AutoModel

    # Three times as quick where the processor has it, and far slower where it has not.
    has_bfloat16 = torch.cpu._is_avx512_bf16_supported()
    return AutoModel.from_pretrained(name).eval().to(torch.bfloat16 if has_bfloat16 else None)


def states(name: str, texts: Sequence[str], layers: Sequence[int]) -> tuple[Any, list[NDArray]]:
    """The tokens, and the states `(texts, tokens, width)` of those layers."""
    import torch

    tokens = tokenizer(name)(list(texts), padding=True, truncation=True, return_tensors="pt")
    with torch.inference_mode():
        found = _model(name)(**tokens, output_hidden_states=True).hidden_states
    return tokens, [found[layer].float().numpy() for layer in layers]


def prompted(words: Sequence[str]) -> NDArray:
    """BERT's state at the prompt's masks, beside its mean state over the word."""
    before, after = (len(tokenizer(BERT).tokenize(part)) + 1 for part in PROMPT.split("{}"))

    def compute(batch: list[str]) -> NDArray:
        texts = [PROMPT.format(f" {word} ") for word in batch]
        tokens, (middle, last) = states(BERT, texts, (_WORD_LAYER, -1))
        ids, places = tokens.input_ids.numpy(), np.arange(tokens.input_ids.shape[1])
        stops = tokens.attention_mask.numpy().sum(axis=1, keepdims=True) - after
        at_masks = _mean(last, ids == tokenizer(BERT).mask_token_id)
        return np.hstack([at_masks, _mean(middle, (places >= before) & (places < stops))])

    return _cached(f"{BERT} {PROMPT}", words, compute)


def sentence_vectors(texts: Sequence[str]) -> NDArray:
    def compute(batch: list[str]) -> NDArray:
        tokens, (last,) = states(MINILM, batch, [-1])
        return _mean(last, tokens.attention_mask.numpy())

    return _cached(MINILM, texts, compute)


def character_states(pieces: Sequence[str], length: int, width: int) -> NDArray:
    """`(pieces, length, width)`: the main components of MiniLM's state at each character."""

    def by_character(batch: Sequence[str]) -> NDArray:
        tokens, (last,) = states(MINILM, batch, [-1])
        places = np.zeros((len(batch), length), int)
        for row, encoding in zip(places, tokens.encodings, strict=True):
            for token, (start, stop) in enumerate(encoding.offsets):
                row[start:stop] = token
        return np.take_along_axis(last, places[..., None], axis=1)

    # A fixed text gives the axes, so that the cache holds whichever pieces are asked for.
    lines = (Path(__file__).parent / "written").glob("*-phrases.tsv")
    sample = [
        line[2:][:length] for f in sorted(lines) for line in f.read_text("utf-8").split("\n")[:-1:2]
    ]
    found = by_character(sample)[np.arange(length) < np.array([[len(text)] for text in sample])]
    mean, (variances, axes) = found.mean(axis=0), np.linalg.eigh(np.cov(found.T))
    projection = axes[:, -width:] / variances[-width:].mean() ** 0.5

    def compute(batch: list[str]) -> NDArray:
        return ((by_character(batch) - mean) @ projection).reshape(len(batch), -1)

    return _cached(f"{MINILM} {length} {width}", pieces, compute).reshape(-1, length, width)


def _mean(vectors: NDArray, chosen: NDArray) -> NDArray:
    return (vectors * chosen[..., None]).sum(axis=1) / chosen.sum(axis=1, keepdims=True).clip(1)


def _cached(teacher: str, texts: Sequence[str], compute: Callable[[list[str]], NDArray]) -> NDArray:
    def progress(share: float) -> None:
        print(f"\r{teacher}: {share:.0%}", end="", file=sys.stderr)

    return cached_vectors(CACHE, teacher, texts, compute, progress)
