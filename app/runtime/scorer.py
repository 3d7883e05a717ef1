"""What every way of running a model offers. Callers never ask which they hold."""

from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from bushu.formats.manifest import Manifest
from bushu.formats.weights import Floats


@runtime_checkable
class Scorer(Protocol):
    """Safe to share between threads."""

    manifest: Manifest

    def score(self, normalised: Sequence[str]) -> tuple[Floats, NDArray[np.bool_]]:
        """Probabilities, and which texts had more tokens than the model reads."""

    def arrays(self) -> dict[str, Any]:
        """The arrays of `Weights` that it has, if its architecture is exportable."""

    def keras_model(self) -> Any: ...

    def to_bytes(self) -> bytes:
        """A model file that gives exactly these scores."""
