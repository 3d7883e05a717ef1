"""Training the default and linear models. Each is an ensemble, whose members are fitted apart.

Validation rows choose the number of epochs and the members' weights, which also calibrate the
result. The members then learn from those rows too.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from bushu.classify.runtime.loading import plain_scorer
from bushu.classify.training import linear
from bushu.classify.training.corpus import Corpus
from bushu.classify.training.ensemble_members import (
    PRETRAINED,
    REGION,
    EnsembleMembers,
    FittedMembers,
    MemberLogits,
)
from bushu.classify.training.ensemble_weights import EnsembleWeights, fit_ensemble_weights
from bushu.classify.training.loop import Best, Epoch, Trainer
from bushu.classify.training.outcome import Outcome
from bushu.classify.training.settings import Settings

_PRIOR_WEIGHTS = {
    REGION: 0.45,
    linear.TFIDF_SVM: 0.2,
    linear.LEXICON_SVM: 0.3,
    linear.NB_SVM: 0.2,
    linear.NAIVE_BAYES: 0.15,
    PRETRAINED: 0.6,
}
# What a pretrained member knows counts as much as this many rows. With fewer rows, its prior
# weight is above that of the members that start from nothing.
_PRIOR_STRENGTH = 400
_PATIENCE, _MIN_IMPROVEMENT = 1, 3e-3
_MIN_VALIDATION_ROWS, _MAX_VALIDATION_ROWS = 1_000, 20_000
_MAX_CROSS_VALIDATED_ROWS = 50_000
# Up to this many rows the linear model trains so quickly that every fold is validated.
_MAX_CHEAP_ROWS = 500


def train_ensemble(corpus: Corpus, settings: Settings, trainer: Trainer) -> Outcome:
    # The matrices are small, and BLAS's threads would only wait for one another.
    with threadpool_limits(1, "blas"):
        outcome = _Run(corpus, settings, trainer).train()
    return replace(
        outcome, seen_proportion=settings.seen.proportion_of(corpus.texts[: corpus.labelled_rows])
    )


class _Run:
    def __init__(self, corpus: Corpus, settings: Settings, trainer: Trainer) -> None:
        self.corpus, self.settings, self.trainer, self.task = corpus, settings, trainer, corpus.task
        self.folds = corpus.folds(
            max(5, corpus.labelled_rows // _MAX_VALIDATION_ROWS), settings.seed
        )
        if settings.independent_rows is not None:
            self.folds[settings.independent_rows :] = -1
        self.members = EnsembleMembers(corpus, settings, trainer)
        pretrained = [linear.LEXICON_SVM, PRETRAINED, *[REGION] * self.members.keeps_classes]
        extra = _PRIOR_STRENGTH / len(corpus.texts)
        self.prior = _PRIOR_WEIGHTS | {name: _PRIOR_WEIGHTS[name] + extra for name in pretrained}

    def train(self) -> Outcome:
        folds, trainer, members = self.folds, self.trainer, self.members
        all_folds = int(folds.max()) + 1
        is_cheap = (
            not self.settings.architecture.needs_keras
            and self.corpus.labelled_rows <= _MAX_CHEAP_ROWS
        )
        wanted = -(-_MIN_VALIDATION_ROWS // int((folds == 0).sum()))
        tuning_folds = all_folds if is_cheap else min(all_folds, 3, wanted)
        every_row = (
            self.settings.cross_validate and self.corpus.labelled_rows <= _MAX_CROSS_VALIDATED_ROWS
        )
        scored_folds = all_folds if every_row else tuning_folds

        rows = np.flatnonzero(folds == 0)
        best = self._first_fold(rows, scored_folds)
        first, parts = best.state
        final = first
        with trainer.interruptible():
            for fold in range(1, scored_folds):
                trainer.plan(best.epoch * (scored_folds - fold) + 1)
                if fit := self._after(best.epoch, members.epochs(folds != fold)):
                    more = np.flatnonzero(folds == fold)
                    logits = members.logits(fit, more)
                    parts, rows = (
                        {n: np.vstack([parts[n], logits[n]]) for n in parts},
                        np.append(rows, more),
                    )
            trainer.plan(1)
            final = self._after(1, members.epochs(np.ones(len(folds), bool), first)) or first

        # A report validates every fold. Only the first ones tune, so the model is the same without.
        tuning_rows = rows[folds[rows] < tuning_folds]
        ensemble = self._fit_weights(
            {name: each[: len(tuning_rows)] for name, each in parts.items()}, tuning_rows
        )
        if members.adds_classes:
            ensemble = replace(ensemble, bias=ensemble.bias + self._class_balance_bias())
        scores = self.task.probabilities(ensemble.logits(parts))
        task = self.task.tuned(scores[: len(tuning_rows)], self.corpus.targets[tuning_rows])
        manifest, weights = members.joined(final, ensemble)
        scorer = plain_scorer(replace(manifest, task=task), weights)
        return Outcome(scorer, folds, rows, scores, best.curve, best.epoch, ensemble.proportions)

    def _first_fold(
        self, rows: NDArray[np.intp], folds: int
    ) -> Best[tuple[FittedMembers, MemberLogits]]:
        epochs, targets = self.members.epochs(self.folds != 0), self.corpus.targets[rows]
        if not self.settings.architecture.needs_keras:
            self.trainer.plan(folds + 1)
            _, fit = next(epochs)
            return Best((fit, self.members.logits(fit, rows)), 1, [])

        def validated() -> Iterator[tuple[Epoch, Callable[[], tuple[FittedMembers, MemberLogits]]]]:
            for loss, fit in epochs:
                parts = self.members.logits(fit, rows)
                scores = self.task.probabilities(self._fit_weights(parts, rows).logits(parts))
                yield Epoch.scored(loss, self.task, scores, targets), lambda: (fit, parts)  # noqa: B023

        max_epochs = self.settings.epochs or (8 if len(self.folds) < 40_000 else 5)
        self.trainer.plan(max_epochs * folds + 1)
        return self.trainer.fit(
            validated(), max_epochs, _PATIENCE, min_improvement=_MIN_IMPROVEMENT
        )

    def _after(
        self, count: int, epochs: Iterator[tuple[float, FittedMembers]]
    ) -> FittedMembers | None:
        """The members after so many epochs, unless the run stops first."""
        if self.trainer.has_stopped:
            return None
        _, fit = next(islice(epochs, count - 1, None))
        return None if self.trainer.has_stopped else fit

    def _class_balance_bias(self) -> NDArray:
        """A bias that undoes the classes' imbalance, and fades as the rows grow in number.

        When a new class is added to a pretrained model, a kept class that is rare in these few
        rows, such as complaints, would otherwise lose most of its texts to the new one. A
        multi-label model needs none, since its thresholds are tuned.
        """
        weight = min(1, _PRIOR_STRENGTH / self.corpus.labelled_rows)
        logs = np.log(self.corpus.targets.sum(axis=0))
        return weight * (logs.mean() - logs) * (not self.task.needs_calibration)

    def _fit_weights(self, parts: MemberLogits, rows: NDArray[np.intp]) -> EnsembleWeights:
        return fit_ensemble_weights(self.task, parts, self.corpus.targets[rows], self.prior)
