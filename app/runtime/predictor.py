"""From raw texts to predictions and explanations, with any scorer."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bushu.datasets.text.characters import Characters, chunks
from bushu.datasets.text.familiarity import Familiarity
from bushu.datasets.text.normalise import is_cut
from bushu.formats.weights import Floats
from bushu.models.registry import architecture_of
from bushu.results import Explanation, Flag, Prediction
from bushu.runtime.explanations import Explainer, by_attribution, by_deletion, unseen_parts
from bushu.runtime.loading import without_keras
from bushu.runtime.scorer import Scorer

_CHARACTERS_AT_ONCE = 500_000
_FLAG_NAMES = [Flag(number).names for number in range(2 ** len(Flag))]


class Predictor:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer, self._manifest = scorer, scorer.manifest
        self._familiarity = Familiarity(self._manifest.encoder, self._manifest.bilingual)
        self._attributes = architecture_of(self._manifest.architecture).exportable

    @property
    def affordable_explanations(self) -> int:
        """About how many take a few seconds. Deletion takes far longer than attribution."""
        return 2000 if self._attributes else 100

    def predict_with_scores(self, texts: list[str]) -> tuple[list[Prediction], Floats]:
        task, predictions = self._manifest.task, []
        scores = np.empty((len(texts), len(task.labels)), np.float32)
        empty = task.prediction_class(None, 0.0, Flag.EMPTY.names)
        for batch in chunks(texts, _CHARACTERS_AT_ONCE):
            scores[batch], flags = self._scores_and_flags(texts[batch])
            labels, confidence = task.decide(scores[batch])
            flags |= Flag.UNSURE.value * (confidence < self._manifest.unsure_below)
            predictions += [
                empty if number & 1 else task.prediction_class(label, share, _FLAG_NAMES[number])
                for label, share, number in zip(
                    labels, confidence.tolist(), flags.tolist(), strict=True
                )
            ]
        return predictions, scores

    def _scores_and_flags(self, texts: list[str]) -> tuple[Floats, NDArray]:
        normalised = self._manifest.encoder.normalise(texts)
        characters = Characters.of(normalised)
        scores, truncated = self._scorer.score(normalised)
        truncated |= np.fromiter(map(is_cut, texts, normalised), bool)
        empty = characters.lengths == 0
        scores[empty] = self._manifest.task.blank_probability
        flags = Flag.EMPTY.value * empty | Flag.TRUNCATED.value * truncated
        return scores, flags | Flag.UNFAMILIAR.value * self._familiarity.is_unfamiliar(characters)

    def explain(self, texts: list[str]) -> list[Explanation]:
        encoder, explanations = self._manifest.encoder, []
        predictions, scores = self.predict_with_scores(texts)
        for text, prediction, row in zip(texts, predictions, scores, strict=True):
            (normalised,) = encoder.normalise([text])
            _, directions = self._manifest.task.directions(row[None])
            spans = self._explainer(text, normalised, directions) if normalised else ()
            unseen = unseen_parts(encoder, text, normalised)
            explanations.append(Explanation(text, prediction, spans, unseen))
        return explanations

    @cached_property
    def _explainer(self) -> Explainer:
        if self._attributes:
            return by_attribution(without_keras(self._scorer))
        return by_deletion(self._scorer)
