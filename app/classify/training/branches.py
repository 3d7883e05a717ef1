"""The default model's branches: fitting them to some rows, and joining them into one model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from bushu.classify.formats.manifest import Manifest
from bushu.classify.formats.weights import Floats, RegionWeights, Weights
from bushu.classify.runtime.loading import plain_scorer
from bushu.classify.training.blend import Blend
from bushu.classify.training.corpus import Corpus
from bushu.classify.training.dense_features import DenseFeatures, fold_into_lexicon, lexicon_blocks
from bushu.classify.training.linear import (
    Linear,
    class_totals,
    fit_linear_models,
    presence_matrix,
    unit_idf,
)
from bushu.classify.training.loop import Trainer
from bushu.classify.training.settings import Settings
from bushu.classify.training.transfer import match_classes, transfer_weights
from bushu.datasets.splits import group_equal
from bushu.datasets.text.ngrams import FIRST_ID, MAX_NGRAMS, frequent_ngrams

REGION, PRETRAINED = "region", "pretrained model"
_MAX_TABLE_CELLS, _MAX_LEXICON_CELLS = 20_000_000, 2_000_000
# The lexicon's n-grams that a model keeps make up this share of their effect on its scores.
_LEXICON_SHARE_KEPT = 0.998
Parts = dict[str, NDArray]


@dataclass(frozen=True)
class Fit:
    """The branches, fitted to some rows and not yet blended. The linear model has no `region`."""

    linear: dict[str, Linear]
    region: RegionWeights | None = None


class Branches:
    def __init__(self, corpus: Corpus, settings: Settings, trainer: Trainer) -> None:
        self._corpus, self._settings, self._trainer = corpus, settings, trainer
        texts, pretrained, self.task = corpus.texts, settings.pretrained, corpus.task
        matches = match_classes(pretrained, corpus, trainer.monitor)
        self.keeps_classes = bool(matches)
        self.adds_classes = 0 < len(matches) < len(self.task.labels)
        encoder = corpus.encoder if matches else replace(corpus.encoder, ngrams=None)
        max_ngrams = min(MAX_NGRAMS, _MAX_TABLE_CELLS // len(self.task.labels))
        keys, self._min_count = frequent_ngrams(texts, max_ngrams)
        preset = settings.architecture.encoder
        encoder = encoder.with_vocabulary(texts, preset.min_count, preset.max_vocabulary)
        encoder = encoder.with_ngrams(keys)
        assert encoder.ngrams is not None
        self._manifest = corpus.manifest(settings, encoder, texts)
        self._transfer = transfer_weights(corpus, settings, encoder, matches)

        ngram_ids = encoder.ngrams.signed_ids_of(texts)
        self._presence = presence_matrix(encoder.ngrams, texts, ngram_ids)
        self._groups = group_equal(texts)
        self._dense = self._lexicon_features()
        self._region = None
        if settings.architecture.needs_keras:
            from bushu.classify.training.region_trainer import RegionTrainer

            min_count = max(self._min_count, self._transfer.min_count)
            self._region = RegionTrainer(
                self._manifest, texts, ngram_ids, min_count, self._transfer, settings.seed
            )

    def epochs(
        self, chosen: NDArray[np.bool_], resume: Fit | None = None
    ) -> Iterator[tuple[float, Fit]]:
        """The training loss and the branches, after each epoch on the chosen rows."""
        rows, targets = np.flatnonzero(chosen), self._corpus.targets_given(chosen)
        presence = self._presence if chosen.all() else self._presence[rows]
        dense = None if self._dense is None else self._dense.values[rows]
        soft_targets, repeats = _mean_by_group(targets, self._groups)
        linear = fit_linear_models(
            self.task, presence, dense, self.task.hardened(targets[rows]), soft_targets[rows],
            min(self._min_count, 2), self._settings.seed,
        )  # fmt: skip
        if self._transfer.linear is not None:
            linear[PRETRAINED] = self._transfer.linear
        if self._region is None:
            self._trainer.advance(1)
            yield from repeat((0.0, Fit(linear)))
            return
        # A text counts once however often it is repeated, or its copies would give its class away.
        own = self.task.count_columns(soft_targets)
        counts = class_totals(presence, own[rows] / repeats[rows, None], by_text=True)
        del presence, dense
        initial = None if resume is None else resume.region
        for loss, region in self._region.epochs(rows, own, counts, initial, self._trainer):
            yield loss, Fit(linear, region)

    def logits(self, fit: Fit, rows: NDArray[np.intp]) -> Parts:
        presence = self._presence[rows]
        dense = None if self._dense is None else self._dense.values[rows]
        parts = {name: each.logits(presence, dense) for name, each in fit.linear.items()}
        if fit.region is None:
            return parts
        zeros = np.zeros((presence.shape[1], len(self.task.labels)), np.float32)
        alone = plain_scorer(self._manifest, Weights(zeros, zeros[0], zeros[:, 0], fit.region))
        return {REGION: alone.logits([self._corpus.texts[row] for row in rows])} | parts

    def joined(self, fit: Fit, blend: Blend) -> tuple[Manifest, Weights]:
        """One table of n-gram scores, and the region branch at its weight."""
        weighed = [(blend.weights[name], each) for name, each in fit.linear.items()]
        scores = np.asarray(sum(weight * each.scores for weight, each in weighed))
        bias = sum(weight * each.bias for weight, each in weighed) + blend.bias
        frequencies = np.bincount(self._presence.indices, minlength=len(scores))
        region = fit.region and replace(
            fit.region,
            output_kernel=blend.weights[REGION] * fit.region.output_kernel,
            output_bias=blend.weights[REGION] * fit.region.output_bias,
        )
        frequencies = (frequencies + self._transfer.frequencies).astype(np.float32)
        weights = Weights(scores, bias, frequencies, region)
        kernels = [weight * each.kernel for weight, each in weighed if each.kernel is not None]
        return self._with_lexicon(weights, *kernels) if kernels else (self._manifest, weights)

    def _lexicon_features(self) -> DenseFeatures | None:
        corpus = self._corpus
        if corpus.backbone is None:
            return None
        lexicon = corpus.backbone.lexicon
        blocks = lexicon_blocks(lexicon, presence_matrix(lexicon.index, corpus.texts))
        rows = np.unique(self._groups[: corpus.labelled_rows], return_index=True)[1]
        tfidf = self._presence[rows] * unit_idf(self._presence, 1)
        return DenseFeatures.weighed(blocks, tfidf.tocsr(), corpus.targets, rows)

    def _with_lexicon(self, weights: Weights, kernel: Floats) -> tuple[Manifest, Weights]:
        """Fold the lexicon's head into the table, so that the model needs no backbone to run."""
        assert self._corpus.backbone is not None and self._dense is not None
        lexicon, encoder = self._corpus.backbone.lexicon, self._manifest.encoder
        scores, bias = fold_into_lexicon(lexicon, self._dense, kernel)
        importance = ((self.task.centred(scores) ** 2).sum(axis=1) * lexicon.shares)[FIRST_ID:]
        ranked = np.argsort(-importance, kind="stable")
        enough = np.searchsorted(
            np.cumsum(importance[ranked], dtype=float),
            _LEXICON_SHARE_KEPT * importance.sum(dtype=float),
        )
        assert encoder.ngrams is not None
        # An n-gram of the training texts has a row already, and keeps its share whatever its rank.
        kept = encoder.ngrams.find(lexicon.index.keys) >= FIRST_ID
        kept[ranked[: min(enough, _MAX_LEXICON_CELLS // len(self.task.labels))]] = True
        grown = encoder.with_ngrams(lexicon.index.keys[kept])
        assert grown.ngrams is not None
        weights = weights.moved(grown.ngrams.find(encoder.ngrams.keys), len(grown.ngrams))
        places = grown.ngrams.find(lexicon.index.keys[kept])
        weights.ngram_scores[places] += scores[FIRST_ID:][kept]
        characters = sum(map(len, self._corpus.texts))
        weights.frequencies[places] += lexicon.shares[FIRST_ID:][kept] * characters / 4
        return replace(self._manifest, encoder=grown), replace(
            weights, ngram_bias=weights.ngram_bias + bias
        )


def _mean_by_group(targets: Floats, groups: NDArray) -> tuple[NDArray, NDArray]:
    """For each row, the mean target of the rows with its text, and their number."""
    totals = np.zeros((groups.max() + 1, targets.shape[1]), np.float32)
    np.add.at(totals, groups, targets)
    repeats = np.bincount(groups).astype(np.float32)
    return (totals / repeats[:, None])[groups], repeats[groups]
