"""The pretraining task: mask every third character, and name it from its region."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, count
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import ops

from bushu.classify.backend import seeded
from bushu.classify.formats.manifest import Manifest
from bushu.classify.formats.weights import Floats
from bushu.classify.models.assembly import inputs_for, with_manifest
from bushu.classify.models.radical_region import (
    REGION_SIZE,
    character_vectors,
    put_arrays,
    region_features,
)
from bushu.classify.runtime.keras_scorer import KerasScorer
from bushu.classify.tasks import SingleLabel
from bushu.classify.training.keras_loop import compiles_each_shape, passes_per_epoch, run_epoch
from bushu.classify.training.loop import Epoch, Trainer
from bushu.classify.training.settings import Settings
from bushu.classify.training.transfer import grown_region_weights
from bushu.core.errors import BushuError
from bushu.datasets.text.encoder import TextEncoder
from bushu.datasets.text.ngrams import UNKNOWN
from bushu.datasets.text.pipeline import Pipeline
from bushu.layers.aliases import Tensor

# Just far enough apart that no region holds two masked characters.
_SPACING = REGION_SIZE // 2 + 1
_BATCH_SIZE, _MAX_LENGTH, _MAX_EPOCHS, _PATIENCE = 32, 256, 6, 2
_MAX_VALIDATION_ROWS = 2000


def train_on_masked_characters(
    texts: list[str],
    encoder: TextEncoder,
    region_weights: dict[str, Floats],
    settings: Settings,
    trainer: Trainer,
) -> tuple[KerasScorer, Epoch, Epoch]:
    """The model, its best epoch, and what the characters' frequencies alone score."""
    shuffled = np.random.default_rng(settings.seed).permutation(len(texts))
    validation, training = np.split(shuffled, [min(len(texts) // 10, _MAX_VALIDATION_ROWS)])
    training_texts = [texts[row] for row in training]
    encoder = encoder.with_vocabulary(training_texts, settings.architecture.encoder.min_count)
    log_frequencies = _log_frequencies(encoder, training_texts)

    manifest = Manifest(settings.model, SingleLabel(()), encoder, dict(settings.sizes))
    with seeded(settings.seed):
        inputs = inputs_for(encoder)
        vectors = character_vectors(inputs["tokens"], encoder, settings.sizes["embedding"])
        features = region_features(vectors, settings.sizes["features"])
        head = keras.layers.Dense(encoder.id_count, name="hidden_character")
        model = with_manifest(inputs, keras.layers.Softmax()(head(features)), manifest)
    head.bias.assign(log_frequencies)
    if region_weights:
        put_arrays(model, grown_region_weights(region_weights, encoder))

    # Only the masked places reach the wide output layer, which is most of the work.
    places = keras.Input((None,), dtype="int32", name="places")
    learner = keras.Model(inputs | {"places": places}, head(_Pick()(features, places)))
    learner.compile(
        keras.optimizers.Adam(8e-3), keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    )
    pipeline = Pipeline(encoder, texts, None, _MAX_LENGTH, compiles_each_shape())
    phases = np.arange(len(texts)) % _SPACING
    passes = passes_per_epoch(pipeline.batch_count(training, _BATCH_SIZE))
    checks = pipeline.batches(validation, phases, _BATCH_SIZE, 0).map(_mask)
    checks = list(checks.as_numpy_iterator())
    if not any(weights.any() for *_, weights in checks):
        raise BushuError("These texts are too few or too short to pretrain on. Give more text.")

    def validated(training_loss: float, predict: Callable[[Any], Any]) -> Epoch:
        totals = np.zeros(3)
        for batch, targets, weights in checks:
            logs = np.broadcast_to(predict(batch), (*targets.shape, encoder.id_count))
            chosen = np.take_along_axis(logs, targets[..., None], axis=-1)[..., 0]
            totals += [(weights * x).sum() for x in (1, -chosen, logs.argmax(axis=-1) == targets)]
        return Epoch(training_loss, *(totals[1:] / totals[0]).tolist())

    def log_probabilities(batch: Any) -> Any:
        return ops.convert_to_numpy(ops.log_softmax(learner.predict_on_batch(batch)))

    def epochs() -> Iterator[tuple[Epoch, Callable[[], Any]]]:
        for number in count():
            shifted, order = (phases + number) % _SPACING, settings.seed + number
            batches = pipeline.batches(training, shifted, _BATCH_SIZE, order, passes).map(_mask)
            yield (
                validated(run_epoch(trainer, learner, batches), log_probabilities),
                model.get_weights,
            )

    trainer.plan(settings.epochs or _MAX_EPOCHS)
    best = trainer.fit(epochs(), settings.epochs or _MAX_EPOCHS, _PATIENCE)
    model.set_weights(best.state)
    by_frequency = validated(0.0, lambda _: log_frequencies)
    return KerasScorer(model, manifest), best.curve[best.epoch - 1], by_frequency


class _Pick(keras.layers.Layer):
    def call(self, features: Tensor, places: Tensor) -> Tensor:
        return ops.take_along_axis(features, places[..., None], axis=1)

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor = None) -> None:
        return None


def _mask(inputs: dict[str, Tensor], phases: Tensor, weights: Tensor) -> tuple[Tensor, ...]:
    """Each text's `phase` says where its first masked character is."""
    tokens, phases = inputs["tokens"], tf.cast(phases, tf.int32)[:, None]
    length, width = tf.shape(tokens)[1], tokens.shape[2]
    places = tf.range(length // _SPACING)[None] * _SPACING + phases
    targets = tf.gather(tokens[..., 0], places, batch_dims=1)
    masked = (tf.range(length)[None] % _SPACING == phases) & (tokens[..., 0] > 0)
    blank = tf.one_hot(0, width, UNKNOWN, 0)
    counted = weights[:, None] * tf.cast(targets > UNKNOWN, tf.float32)
    return (
        {"tokens": tf.where(masked[..., None], blank, tokens), "places": places},
        targets,
        counted,
    )


def _log_frequencies(encoder: TextEncoder, texts: list[str]) -> np.ndarray:
    counts = np.full(encoder.id_count, 0.01)
    for character, times in Counter(chain.from_iterable(texts)).items():
        counts[encoder.symbol_ids.get(character, 0)] += times
    counts[0] = 0.01
    return np.log(counts / counts.sum()).astype(np.float32)
