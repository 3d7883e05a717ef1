"""Importing Keras late, quietly, and on a backend that is installed."""

import logging
import os
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from bushu.core.errors import BushuError, require

_EXTRAS = {"tensorflow": "train", "jax": "jax", "torch": "torch"}


def start_keras(purpose: str) -> None:
    """Call this before importing any module that imports Keras."""
    if "bushu.layers" in sys.modules:
        return
    require("train", purpose, "keras")
    chosen = os.environ.get("KERAS_BACKEND")
    if chosen and chosen not in _EXTRAS:
        raise BushuError("KERAS_BACKEND is {name!r}. Choose tensorflow, jax or torch.", name=chosen)
    if not chosen and not find_spec("tensorflow"):
        chosen = next(filter(find_spec, _EXTRAS), "tensorflow")
        os.environ["KERAS_BACKEND"] = chosen
    if chosen:
        require(_EXTRAS[chosen], purpose, chosen)
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    with _native_messages_hidden():
        import bushu.layers  # noqa: F401

        if "tensorflow" in sys.modules:
            sys.modules["tensorflow"].config.list_physical_devices()
    logging.getLogger("tensorflow").setLevel(logging.ERROR)


def start_training() -> None:
    require_training()
    start_keras("Training")
    # Its tf.data feeds the other backends too.
    with _native_messages_hidden():
        import tensorflow

        tensorflow.config.list_physical_devices()
    logging.getLogger("tensorflow").setLevel(logging.ERROR)
    _warm_up_torch_kernels()


def require_training(with_keras: bool = True) -> None:
    if with_keras:
        try:
            require("train", "Training", "keras", "tensorflow")
        except BushuError as error:
            raise BushuError(
                "Only the linear model, saved as a .npz, trains without Keras. {advice}",
                advice=error.message,
            ) from None
    require("studio", "Training", "sklearn")


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the layers made in this block, and give the caller's generators back afterwards."""
    import keras

    states = random.getstate(), np.random.get_state()
    keras.utils.set_random_seed(seed)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


def _warm_up_torch_kernels() -> None:
    # PyTorch's MKL picks a function's kernel at its first call. If two threads share that call,
    # one may get a less exact kernel, and the same seed gives another model. One number is
    # too little to share.
    if torch := sys.modules.get("torch"):
        for function in (torch.erf, torch.exp, torch.log, torch.sqrt, torch.tanh):
            function(torch.ones(1))


@contextmanager
def _native_messages_hidden() -> Iterator[None]:
    # TensorFlow's C++ writes to the descriptor before it has read any setting.
    stderr = os.dup(2)
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
