"""Do radicals help a backbone read rare and unlisted words?

The radical paper's word encoder learns the lexicon's vectors of the commonest Chinese words, and
is tested on rarer ones. Its rivals have the same number of weights. Run it again to resume.
"""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from common import RESULTS, Record, accuracy, mean, parser, print_markdown, read_part
from few_labels import DRAWS, drawn
from numpy.typing import NDArray
from scipy import sparse
from sklearn.svm import LinearSVC

from bushu.classify.backend import seeded, start_training
from bushu.classify.presets.backbone import open_backbone
from bushu.classify.training.baseline import tfidf
from bushu.datasets.text.encoder import TextEncoder
from bushu.datasets.text.radicals import RadicalTable, bundled_table, is_han
from bushu.datasets.text.words import WordSplitter
from bushu.lexicon.vectors import word_splitter

LISTED, WEIGHTS, SEEDS = 50_000, 400_000, range(2)
ENCODERS = ("radicals", "shuffled radicals", "characters")
TABLES = ("listed parts", "whole lexicon")


@dataclass(frozen=True)
class Shuffled(RadicalTable):
    """Each character has the parts of another."""

    stand_ins: dict[str, str] = field(default_factory=dict, repr=False)

    def split(self, character: str, rule: str = "leaves") -> str:
        return super().split(self.stand_ins.get(character, character), rule)


def encoded(kind: str, words: list[str], vectors: NDArray, seed: int) -> NDArray:
    """Every word's vector, from an encoder that learnt the listed ones."""
    start_training()
    import keras

    from bushu.layers import HighwayLayer, RadicalEmbedding, StridedCharConv

    han = sorted(filter(is_han, set("".join(words))))
    stand_ins = dict(zip(han, np.random.default_rng(seed).permutation(han).tolist(), strict=True))
    table = Shuffled(bundled_table().text, stand_ins if kind == "shuffled radicals" else {})
    encoder = TextEncoder("zh", "word", "characters" if kind == "characters" else "radicals")
    encoder = replace(encoder, radicals=table, splitting="fit").with_vocabulary([words[:LISTED]])
    ids, step = encoder.inputs([words], len(words))["tokens"][0], encoder.character_width

    def build(width: int) -> keras.Model:
        parts = keras.Input(ids.shape[1:], dtype="int32")
        x = RadicalEmbedding(encoder.id_count, width, embeddings_initializer="random_normal")(parts)
        x = StridedCharConv((step, 2 * step, 3 * step), (step,) * 3, (128, 96, 32))(x)
        return keras.Model(parts, keras.layers.Dense(vectors.shape[1])(HighwayLayer()(x)))

    with seeded(seed):
        fixed, by_width = build(1).count_params(), build(2).count_params() - build(1).count_params()
        model = build(1 + round((WEIGHTS - fixed) / by_width))
        rate = keras.optimizers.schedules.CosineDecay(4e-3, 10 * LISTED // 256)
        model.compile(keras.optimizers.AdamW(rate, 0.05), "mse")
        model.fit(ids[:LISTED], vectors[:LISTED], batch_size=256, epochs=10, verbose=0)
    return model.predict(ids, batch_size=2048, verbose=0)


def from_listed_parts(words: list[str], vectors: NDArray) -> NDArray:
    """What a lexicon does with an unlisted word: it sums the listed words inside it."""
    splitter, rows = WordSplitter(words[:LISTED]), {w: at for at, w in enumerate(words[:LISTED])}
    parts = " ".join(splitter.split(",".join(words))).split(" , ")
    return np.array(
        [vectors[[rows[p] for p in each.split() if p in rows]].sum(axis=0) for each in parts]
    )


def headline_accuracy(data: Path, words: list[str], vectors: NDArray) -> float:
    """On thucnews with 300 labels: an SVM on TF-IDF and the sum of the words' vectors."""
    encoder, rows = open_backbone("zh").manifest.encoder, {w: at for at, w in enumerate(words)}

    def summed(texts: list[str]) -> NDArray:
        split = " ".join(word_splitter("zh").split("\t".join(encoder.normalise(texts)))).split("\t")
        sums = np.array(
            [vectors[[rows[w] for w in each.split() if w in rows]].sum(0) for each in split]
        )
        return 0.7 * sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-6)

    pool, test, scores = (
        read_part(data, "thucnews", "train"),
        read_part(data, "thucnews", "test"),
        [],
    )
    test_sums = summed(test.texts)
    for labelled, _ in (drawn(pool, 300, draw) for draw in DRAWS):
        ngrams = tfidf(1).fit(labelled.texts)
        training = sparse.hstack([ngrams.transform(labelled.texts), summed(labelled.texts)])
        testing = sparse.hstack([ngrams.transform(test.texts), test_sums])
        scores.append(
            accuracy(LinearSVC().fit(training, labelled.labels).predict(testing), test.labels)
        )
    return float(np.mean(scores))


def run(data: Path, kind: str, seed: int) -> dict[str, float]:
    words = [word for word in word_splitter("zh").words if is_han(word[0])]
    vectors = open_backbone("zh").lexicon.embed(words, ["field"])
    if kind in ENCODERS:
        guessed = encoded(kind, words, vectors, seed)
    else:
        guessed = vectors.copy() if kind == "whole lexicon" else from_listed_parts(words, vectors)
    guessed[:LISTED] = vectors[:LISTED]
    norms = np.linalg.norm(guessed, axis=1) * np.linalg.norm(vectors, axis=1)
    cosines = ((guessed * vectors).sum(axis=1) / norms.clip(1e-9))[LISTED:]
    met = set("".join(words[:LISTED]))
    has_new_character = np.array([not met.issuperset(word) for word in words[LISTED:]])
    return {
        "unlisted": float(cosines.mean()),
        "new character": float(cosines[has_new_character].mean()),
        "thucnews": headline_accuracy(data, words, guessed),
    }


def main() -> None:
    options = parser(__doc__).parse_args()
    record, rows = Record(RESULTS / "radicals.jsonl", options.tables), []
    for kind in (*ENCODERS, *TABLES):
        seeds = SEEDS if kind in ENCODERS else [0]
        runs = [record.run(f"{kind} {seed}", run, options.data, kind, seed) for seed in seeds]
        if all(runs):
            cosines = (f"{mean(runs, column):.3f}" for column in ("unlisted", "new character"))
            rows.append([kind, *cosines, f"{100 * mean(runs, 'thucnews'):.1f}"])
    header = [
        "an unlisted word is read by",
        "cosine",
        "with a new character",
        "thucnews, 300 labels",
    ]
    print_markdown("The radical control", header, rows)


if __name__ == "__main__":
    main()
