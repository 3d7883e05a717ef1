"""The pretraining task: hide every third character, and name it from its region."""

from collections import Counter
from itertools import chain

import keras
import numpy as np
import tensorflow as tf
from keras import ops

from bushu.console import Console
from bushu.datasets.encoder import TextEncoder
from bushu.datasets.errors import BushuError
from bushu.datasets.ngrams import UNKNOWN
from bushu.datasets.pipeline import Pipeline
from bushu.datasets.vocabulary import with_vocabulary
from bushu.keras_model import KerasModel
from bushu.layers.aliases import Tensor
from bushu.manifest import DEFAULT_MODEL, Manifest
from bushu.models.assembly import inputs_for, with_manifest
from bushu.models.radical_region import character_vectors, region_features
from bushu.runtime.weights import REGION_SIZE
from bushu.training.epochs import (
    Clock,
    check_sizes,
    compiles_each_shape,
    default_sizes,
    passes_per_epoch,
)
from bushu.training.job import Epoch, Settings

# Just far enough apart that no region holds two hidden characters.
_SPACING = REGION_SIZE // 2 + 1
_BATCH_SIZE, _LONGEST_TEXT, _EPOCHS, _PATIENCE = 32, 256, 6, 2
_HELD_OUT_AT_MOST = 2000


def train_on_hidden_characters(
    texts: list[str], encoder: TextEncoder, settings: Settings, console: Console
) -> tuple[KerasModel, tuple[float, float, float, float, bool]]:
    """The model, and the fields of `Pretraining`."""
    check_sizes(DEFAULT_MODEL, settings.sizes)
    sizes = default_sizes(DEFAULT_MODEL) | dict(settings.sizes)
    shuffled = np.random.default_rng(settings.seed).permutation(len(texts))
    held, learnt = np.split(shuffled, [min(len(texts) // 10, _HELD_OUT_AT_MOST)])
    encoder = with_vocabulary(encoder, [texts[row] for row in learnt], min_count=3)
    log_shares = _log_frequencies(encoder, [texts[row] for row in learnt])

    keras.utils.set_random_seed(settings.seed)
    inputs = inputs_for(encoder)
    vectors = character_vectors(inputs["tokens"], encoder, sizes["embedding"])
    features = region_features(vectors, sizes["features"])
    guesser = keras.layers.Dense(encoder.id_count, name="hidden_character")
    manifest = Manifest(DEFAULT_MODEL, (), encoder, dict(settings.sizes))
    model = with_manifest(inputs, guesser(features), manifest)
    guesser.bias.assign(log_shares)

    # Only the hidden places reach the wide output layer, which is most of the work.
    places = keras.Input((None,), dtype="int32", name="places")
    trainer = keras.Model(inputs | {"places": places}, guesser(_Pick()(features, places)))
    trainer.compile(
        keras.optimizers.Adam(8e-3), keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    )
    pipeline = Pipeline(encoder, texts, None, _LONGEST_TEXT, compiles_each_shape())
    turns = np.arange(len(texts)) % _SPACING
    passes = passes_per_epoch(pipeline.batch_count(learnt, _BATCH_SIZE))
    checks = list(pipeline.batches(held, turns, _BATCH_SIZE, 0).map(_hide).as_numpy_iterator())

    if not any(weights.any() for *_, weights in checks):
        raise BushuError("These texts are too few or too short to pretrain on. Give more text.")

    def measure(by_frequency: bool) -> tuple[float, float]:
        totals = np.zeros(3)
        for batch, targets, weights in checks:
            logs = np.broadcast_to(log_shares, (*targets.shape, len(log_shares)))
            if not by_frequency:
                logs = ops.convert_to_numpy(ops.log_softmax(trainer.predict_on_batch(batch)))
            chosen = np.take_along_axis(logs, targets[..., None], axis=-1)[..., 0]
            totals += [(weights * x).sum() for x in (1, logs.argmax(axis=-1) == targets, -chosen)]
        accuracy, loss = totals[1:] / totals[0]
        return float(accuracy), float(loss)

    clock, epochs, best = Clock(console, settings), settings.epochs or _EPOCHS, None
    clock.plan(epochs)
    curve: list[Epoch] = []
    try:
        for number in range(epochs):
            batches = pipeline.batches(
                learnt, (turns + number) % _SPACING, _BATCH_SIZE, settings.seed + number, passes
            )
            training_loss = clock.run_epoch(trainer, batches.map(_hide))
            accuracy, loss = measure(by_frequency=False)
            if clock.record(curve, Epoch(training_loss, loss, accuracy)):
                best = number, model.get_weights()
            if clock.timed_out or best is None or number - best[0] >= _PATIENCE:
                break
        interrupted = False
    except KeyboardInterrupt:
        if best is None:
            raise
        console.note("Interrupted: keeping the best model so far.")
        interrupted = True
    assert best is not None
    model.set_weights(best[1])
    epoch = curve[best[0]]
    figures = (epoch.held_out_accuracy, epoch.held_out_loss, *measure(by_frequency=True))
    return KerasModel(model, manifest), (*figures, interrupted)


class _Pick(keras.layers.Layer):
    def call(self, features: Tensor, places: Tensor) -> Tensor:
        return ops.take_along_axis(features, places[..., None], axis=1)

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor = None) -> None:
        return None


def _hide(inputs: dict[str, Tensor], turns: Tensor, weights: Tensor) -> tuple[Tensor, ...]:
    """Each text's `turn` says where its first hidden character is."""
    tokens, turns = inputs["tokens"], tf.cast(turns, tf.int32)[:, None]
    length, width = tf.shape(tokens)[1], tokens.shape[2]
    places = tf.range(length // _SPACING)[None] * _SPACING + turns
    targets = tf.gather(tokens[..., 0], places, batch_dims=1)
    hidden = (tf.range(length)[None] % _SPACING == turns) & (tokens[..., 0] > 0)
    blank = tf.one_hot(0, width, UNKNOWN, 0)
    counted = weights[:, None] * tf.cast(targets > UNKNOWN, tf.float32)
    return (
        {"tokens": tf.where(hidden[..., None], blank, tokens), "places": places},
        targets,
        counted,
    )


def _log_frequencies(encoder: TextEncoder, texts: list[str]) -> np.ndarray:
    counts = np.full(encoder.id_count, 0.01)
    for character, count in Counter(chain.from_iterable(texts)).items():
        counts[encoder.symbol_ids.get(character, 0)] += count
    counts[0] = 0.01
    return np.log(counts / counts.sum()).astype(np.float32)
