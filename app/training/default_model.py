"""Training the default model.

Held-out rows choose the number of epochs and the blend, which is also the calibration. The
final model then learns from every row.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from bushu.console import Console
from bushu.datasets.splits import group_equal
from bushu.datasets.vocabulary import with_ngrams, with_vocabulary
from bushu.manifest import DEFAULT_MODEL, Manifest
from bushu.runtime.model import NumpyModel, softmax
from bushu.runtime.weights import Floats, Weights
from bushu.training.blend import Blend, fit_blend
from bushu.training.epochs import Clock, split_corpus
from bushu.training.inheritance import Inheritance, inherit, match_classes
from bushu.training.job import Corpus, Epoch, Outcome, Settings
from bushu.training.linear import Linear, class_totals, fit_linear_models, presence_matrix
from bushu.training.region_trainer import RegionTrainer

REGION, INHERITED = "region", "starting model"
_USUAL_SHARES = {
    REGION: 0.45,
    "tf-idf SVM": 0.2,
    "NB-SVM": 0.2,
    "naive Bayes": 0.15,
    INHERITED: 0.6,
}
_PATIENCE = 2
_RAREST_CHARACTER = 3
_HELD_OUT_WANTED, _HELD_OUT_AT_MOST = 1_000, 20_000
_ROWS_JUDGED_AT_MOST = 50_000
# More n-grams would be lost in export, and with them the labels that had come to rest on them.
_MOST_NGRAMS, _MOST_TABLE_CELLS = 350_000, 20_000_000
# An n-gram met once helps a little, and is kept while the model stays small.
_MOST_NGRAMS_WITH_SINGLES = 200_000


def train_default_model(corpus: Corpus, settings: Settings, console: Console) -> Outcome:
    if settings.seen.are_among(corpus.texts):
        # Held-out rows would flatter it, and the blend would then keep its old mistakes.
        console.note(
            "These rows hold nearly all that the starting model learnt from, so it has "
            "nothing to add: training afresh."
        )
        blank = replace(corpus.encoder, vocabulary=(), alphabet="", ngrams=None)
        corpus, settings = replace(corpus, encoder=blank), replace(settings, start=None)
    seen_share, best = settings.seen.share_of(corpus.texts), None
    try:
        for outcome in _Run(corpus, settings, console).improvements():
            best = replace(outcome, seen_share=seen_share)
    except KeyboardInterrupt:
        if best is None:
            raise
        return replace(best, interrupted=True)
    assert best is not None
    return best


@dataclass(frozen=True)
class _Fit:
    """Both branches, fitted to some rows and not yet blended."""

    region: Weights
    linear: dict[str, Linear]


class _Run:
    def __init__(self, corpus: Corpus, settings: Settings, console: Console) -> None:
        self.corpus, self.settings, self.clock = corpus, settings, Clock(console, settings)
        texts, start = corpus.texts, settings.start
        self.folds = split_corpus(corpus, max(5, len(texts) // _HELD_OUT_AT_MOST), settings.seed)
        if settings.independent_rows is not None:
            self.folds[settings.independent_rows :] = -1
        order = None if start is None else match_classes(start, corpus)
        encoder = corpus.encoder if order is not None else replace(corpus.encoder, ngrams=None)
        most = min(_MOST_NGRAMS, _MOST_TABLE_CELLS // len(corpus.labels))
        encoder = with_vocabulary(encoder, texts, _RAREST_CHARACTER)
        encoder, least = with_ngrams(encoder, texts, most, min(most, _MOST_NGRAMS_WITH_SINGLES))
        assert encoder.ngrams is not None
        sizes, seen = dict(settings.sizes), settings.seen.including(texts)
        self.manifest = Manifest(DEFAULT_MODEL, corpus.labels, encoder, sizes, seen=seen)
        self.inheritance = Inheritance() if start is None else inherit(start, encoder, order)
        if start is not None and order is not None:
            pairs = zip(np.array(start.manifest.labels)[order], corpus.labels, strict=True)
            console.note("Starting classes: " + ", ".join(f"{old} as {new}" for old, new in pairs))
        elif start is not None and start.manifest.labels:
            console.note("The starting model's classes do not fit these rows: learning them anew.")
        self.min_count = least

        ngram_ids = encoder.ngrams.signed_ids_of(texts)
        lengths = np.array([len(text) for text in texts])
        self.presence = presence_matrix(ngram_ids, lengths, len(encoder.ngrams))
        self.shares, self.repeats = _class_shares(corpus)
        self.region = RegionTrainer(
            encoder, texts, ngram_ids, self.shares, max(least, self.inheritance.min_count or 0),
            self.inheritance, settings,
        )  # fmt: skip

    def improvements(self) -> Iterator[Outcome]:
        """Ever better outcomes, of which the last is the finished model."""
        rows, folds, classes = len(self.folds), self.folds, self.corpus.classes
        all_folds = int(folds.max()) + 1
        choosing = min(all_folds, 3, -(-_HELD_OUT_WANTED // int((folds == 0).sum())))
        judged = self.settings.judge_every_row and rows <= _ROWS_JUDGED_AT_MOST
        fits = (all_folds if judged else choosing) + 1
        most_epochs = self.settings.epochs or (8 if rows < 40_000 else 5)

        self.clock.plan(most_epochs * fits)
        held = np.flatnonzero(folds == 0)
        curve: list[Epoch] = []
        for number, (loss, fit) in enumerate(islice(self._fits(folds != 0), most_epochs), 1):
            trial = self._logits(fit, held)
            blend = fit_blend(trial, classes[held], _USUAL_SHARES)
            scores = softmax(blend.logits(trial))
            if self.clock.record(curve, Epoch.scored(loss, scores, classes[held])):
                parts, model = trial, self._blended(fit, blend)
                outcome = Outcome(model, held, folds, scores, curve, number, blend.shares)
                yield outcome
            if self.clock.timed_out or number - outcome.best_epoch >= _PATIENCE:
                break

        for fold in range(1, fits):
            self.clock.plan(outcome.best_epoch * (fits - fold))
            if fold <= choosing:
                blend = fit_blend(parts, classes[held], _USUAL_SHARES)
            last = fold == fits - 1
            if not self.clock.timed_out:
                learnt = np.ones(rows, bool) if last else folds != fold
                _, fit = next(islice(self._fits(learnt), outcome.best_epoch - 1, None))
            if self.clock.timed_out:
                yield replace(outcome, timed_out=True)
                return
            if not last:
                more = np.flatnonzero(folds == fold)
                logits = self._logits(fit, more)
                held = np.append(held, more)
                parts = {name: np.vstack([parts[name], logits[name]]) for name in parts}
        scores, model = softmax(blend.logits(parts)), self._blended(fit, blend)
        yield Outcome(model, held, folds, scores, curve, outcome.best_epoch, blend.shares)

    def _fits(self, learnt: NDArray[np.bool_]) -> Iterator[tuple[float, _Fit]]:
        """The training loss and both branches, after each epoch on the chosen rows."""
        rows = np.flatnonzero(learnt)
        presence, shares = self.presence if learnt.all() else self.presence[rows], self.shares[rows]
        linear = fit_linear_models(
            presence, self.corpus.classes[rows], shares, min(self.min_count, 2), self.settings.seed
        )
        # A text counts once however often it is repeated, or its copies would give its class away.
        counts = class_totals(presence, shares / self.repeats[rows, None], by_text=True)
        del presence
        if self.inheritance.linear is not None and self.inheritance.counts is not None:
            linear[INHERITED] = self.inheritance.linear
            counts += self.inheritance.counts
        for loss, region in self.region.epochs(rows, counts, self.clock):
            yield loss, _Fit(region, linear)

    def _logits(self, fit: _Fit, rows: NDArray[np.intp]) -> dict[str, NDArray]:
        texts = [self.corpus.texts[row] for row in rows]
        region, _ = NumpyModel(self.manifest, fit.region).branch_scores(texts)
        presence = self.presence[rows]
        return {REGION: region} | {name: each.logits(presence) for name, each in fit.linear.items()}

    def _blended(self, fit: _Fit, blend: Blend) -> NumpyModel:
        weighed = [(blend.weights[name], each) for name, each in fit.linear.items()]
        weights = replace(
            fit.region,
            output_kernel=blend.weights[REGION] * fit.region.output_kernel,
            output_bias=blend.weights[REGION] * fit.region.output_bias,
            ngram_scores=np.asarray(sum(weight * each.scores for weight, each in weighed)),
            ngram_bias=sum(weight * each.bias for weight, each in weighed) + blend.bias,
        )
        return NumpyModel(self.manifest, weights)


def _class_shares(corpus: Corpus) -> tuple[Floats, Floats]:
    """For each row, the share of each class among the rows with its text, and their number."""
    groups = group_equal(corpus.texts)
    counts = np.zeros((groups.max() + 1, len(corpus.labels)), np.float32)
    np.add.at(counts, (groups, corpus.classes), 1)
    repeats = counts.sum(axis=1)
    return (counts / repeats[:, None])[groups], repeats[groups]
