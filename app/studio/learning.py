"""The slow steps of teaching: training, suggesting rows, answering the checks and all the rest."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bushu.api.training import train
from bushu.classifier import Classifier
from bushu.classify.results import Prediction, Span
from bushu.classify.runtime.loading import from_bytes, plain_scorer, without_keras
from bushu.core.errors import BushuError
from bushu.studio import order
from bushu.studio.assignment import Assignment, Categories
from bushu.studio.labels import Labels
from bushu.studio.rows import Rows
from bushu.tables.label_lists import join_labels

FOLDS = 3
SUGGESTED_ROWS = 40
_ROWS_AT_ONCE = 10_000


class Guess(NamedTuple):
    categories: Categories
    confidence: float
    spans: tuple[Span, ...] = ()


@dataclass(frozen=True, eq=False)
class Predictions:
    """A model's file, and what it says of every row. Its labels are the categories' ids."""

    model_file: bytes
    labels: list[int]
    categories: Assignment
    confidence: NDArray[np.float32]

    def classifier(self, names: Mapping[int, str] | None = None) -> Classifier:
        """With `names`, it gives those as its labels."""
        scorer = without_keras(from_bytes(self.model_file, "The model", trusted=True))
        if names is None:
            return Classifier(scorer)
        task = scorer.manifest.task
        named = replace(task, labels=tuple(names[int(label)] for label in task.labels))
        return Classifier(plain_scorer(replace(scorer.manifest, task=named), scorer.weights))


class Learner:
    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._latest: tuple[str, Classifier | None] = "", None

    def choose(self, labels: Labels) -> list[int]:
        # SciPy loads only where it is needed, which is in the worker.
        from bushu.classify.suggestions.choosing import choose

        rows = self._rows
        return choose(
            rows.texts, labels.given.answers(), order.suggestible(rows.draw_order, labels).tolist(),
            SUGGESTED_ROWS, names=labels.names, multi_label=labels.multi_label, lang=rows.lang,
        )  # fmt: skip

    def suggest(self, labels: Labels) -> dict[int, Guess | None]:
        """The rows to label next, in order, each with the model's guess if there is a model."""
        self._drop_stale_model(labels)
        rows, chosen = self._rows, self.choose(labels)
        if (model := self._model(labels)) is None:
            return dict.fromkeys(chosen)
        explanations = model.explain([rows.texts[row] for row in chosen])
        return {
            row: Guess(categories_of(each.prediction), each.prediction.confidence, each.spans)
            for row, each in zip(chosen, explanations, strict=True)
        }

    def hold_out(self, labels: Labels, fold: int) -> dict[int, Categories]:
        """Answers for one part of the checks, from a model trained on all the other labels.

        The model that users get learns from the checks too, so it is a little better than these.
        """
        rows, answers = self._rows, labels.given.answers()
        held = order.drawn(rows.draw_order, labels)[fold::FOLDS].tolist()
        texts = {row: rows.texts[row] for row in held if row in answers}
        if not texts:
            return {}
        unseen = set(rows.fold(list(texts.values())))
        folded = rows.fold([rows.texts[row] for row in answers])
        others = {
            row: answers[row] for row, t in zip(answers, folded, strict=True) if t not in unseen
        }
        if (model := self._train(others, labels.multi_label)) is None:
            return {}
        return dict(zip(texts, map(categories_of, model.predict(texts.values())), strict=True))

    def predict(self, labels: Labels) -> Predictions | None:
        if (model := self._model(labels)) is None:
            return None
        texts, sets = self._rows.texts, dict[str | None, Categories | None]({None: None})
        codes, confidence = np.zeros(len(texts), np.int32), np.zeros(len(texts), np.float32)
        for start in range(0, len(texts), _ROWS_AT_ONCE):
            batch = slice(start, start + _ROWS_AT_ONCE)
            predictions = model.predict(texts[batch])
            for label, each in {each.label: each for each in predictions}.items():
                sets.setdefault(label, categories_of(each))
            places = {label: code for code, label in enumerate(sets)}
            codes[batch] = [places[each.label] for each in predictions]
            confidence[batch] = [each.confidence for each in predictions]
        assignment = Assignment(codes, tuple(sets.values()))
        return Predictions(
            model._scorer.to_bytes(), list(map(int, model.labels)), assignment, confidence
        )

    def _model(self, labels: Labels) -> Classifier | None:
        self._drop_stale_model(labels)
        if self._latest[0] != labels.lesson:
            self._latest = labels.lesson, self._train(labels.given.answers(), labels.multi_label)
        return self._latest[1]

    def _drop_stale_model(self, labels: Labels) -> None:
        """Before the next large step, so that the two never take memory at once."""
        if self._latest[0] != labels.lesson:
            self._latest = "", None

    def _train(self, answers: Mapping[int, Categories], multi_label: bool) -> Classifier | None:
        """`None` while there is too little to learn from. Ids stand for names, which may change."""
        counts = Counter(answers.values())
        # A class needs two rows, and `train` takes many that have one for a wrong column.
        kept = {row: own for row, own in answers.items() if multi_label or counts[own] > 1}
        try:
            return train(
                [self._rows.texts[row] for row in kept], list(map(_cell, kept.values())),
                model="linear", lang=self._rows.lang, multi_label=multi_label, verbose=False,
            )  # fmt: skip
        except BushuError:
            return None


def categories_of(prediction: Prediction) -> Categories:
    return frozenset(map(int, prediction.labels))


def _cell(categories: Categories) -> str:
    return join_labels(map(str, sorted(categories)))
