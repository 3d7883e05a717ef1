"""bushu as a scikit-learn estimator. It needs the extra `train`."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from bushu.classifier import Classifier
from bushu.console import Console
from bushu.datasets.examples import read_examples
from bushu.datasets.files import StrPath
from bushu.datasets.labels import label_key
from bushu.datasets.tables import as_text
from bushu.training.api import fit
from bushu.training.job import check_settings

__all__ = ["BushuClassifier"]


class BushuClassifier(ClassifierMixin, BaseEstimator):
    """Takes raw texts, and gives labels back in the type that it got.

    The parameters are those of `bushu.train`. After `fit`, `classifier_` is the `Classifier`.
    """

    def __init__(
        self,
        model: str | None = None,
        *,
        lang: str | None = None,
        epochs: int | None = None,
        seed: int = 0,
        start_from: StrPath | None = None,
        sizes: Mapping[str, int] | None = None,
        verbose: bool = False,
    ) -> None:
        self.model = model
        self.lang = lang
        self.epochs = epochs
        self.seed = seed
        self.start_from = start_from
        self.sizes = sizes
        self.verbose = verbose

    def fit(self, X: Any, y: Any) -> Self:
        y = column_or_1d(y)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        settings = check_settings(
            self.model, self.lang, self.epochs, self.seed, self.start_from, sizes=self.sizes
        )
        console = Console(self.verbose)
        outcome = fit(read_examples(X, y, notify=console.note), settings, console)
        if outcome.interrupted:
            raise KeyboardInterrupt
        self.classifier_ = Classifier(outcome.model)
        return self

    def predict_proba(self, X: Any) -> NDArray:
        """A column for each of `classes_`. A class too rare to learn has probability 0."""
        check_is_fitted(self)
        scores = self.classifier_.predict_proba(X)
        columns = {label_key(as_text(label)): at for at, label in enumerate(self.classes_.tolist())}
        spread = np.zeros((len(scores), len(self.classes_)))
        spread[:, [columns[label_key(label)] for label in self.classifier_.labels]] = scores
        return spread / spread.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> NDArray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
