"""Training the region branch several times over, with one compiled Keras model."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray

from bushu.classify.backend import seeded
from bushu.classify.formats.manifest import Manifest
from bushu.classify.formats.weights import Floats, RegionWeights
from bushu.classify.models.assembly import inputs_for
from bushu.classify.models.radical_region import arrays_of, put_arrays, region_branch
from bushu.classify.training.keras_loop import (
    MIN_STEPS,
    compiles_each_shape,
    loss_from_logits,
    passes_per_epoch,
    run_epoch,
    steps_at_once,
)
from bushu.classify.training.loop import Trainer
from bushu.classify.training.transfer import Transfer
from bushu.datasets.text.pipeline import Pipeline

_LEARNING_RATE = 5e-3
_FINE_TUNING_RATE = 1e-3
_MAX_LENGTH = 512


class RegionTrainer:
    def __init__(
        self,
        manifest: Manifest,
        texts: list[str],
        ngram_ids: NDArray[np.int32],
        min_count: float,
        transfer: Transfer,
        seed: int,
    ) -> None:
        encoder, task = manifest.encoder, manifest.task
        self._labels, self._seed = len(task.labels), seed
        self._earlier_counts = transfer.counts
        self._pipeline = Pipeline(encoder, texts, ngram_ids, _MAX_LENGTH, compiles_each_shape())
        self._batch_size = 32 if len(texts) < 40_000 else 64 if len(texts) < 150_000 else 128

        inputs = {
            "words": keras.Input(encoder.token_shape, dtype="int32", name="words"),
            "positions": keras.Input((None,), dtype="int32", name="positions"),
            "ngrams": inputs_for(encoder)["ngrams"],
            "own": keras.Input((task.count_width,), name="own"),
        }
        with seeded(seed):
            logits = region_branch(inputs, manifest, min_count=min_count, **manifest.sizes)
        self._model = keras.Model(inputs, logits)
        put_arrays(self._model, arrays_of(self._model) | transfer.arrays)
        # Keras ends each `fit` on the running average of the weights: here, of the last third
        # of an epoch. That steadies every epoch, with no schedule that must know the last one.
        steps = max(len(texts) / self._batch_size, MIN_STEPS)
        optimizer = keras.optimizers.AdamW(
            _LEARNING_RATE if transfer.counts is None else _FINE_TUNING_RATE,
            weight_decay=0.01,
            use_ema=True,
            ema_momentum=1 - 3 / steps,
        )
        optimizer.build(self._model.trainable_variables)
        self._model.compile(optimizer, loss_from_logits(task), steps_per_execution=steps_at_once())
        self._counts = self._model.get_layer("class_counts")
        self._initial = [
            (variable, variable.numpy().copy())
            for variable in [*self._model.variables, *optimizer.variables]
            if variable is not self._counts.counts
        ]

    def epochs(
        self,
        rows: NDArray[np.intp],
        own: Floats,
        counts: Floats,
        initial: RegionWeights | None,
        trainer: Trainer,
    ) -> Iterator[tuple[float, RegionWeights]]:
        """Train on these rows, afresh or from `initial`, and give each epoch's loss and weights.

        `own` is what each text added to `counts`. Its first columns are the targets.
        """
        for variable, value in self._initial:
            variable.assign(value)
        if initial is not None:
            put_arrays(self._model, vars(initial))
        self._counts.set_weights(self._balanced(counts))
        passes = passes_per_epoch(self._pipeline.batch_count(rows, self._batch_size))
        for order in count(self._seed):
            batches = self._pipeline.batches(
                rows, own, self._batch_size, order, passes, distinct_words=True
            )
            batches = batches.map(
                lambda ids, own, weights: (ids | {"own": own}, own[:, : self._labels], weights)
            )
            loss = run_epoch(trainer, self._model, batches)
            yield loss, RegionWeights.from_arrays(arrays_of(self._model))

    def _balanced(self, counts: Floats) -> list[NDArray]:
        """The counts with any earlier ones, and the factors that even out the classes' sizes."""
        is_kept: Any = np.ones(counts.shape[1], bool)
        if self._earlier_counts is not None:
            # A new class is far smaller than the earlier ones, and evening that out would blow
            # up each of its counts.
            counts, is_kept = counts + self._earlier_counts, self._earlier_counts.any(axis=0)
        totals = counts.sum(axis=0, dtype=np.float64) + 1
        return [counts, np.where(is_kept, totals[is_kept].mean() / totals, 1)]
