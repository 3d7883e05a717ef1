"""The standard light classifier that bushu measures itself against."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bushu.classify.tasks import Task


def tfidf(min_df: int = 2) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(analyzer="char", ngram_range=(1, 3), sublinear_tf=True, min_df=min_df)


def svm_probabilities(
    task: Task, texts: Sequence[str], targets: NDArray, new_texts: Sequence[str]
) -> NDArray:
    """scikit-learn's linear SVMs on the TF-IDF of character 1–3-grams, one for each label.

    The margins are put through the task's activation, so only the decisions mean anything.
    """
    from sklearn.svm import LinearSVC

    ngrams = tfidf(min_df=2 if len(texts) > 100 else 1)
    features, new_features = ngrams.fit_transform(texts), ngrams.transform(new_texts)
    margins = np.zeros((len(new_texts), len(task.labels)))
    for label in task.binary_problems:
        inside = targets[:, label] > 0.5
        if inside.all() or not inside.any():
            margins[:, label] = 1 if inside.any() else -1
            continue
        svm = LinearSVC(class_weight=task.class_weight, random_state=0)
        with warnings.catch_warnings(action="ignore"):
            margins[:, label] = svm.fit(features, inside).decision_function(new_features)
    return task.probabilities(margins)
