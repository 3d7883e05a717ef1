"""The optimizers of the papers' models."""

from typing import Any

import keras
import tensorflow as tf

from bushu.classify.models.registry import Architecture
from bushu.layers.aliases import Tensor


def optimizer_for(architecture: Architecture) -> keras.optimizers.Optimizer:
    if architecture.optimizer == "adam":
        optimizer = keras.optimizers.Adam(architecture.learning_rate)
    else:
        # RMSprop's last step can cost several points, so each epoch ends on the average of the
        # last ten steps' weights.
        optimizer = keras.optimizers.RMSprop(
            architecture.learning_rate, use_ema=True, ema_momentum=0.9
        )
    if keras.backend.backend() == "tensorflow":
        compile_updates(optimizer)
    return optimizer


def compile_updates(optimizer: keras.optimizers.Optimizer) -> None:
    """Update a weight in one pass over it, where TensorFlow would make a dozen.

    With a large table, those passes are most of a training step. Compiling the whole step
    instead would compile it again for every length of text.
    """
    compiled = tf.function(optimizer.update_step, jit_compile=True, autograph=False)

    def update_step(gradient: Tensor, variable: Any, learning_rate: Tensor) -> None:
        compiled(tf.convert_to_tensor(gradient), variable, tf.convert_to_tensor(learning_rate))

    optimizer.update_step = update_step
