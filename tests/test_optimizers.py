import keras
import numpy as np
import pytest

from bushu.classify.models.registry import MODELS
from bushu.classify.training.optimizers import optimizer_for


@pytest.mark.backend
def test_adam_goes_on_moving_a_row_that_the_batch_does_not_hold():
    table = keras.Sequential(
        [keras.Input((1,), dtype="int32"), keras.layers.Embedding(3, 1, "ones")]
    )
    table.compile(optimizer_for(MODELS["d-lstm"]), "mae")
    for token in (0, 1):
        table.train_on_batch(np.array([[token]]), np.zeros((1, 1, 1)))
    # By hand, for gradients of 1 then 0, 0 then 1, and none, at a rate of 0.001.
    first = 1 + (0.09 / 0.19) / (0.000999 / 0.001999) ** 0.5
    second = (0.1 / 0.19) / (0.001 / 0.001999) ** 0.5
    moved = 1 - table.get_weights()[0][:, 0]
    np.testing.assert_allclose(moved, [0.001 * first, 0.001 * second, 0], atol=1e-6)
