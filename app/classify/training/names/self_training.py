"""Labelling a sample from its names and few labels, by learning from its surest rows in rounds.

Each round fits two models, whose mistakes differ: ridge regression on all the features, and naive
Bayes, which picks out single n-grams. Each scores a row as if it had not learnt from that row, so
a wrong guess cannot confirm itself.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from bushu.classify.formats.weights import Floats
from bushu.classify.training.names.corpus import NamedCorpus
from bushu.classify.training.names.ridge import fit_ridge
from bushu.classify.training.names.sample import Sample
from bushu.classify.training.names.word_matching import word_matches
from bushu.lexicon.features import document_counts

# The proportion of each category's rows that a round learns from.
_ROUNDS = (0.1, 0.2, 0.3, 0.45, 0.6, 0.75)
# Ridge regression's noise for a row that was given, and for one that was guessed.
_GIVEN_NOISE, _GUESSED_NOISE = 0.4, 2.0
# Naive Bayes counts a given row so many times.
_GIVEN_COUNT, _BAYES_SMOOTHING, _ABSENCE_WEIGHT = 3.0, 0.05, 0.7
# Beside ridge regression's scores, which have the weight 1.
_WORD_WEIGHT, _BAYES_WEIGHT = 0.8, 1.3
# Beside a round's own scores.
_START_WEIGHT, _LAST_ROUND_WEIGHT = 0.15, 0.5
# With more labelled rows than this in a category, its name's words and naive Bayes count less.
_FEW_ROWS = 4
# Scores have a deviation of 1, and this many logits to it.
_SHARPNESS = 2.0
# With several labels a text, a label is at first given this many deviations above its mean.
_MULTI_LABEL_MARGIN = 1.8
# The categories' guessed proportions count as much as this many labelled rows of each.
_PROPORTION_PRIOR_ROWS = 5
# How far the labels' deviations are made equal, from 0 to 1.
_EVENING = 0.3
_NEIGHBOURS, _NEIGHBOUR_WEIGHT, _SMOOTHING_STEPS = 10, 0.8, 12
_ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class Guesses:
    # `(rows, labels)`.
    logits: Floats
    # How near each row and its neighbours lie to a name or a labelled row. Self-training spreads
    # a label to texts of no category as readily as to others, and this tells them apart.
    support: Floats
    # Which labelled rows the last round would have got right without learning from them.
    is_right: NDArray[np.bool_]


class SelfTraining:
    """Its methods learn from `given`: the names and some other labelled rows, in order."""

    def __init__(self, named: NamedCorpus) -> None:
        corpus = named.corpus
        self.sample, self._task = Sample.of(corpus), corpus.task
        self._first_labelled = named.first_labelled
        self._unlabelled = np.arange(corpus.labelled_rows, len(corpus.texts))
        self._holds = (self.sample.presence > 0).astype(np.float32)
        self._frequencies = document_counts(self._holds).astype(np.float32) / len(corpus.texts)
        names = len(corpus.task.labels)
        self._matches = np.zeros((len(corpus.texts), names), np.float32)
        if corpus.backbone is not None:
            lexicon, lang = corpus.backbone.lexicon, corpus.encoder.lang
            self._matches = _standardised(word_matches(self.sample.openings, names, lexicon, lang))

    def start(self, given: NDArray[np.intp]) -> Floats:
        """Every row's logits, before anything is learnt from the unlabelled ones."""
        return self._logits(self._start(given)[0], given)

    def run(self, given: NDArray[np.intp]) -> Guesses:
        task, targets = self._task, self.sample.corpus.targets[given]
        start, nearness = self._start(given)
        # The more labels there are, the more the start is worth, and the less naive Bayes.
        fading = self._fading(given).mean()
        scores, ridge = start, nearness
        # With several labels a text, the rounds drift to words that merely go with a category.
        for proportion in _ROUNDS if self._unlabelled.size and not task.multi_label else ():
            logits = self._logits(scores, given)
            guessed = self._surest(logits, proportion)
            rows = np.append(given, guessed)
            labels = np.vstack([targets, task.hardened(task.probabilities(logits[guessed]))])
            ridge = self._ridge(rows, labels, len(given))
            bayes = (
                _BAYES_WEIGHT * fading**0.5 * _standardised(self._bayes(rows, labels, len(given)))
            )
            own = _standardised(_standardised(ridge) + bayes)
            scores = _standardised(
                own + _START_WEIGHT / fading * start + _LAST_ROUND_WEIGHT * scores
            )
        is_right = _standardised(ridge)[given].argmax(axis=1) == targets.argmax(axis=1)
        support = _smoothed(nearness.max(axis=1), self._graph)
        return Guesses(self._logits(scores, given), support, is_right[len(task.labels) :])

    @cached_property
    def _graph(self) -> sparse.csr_array:
        return _neighbour_graph(self.sample)

    def _start(self, given: NDArray[np.intp]) -> tuple[Floats, Floats]:
        """The first scores, and ridge regression's part of them at its own scale."""
        nearness = self._ridge(given, self.sample.corpus.targets[given], len(given))
        matches = _WORD_WEIGHT * self._fading(given) * self._matches
        return _standardised(_standardised(nearness) + matches), nearness

    def _fading(self, given: NDArray[np.intp]) -> Floats:
        """For each label, 1 while it has few rows, and then less."""
        return np.minimum(1, _FEW_ROWS / self.sample.corpus.targets[given].sum(axis=0))

    def _ridge(self, rows: NDArray[np.intp], targets: Floats, given: int) -> Floats:
        """Every row's scores, leave-one-out for `rows`. The first of those are given."""
        cosines = self.sample.cosines(rows)
        noise = np.where(np.arange(len(rows)) < given, _GIVEN_NOISE, _GUESSED_NOISE)
        duals, left_out = fit_ridge(
            cosines.take(rows, axis=1), noise, targets - targets.mean(axis=0)
        )
        scores = (duals.T @ cosines).T
        scores[rows] = left_out
        return scores

    def _bayes(self, rows: NDArray[np.intp], targets: Floats, given: int) -> Floats:
        """How much commoner a text's n-grams are in each category than in the whole sample."""
        counted = targets * np.where(np.arange(len(rows)) < given, _GIVEN_COUNT, 1)[:, None].astype(
            np.float32
        )
        holds = self._holds[rows]
        counts = holds.T @ counted
        expected = np.outer(self._frequencies, counted.sum(axis=0)) + _BAYES_SMOOTHING

        def log_ratios(counts: Floats) -> Floats:
            ratios = np.log((counts + _BAYES_SMOOTHING) / expected)
            return np.maximum(ratios, _ABSENCE_WEIGHT * ratios)

        scores = self._holds @ log_ratios(counts)
        without_own = holds[given:] @ log_ratios((counts - 1).clip(0))
        scores[rows[given:]] = np.where(targets[given:], without_own, scores[rows[given:]])
        return scores / np.sqrt(np.diff(self._holds.indptr).clip(1))[:, None].astype(np.float32)

    def _logits(self, scores: Floats, given: NDArray[np.intp]) -> Floats:
        """With biases that bring the categories' proportions nearer to the labelled rows'."""
        task, drawn = self._task, self.sample.corpus.targets[given[given >= self._first_labelled]]
        logits = _SHARPNESS * (scores - _MULTI_LABEL_MARGIN * task.multi_label)
        prior_rows = _PROPORTION_PRIOR_ROWS * len(task.labels)
        guessed = task.probabilities(logits).mean(axis=0)
        wanted = (drawn.sum(axis=0) + prior_rows * guessed) / (len(drawn) + prior_rows)
        for _ in range(10):
            logits += task.logits(wanted) - task.logits(task.probabilities(logits).mean(axis=0))
        return logits

    def _surest(self, logits: Floats, proportion: float) -> NDArray[np.intp]:
        """Unlabelled rows, from each category in turn. A small one gets a little extra."""
        logits = logits[self._unlabelled]
        second, first = np.sort(logits, axis=1)[:, -2:].T
        order, best = np.argsort(0.7 * second - first, kind="stable"), logits.argmax(axis=1)
        chosen = []
        for category in range(logits.shape[1]):
            own = order[best[order] == category]
            size = 0.8 * len(own) + 0.2 * len(logits) / logits.shape[1]
            chosen.append(own[: int(proportion * size)])
        return self._unlabelled[np.concatenate(chosen)]


