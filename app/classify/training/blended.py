"""Training the default and linear models, whose parts are fitted apart and then blended.

Validation rows choose the number of epochs and the blend, which is also the calibration. The
model then learns from those rows too.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from bushu.classify.runtime.loading import plain_scorer
from bushu.classify.training import linear
from bushu.classify.training.blend import Blend, fit_blend
from bushu.classify.training.branches import PRETRAINED, REGION, Branches, Fit, Parts
from bushu.classify.training.corpus import Corpus
from bushu.classify.training.loop import Best, Epoch, Trainer
from bushu.classify.training.outcome import Outcome
from bushu.classify.training.settings import Settings

_PRIOR_SHARES = {
    REGION: 0.45,
    linear.TFIDF_SVM: 0.2,
    linear.LEXICON_SVM: 0.3,
    linear.NB_SVM: 0.2,
    linear.NAIVE_BAYES: 0.15,
    PRETRAINED: 0.6,
}
# With fewer rows, a part that brings knowledge is expected to outweigh all that only learn.
_ROWS_THAT_KNOWLEDGE_IS_WORTH = 400
_PATIENCE, _MIN_IMPROVEMENT = 1, 3e-3
_MIN_VALIDATION_ROWS, _MAX_VALIDATION_ROWS = 1_000, 20_000
_MAX_CROSS_VALIDATED_ROWS = 50_000
# The linear model is fitted to so few rows in a moment, and then validates on every one.
_MAX_CHEAP_ROWS = 500


def train_blended(corpus: Corpus, settings: Settings, trainer: Trainer) -> Outcome:
    # The matrices are small, and BLAS's threads would only wait for one another.
    with threadpool_limits(1, "blas"):
        outcome = _Run(corpus, settings, trainer).train()
    return replace(outcome, seen_share=settings.seen.share_of(corpus.texts[: corpus.labelled_rows]))


class _Run:
    def __init__(self, corpus: Corpus, settings: Settings, trainer: Trainer) -> None:
        self.corpus, self.settings, self.trainer, self.task = corpus, settings, trainer, corpus.task
        self.folds = corpus.folds(
            max(5, corpus.labelled_rows // _MAX_VALIDATION_ROWS), settings.seed
        )
        if settings.independent_rows is not None:
            self.folds[settings.independent_rows :] = -1
        self.branches = Branches(corpus, settings, trainer)
        knowing = [linear.LEXICON_SVM, PRETRAINED, *[REGION] * self.branches.keeps_classes]
        extra = _ROWS_THAT_KNOWLEDGE_IS_WORTH / len(corpus.texts)
        self.prior = _PRIOR_SHARES | {name: _PRIOR_SHARES[name] + extra for name in knowing}

    def train(self) -> Outcome:
        folds, trainer, branches = self.folds, self.trainer, self.branches
        all_folds = int(folds.max()) + 1
        is_cheap = (
            not self.settings.architecture.needs_keras
            and self.corpus.labelled_rows <= _MAX_CHEAP_ROWS
        )
        wanted = -(-_MIN_VALIDATION_ROWS // int((folds == 0).sum()))
        choosing = all_folds if is_cheap else min(all_folds, 3, wanted)
        every_row = (
            self.settings.cross_validate and self.corpus.labelled_rows <= _MAX_CROSS_VALIDATED_ROWS
        )
        scored_folds = all_folds if every_row else choosing

        rows = np.flatnonzero(folds == 0)
        best = self._first_fold(rows, scored_folds)
        first, parts = best.state
        final = first
        with trainer.interruptible():
            for fold in range(1, scored_folds):
                trainer.plan(best.epoch * (scored_folds - fold) + 1)
                if fit := self._after(best.epoch, branches.epochs(folds != fold)):
                    more = np.flatnonzero(folds == fold)
                    logits = branches.logits(fit, more)
                    parts, rows = (
                        {n: np.vstack([parts[n], logits[n]]) for n in parts},
                        np.append(rows, more),
                    )
            trainer.plan(1)
            final = self._after(1, branches.epochs(np.ones(len(folds), bool), first)) or first

        # Only the first folds choose, so that a report does not change the model.
        choosers = rows[folds[rows] < choosing]
        blend = self._blend({name: each[: len(choosers)] for name, each in parts.items()}, choosers)
        if branches.adds_classes:
            blend = replace(blend, bias=blend.bias + self._evening_bias())
        scores = self.task.probabilities(blend.logits(parts))
        task = self.task.tuned(scores[: len(choosers)], self.corpus.targets[choosers])
        manifest, weights = branches.joined(final, blend)
        scorer = plain_scorer(replace(manifest, task=task), weights)
        return Outcome(scorer, folds, rows, scores, best.curve, best.epoch, blend.shares)

    def _first_fold(self, rows: NDArray[np.intp], folds: int) -> Best[tuple[Fit, Parts]]:
        epochs, targets = self.branches.epochs(self.folds != 0), self.corpus.targets[rows]
        if not self.settings.architecture.needs_keras:
            self.trainer.plan(folds + 1)
            _, fit = next(epochs)
            return Best((fit, self.branches.logits(fit, rows)), 1, [])

        def validated() -> Iterator[tuple[Epoch, Callable[[], tuple[Fit, Parts]]]]:
            for loss, fit in epochs:
                parts = self.branches.logits(fit, rows)
                scores = self.task.probabilities(self._blend(parts, rows).logits(parts))
                yield Epoch.scored(loss, self.task, scores, targets), lambda: (fit, parts)  # noqa: B023

        max_epochs = self.settings.epochs or (8 if len(self.folds) < 40_000 else 5)
        self.trainer.plan(max_epochs * folds + 1)
        return self.trainer.fit(
            validated(), max_epochs, _PATIENCE, min_improvement=_MIN_IMPROVEMENT
        )

    def _after(self, count: int, epochs: Iterator[tuple[float, Fit]]) -> Fit | None:
        """The branches after so many epochs, unless the run stops first."""
        if self.trainer.has_stopped:
            return None
        _, fit = next(islice(epochs, count - 1, None))
        return None if self.trainer.has_stopped else fit

    def _evening_bias(self) -> NDArray:
        """Takes the classes as equally likely, the less so the more rows there are.

        Or a class that these few rows seldom show, such as complaints, would lose to a new one
        much of what the pretrained model found. Thresholds do this for several labels.
        """
        share = min(1, _ROWS_THAT_KNOWLEDGE_IS_WORTH / self.corpus.labelled_rows)
        logs = np.log(self.corpus.targets.sum(axis=0))
        return share * (logs.mean() - logs) * (not self.task.needs_calibration)

    def _blend(self, parts: Parts, rows: NDArray[np.intp]) -> Blend:
        return fit_blend(self.task, parts, self.corpus.targets[rows], self.prior)
