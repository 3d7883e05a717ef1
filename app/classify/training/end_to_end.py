"""Training one of the papers' models: hold out a part, and keep the best epoch."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count

import keras
import numpy as np
from numpy.typing import NDArray

from bushu.classify.backend import seeded
from bushu.classify.formats.manifest import Manifest
from bushu.classify.models.assembly import build_model, from_logits
from bushu.classify.models.distinct_words import READER, DistinctWords
from bushu.classify.runtime.keras_scorer import KerasScorer
from bushu.classify.training.corpus import Corpus
from bushu.classify.training.ensemble_weights import fit_ensemble_weights
from bushu.classify.training.keras_loop import (
    compiles_each_shape,
    loss_from_logits,
    passes_per_epoch,
    run_epoch,
)
from bushu.classify.training.loop import Epoch, Trainer
from bushu.classify.training.optimizers import optimizer_for
from bushu.classify.training.outcome import Outcome
from bushu.classify.training.settings import Settings
from bushu.core.messages import Message
from bushu.datasets.text.encoder import TextEncoder
from bushu.datasets.text.ngrams import FIRST_ID
from bushu.datasets.text.pipeline import Pipeline
from bushu.datasets.text.vocabulary import count_tokens

MAX_EPOCHS = 30
_PATIENCE = 4
# Some models sit at chance for a few epochs before they start to learn.
_MIN_EPOCHS = 6


def train_end_to_end(corpus: Corpus, settings: Settings, trainer: Trainer) -> Outcome:
    architecture, task = settings.architecture, corpus.task
    folds = corpus.folds(10 if len(corpus.texts) > 2000 else 5, settings.seed)
    validation, training = np.flatnonzero(folds == 0), np.flatnonzero(folds != 0)
    segmented = [corpus.encoder.segment(text) for text in corpus.texts]
    training_tokens = [segmented[row] for row in training]
    preset = architecture.encoder
    encoder = corpus.encoder.with_vocabulary(
        training_tokens, preset.min_count, preset.max_vocabulary
    )
    manifest = corpus.manifest(settings, encoder, [corpus.texts[row] for row in training])
    with seeded(settings.seed):
        model = build_model(manifest)
        by_word = any(layer.name == READER for layer in model.layers)
        learner = DistinctWords(model) if by_word else keras.Model(model.input, _logits(model))
    if settings.pretrained is not None:
        same_task = _task_key(settings.pretrained.manifest) == _task_key(manifest)
        _copy_weights(settings.pretrained.keras_model(), model, with_head=same_task)
        if not same_task:
            trainer.monitor.note(
                Message("The pretrained model has other labels, so its head is learnt anew.")
            )
    for layer in model.layers:
        if hasattr(layer, "idf"):
            layer.idf.assign(_inverse_frequencies(encoder, training_tokens))
    learner.compile(optimizer_for(architecture), loss_from_logits(task))

    pipeline = Pipeline(encoder, segmented, few_shapes=compiles_each_shape())
    size, scorer = architecture.batch_size, KerasScorer(model, manifest)
    passes = passes_per_epoch(pipeline.batch_count(training, size))
    targets = corpus.targets[validation]

    def epochs() -> Iterator[tuple[Epoch, Callable[[], tuple[NDArray, list[NDArray]]]]]:
        for order in count(settings.seed + 1):
            batches = pipeline.batches(training, corpus.targets, size, order, passes, by_word)
            loss = run_epoch(trainer, learner, batches)
            scores = scorer.score_segmented([segmented[row] for row in validation])
            epoch = Epoch.scored(loss, task, scores, targets)
            yield epoch, lambda: (scores, model.get_weights())  # noqa: B023

    trainer.plan(settings.epochs or MAX_EPOCHS)
    best = trainer.fit(epochs(), settings.epochs or MAX_EPOCHS, _PATIENCE, _MIN_EPOCHS)
    scores, weights = best.state
    model.set_weights(weights)
    if task.needs_calibration:
        scorer, scores = _calibrated(scorer, scores, targets)
    seen_proportion = settings.seen.proportion_of(corpus.texts[row] for row in validation)
    return Outcome(
        scorer, folds, validation, scores, best.curve, best.epoch, seen_proportion=seen_proportion
    )


def _logits(model: keras.Model) -> keras.KerasTensor:
    return model.get_layer("probabilities").input


def _task_key(manifest: Manifest) -> tuple[str, tuple[str, ...]]:
    return manifest.task.name, manifest.labels


def _calibrated(
    scorer: KerasScorer, scores: NDArray, targets: NDArray
) -> tuple[KerasScorer, NDArray]:
    """Platt scaling, folded into the head, and then the task's thresholds."""
    model, task = scorer.keras_model(), scorer.manifest.task
    parts = {"model": task.logits(scores)}
    calibration = fit_ensemble_weights(task, parts, targets, {"model": 1})
    head, scale = (
        [layer for layer in model.layers if layer.weights][-1],
        calibration.weights["model"],
    )
    kernel, bias, *others = head.get_weights()
    head.set_weights([scale * kernel, scale * bias + calibration.bias, *others])
    scores = task.probabilities(calibration.logits(parts))
    manifest = replace(scorer.manifest, task=task.tuned(scores, targets))
    return KerasScorer(from_logits(model.input, _logits(model), manifest), manifest), scores


def _copy_weights(pretrained: keras.Model, model: keras.Model, with_head: bool) -> None:
    """A table that has grown keeps fresh values for its new ids."""
    pairs = zip(model.layers, pretrained.layers, strict=True)
    weighted = [(new, old) for new, old in pairs if new.weights]
    for new, old in weighted if with_head else weighted[:-1]:
        values = [np.array(value) for value in new.get_weights()]
        for value, earlier in zip(values, old.get_weights(), strict=True):
            value[tuple(map(slice, earlier.shape))] = earlier
        new.set_weights(values)


def _inverse_frequencies(encoder: TextEncoder, segmented: Sequence[Sequence[str]]) -> np.ndarray:
    documents = count_tokens(segmented)
    counts = np.array([documents[token] for token in encoder.vocabulary]).clip(1)
    return np.pad(np.log(len(segmented) / counts), (FIRST_ID, 0))
