"""The slow steps of teaching: suggesting rows, training, and answering the checks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from bushu.classifier import Classifier
from bushu.classify.formats import npz
from bushu.classify.results import Prediction
from bushu.classify.runtime.loading import from_bytes, without_keras
from bushu.classify.runtime.scorer import Scorer
from bushu.core.errors import BushuError
from bushu.studio.jobs import order
from bushu.studio.storage.assignment import Assignment, Categories
from bushu.studio.storage.labels import Labels
from bushu.studio.storage.row_store import fold

FOLDS = 3
SUGGESTED_ROWS = 40
_ROWS_AT_ONCE = 10_000


@dataclass(frozen=True, eq=False)
class Predictions:
    """A model's file as it is downloaded, and what that very file says of every row."""

    model_file: bytes
    # Of the category that each of its labels stands for.
    ids: dict[str, int]
    categories: Assignment
    confidence: NDArray[np.float32]

    @property
    def classifier(self) -> Classifier:
        return _latest_opened(self.model_file)


def outcome(labels: Labels, predictions: Predictions | None) -> Assignment:
    """A person's label wherever there is one, and otherwise the model's."""
    return labels.given.over(predictions.categories) if predictions else labels.given


class Learner:
    """`texts` go by the rows' ids."""

    def __init__(self, texts: Sequence[str], lang: str) -> None:
        self._texts, self._lang = texts, lang

    def suggest(self, labels: Labels, draw_order: order.Ids) -> list[int]:
        """The rows to label next, in order."""
        # SciPy loads only where it is needed, which is in the worker.
        from bushu.classify.suggestions.choosing import choose

        return choose(
            self._texts, labels.given.answers(), order.suggestible(draw_order, labels).tolist(),
            SUGGESTED_ROWS, names=labels.names, multi_label=labels.multi_label, lang=self._lang,
        )  # fmt: skip

    def predict(self, labels: Labels, draw_order: order.Ids) -> Predictions | None:
        if (scorer := self.train(labels, draw_order, labels.given.answers())) is None:
            return None
        size = npz.default_size(len(scorer.manifest.labels))
        file = npz.pack(scorer.manifest, without_keras(scorer).weights, size)
        model, ids, texts = _opened(file), _ids(labels), self._texts
        sets: dict[str | None, Categories | None] = {None: None}
        codes, confidence = np.zeros(len(texts), np.int32), np.zeros(len(texts), np.float32)
        for start in range(0, len(texts), _ROWS_AT_ONCE):
            batch = slice(start, start + _ROWS_AT_ONCE)
            predictions = model.predict(texts[batch])
            for label, each in {each.label: each for each in predictions}.items():
                sets.setdefault(label, _categories(each, ids))
            places = {label: code for code, label in enumerate(sets)}
            codes[batch] = [places[each.label] for each in predictions]
            confidence[batch] = [each.confidence for each in predictions]
        return Predictions(file, ids, Assignment(codes, tuple(sets.values())), confidence)

    def hold_out(self, labels: Labels, draw_order: order.Ids, part: int) -> dict[int, Categories]:
        """Answers for one part of the checks, from a model trained on all the other labels.

        The model that users get learns from the checks too, so it is a little better than these.
        """
        answers = labels.given.answers()
        held = order.drawn(draw_order, labels)[part::FOLDS].tolist()
        if not (texts := {row: self._texts[row] for row in held if row in answers}):
            return {}
        unseen = set(fold(list(texts.values())))
        folded = zip(answers, fold([self._texts[row] for row in answers]), strict=True)
        others = {row: answers[row] for row, text in folded if text not in unseen}
        if (scorer := self.train(labels, draw_order, others)) is None:
            return {}
        predictions, ids = Classifier(scorer).predict(texts.values()), _ids(labels)
        return {row: _categories(each, ids) for row, each in zip(texts, predictions, strict=True)}

    def train(
        self, labels: Labels, draw_order: order.Ids, answers: Mapping[int, Categories]
    ) -> Scorer | None:
        """From the categories' names, these answers and the unlabelled rows, if that is enough."""
        from bushu.classify.training.names import learn_from_names

        rows = np.union1d(draw_order, np.fromiter(answers, np.intp)).tolist()
        given = {
            at: [labels.names[own] for own in sorted(answers[row])]
            for at, row in enumerate(rows)
            if row in answers
        }
        try:
            return learn_from_names(
                [self._texts[row] for row in rows], given, {n: n for n in labels.names.values()},
                multi_label=labels.multi_label, lang=self._lang,
            )  # fmt: skip
        except BushuError:
            return None


def _opened(model_file: bytes) -> Classifier:
    return Classifier(from_bytes(model_file, "The model", trusted=True))


# An open model takes 15 MB, and old predictions linger until the garbage is collected.
_latest_opened = lru_cache(maxsize=1)(_opened)


def _ids(labels: Labels) -> dict[str, int]:
    return {name: own for own, name in labels.names.items()}


def _categories(prediction: Prediction, ids: Mapping[str, int]) -> Categories:
    return frozenset(map(ids.__getitem__, prediction.labels))
