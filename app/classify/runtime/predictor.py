"""From raw texts to predictions and explanations, with any scorer."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import NamedTuple

import numpy as np

from bushu.classify.formats.weights import Floats
from bushu.classify.models.registry import architecture_of
from bushu.classify.results import Explanation, Flag, Prediction
from bushu.classify.runtime.explanations import Weigh, by_deletion, explain
from bushu.classify.runtime.loading import without_keras
from bushu.classify.runtime.scorer import Scorer
from bushu.core.errors import BushuError
from bushu.core.messages import Option
from bushu.core.parallel import usable_cores
from bushu.datasets.text.characters import chunks
from bushu.datasets.text.familiarity import is_unfamiliar

_CHARACTERS_AT_ONCE, _CHARACTERS_EXPLAINED_AT_ONCE = 500_000, 60_000
_FLAG_NAMES = [Flag(number).names for number in range(2 ** len(Flag))]


@dataclass(frozen=True)
class Abstention:
    """When to withhold the likeliest label, and what to give in its place. By default, never.

    With a `fallback` alone, it is withheld where the model itself is unsure.
    """

    min_confidence: float | None = None
    fallback: str | None = None

    def __post_init__(self) -> None:
        least = self.min_confidence
        if least is not None and not (isinstance(least, Real) and 0 <= least <= 1):
            raise BushuError(
                "{option} is a number from 0 to 1, such as 0.9, not {value!r}.",
                option=Option("min_confidence"),
                value=least,
            )
        label = self.fallback
        if label is not None and not (isinstance(label, str) and label.strip()):
            raise BushuError(
                "{option} is the name of a label, such as other, not {value!r}.",
                option=Option("fallback"),
                value=label,
            )


NO_ABSTENTION = Abstention()


class Decisions(NamedTuple):
    """The fields of many texts' `Prediction`s, which are quicker to make and write as columns."""

    labels: list[str | None]
    confidence: list[float]
    flags: list[tuple[str, ...]]


class Predictor:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer, self._manifest = scorer, scorer.manifest
        self._attributes = architecture_of(self._manifest.architecture).exportable

    @property
    def threads(self) -> int:
        """How many are worth using on a stream of batches."""
        cores = usable_cores() if self._scorer.scales_with_threads else 1
        # With one to spare, no core is idle while a thread waits for the GIL.
        return cores + (cores > 1)

    @property
    def affordable_explanations(self) -> int:
        """About how many take a moment. Deletion takes far longer than attribution."""
        return 2000 if self._attributes else 100

    def decide(
        self, texts: list[str], abstention: Abstention = NO_ABSTENTION
    ) -> tuple[Decisions, Floats]:
        manifest, task = self._manifest, self._manifest.task
        least = abstention.min_confidence
        unsure_below = manifest.unsure_below if least is None else float(least)
        decisions = Decisions([], [], [])
        scores = np.empty((len(texts), len(task.labels)), np.float32)
        for batch in chunks(texts, _CHARACTERS_AT_ONCE):
            found, truncated, counts = self._scorer.score_raw(texts[batch])
            empty = np.flatnonzero(counts[:, 0] == 0)
            found[empty] = task.blank_probability
            labels, confidence = task.decide(found)
            unsure = confidence < unsure_below
            unfamiliar = is_unfamiliar(counts, manifest.encoder.lang, manifest.bilingual)
            flags = Flag.TRUNCATED.value * truncated | Flag.UNFAMILIAR.value * unfamiliar
            flags |= Flag.UNSURE.value * unsure
            flags[empty], confidence[empty] = Flag.EMPTY.value, 0
            decisions.labels.extend(labels)
            decisions.confidence.extend(confidence.tolist())
            decisions.flags.extend(map(_FLAG_NAMES.__getitem__, flags.tolist()))
            if abstention != NO_ABSTENTION:
                for row in np.flatnonzero(unsure).tolist():
                    decisions.labels[batch.start + row] = abstention.fallback
            for row in empty.tolist():
                decisions.labels[batch.start + row] = None
            scores[batch] = found
        return decisions, scores

    def predict_with_scores(
        self, texts: list[str], abstention: Abstention = NO_ABSTENTION
    ) -> tuple[list[Prediction], Floats]:
        decisions, scores = self.decide(texts, abstention)
        return list(map(self._manifest.task.prediction_class, *decisions)), scores

    def labels_in(self, label: str) -> tuple[str, ...]:
        """`Prediction.labels`, from its `label`."""
        return self._manifest.task.prediction_class(label, 0.0, ()).labels

    def explain(
        self, texts: list[str], abstention: Abstention = NO_ABSTENTION
    ) -> list[Explanation]:
        explanations = []
        for batch in (texts[chunk] for chunk in chunks(texts, _CHARACTERS_EXPLAINED_AT_ONCE)):
            explanations += explain(
                self._manifest, self._weigh, batch, *self.predict_with_scores(batch, abstention)
            )
        return explanations

    @cached_property
    def _weigh(self) -> Weigh:
        if self._attributes:
            return without_keras(self._scorer).character_weights
        return by_deletion(self._scorer)
