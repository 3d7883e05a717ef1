"""A lexicon's block of polarity: the n-gram scores of a few linear sentiment models."""

from collections.abc import Collection

import numpy as np
from corpora import Sources
from students import train_with

from bushu.classify.presets.backbone import Backbone
from bushu.datasets.text.ngrams import FIRST_ID, NgramIndex
from bushu.lexicon.features import presence_matrix
from bushu.lexicon.vectors import Block, Lexicon

_NGRAMS = 130_000
# Each view of polarity suits other texts, and a user's rows then weigh them.
_REAL, _WHOLE = ("snownlp", "economy_watchers"), ("posts", "reviews", "chained")
_WITH_NEUTRAL = ("written", "posts", "labelled clauses", "non-answers")


def with_polarity(backbone: Backbone, sources: Sources) -> Lexicon:
    def table(names: Collection[str], neutral: bool = False) -> tuple[np.ndarray, np.ndarray]:
        rows = [row for name in names for row in sources.get(name, ()) if neutral or row[1]]
        texts, labels = [t for t, _ in rows], [s == 0 if neutral else s > 0 for _, s in rows]
        scorer = train_with(backbone, texts, labels, model="linear").scorer
        scores = scorer.arrays()["ngram_scores"][FIRST_ID:]
        return scorer.manifest.encoder.ngrams.keys, scores[:, 1] - scores[:, 0]

    real = _REAL if set(_REAL) & set(sources) else ("fukui",)
    tables = [table(sources), table(real), table(_WHOLE), table(_WITH_NEUTRAL, neutral=True)]
    words = backbone.lexicon
    index = NgramIndex(np.unique(np.concatenate([words.index.keys, *(keys for keys, _ in tables)])))
    vectors = np.zeros((len(index), len(tables)), np.float32)
    for column, (keys, scores) in enumerate(tables):
        vectors[index.find(keys), column] = scores

    texts = backbone.manifest.encoder.normalise([t for rows in sources.values() for t, _ in rows])
    presence = presence_matrix(index, texts)
    vectors /= (presence @ vectors).std(axis=0)
    shares = np.bincount(presence.indices, minlength=len(index)) / sum(map(len, texts))
    of_words = index.find(words.index.keys)
    shares[of_words] = np.maximum(shares[of_words], words.frequencies[FIRST_ID:])
    importance = ((vectors**2).sum(axis=1) * shares)[FIRST_ID:]
    kept = np.sort(np.argsort(-importance, kind="stable")[:_NGRAMS])

    final = NgramIndex(np.union1d(words.index.keys, index.keys[kept]))
    blocks = {}
    for name, block in words.blocks.items():
        keys = words.index.keys[block.ids - FIRST_ID]
        # At this scale a text's vector is about 1 long, which suits a head of one's own.
        length = np.sqrt((presence[:, index.find(keys)] @ block.vectors()).var(axis=0).sum())
        blocks[name] = Block(
            final.find(keys), block.steps, block.scales / 2 ** np.round(np.log2(length))
        )
    blocks["polarity"] = Block.quantised(final.find(index.keys[kept]), vectors[kept + FIRST_ID])
    return Lexicon(final, blocks, np.pad(shares[index.find(final.keys)], (FIRST_ID, 0)))
