"""bushu as a scikit-learn estimator. It needs the extra `train`."""

import warnings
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
from bushu.datasets.tables.table import listed
from bushu.training.api import fit
from bushu.training.job import RadicalFiles, check_settings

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
        radicals: RadicalFiles = None,
        splitting: str = "leaves",
        tokens: str | None = None,
        sizes: Mapping[str, int] | None = None,
        max_minutes: float | None = None,
        verbose: bool = False,
    ) -> None:
        self.model = model
        self.lang = lang
        self.epochs = epochs
        self.seed = seed
        self.start_from = start_from
        self.radicals = radicals
        self.splitting = splitting
        self.tokens = tokens
        self.sizes = sizes
        self.max_minutes = max_minutes
        self.verbose = verbose

    def fit(self, X: Any, y: Any) -> Self:
        y = column_or_1d(y)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        settings = check_settings(
            self.model, self.lang, self.epochs, self.seed, self.start_from, self.radicals,
            self.splitting, self.tokens, self.sizes, self.max_minutes,
        )  # fmt: skip
        console = Console(self.verbose)
        outcome = fit(read_examples(X, y, notify=console.note), settings, console)
        if outcome.interrupted:
            raise KeyboardInterrupt
        self.classifier_ = Classifier(outcome.model)
        if lost := np.delete(self.classes_, self._columns()).tolist():
            warnings.warn(
                f"These classes will never be predicted: {listed(map(str, lost))}. Each is blank, "
                "has one row, or differs from another only in case, width or spacing.",
                stacklevel=2,
            )
        return self

    def _columns(self) -> list[int]:
        """Where each of the classifier's labels stands in `classes_`."""
        names = [as_text(label) for label in self.classes_.tolist()]
        by_key = {label_key(name): at for at, name in enumerate(names)}
        exact = {name: at for at, name in enumerate(names)}
        return [exact.get(label, by_key[label_key(label)]) for label in self.classifier_.labels]

    def predict_proba(self, X: Any) -> NDArray:
        """A column for each of `classes_`. A class too rare to learn has probability 0."""
        check_is_fitted(self)
        scores = self.classifier_.predict_proba(X)
        spread = np.zeros((len(scores), len(self.classes_)))
        spread[:, self._columns()] = scores
        return spread / spread.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> NDArray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
