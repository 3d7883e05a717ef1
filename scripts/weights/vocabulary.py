"""Rebuild the parts of speech and general frequencies of a backbone's words.

    pip install ".[train]" spacy && pip install --no-deps ja-ginza
    python scripts/weights/vocabulary.py zh

Run it whenever a backbone is rebuilt. The parts of speech are those of jieba's dictionary and of
UniDic. A frequency follows by Zipf's law from a word's rank: in the Chinese backbone, or in chiVe.
"""

import argparse
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import sources
from words import chive

from bushu.core.archives import zip_arrays
from bushu.core.files import atomic_write
from bushu.datasets.text.normalise import normalise
from bushu.lexicon import BACKBONES
from bushu.lexicon.vectors import word_splitter
from bushu.lexicon.vocabulary import (
    ADJECTIVE,
    FRAGMENT,
    NAME,
    NOUN,
    OTHER,
    VERB,
    Vocabulary,
    vocabulary_path,
)

_JIEBA_TAGS = {
    **dict.fromkeys(["n", "ng", "vn", "j"], NOUN),
    **dict.fromkeys(["v", "vg", "vi"], VERB),
    **dict.fromkeys(["a", "ag", "an", "ad", "z"], ADJECTIVE),
    **dict.fromkeys(["nr", "nrt", "nrfg", "ns", "nt", "nz"], NAME),
}
_UNRANKED = 200_000


def chinese(words: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Each word's part of speech and rank."""
    lines = (sources.package("jieba") / "dict.txt").read_text(encoding="utf-8").splitlines()
    tags = {word: tag for word, _, tag in map(str.split, lines)}
    for rank, word in enumerate(words):
        yield _JIEBA_TAGS.get(tags[word], OTHER) if word in tags else FRAGMENT, rank


def japanese(words: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The backbone's own order will not do: a tourism survey raised its words there."""
    import fugashi

    tagger, ranks = fugashi.Tagger(), dict[str, int]()
    for rank, key in enumerate(chive()[0]):
        ranks.setdefault(normalise(key), rank)
    for word in words:
        nodes = tagger(word)
        lemma = (nodes[0].feature.lemma or word).partition("-")[0] if len(nodes) == 1 else word
        yield _unidic_part(nodes), min(ranks.get(each, _UNRANKED) for each in (word, lemma))


def _unidic_part(nodes: Sequence[Any]) -> int:
    tags = [node.feature for node in nodes]
    if any(node.is_unk or node.feature.pos2 == "固有名詞" for node in nodes):
        return NAME
    if tags[0].pos1 == "動詞":
        return VERB
    if tags[-1].pos1 in ("形容詞", "形状詞") or tags[-1].pos3 == "形状詞可能":
        return ADJECTIVE
    is_nominal = all(
        tag.pos2 in ("普通名詞", "名詞的") or tag.pos1 == "接頭辞" for tag in tags
    ) and tags[-1].pos3 not in ("副詞可能", "助数詞")
    return NOUN if is_nominal else OTHER


def build(lang: str) -> None:
    words = word_splitter(lang).words
    parts, ranks = np.array(list((chinese if lang == "zh" else japanese)(words))).T
    rarities = np.rint(np.log2((ranks + 10) / 0.08)).astype(np.uint8)
    built = Vocabulary(words, parts.astype(np.uint8), rarities)
    with atomic_write(vocabulary_path(lang)) as draft:
        draft.write_bytes(zip_arrays(built.to_arrays()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("lang", choices=BACKBONES)
    build(parser.parse_args().lang)
