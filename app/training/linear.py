"""The n-gram branch: three linear models of the same n-grams, which add up to one table."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from bushu.datasets.text.ngrams import FIRST_ID, KINDS
from bushu.formats.weights import Floats
from bushu.tasks import Task

_SVM_C = 0.25
_BAYES_SMOOTHING = 0.06
# With many rows or classes, each class is set against a sample of the others' rows.
_NEGATIVES_IN_ALL = 600_000
_MIN_NEGATIVES = 3_000


@dataclass(frozen=True)
class Linear:
    scores: Floats  # (n-grams, classes)
    bias: Floats

    def logits(self, presence: sparse.csr_array) -> Floats:
        return presence @ self.scores + self.bias


def presence_matrix(ngram_ids: NDArray[np.int32], lengths: NDArray, size: int) -> sparse.csr_array:
    """`(texts, n-grams)`: one over the root of a text's length, wherever it has an n-gram."""
    first = ngram_ids.ravel() >= FIRST_ID
    per_position = first.reshape(-1, KINDS).sum(axis=1, dtype=np.int32)
    counts = np.add.reduceat(per_position, np.cumsum(lengths) - lengths)
    values = np.repeat((lengths**-0.5).astype(np.float32), counts)
    ends = np.append(0, np.cumsum(counts)).astype(np.int32)
    return sparse.csr_array((values, ngram_ids.ravel()[first], ends), (len(lengths), size))


def class_totals(presence: sparse.csr_array, shares: Floats, by_text: bool) -> Floats:
    """`(n-grams, classes)`: each row's presence, or 1 if `by_text`, times its class shares."""
    if by_text:
        shares = shares / presence.max(axis=1).toarray().reshape(-1, 1).clip(1e-6)
    totals = (presence.T @ sparse.csc_array(shares)).toarray()
    return (totals.round(3) if by_text else totals).astype(np.float32)


def fit_linear_models(
    task: Task,
    presence: sparse.csr_array,
    targets: Floats,
    soft_targets: Floats,
    min_count: int,
    seed: int,
) -> dict[str, Linear]:
    """An SVM on TF-IDF, an SVM on Bayes-weighted n-grams, and naive Bayes."""
    # The last column counts every text.
    columns = np.pad(soft_targets, [(0, 0), (0, 1)], constant_values=1)
    counts = class_totals(presence, columns, by_text=True)
    used = counts[:, -1:] > min_count - 0.5
    if not used.any():
        used = np.ones_like(used)
    idf = np.log((1 + len(targets)) / (1 + counts[:, -1:])) + 1
    idf = np.broadcast_to(used * idf / idf[used].mean(), counts[:, :-1].shape)
    bayes = _log_ratios(class_totals(presence, columns, by_text=False), used, _BAYES_SMOOTHING)
    return {
        "tf-idf SVM": _svm(task, presence, targets, idf, seed),
        "NB-SVM": _svm(task, presence, targets, _log_ratios(counts, used, 1.0), seed),
        "naive Bayes": Linear(bayes, np.zeros(len(task.labels), np.float32)),
    }


def _log_ratios(totals: Floats, used: NDArray[np.bool_], smoothing: float) -> Floats:
    """How much likelier each n-gram is with a label than without it."""
    inside = totals[:, :-1] + np.float32(smoothing)
    outside = (totals[:, -1:] - totals[:, :-1]).clip(0) + np.float32(smoothing)
    ratio = (inside / (inside * used).sum(axis=0)) / (outside / (outside * used).sum(axis=0))
    return np.log(ratio) * used


def _svm(
    task: Task, presence: sparse.csr_array, targets: Floats, scales: NDArray, seed: int
) -> Linear:
    """Each label against the rest, with the n-grams multiplied by that label's `scales`."""
    count = scales.shape[1]
    scores, bias = np.zeros(scales.shape, np.float32), np.zeros(count, np.float32)
    random = np.random.default_rng(seed)
    for target in task.binary_problems:
        inside = targets[:, target] > 0.5
        if inside.all() or not inside.any():
            bias[target] = 1 if inside.any() else -1
            continue
        most = max(_NEGATIVES_IN_ALL // count, _MIN_NEGATIVES, inside.sum())
        share = min(most / (~inside).sum(), 1)
        rows = np.flatnonzero(inside | (random.random(len(targets)) < share))
        scaled = presence[rows]
        scaled.data = scaled.data * scales[:, target].astype(np.float64)[scaled.indices]
        svm = LinearSVC(C=_SVM_C, tol=0.05, dual=True, max_iter=100, random_state=seed)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            svm.fit(scaled, inside[rows], np.where(inside[rows], 1, 1 / share))
        scores[:, target], bias[target] = svm.coef_[0] * scales[:, target], svm.intercept_[0]
    return Linear(scores, bias)
