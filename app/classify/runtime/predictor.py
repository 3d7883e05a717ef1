"""From raw texts to predictions and explanations, with any scorer."""

from functools import cached_property

import numpy as np

from bushu.classify.formats.weights import Floats
from bushu.classify.models.registry import architecture_of
from bushu.classify.results import Explanation, Flag, Prediction
from bushu.classify.runtime.explanations import Weigh, by_deletion, explain
from bushu.classify.runtime.loading import without_keras
from bushu.classify.runtime.scorer import Scorer
from bushu.core.parallel import usable_cores
from bushu.datasets.text.characters import chunks
from bushu.datasets.text.familiarity import is_unfamiliar

_CHARACTERS_AT_ONCE, _CHARACTERS_EXPLAINED_AT_ONCE = 500_000, 60_000
_FLAG_NAMES = [Flag(number).names for number in range(2 ** len(Flag))]


class Predictor:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer, self._manifest = scorer, scorer.manifest
        self._attributes = architecture_of(self._manifest.architecture).exportable

    @property
    def threads(self) -> int:
        """How many are worth using on a stream of batches."""
        return usable_cores() if self._scorer.scales_with_threads else 1

    @property
    def affordable_explanations(self) -> int:
        """About how many take a moment. Deletion takes far longer than attribution."""
        return 2000 if self._attributes else 100

    def predict_with_scores(self, texts: list[str]) -> tuple[list[Prediction], Floats]:
        manifest, task, predictions = self._manifest, self._manifest.task, []
        scores = np.empty((len(texts), len(task.labels)), np.float32)
        for batch in chunks(texts, _CHARACTERS_AT_ONCE):
            found, truncated, counts = self._scorer.score_raw(texts[batch])
            empty = np.flatnonzero(counts[:, 0] == 0)
            found[empty] = task.blank_probability
            labels, confidence = task.decide(found)
            unfamiliar = is_unfamiliar(counts, manifest.encoder.lang, manifest.bilingual)
            flags = Flag.TRUNCATED.value * truncated | Flag.UNFAMILIAR.value * unfamiliar
            flags |= Flag.UNSURE.value * (confidence < manifest.unsure_below)
            names = map(_FLAG_NAMES.__getitem__, flags.tolist())
            made = list(map(task.prediction_class, labels, confidence.tolist(), names))
            for row in empty.tolist():
                made[row] = task.prediction_class(None, 0.0, Flag.EMPTY.names)
            scores[batch] = found
            predictions += made
        return predictions, scores

    def explain(self, texts: list[str]) -> list[Explanation]:
        explanations = []
        for batch in (texts[chunk] for chunk in chunks(texts, _CHARACTERS_EXPLAINED_AT_ONCE)):
            explanations += explain(
                self._manifest, self._weigh, batch, *self.predict_with_scores(batch)
            )
        return explanations

    @cached_property
    def _weigh(self) -> Weigh:
        if self._attributes:
            return without_keras(self._scorer).character_weights
        return by_deletion(self._scorer)
