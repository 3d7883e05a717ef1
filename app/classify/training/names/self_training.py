"""Labelling a sample from its names and few labels, by learning from its surest rows in rounds.

Each round fits two models, whose mistakes differ: ridge regression on all the features, and naive
Bayes, which picks out single n-grams. Each scores a guessed row as if it had not learnt from that
row, so a wrong guess cannot confirm itself.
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
from bushu.classify.training.names.word_matching import WordMatches
from bushu.lexicon.features import document_counts

# For each round, the proportion of each category's rows that it learns from, and the weight of
# the first scores. Those keep it from drifting to groups of texts that only share a phrasing.
_ROUNDS = ((0.07, 0.6), (0.15, 0.6), (0.25, 0.5), (0.4, 0.4), (0.55, 0.3), (0.7, 0.25), (0.85, 0.2))
# A round that agrees less with the surer half of the first guesses, beyond chance, has drifted
# all the same, and is dropped.
_LEAST_AGREEMENT = 0.55
# For a name, a labelled row and a guessed row: its noise in ridge regression, and how many times
# naive Bayes counts it.
_NOISES, _COUNTS = (0.25, 0.8, 2.0), (5, 3, 1)
_BAYES_SMOOTHING, _ABSENCE_WEIGHT = 0.05, 0.7
# Beside ridge regression's scores, the sample's cosines and a round's own scores, which have 1.
_MATCH_WEIGHT, _BAYES_WEIGHT, _WORD_VECTOR_WEIGHT, _LAST_ROUND_WEIGHT = 0.8, 1.7, 0.25, 0.4
# With more labelled rows than this in a category, its name's words and naive Bayes count less.
_FEW_ROWS = 8
# Scores have a deviation of 1, and this many logits to it.
_SHARPNESS = 2.0
# With several labels a text, a label is at first given from this many deviations above its mean.
_MULTI_LABEL_MARGIN = 1.8
# The categories' guessed proportions count as much as this many labelled rows of each.
_PROPORTION_PRIOR_ROWS = 12
# How far the labels' deviations are made equal, from 0 to 1.
_EVENING = 0.3
_NEIGHBOURS, _NEIGHBOUR_WEIGHT, _SMOOTHING_STEPS = 10, 0.8, 12
# In a row's support, beside its nearness to the given rows: the nearness that its category leads
# one to expect, and its lead over the next category.
_EXPECTED_WEIGHT, _LEAD_WEIGHT = 0.7, 0.2
_ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class Guesses:
    # `(rows, labels)`.
    logits: Floats
    # Mostly how near each row and its neighbours lie to their category's name and labelled rows.
    # The rounds spread a label to texts of no category too, and this tells those apart.
    # With several labels a text there is none, since such a text simply gets no label.
    support: Floats | None
    # Which labelled rows the other given rows would have got right.
    is_right: NDArray[np.bool_]


class SelfTraining:
    """Its methods learn from `given`: the names, and then any of the labelled rows."""

    def __init__(self, named: NamedCorpus) -> None:
        corpus = named.corpus
        self.sample, self._task = Sample.of(corpus), corpus.task
        self._names, self._first_labelled = len(corpus.task.labels), named.first_labelled
        self._unlabelled = np.arange(corpus.labelled_rows, len(corpus.texts))
        self._holds = (self.sample.presence > 0).astype(np.float32)
        self._frequencies = document_counts(self._holds).astype(np.float32) / len(corpus.texts)
        lexicon = None if corpus.backbone is None else corpus.backbone.lexicon
        self._words = WordMatches.of(
            self.sample.openings, self._names, lexicon, corpus.encoder.lang
        )

    def start(self, given: NDArray[np.intp]) -> Floats:
        """Every row's logits, before anything is learnt from the unlabelled ones."""
        return self._logits(self._start(given), given)

    def run(self, given: NDArray[np.intp]) -> Guesses:
        targets = self.sample.corpus.targets[given]
        start = self._start(given)
        # With several labels a text, the rounds drift to words that merely go with a category.
        has_rounds = self._unlabelled.size and not self._task.multi_label
        scores = self._rounds(start, given) if has_rounds else start
        logits = self._logits(scores, given)
        support = None if self._task.multi_label else self._support(logits, given)
        is_right = start[given].argmax(axis=1) == targets.argmax(axis=1)
        return Guesses(logits, support, is_right[self._names :])

    def _rounds(self, start: Floats, given: NDArray[np.intp]) -> Floats:
        scores, bayes_weight = start, _BAYES_WEIGHT * self._fading(given).mean()
        first_choice, chance = self._surest(start, 0.5), 1 / self._names
        for proportion, weight in _ROUNDS:
            logits = self._logits(scores, given)
            guessed = self._surest(logits, proportion)
            targets = [self.sample.corpus.targets[given], self._task.hardened(logits[guessed])]
            ridge = _standardised(self._ridge(given, guessed, np.vstack(targets)))
            bayes = _standardised(self._bayes(given, guessed, np.vstack(targets)))
            own = _standardised(ridge + bayes_weight * bayes)
            agrees = own[first_choice].argmax(axis=1) == start[first_choice].argmax(axis=1)
            if agrees.sum() < (chance + _LEAST_AGREEMENT * (1 - chance)) * len(agrees):
                break
            scores = _standardised(own + weight * start + _LAST_ROUND_WEIGHT * scores)
        return scores

    def _start(self, given: NDArray[np.intp]) -> Floats:
        nearness = self._ridge(given, given[:0], self.sample.corpus.targets[given])
        matches = _MATCH_WEIGHT * self._fading(given) * _standardised(self._words.scores)
        return _standardised(_standardised(nearness) + matches)

    def _support(self, logits: Floats, given: NDArray[np.intp]) -> Floats:
        names, targets = self._names, self.sample.corpus.targets[given]
        similarities, noise = self._similarities(given), self._by_kind(_NOISES, given, given[:0])
        # The targets are not centred, so that being unlike the other categories earns nothing.
        nearness = similarities.T @ fit_ridge(similarities.take(given, axis=1), noise, targets)[0]
        # Where a category's rows echo its name, its other texts do too, and a loose likeness is
        # more likely a related topic's. The mean of all categories counts as one more row.
        echoes = (similarities[:names, given[names:]] * targets[names:].T).sum(axis=1)
        expected = (echoes + echoes.sum() / max(len(given) - names, 1)) / targets.sum(axis=0)
        nearness -= _EXPECTED_WEIGHT * expected
        near = self._smoothed(nearness[np.arange(len(logits)), logits.argmax(axis=1)])
        second, first = np.sort(logits, axis=1)[:, -2:].T
        return _standardised(near) + _LEAD_WEIGHT * _standardised(first - second)

    def _fading(self, given: NDArray[np.intp]) -> Floats:
        """For each label, 1 while it has few rows, and then less."""
        return np.minimum(1, _FEW_ROWS / self.sample.corpus.targets[given].sum(axis=0))

    def _by_kind(self, values: tuple[float, ...], given: NDArray, guessed: NDArray) -> Floats:
        rows = [self._names, len(given) - self._names, len(guessed)]
        return np.repeat(values, rows).astype(np.float32)

    def _similarities(self, rows: NDArray[np.intp]) -> Floats:
        """`(those rows, all rows)`."""
        similarities, vectors = self.sample.cosines(rows), self._words.vectors
        similarities += _WORD_VECTOR_WEIGHT * vectors[rows] @ vectors.T
        similarities /= 1 + _WORD_VECTOR_WEIGHT
        return similarities

    def _ridge(self, given: NDArray[np.intp], guessed: NDArray[np.intp], targets: Floats) -> Floats:
        """Every row's scores. Those of the rows that it learns from are leave-one-out."""
        rows, noise = np.append(given, guessed), self._by_kind(_NOISES, given, guessed)
        similarities, centred = self._similarities(rows), targets - targets.mean(axis=0)
        duals, left_out = fit_ridge(similarities.take(rows, axis=1), noise, centred)
        scores = (duals.T @ similarities).T
        scores[rows] = left_out
        return scores

    def _bayes(self, given: NDArray[np.intp], guessed: NDArray[np.intp], targets: Floats) -> Floats:
        """How much commoner a text's n-grams are in each category than in the whole sample."""
        counted = targets * self._by_kind(_COUNTS, given, guessed)[:, None]
        counts = self._holds[np.append(given, guessed)].T @ counted
        expected = np.outer(self._frequencies, counted.sum(axis=0)) + _BAYES_SMOOTHING

        def log_ratios(counts: Floats) -> Floats:
            ratios = np.log((counts + _BAYES_SMOOTHING) / expected)
            return np.maximum(ratios, _ABSENCE_WEIGHT * ratios)

        scores = self._holds @ log_ratios(counts)
        without_own = self._holds[guessed] @ log_ratios((counts - 1).clip(0))
        scores[guessed] = np.where(targets[len(given) :], without_own, scores[guessed])
        return scores / np.sqrt(np.diff(self._holds.indptr).clip(1), dtype=np.float32)[:, None]

    def _logits(self, scores: Floats, given: NDArray[np.intp]) -> Floats:
        """With biases that bring the categories' proportions nearer to the labelled rows'."""
        task, drawn = self._task, self.sample.corpus.targets[given[given >= self._first_labelled]]
        logits = _SHARPNESS * (scores - _MULTI_LABEL_MARGIN * task.multi_label)
        prior_rows = _PROPORTION_PRIOR_ROWS * self._names
        guessed = task.probabilities(logits).mean(axis=0)
        wanted = (drawn.sum(axis=0) + prior_rows * guessed) / (len(drawn) + prior_rows)
        for _ in range(10):
            logits += task.logits(wanted) - task.logits(task.probabilities(logits).mean(axis=0))
        return logits

    def _surest(self, logits: Floats, proportion: float) -> NDArray[np.intp]:
        """Of each category, its unlabelled rows with the clearest lead. A small one gets extra."""
        logits = logits[self._unlabelled]
        second, first = np.sort(logits, axis=1)[:, -2:].T
        order, best = np.argsort(0.7 * second - first, kind="stable"), logits.argmax(axis=1)
        chosen = []
        for category in range(self._names):
            own = order[best[order] == category]
            size = 0.8 * len(own) + 0.2 * len(logits) / self._names
            chosen.append(own[: int(proportion * size)])
        return self._unlabelled[np.concatenate(chosen)]

    def _smoothed(self, values: Floats) -> Floats:
        """Each row's value mixed with its neighbours', and with theirs in turn."""
        smooth = values
        for _ in range(_SMOOTHING_STEPS):
            smooth = (1 - _NEIGHBOUR_WEIGHT) * values + _NEIGHBOUR_WEIGHT * (self._graph @ smooth)
        return smooth

    @cached_property
    def _graph(self) -> sparse.csr_array:
        """`(rows, rows)`: weights for the mean over each row's nearest others."""
        size, parts = len(self.sample.openings), []
        for rows in np.array_split(np.arange(size), -(-size // _ROWS_AT_ONCE)):
            cosines = self.sample.cosines(rows)
            cosines[np.arange(len(rows)), rows] = 0
            place = max(size - _NEIGHBOURS, 0)
            least = np.partition(cosines, place, axis=1)[:, place, None].clip(0)
            parts.append(sparse.csr_array(cosines**2 * (cosines >= least)))
        graph = sparse.vstack(parts, "csr")
        graph += graph.T
        return (graph / graph.sum(axis=1).clip(1e-6)[:, None]).tocsr()


def _standardised(scores: NDArray) -> Floats:
    """Centred for each label, so that no name takes every text, and with a deviation of 1."""
    centred = scores - scores.mean(axis=0)
    centred /= centred.std(axis=0).clip(1e-6) ** _EVENING
    return (centred / max(centred.std(), 1e-6)).astype(np.float32)
