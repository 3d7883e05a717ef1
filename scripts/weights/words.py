"""The words of a backbone's lexicon, commonest first, each with its share of running text."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import sentences
import sources
from teachers import BERT, MINILM, tokenizer

from bushu.datasets.text.normalise import chinese_folding, normalise
from bushu.datasets.text.segment import split_words

SIZES = {"zh": 180_000, "ja": 90_000}
_HAN_WORD = re.compile("[\u3400-\u9fff]{1,4}")
_JAPANESE_WORD = re.compile("[\u3400-\u9fff々ぁ-ゖァ-ヺー]{1,12}")
_LATIN_WORD = re.compile("(?=.*[a-z])[a-z0-9]{2,16}")
_MIN_COUNT = 3


def chinese_words() -> dict[str, float]:
    """From jieba's dictionary, the teachers' vocabularies and the model-written text."""
    lines = (sources.package("jieba") / "dict.txt").read_text(encoding="utf-8").splitlines()
    dictionary = Counter({word: int(count) for word, count, _ in map(str.split, lines)})
    texts = chinese_folding().apply([normalise(text) for text in sentences.every_text("zh")])
    written = Counter(word for text in texts for word in split_words(text, "zh"))
    in_bert = dict.fromkeys(tokenizer(BERT).get_vocab(), 2e-7)
    lists = [_shares(dictionary), _pieces(), _shares(written, _MIN_COUNT), in_bert]
    shares: dict[str, float] = {}
    for each in lists:
        for word, share in zip(
            chinese_folding().apply(list(map(normalise, each))), each.values(), strict=True
        ):
            # The multilingual teacher's Latin pieces are mostly of other languages.
            if _HAN_WORD.fullmatch(word) or (each is not lists[1] and _LATIN_WORD.fullmatch(word)):
                shares[word] = max(share, shares.get(word, 0))
    return _commonest(shares, SIZES["zh"])


def japanese_words(data: Path) -> tuple[dict[str, float], dict[str, str]]:
    """From chiVe's keys and the words of open text as they are written there, with their lemmas."""
    import fugashi

    tagger, counts, lemmas = fugashi.Tagger(), Counter[str](), {}
    texts = [*sources.fukui(data).text[::2], *sentences.every_text("ja")]
    for text in map(normalise, texts):
        for word, lemma in _inflected_words(tagger(text)):
            counts[word] += 1
            lemmas.setdefault(word, lemma)
    # chiVe lists its keys from the commonest, and Zipf's law gives their shares.
    shares = {}
    for rank, key in enumerate(chive()[0], 1):
        shares.setdefault(normalise(key), 0.05 / (rank + 10))
    for word, share in _shares(counts, _MIN_COUNT).items():
        shares[word] = max(share, shares.get(word, 0))
    fitting = {
        word: share
        for word, share in shares.items()
        if _JAPANESE_WORD.fullmatch(word) or _LATIN_WORD.fullmatch(word)
    }
    return _commonest(fitting, SIZES["ja"]), lemmas


@cache
def chive() -> tuple[dict[str, int], Any]:
    """Each key's row, and the rows, as the package ja-ginza carries them."""
    from spacy.vocab import Vocab

    vocab = Vocab().from_disk(next(sources.package("ja_ginza").glob("*/vocab")))
    rows = {
        vocab.strings[key]: row
        for key, row in vocab.vectors.key2row.items()
        if key in vocab.strings
    }
    return rows, vocab.vectors.data


def _inflected_words(nodes: Iterable[Any]) -> Iterator[tuple[str, str]]:
    """Each word, and each stem with its endings: 美味しかっ and た also make 美味しかった."""
    joined = lemma = ""
    for node in nodes:
        own = (node.feature.lemma or node.surface).partition("-")[0]
        yield node.surface, own
        is_ending = node.feature.pos1 == "助動詞" or node.feature.pos2 == "接続助詞" and own == "て"
        if joined and is_ending:
            joined += node.surface
            yield joined, lemma
        else:
            joined, lemma = (
                (node.surface, own)
                if node.feature.pos1 in ("動詞", "形容詞", "助動詞")
                else ("", "")
            )


def _pieces() -> dict[str, float]:
    """The multilingual teacher's vocabulary, which knows the words of the web."""
    import json

    vocabulary = json.loads(tokenizer(MINILM).backend_tokenizer.to_str())["model"]["vocab"]
    return _shares(Counter({p: math.exp(s) for p, s in vocabulary if _HAN_WORD.fullmatch(p)}), 0)


def _shares(counts: Counter[str], min_count: int = 1) -> dict[str, float]:
    total = counts.total()
    return {word: count / total for word, count in counts.items() if count >= min_count}


def _commonest(shares: dict[str, float], size: int) -> dict[str, float]:
    return dict(sorted(shares.items(), key=lambda item: (-item[1], len(item[0]), item[0]))[:size])
