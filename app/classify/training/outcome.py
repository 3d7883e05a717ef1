"""What comes of a training run."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from bushu.classify.runtime.scorer import Scorer
from bushu.classify.training.loop import Epoch

# With fewer validation rows, an accuracy's interval is about 35 points wide.
MIN_VALIDATION_ROWS = 30


@dataclass(frozen=True)
class Outcome:
    scorer: Scorer
    folds: NDArray[np.int64]
    # Rows that were scored by a model that had not seen them, and their probabilities.
    validation_rows: NDArray[np.intp]
    validation_scores: NDArray
    curve: list[Epoch]
    best_epoch: int
    member_weights: dict[str, float] = field(default_factory=dict)
    # The proportion of the validation texts that the pretrained model had been trained on.
    seen_proportion: float = 0.0
    # Its validation figure would mislead.
    has_too_few_rows: bool = False
    interrupted: bool = False
    timed_out: bool = False
