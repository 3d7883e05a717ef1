"""Training the region branch several times over, with one compiled Keras model."""

from collections.abc import Iterator
from itertools import count

import keras
import numpy as np
from numpy.typing import NDArray

from bushu.datasets.encoder import TextEncoder
from bushu.datasets.pipeline import Pipeline
from bushu.manifest import DEFAULT_MODEL
from bushu.models.assembly import inputs_for
from bushu.models.radical_region import region_branch
from bushu.runtime.weights import Floats, Weights, arrays_of, put_arrays
from bushu.training.epochs import (
    FEWEST_STEPS,
    Clock,
    check_sizes,
    compiles_each_shape,
    passes_per_epoch,
)
from bushu.training.inheritance import Inheritance
from bushu.training.job import Settings

_LEARNING_RATE = 4e-3
_FINE_TUNING_RATE = 1e-3
_LONGEST_TEXT = 512


class RegionTrainer:
    def __init__(
        self,
        encoder: TextEncoder,
        texts: list[str],
        ngram_ids: NDArray[np.int32],
        shares: Floats,
        min_count: int,
        inheritance: Inheritance,
        settings: Settings,
    ) -> None:
        check_sizes(DEFAULT_MODEL, settings.sizes)
        self._shares, self._seed = shares, settings.seed
        self._pipeline = Pipeline(encoder, texts, ngram_ids, _LONGEST_TEXT, compiles_each_shape())
        self._batch_size = 32 if len(texts) < 40_000 else 64 if len(texts) < 150_000 else 128

        keras.utils.set_random_seed(settings.seed)
        classes = shares.shape[1]
        inputs = inputs_for(encoder) | {"own": keras.Input((classes,), name="own")}
        logits = region_branch(inputs, encoder, classes, min_count, **settings.sizes)
        self._model = keras.Model(inputs, logits)
        put_arrays(self._model, arrays_of(self._model) | inheritance.arrays)
        # Keras ends each `fit` on the running average of the weights: here, of the last third
        # of an epoch. That steadies every epoch, with no schedule that must know the last one.
        steps = max(len(texts) / self._batch_size, FEWEST_STEPS)
        optimizer = keras.optimizers.AdamW(
            _LEARNING_RATE if inheritance.counts is None else _FINE_TUNING_RATE,
            weight_decay=0.01,
            use_ema=True,
            ema_momentum=1 - 3 / steps,
        )
        optimizer.build(self._model.trainable_variables)
        self._model.compile(optimizer, keras.losses.CategoricalCrossentropy(from_logits=True))
        self._counts = self._model.get_layer("evidence").counts
        self._fresh = [
            (variable, variable.numpy().copy())
            for variable in [*self._model.variables, *optimizer.variables]
            if variable is not self._counts
        ]

    def epochs(
        self, rows: NDArray[np.intp], counts: Floats, clock: Clock
    ) -> Iterator[tuple[float, Weights]]:
        """Start afresh on these rows, and give the loss and the weights after each epoch."""
        for variable, value in self._fresh:
            variable.assign(value)
        totals = counts.sum(axis=0, dtype=np.float64) + 1
        self._model.get_layer("evidence").set_weights([counts, totals.mean() / totals])
        passes = passes_per_epoch(self._pipeline.batch_count(rows, self._batch_size))
        for order in count(self._seed):
            batches = self._pipeline.batches(rows, self._shares, self._batch_size, order, passes)
            batches = batches.map(lambda ids, own, weights: (ids | {"own": own}, own, weights))
            yield clock.run_epoch(self._model, batches), Weights.of(self._model)
