"""What every way of running a model offers. Callers never ask which they hold."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from bushu.classify.formats.manifest import Manifest
from bushu.classify.formats.weights import Floats
from bushu.datasets.text.familiarity import count_characters


class Scores(NamedTuple):
    probabilities: Floats
    truncated: NDArray[np.bool_]
    # As `count_characters` gives them.
    counts: NDArray[np.int32]


@runtime_checkable
class Scorer(Protocol):
    """Safe to share between threads."""

    manifest: Manifest
    # Whether it works without the GIL, on one core, so that threads of it add up.
    scales_with_threads: bool = False

    def score(self, normalised: Sequence[str]) -> tuple[Floats, NDArray[np.bool_]]:
        """Probabilities, and which texts had more tokens than the model reads."""

    def score_raw(self, texts: Sequence[str]) -> Scores:
        encoder = self.manifest.encoder
        normalised = encoder.normalise(texts)
        probabilities, too_long = self.score(normalised)
        counts = count_characters(normalised, encoder.alphabet_mask)
        return Scores(probabilities, too_long | encoder.are_cut(texts), counts)

    def arrays(self) -> dict[str, Any]:
        """The arrays of `Weights` that it has, if its architecture is exportable."""

    def keras_model(self) -> Any: ...

    def to_bytes(self) -> bytes:
        """A model file that gives exactly these scores."""
