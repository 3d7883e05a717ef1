"""What every training run shares: the split, seeding, and epochs with progress and a deadline."""

import math
import time
from collections.abc import Mapping
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray

from bushu.console import Console
from bushu.datasets.errors import BushuError
from bushu.datasets.splits import assign_folds
from bushu.manifest import DEFAULT_MODEL
from bushu.models.catalogue import ARCHITECTURES
from bushu.models.radical_region import region_branch
from bushu.training.job import Corpus, Epoch, Settings

# On a small set, an epoch goes over the rows several times so as to take this many steps.
FEWEST_STEPS = 30
# A smaller fall in the held-out loss is not worth more epochs.
_LEAST_GAIN = 5e-4


def compiles_each_shape() -> bool:
    return keras.backend.backend() == "jax"


def split_corpus(corpus: Corpus, folds: int, seed: int) -> NDArray[np.int64]:
    assigned = assign_folds(corpus.texts, corpus.classes, folds, seed)
    if assigned.max() < 0:
        raise BushuError(
            "Every class has only one distinct text, so none can be held out to check the model. "
            "Add more rows."
        )
    return assigned


def default_sizes(model: str) -> dict[str, int]:
    build = region_branch if model == DEFAULT_MODEL else ARCHITECTURES[model].build
    return dict(build.__kwdefaults__ or {})


def check_sizes(model: str, sizes: Mapping[str, int]) -> None:
    known = default_sizes(model)
    for size in sizes.keys() - known.keys():
        listed = ", ".join(f"{name}={value}" for name, value in known.items())
        raise BushuError(f"{model} has no size {size!r}. It has: {listed or 'none'}.")


def passes_per_epoch(batches: int) -> int:
    return math.ceil(FEWEST_STEPS / batches)


class Clock(keras.callbacks.Callback):
    """Runs epochs, shows how much of the planned work is done, and stops at the deadline."""

    def __init__(self, console: Console, settings: Settings) -> None:
        super().__init__()
        self.console = console
        self._deadline = time.monotonic() + 60 * (settings.max_minutes or math.inf)
        self._done, self._planned, self._per_step = 0.0, 1.0, 0.0
        self._fitting: Any = None

    @property
    def timed_out(self) -> bool:
        return time.monotonic() > self._deadline

    def plan(self, epochs_left: float) -> None:
        self._planned = self._done + epochs_left

    def run_epoch(self, model: keras.Model, batches: Any) -> float:
        """Train on a dataset once, and return the mean loss."""
        self._per_step, self._fitting = 1 / len(batches), model
        history = model.fit(batches, shuffle=False, verbose=0, callbacks=[self]).history
        if model.optimizer.use_ema:
            # On JAX the weights now share buffers with their averages, which the next step
            # would hand over twice.
            for variable in model.trainable_variables:
                variable.assign(np.array(variable.numpy()))
        return history["loss"][0]

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        self._done += self._per_step
        self.console.progress(min(self._done / self._planned, 1.0))
        if self.timed_out:
            # Not through `self.model`, which would copy every weight back from JAX.
            self._fitting.stop_training = True

    def record(self, curve: list[Epoch], epoch: Epoch) -> bool:
        """Add an epoch to the curve, show it, and say whether it is the best so far."""
        best = all(epoch.held_out_loss < earlier.held_out_loss - _LEAST_GAIN for earlier in curve)
        curve.append(epoch)
        left = self.console.time_left(min(self._done / self._planned, 1.0))
        self.console.note(
            f"Epoch {len(curve)}: held-out loss {epoch.held_out_loss:.3f}, "
            f"accuracy {epoch.held_out_accuracy:.1%}{left}"
        )
        return best