def _smoothed(values: Floats, graph: sparse.csr_array) -> Floats:
    smooth = values
    for _ in range(_SMOOTHING_STEPS):
        smooth = (1 - _NEIGHBOUR_WEIGHT) * values + _NEIGHBOUR_WEIGHT * (graph @ smooth)
    return smooth


def _standardised(scores: NDArray) -> Floats:
    """Centred for each label, so that no name takes every text, and with a deviation of 1."""
    centred = scores - scores.mean(axis=0)
    centred /= centred.std(axis=0).clip(1e-6) ** _EVENING
    return (centred / max(centred.std(), 1e-6)).astype(np.float32)


def _neighbour_graph(sample: Sample) -> sparse.csr_array:
    """`(rows, rows)`: weights for the mean over each row's nearest others."""
    size, parts = len(sample.openings), []
    for rows in np.array_split(np.arange(size), -(-size // _ROWS_AT_ONCE)):
        cosines = sample.cosines(rows)
        cosines[np.arange(len(rows)), rows] = 0
        place = max(size - _NEIGHBOURS, 0)
        least = np.partition(cosines, place, axis=1)[:, place, None].clip(0)
        parts.append(sparse.csr_array(cosines**2 * (cosines >= least)))
    graph = sparse.vstack(parts, "csr")
    graph += graph.T
    return (graph / graph.sum(axis=1).clip(1e-6)[:, None]).tocsr()
