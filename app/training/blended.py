"""Training the default model, whose parts are fitted apart and then blended.

Validation rows choose the number of epochs and the blend, which is also the calibration. The
final model then learns from every row.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from bushu.datasets.messages import Message
from bushu.datasets.splits import group_equal
from bushu.datasets.text.ngrams import MAX_NGRAMS, frequent_ngrams
from bushu.formats.weights import RegionWeights, Weights
from bushu.runtime.numpy_scorer import NumpyScorer
from bushu.training.blend import Blend, fit_blend
from bushu.training.corpus import Corpus
from bushu.training.linear import Linear, class_totals, fit_linear_models, presence_matrix
from bushu.training.loop import Epoch, Trainer
from bushu.training.outcome import Outcome
from bushu.training.region_trainer import RegionTrainer
from bushu.training.settings import Settings
from bushu.training.transfer import Transfer, match_classes, transfer_weights

REGION, PRETRAINED = "region", "pretrained model"
_PRIOR_SHARES = {
    REGION: 0.45,
    "tf-idf SVM": 0.2,
    "NB-SVM": 0.2,
    "naive Bayes": 0.15,
    PRETRAINED: 0.6,
}
_PATIENCE = 2
_MIN_VALIDATION_ROWS, _MAX_VALIDATION_ROWS = 1_000, 20_000
_MAX_CROSS_VALIDATED_ROWS = 50_000
_MAX_TABLE_CELLS = 20_000_000
Parts = dict[str, NDArray]


def train_blended(corpus: Corpus, settings: Settings, trainer: Trainer) -> Outcome:
    if settings.seen.are_among(corpus.texts):
        # Validation rows would flatter it, and the blend would then keep its old mistakes.
        trainer.monitor.note(
            Message(
                "These rows hold nearly all that the pretrained model learnt from, so it has "
                "nothing to add: training afresh."
            )
        )
        blank = replace(corpus.encoder, vocabulary=(), alphabet="", ngrams=None)
        corpus, settings = replace(corpus, encoder=blank), replace(settings, pretrained=None)
    outcome = _Run(corpus, settings, trainer).train()
    return replace(outcome, seen_share=settings.seen.share_of(corpus.texts))


@dataclass(frozen=True)
class _Fit:
    """Both branches, fitted to some rows and not yet blended."""

    region: RegionWeights
    linear: dict[str, Linear]


class _Run:
    def __init__(self, corpus: Corpus, settings: Settings, trainer: Trainer) -> None:
        self.corpus, self.settings, self.trainer = corpus, settings, trainer
        texts, pretrained, self.task = corpus.texts, settings.pretrained, corpus.task
        self.folds = corpus.folds(max(5, len(texts) // _MAX_VALIDATION_ROWS), settings.seed)
        if settings.independent_rows is not None:
            self.folds[settings.independent_rows :] = -1
        order = None if pretrained is None else match_classes(pretrained, corpus, trainer.monitor)
        encoder = corpus.encoder if order is not None else replace(corpus.encoder, ngrams=None)
        max_ngrams = min(MAX_NGRAMS, _MAX_TABLE_CELLS // len(self.task.labels))
        keys, self.min_count = frequent_ngrams(texts, max_ngrams)
        encoder = encoder.with_vocabulary(texts, settings.architecture.encoder.min_count)
        encoder = encoder.with_ngrams(keys)
        assert encoder.ngrams is not None
        self.manifest = corpus.manifest(settings, encoder, texts)
        self.transfer = Transfer()
        if pretrained is not None:
            self.transfer = transfer_weights(pretrained, encoder, order)

        ngram_ids = encoder.ngrams.signed_ids_of(texts)
        lengths = np.array([len(text) for text in texts])
        self.presence = presence_matrix(ngram_ids, lengths, len(encoder.ngrams))
        self.soft_targets, self.repeats = _targets_by_text(corpus)
        min_count = max(self.min_count, self.transfer.min_count)
        self.region = RegionTrainer(
            self.manifest, texts, ngram_ids, self.soft_targets, min_count, self.transfer,
            settings.seed,
        )  # fmt: skip

    def train(self) -> Outcome:
        folds, trainer = self.folds, self.trainer
        all_folds = int(folds.max()) + 1
        choosing = min(all_folds, 3, -(-_MIN_VALIDATION_ROWS // int((folds == 0).sum())))
        every_row = self.settings.cross_validate and len(folds) <= _MAX_CROSS_VALIDATED_ROWS
        scored_folds = all_folds if every_row else choosing
        max_epochs = self.settings.epochs or (8 if len(folds) < 40_000 else 5)

        trainer.plan(max_epochs * (scored_folds + 1))
        rows = np.flatnonzero(folds == 0)
        best = trainer.fit(self._validated_epochs(rows), max_epochs, _PATIENCE)
        fit, parts = best.state
        outcome = self._outcome(fit, parts, rows, len(rows), best.curve, best.epoch)

        with trainer.interruptible():
            for fold in [*range(1, scored_folds), None]:
                trainer.plan(best.epoch * (scored_folds + 1 - (fold or scored_folds)))
                if not trainer.has_stopped:
                    _, fit = next(islice(self._fits(folds != fold), best.epoch - 1, None))
                if trainer.has_stopped:
                    return outcome
                if fold is not None:
                    more = np.flatnonzero(folds == fold)
                    rows, logits = np.append(rows, more), self._logits(fit, more)
                    parts = {name: np.vstack([parts[name], logits[name]]) for name in parts}
            # Only the first folds choose, so that a report does not change the model.
            choosers = int((folds[rows] < choosing).sum())
            return self._outcome(fit, parts, rows, choosers, best.curve, best.epoch)
        return outcome

    def _validated_epochs(
        self, rows: NDArray[np.intp]
    ) -> Iterator[tuple[Epoch, Callable[[], tuple[_Fit, Parts]]]]:
        targets = self.corpus.targets[rows]
        for loss, fit in self._fits(self.folds != 0):
            parts = self._logits(fit, rows)
            blend = fit_blend(self.task, parts, targets, _PRIOR_SHARES)
            scores = self.task.probabilities(blend.logits(parts))
            yield Epoch.scored(loss, self.task, scores, targets), lambda: (fit, parts)  # noqa: B023

    def _fits(self, chosen: NDArray[np.bool_]) -> Iterator[tuple[float, _Fit]]:
        """The training loss and both branches, after each epoch on the chosen rows."""
        rows = np.flatnonzero(chosen)
        presence = self.presence if chosen.all() else self.presence[rows]
        targets, soft_targets = self.corpus.targets[rows], self.soft_targets[rows]
        linear = fit_linear_models(
            self.task, presence, targets, soft_targets, min(self.min_count, 2), self.settings.seed
        )
        # A text counts once however often it is repeated, or its copies would give its class away.
        columns = self.task.count_columns(soft_targets) / self.repeats[rows, None]
        counts = class_totals(presence, columns, by_text=True)
        del presence
        if self.transfer.linear is not None and self.transfer.counts is not None:
            linear[PRETRAINED] = self.transfer.linear
            counts += self.transfer.counts
        for loss, region in self.region.epochs(rows, counts, self.trainer):
            yield loss, _Fit(region, linear)

    def _logits(self, fit: _Fit, rows: NDArray[np.intp]) -> Parts:
        nothing = Blend(
            {REGION: np.ones(1, np.float32)}, np.zeros(len(self.task.labels), np.float32), {}
        )
        alone = NumpyScorer(self.manifest, self._blended(fit, nothing))
        presence = self.presence[rows]
        region = alone.logits([self.corpus.texts[row] for row in rows])
        return {REGION: region} | {name: each.logits(presence) for name, each in fit.linear.items()}

    def _outcome(
        self, fit: _Fit, parts: Parts, rows: NDArray[np.intp], choosers: int, curve: list[Epoch],
        best_epoch: int,
    ) -> Outcome:  # fmt: skip
        """The first `choosers` of the validation rows choose the blend and the thresholds."""
        targets = self.corpus.targets[rows[:choosers]]
        first = {name: logits[:choosers] for name, logits in parts.items()}
        blend = fit_blend(self.task, first, targets, _PRIOR_SHARES)
        scores = self.task.probabilities(blend.logits(parts))
        manifest = replace(self.manifest, task=self.task.tuned(scores[:choosers], targets))
        scorer = NumpyScorer(manifest, self._blended(fit, blend))
        return Outcome(scorer, self.folds, rows, scores, curve, best_epoch, blend.shares)

    def _blended(self, fit: _Fit, blend: Blend) -> Weights:
        scores = np.zeros((len(fit.region.counts), len(self.task.labels)), np.float32)
        bias = blend.bias.copy()
        for name in fit.linear.keys() & blend.weights.keys():
            scores += blend.weights[name] * fit.linear[name].scores
            bias += blend.weights[name] * fit.linear[name].bias
        region = replace(
            fit.region,
            output_kernel=blend.weights[REGION] * fit.region.output_kernel,
            output_bias=blend.weights[REGION] * fit.region.output_bias,
        )
        return Weights(scores, bias, region.counts.sum(axis=1), region)


def _targets_by_text(corpus: Corpus) -> tuple[NDArray, NDArray]:
    """For each row, the mean target of the rows with its text, and their number."""
    groups = group_equal(corpus.texts)
    totals = np.zeros((groups.max() + 1, len(corpus.task.labels)), np.float32)
    np.add.at(totals, groups, corpus.targets)
    repeats = np.bincount(groups).astype(np.float32)
    return (totals / repeats[:, None])[groups], repeats[groups]
