"""One epoch of a Keras model, under a `Trainer`."""

import math
from typing import Any

import keras
import numpy as np

from bushu.classify.tasks import Task
from bushu.classify.training.loop import Trainer

# On a small set, an epoch goes over the rows several times so as to take this many steps.
MIN_STEPS = 30


def compiles_each_shape() -> bool:
    return keras.backend.backend() == "jax"


def steps_at_once() -> int:
    """For a small model, whose step takes less time than TensorFlow's call to it."""
    return 32 if keras.backend.backend() == "tensorflow" else 1


def passes_per_epoch(batches: int) -> int:
    return math.ceil(MIN_STEPS / batches)


def loss_from_logits(task: Task) -> keras.losses.Loss:
    return getattr(keras.losses, task.loss_class)(from_logits=True)


def run_epoch(trainer: Trainer, model: keras.Model, batches: Any) -> float:
    """Train on a dataset once, and return the mean loss."""
    total = len(batches)

    def advance(batch: int, logs: Any) -> None:
        trainer.advance(min(model.steps_per_execution, total - batch) / total)
        if trainer.timed_out:
            model.stop_training = True

    callback = keras.callbacks.LambdaCallback(on_train_batch_begin=advance)
    history = model.fit(batches, shuffle=False, verbose=0, callbacks=[callback]).history
    if model.optimizer.use_ema:
        # On JAX the weights now share buffers with their averages, which the next step would
        # hand over twice.
        for variable in model.trainable_variables:
            variable.assign(np.array(variable.numpy()))
    return history["loss"][0]
