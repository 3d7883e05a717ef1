"""What every task answers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from bushu.classify.results import Evaluation, Prediction

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Task(ABC):
    """A model's labels, and how its outputs become decisions, losses and scores.

    Targets, logits and probabilities all have the shape `(texts, labels)`.
    """

    labels: tuple[str, ...]

    name: ClassVar[str]
    multi_label: ClassVar[bool]
    # Their names in Keras.
    activation: ClassVar[str]
    loss_class: ClassVar[str]
    prediction_class: ClassVar[type[Prediction]]
    # Whether its decisions rest on probabilities being true, and not only on their order.
    needs_calibration: ClassVar[bool]
    # How scikit-learn weighs the two sides of a label in a standard baseline.
    class_weight: ClassVar[str | None]

    def __post_init__(self) -> None:
        distinct = {label for label in self.labels if isinstance(label, str)}
        if len(distinct) < len(self.labels):
            raise ValueError("labels are distinct strings")

    def to_config(self) -> dict[str, Any]:
        return {"name": self.name, **asdict(self)}

    @abstractmethod
    def targets(self, truth: Sequence[str]) -> Floats:
        """Ones and zeros for labels as `Examples` spells them. An unknown label leaves zeros."""

    @abstractmethod
    def probabilities(self, logits: NDArray) -> NDArray: ...

    @abstractmethod
    def logits(self, probabilities: NDArray) -> NDArray: ...

    @abstractmethod
    def centred(self, logits: NDArray) -> NDArray:
        """Logits without the part that changes no probability."""

    @property
    @abstractmethod
    def blank_probability(self) -> float:
        """What each label gets for an empty text."""

    @abstractmethod
    def chosen(self, probabilities: NDArray) -> NDArray[np.bool_]:
        """Which labels each text is given."""

    @abstractmethod
    def decide(self, probabilities: NDArray) -> tuple[list[str], NDArray]:
        """Each text's `Prediction.label`, and its confidence."""

    @abstractmethod
    def directions(self, probabilities: NDArray) -> tuple[NDArray[np.intp], Floats]:
        """What explanations explain: one or more weightings of each text's logits, by its row."""

    @abstractmethod
    def loss(self, probabilities: NDArray, targets: NDArray) -> float:
        """The mean cross-entropy of a text."""

    @abstractmethod
    def loss_and_errors(self, logits: NDArray, targets: NDArray) -> tuple[float, NDArray]:
        """The summed cross-entropy, and its gradient at the logits."""

    @abstractmethod
    def baseline(self, logits: NDArray, targets: NDArray) -> tuple[NDArray, NDArray]:
        """What to take off logits `(texts, labels, models)` to compare them, and a prior bias."""

    @abstractmethod
    def smoothed(self, targets: NDArray, label_smoothing: float) -> NDArray: ...

    @abstractmethod
    def evaluate(self, probabilities: NDArray, truth: Sequence[str]) -> Evaluation: ...

    @abstractmethod
    def strata(self, targets: NDArray) -> NDArray[np.intp]:
        """A class for each text, to stratify a split by."""

    @abstractmethod
    def count_columns(self, targets: Floats) -> Floats:
        """What each text adds to the class counts of its n-grams. The targets come first."""

    @property
    def count_width(self) -> int:
        return self.count_columns(np.zeros((0, len(self.labels)), np.float32)).shape[1]

    @property
    def binary_problems(self) -> Sequence[int]:
        """The labels that a one-against-the-rest model is fitted for."""
        return range(len(self.labels))

    @property
    def thresholds_by_label(self) -> dict[str, float] | None:
        return None

    def tuned(self, probabilities: NDArray, targets: NDArray) -> "Task":
        """The task with whatever validation rows can choose for it."""
        return self

    def hardened(self, soft_targets: NDArray) -> Floats:
        return self.chosen(soft_targets).astype(np.float32)

    def is_right(self, probabilities: NDArray, truth: Sequence[str]) -> NDArray[np.bool_]:
        given = self.decide(probabilities)[0]
        return np.array([a == b for a, b in zip(given, truth, strict=True)])

    def accuracy(self, probabilities: NDArray, targets: NDArray) -> float:
        return float((self.chosen(probabilities) == (targets > 0.5)).all(axis=1).mean())
