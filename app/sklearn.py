"""bushu as a scikit-learn estimator."""

import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from bushu.api.training import train
from bushu.classify.tasks import MultiLabel, SingleLabel
from bushu.core.errors import BushuError
from bushu.core.files import StrPath
from bushu.core.messages import Listed, Message
from bushu.core.progress import Event
from bushu.datasets.text.radicals import RadicalFiles
from bushu.tables import as_text
from bushu.tables.label_lists import is_list, labels_in
from bushu.tables.labels import label_key

__all__ = ["BushuClassifier"]


class BushuClassifier(ClassifierMixin, BaseEstimator):
    """Takes raw texts, and gives labels back in the type and the form that it got.

    `y` is a label for each text, a list of labels for each, or an indicator matrix. After `fit`,
    `classifier_` is the `Classifier`.

    Args:
        model: This and the other parameters are those of `bushu.train`.
        multi_label: Needed only where a list of labels is one string, such as `"price,food"`,
            or where every list has the same length and `y` could be read as a matrix.

    Example:
        >>> from bushu.sklearn import BushuClassifier
        >>> fitted = BushuClassifier(epochs=1).fit(reviews.text, reviews.label == "positive")
        >>> fitted.predict(["非常满意，很好"]).tolist()
        [True]
    """

    # Pickles from the first release lack the later parameters, and get these.
    multi_label = False
    backbone: StrPath | None = "auto"
    _form = "labels"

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
        multi_label: bool = False,
        backbone: StrPath | None = "auto",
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
        self.multi_label = multi_label
        self.backbone = backbone

    def fit(self, X: Any, y: Any) -> Self:
        form, classes, labels = _read_targets(y, self.multi_label)
        parameters = self.get_params() | {"multi_label": form != "labels"}
        classifier = train(X, labels, on_event=_stop_if_interrupted, **parameters)
        # Only now, so that a failed fit leaves the estimator as it was.
        self.classifier_, self.classes_, self._form = classifier, classes, form
        if lost := np.delete(self.classes_, self._columns()).tolist():
            warning = Message(
                "These classes will never be predicted: {classes}. Each is blank, has one row, "
                "or differs from another only in case, width or spacing.",
                classes=Listed(map(str, lost)),
            )
            warnings.warn(str(warning), stacklevel=2)
        return self

    def predict_proba(self, X: Any) -> NDArray:
        """A column for each of `classes_`. A class too rare to learn has probability 0."""
        check_is_fitted(self)
        scores = self._spread(self.classifier_.predict_proba(X).astype(np.float64))
        return scores / scores.sum(axis=1, keepdims=True) if self._form == "labels" else scores

    def predict(self, X: Any) -> Any:
        chosen = self._chosen(X)
        if self._form == "labels":
            return self.classes_[np.nonzero(chosen)[1]]
        if self._form == "matrix":
            return chosen.astype(int)
        lists = [self.classes_[row].tolist() for row in chosen]
        return lists if self._form == "lists" else np.array([",".join(x) or "none" for x in lists])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The proportion of texts with every label right."""
        if self._form in ("labels", "matrix"):
            return float(super().score(X, y, sample_weight))
        predicted = (set(self.classes_[row].tolist()) for row in self._chosen(X))
        right = [a == set(b) for a, b in zip(predicted, _as_lists(y), strict=True)]
        return float(np.average(right, weights=sample_weight))

    def _chosen(self, X: Any) -> NDArray[np.bool_]:
        check_is_fitted(self)
        labels, thresholds = tuple(self.classifier_.labels), self.classifier_.thresholds
        task = MultiLabel(labels, tuple(thresholds.values())) if thresholds else SingleLabel(labels)
        return self._spread(task.chosen(self.classifier_.predict_proba(X)))

    def _spread(self, by_label: NDArray) -> NDArray:
        by_class = np.zeros((len(by_label), len(self.classes_)), by_label.dtype)
        by_class[:, self._columns()] = by_label
        return by_class

    def _columns(self) -> list[int]:
        """Where each of the classifier's labels stands in `classes_`."""
        names = [as_text(label) for label in self.classes_.tolist()]
        by_key = {label_key(name): at for at, name in enumerate(names)}
        exact = {name: at for at, name in enumerate(names)}
        return [exact.get(label, by_key[label_key(label)]) for label in self.classifier_.labels]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_label = True
        return tags


def _stop_if_interrupted(event: Event) -> None:
    """Or Ctrl-C would only cut short one fit of a search."""
    if event.kind == "interrupted":
        raise KeyboardInterrupt


def _read_targets(y: Any, multi_label: bool) -> tuple[str, NDArray, Any]:
    """The form of `y`, its classes, and the labels as `train` takes them."""
    y = y.toarray() if sparse.issparse(y) else y
    is_array = getattr(y, "ndim", 1) == 2
    rows = np.asarray(y).tolist() if is_array else [] if y is None else list(y)
    widths = {len(row) if is_list(row) else None for row in rows}
    if not multi_label and widths in (set(), {1}, {None}):
        y = column_or_1d(y)
        check_classification_targets(y)
        return "labels", np.unique(y), y
    is_table = len(widths) == 1 and None not in widths and (is_array or not multi_label)
    if is_table and all(value in (0, 1) for row in rows for value in row):
        return "matrix", np.arange(len(rows[0])), [np.flatnonzero(row) for row in rows]
    if is_array:
        raise BushuError("A matrix of labels holds only 0 and 1, with a column for each label.")
    classes = MultiLabelBinarizer().fit(_as_lists(rows)).classes_
    return "cells" if widths == {None} else "lists", classes, rows


def _as_lists(y: Any) -> list[Any]:
    return [row if is_list(row) else labels_in(as_text(row)) for row in y]
