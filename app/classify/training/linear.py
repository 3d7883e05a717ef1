"""The n-gram branch: several linear models of the same n-grams, which add up to one table."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from bushu.classify.formats.weights import Floats
from bushu.classify.tasks import Task
from bushu.lexicon.features import idf, is_frequent, unit_idf

TFIDF_SVM, LEXICON_SVM, NB_SVM, NAIVE_BAYES = "tf-idf SVM", "lexicon", "NB-SVM", "naive Bayes"
_SVM_C, _DENSE_SVM_C = 0.25, 0.7
_BAYES_SMOOTHING = 0.06
# With many rows or classes, each class is set against a sample of the others' rows.
_NEGATIVES_IN_ALL = 600_000
_MIN_NEGATIVES = 3_000


@dataclass(frozen=True)
class Linear:
    scores: Floats  # (n-grams, labels)
    bias: Floats
    # (dense features, labels), if it reads those too.
    kernel: Floats | None = None

    def logits(self, presence: sparse.csr_array, dense: Floats | None) -> NDArray:
        logits = presence @ self.scores + self.bias
        return logits if self.kernel is None or dense is None else logits + dense @ self.kernel


def class_totals(presence: sparse.csr_array, columns: NDArray, by_text: bool) -> Floats:
    """`(n-grams, columns)`: each row's presence, or 1 if `by_text`, times its `columns`."""
    if by_text:
        columns = columns / presence.max(axis=1).toarray().reshape(-1, 1).clip(1e-6)
    totals = (presence.T @ sparse.csc_array(columns)).toarray()
    return (totals.round(3) if by_text else totals).astype(np.float32)


def fit_linear_models(
    task: Task,
    presence: sparse.csr_array,
    dense: Floats | None,
    targets: Floats,
    soft_targets: Floats,
    min_count: int,
    seed: int,
) -> dict[str, Linear]:
    """An SVM on TF-IDF and any dense features, one on Bayes-weighted n-grams, and naive Bayes."""
    # The last column counts every text.
    columns = np.pad(soft_targets, [(0, 0), (0, 1)], constant_values=1)
    counts = class_totals(presence, columns, by_text=True)
    used = is_frequent(counts[:, -1:], min_count)
    bayes = _log_ratios(class_totals(presence, columns, by_text=False), used, _BAYES_SMOOTHING)
    if dense is None:
        rarity = idf(counts[:, -1:], len(targets))
        scales = used * rarity / rarity[used].mean()
        models = {TFIDF_SVM: fit_svm(task, presence, scales, targets, seed)}
    else:
        scales = unit_idf(presence, min_count)[:, None]
        models = {LEXICON_SVM: fit_svm(task, presence, scales, targets, seed, dense)}
    return models | {
        NB_SVM: fit_svm(task, presence, _log_ratios(counts, used, 1.0), targets, seed),
        NAIVE_BAYES: Linear(bayes, np.zeros(len(task.labels), np.float32)),
    }


def fit_svm(
    task: Task,
    presence: sparse.csr_array,
    scales: NDArray,
    targets: Floats,
    seed: int,
    dense: Floats | None = None,
) -> Linear:
    """Each label against the rest, with the n-grams multiplied by that label's `scales`."""
    from sklearn import config_context
    from sklearn.svm import LinearSVC

    ngrams, labels, features = presence.shape[1], len(task.labels), presence
    scales = np.broadcast_to(scales, (ngrams, labels))
    if dense is not None:
        features = sparse.hstack([presence, sparse.csr_array(dense)], format="csr")
    weights = np.zeros((features.shape[1], labels), np.float32)
    bias, rng = np.zeros(labels, np.float32), np.random.default_rng(seed)
    strength = _SVM_C if dense is None else _DENSE_SVM_C
    for label in task.binary_problems:
        inside = targets[:, label] > 0.5
        if inside.all() or not inside.any():
            bias[label] = 1 if inside.any() else -1
            continue
        most = max(_NEGATIVES_IN_ALL // labels, _MIN_NEGATIVES, inside.sum())
        sampled = min(most / (~inside).sum(), 1)
        rows = np.flatnonzero(inside | (rng.random(len(targets)) < sampled))
        scale = np.append(scales[:, label], np.ones(len(weights) - ngrams))
        scaled = features[rows]
        scaled.data = scaled.data * scale[scaled.indices]
        svm = LinearSVC(C=strength, tol=0.05, dual=True, max_iter=100, random_state=seed)
        with warnings.catch_warnings(action="ignore"), config_context(assume_finite=True):
            svm.fit(scaled, inside[rows], np.where(inside[rows], 1, 1 / sampled))
        weights[:, label], bias[label] = svm.coef_[0] * scale, svm.intercept_[0]
    return Linear(weights[:ngrams], bias, None if dense is None else weights[ngrams:])


def _log_ratios(totals: Floats, used: NDArray[np.bool_], smoothing: float) -> Floats:
    """How much likelier each n-gram is with a label than without it."""
    inside = totals[:, :-1] + np.float32(smoothing)
    outside = (totals[:, -1:] - totals[:, :-1]).clip(0) + np.float32(smoothing)
    ratio = (inside / (inside * used).sum(axis=0)) / (outside / (outside * used).sum(axis=0))
    return np.log(ratio) * used
