"""An ordinary linear model that repeats self-training's guesses, unsure where they are weak."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import optimize

from bushu.classify.formats.weights import Floats, Weights
from bushu.classify.runtime.loading import plain_scorer
from bushu.classify.runtime.numpy_scorer import NumpyScorer
from bushu.classify.training.lexicon_folding import with_lexicon
from bushu.classify.training.names.ridge import fit_ridge
from bushu.classify.training.names.sample import Sample
from bushu.classify.training.names.self_training import Guesses
from bushu.classify.training.settings import Settings
from bushu.lexicon.features import document_counts

_NOISE, _SHARPENING = 0.15, 3.0
# The guess with the least support gets this part of a full target, and that with the most all.
_LEAST_TRUST = 0.15
# Until labelled rows say otherwise, a model is taken to avoid this proportion of the mistakes
# that chance would make. That belief counts as much as so many rows.
_PRIOR_SKILL, _PRIOR_ROWS = 0.5, 20
# A text at the surest tenth is wrong about a third as often as the mean one.
_SUREST, _SUREST_ERRORS, _MAX_SCALE = 0.1, 0.33, 30.0
# With several labels a text, each is given from this fitted target on.
_MULTI_LABEL_CUT, _MULTI_LABEL_SCALE = 0.3, 12.0


class Student:
    """Ridge regression on the guesses, and on `given`, the labelled rows that they came from."""

    def __init__(self, sample: Sample, guesses: Guesses, given: NDArray[np.intp]) -> None:
        self._sample, task = sample, sample.corpus.task
        trust = np.ones((len(guesses.logits), 1), np.float32)
        if guesses.support is not None:
            trust[np.argsort(guesses.support), 0] = np.linspace(_LEAST_TRUST, 1, len(trust))
        targets = task.probabilities(guesses.logits * (1.5 if task.multi_label else _SHARPENING))
        targets[given], trust[given] = sample.corpus.targets[given], 1
        targets = trust * (targets - task.blank_probability)
        mean = targets.mean(axis=0)
        duals, left_out = fit_ridge(sample.kernel.copy(), _NOISE, targets - mean)
        if task.multi_label:
            scale, bias = _MULTI_LABEL_SCALE, mean - _MULTI_LABEL_CUT
        else:
            accuracy = _expected_accuracy(guesses.is_right, len(task.labels))
            met_and_new = np.vstack([targets - _NOISE * duals, left_out + mean])
            scale, bias = _scale_for(met_and_new, accuracy), mean
        self._duals, self._bias = scale * duals, scale * bias
        # Each row's logits, as if it were a new text.
        self.left_out: Floats = scale * left_out + self._bias

    def scorer(self, settings: Settings, scale: float = 1, checked: bool = False) -> NumpyScorer:
        """`scale` multiplies the logits."""
        sample, corpus, preset = self._sample, self._sample.corpus, settings.architecture.encoder
        texts, duals = corpus.texts, scale * self._duals
        encoder = corpus.encoder.with_vocabulary(texts, preset.min_count, preset.max_vocabulary)
        manifest = corpus.manifest(settings, replace(encoder, ngrams=sample.index), texts)
        scores = sample.features.ngrams.T @ duals * sample.idf[:, None]
        frequencies = document_counts(sample.presence).astype(np.float32)
        weights = Weights(scores, scale * self._bias, frequencies, None)
        if corpus.backbone is not None and sample.dense is not None:
            kernel, characters = sample.dense.values.T @ duals, sum(map(len, texts))
            manifest, weights = with_lexicon(
                manifest, weights, corpus.backbone.lexicon, sample.dense, kernel, characters
            )
        return plain_scorer(replace(manifest, checked=checked), weights)


def _expected_accuracy(is_right: NDArray[np.bool_], labels: int) -> float:
    prior = _PRIOR_SKILL + (1 - _PRIOR_SKILL) / labels
    return (is_right.sum() + _PRIOR_ROWS * prior) / (len(is_right) + _PRIOR_ROWS)


def _scale_for(scores: Floats, accuracy: float) -> float:
    """The factor from scores to logits at which the surest texts are as sure as they should be."""
    gaps = scores - scores.max(axis=1, keepdims=True)
    wanted = 1 - _SUREST_ERRORS * (1 - accuracy)

    def distance(scale: float) -> float:
        return abs(np.quantile(1 / np.exp(scale * gaps).sum(axis=1), 1 - _SUREST) - wanted)

    return float(optimize.minimize_scalar(distance, bounds=(1, _MAX_SCALE)).x)
