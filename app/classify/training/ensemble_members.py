"""The ensemble's members, a few linear models and the region branch: fitting and joining them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from bushu.classify.formats.manifest import Manifest
from bushu.classify.formats.weights import Floats, RegionWeights, Weights
from bushu.classify.runtime.loading import plain_scorer
from bushu.classify.training.block_scales import scaled_blocks
from bushu.classify.training.corpus import Corpus
from bushu.classify.training.ensemble_weights import EnsembleWeights
from bushu.classify.training.lexicon_folding import with_lexicon
from bushu.classify.training.linear import (
    Linear,
    class_totals,
    fit_linear_models,
)
from bushu.classify.training.loop import Trainer
from bushu.classify.training.settings import Settings
from bushu.classify.training.transfer import match_classes, transfer_weights
from bushu.datasets.splits import group_equal
from bushu.datasets.text.ngrams import MAX_NGRAMS, frequent_ngrams
from bushu.lexicon.features import (
    DenseFeatures,
    document_counts,
    lexicon_blocks,
    presence_matrix,
    unit_idf,
)

REGION, PRETRAINED = "region", "pretrained model"
_MAX_TABLE_CELLS = 20_000_000
# Each member's logits, by its name.
MemberLogits = dict[str, NDArray]


@dataclass(frozen=True)
class FittedMembers:
    """The members, fitted to some rows and not yet weighted. The linear model has no `region`."""

    linear: dict[str, Linear]
    region: RegionWeights | None = None


class EnsembleMembers:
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
        self, chosen: NDArray[np.bool_], resume: FittedMembers | None = None
    ) -> Iterator[tuple[float, FittedMembers]]:
        """The training loss and the members, after each epoch on the chosen rows."""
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
            yield from repeat((0.0, FittedMembers(linear)))
            return
        # A text counts once however often it is repeated, or its copies would give its class away.
        own = self.task.count_columns(soft_targets)
        counts = class_totals(presence, own[rows] / repeats[rows, None], by_text=True)
        del presence, dense
        initial = None if resume is None else resume.region
        for loss, region in self._region.epochs(rows, own, counts, initial, self._trainer):
            yield loss, FittedMembers(linear, region)

    def logits(self, fit: FittedMembers, rows: NDArray[np.intp]) -> MemberLogits:
        presence = self._presence[rows]
        dense = None if self._dense is None else self._dense.values[rows]
        parts = {name: each.logits(presence, dense) for name, each in fit.linear.items()}
        if fit.region is None:
            return parts
        zeros = np.zeros((presence.shape[1], len(self.task.labels)), np.float32)
        alone = plain_scorer(self._manifest, Weights(zeros, zeros[0], zeros[:, 0], fit.region))
        return {REGION: alone.logits([self._corpus.texts[row] for row in rows])} | parts

    def joined(self, fit: FittedMembers, ensemble: EnsembleWeights) -> tuple[Manifest, Weights]:
        """One table of n-gram scores, and the region branch at its weight."""
        weighted = [(ensemble.weights[name], each) for name, each in fit.linear.items()]
        scores = np.asarray(sum(weight * each.scores for weight, each in weighted))
        bias = sum(weight * each.bias for weight, each in weighted) + ensemble.bias
        frequencies = document_counts(self._presence)
        region = fit.region and replace(
            fit.region,
            output_kernel=ensemble.weights[REGION] * fit.region.output_kernel,
            output_bias=ensemble.weights[REGION] * fit.region.output_bias,
        )
        frequencies = (frequencies + self._transfer.frequencies).astype(np.float32)
        weights = Weights(scores, bias, frequencies, region)
        kernels = [weight * each.kernel for weight, each in weighted if each.kernel is not None]
        backbone, dense = self._corpus.backbone, self._dense
        if backbone is None or dense is None:
            return self._manifest, weights
        characters = sum(map(len, self._corpus.texts))
        return with_lexicon(
            self._manifest, weights, backbone.lexicon, dense, kernels[0], characters
        )

    def _lexicon_features(self) -> DenseFeatures | None:
        corpus = self._corpus
        if corpus.backbone is None:
            return None
        blocks = lexicon_blocks(corpus.backbone.lexicon, corpus.texts)
        rows = np.unique(self._groups[: corpus.labelled_rows], return_index=True)[1]
        tfidf = self._presence[rows] * unit_idf(self._presence, 1)
        return scaled_blocks(blocks, tfidf.tocsr(), corpus.targets, rows)


def _mean_by_group(targets: Floats, groups: NDArray) -> tuple[NDArray, NDArray]:
    """For each row, the mean target of the rows with its text, and their number."""
    totals = np.zeros((groups.max() + 1, targets.shape[1]), np.float32)
    np.add.at(totals, groups, targets)
    repeats = np.bincount(groups).astype(np.float32)
    return (totals / repeats[:, None])[groups], repeats[groups]
