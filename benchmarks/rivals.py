"""The peers, each from raw text to label: an SVM, NB-LR and the real fastText."""

import pickle
import tempfile
import unicodedata
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from common import accuracy

from bushu.classify.training.baseline import tfidf


def _nfkc(texts: Sequence[str]) -> list[str]:
    return [unicodedata.normalize("NFKC", text) for text in texts]


class Svm:
    def fit(self, texts: Sequence[str], labels: Sequence[str]) -> "Svm":
        from sklearn.pipeline import make_pipeline
        from sklearn.svm import LinearSVC

        self.pipeline = make_pipeline(tfidf(), LinearSVC(random_state=0)).fit(_nfkc(texts), labels)
        return self

    def predict(self, texts: Sequence[str]) -> Sequence[str]:
        return self.pipeline.predict(_nfkc(texts))


class NbLr:
    """Logistic regression on the same n-grams, scaled by each class's naive Bayes log ratio."""

    def fit(self, texts: Sequence[str], labels: Sequence[str]) -> "NbLr":
        from sklearn.feature_extraction.text import CountVectorizer
        from sklearn.linear_model import LogisticRegression

        self.ngrams = CountVectorizer(analyzer="char", ngram_range=(1, 3), min_df=2, binary=True)
        present = self.ngrams.fit_transform(_nfkc(texts))
        self.labels, weights, biases = np.unique(labels), [], []
        for label in self.labels:
            inside = np.array(labels) == label
            ours, theirs = (1 + present[rows].sum(axis=0).A1 for rows in (inside, ~inside))
            ratio = np.log(ours / ours.sum() / (theirs / theirs.sum()))
            model = LogisticRegression(C=0.3, max_iter=1000).fit(present.multiply(ratio), inside)
            weights.append(model.coef_[0] * ratio)
            biases.append(model.intercept_[0])
        self.weights, self.biases = np.array(weights).T, np.array(biases)
        return self

    def predict(self, texts: Sequence[str]) -> Sequence[str]:
        scores = self.ngrams.transform(_nfkc(texts)) @ self.weights + self.biases
        return self.labels[scores.argmax(axis=1)]


class FastText:
    """On characters, or words for English. Tuned on a tenth of the rows, then quantised."""

    def fit(self, texts: Sequence[str], labels: Sequence[str]) -> "FastText":
        self.by_word = np.mean([text.isascii() for text in texts]) > 0.5
        order = np.random.default_rng(0).permutation(len(texts))
        texts, labels = [texts[at] for at in order], [labels[at] for at in order]
        held = len(texts) // 10
        # Twenty-five epochs only overfit a large set, and take a quarter of an hour.
        epochs = (5, 25) if len(texts) < 100_000 else (5,)

        def score(setting: tuple[int, int]) -> float:
            self._train(texts[held:], labels[held:], *setting, quantise=False)
            return accuracy(self.predict(texts[:held]), labels[:held])

        self._train(texts, labels, *max(product(epochs, (2, 3)), key=score), quantise=True)
        return self

    def predict(self, texts: Sequence[str]) -> Sequence[str]:
        found = self.model.predict(self._spaced(texts))[0]
        return [labels[0].removeprefix("__label__") for labels in found]

    def _spaced(self, texts: Sequence[str]) -> list[str]:
        pieces = (text.lower().split() for text in _nfkc(texts))
        return [" ".join(words if self.by_word else "".join(words)) for words in pieces]

    def _train(
        self, texts: Sequence[str], labels: Sequence[str], epochs: int, ngrams: int, quantise: bool
    ) -> None:
        import fasttext

        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "train.txt")
            pairs = zip(labels, self._spaced(texts), strict=True)
            path.write_text("".join(f"__label__{a} {b}\n" for a, b in pairs), encoding="utf-8")
            # With more than one thread, this build of fastText gives NaN.
            self.model = fasttext.train_supervised(
                str(path), dim=16, lr=0.5, epoch=epochs, wordNgrams=ngrams, thread=1, verbose=0
            )
            if quantise:
                self.model.quantize(str(path), cutoff=50_000, retrain=True, qnorm=True, thread=1)

    def __getstate__(self) -> tuple[bool, bytes]:
        with tempfile.TemporaryDirectory() as folder:
            self.model.save_model(f"{folder}/model.ftz")
            return self.by_word, Path(folder, "model.ftz").read_bytes()

    def __setstate__(self, state: tuple[bool, bytes]) -> None:
        import fasttext

        self.by_word = state[0]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "model.ftz").write_bytes(state[1])
            self.model = fasttext.load_model(f"{folder}/model.ftz")


RIVALS: dict[str, Any] = {"SVM": Svm, "NB-LR": NbLr, "fastText": FastText}


def load_rival(path: Path) -> Any:
    return pickle.loads(path.read_bytes())
