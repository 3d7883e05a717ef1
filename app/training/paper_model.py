"""Training one of the papers' models: hold out a part, and keep the best epoch."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import keras
import numpy as np

from bushu.console import Console
from bushu.datasets.encoder import TextEncoder
from bushu.datasets.errors import BushuError
from bushu.datasets.ngrams import FIRST_ID
from bushu.datasets.pipeline import Pipeline
from bushu.datasets.vocabulary import with_vocabulary
from bushu.keras_model import KerasModel
from bushu.manifest import Manifest
from bushu.models.assembly import inputs_for, with_manifest
from bushu.models.catalogue import ARCHITECTURES
from bushu.models.distinct_words import READER, DistinctWords
from bushu.training.epochs import (
    Clock,
    check_sizes,
    compiles_each_shape,
    passes_per_epoch,
    split_corpus,
)
from bushu.training.job import Corpus, Epoch, Outcome, Settings
from bushu.training.optimizers import optimizer_for

MAX_EPOCHS = 30
_PATIENCE = 4
# Some models sit at chance for a few epochs before they start to learn.
_FEWEST_EPOCHS = 6


def build_model(manifest: Manifest) -> keras.Model:
    build, inputs = ARCHITECTURES[manifest.architecture].build, inputs_for(manifest.encoder)
    check_sizes(manifest.architecture, manifest.sizes)
    counts = manifest.encoder.id_count, len(manifest.labels)
    try:
        logits = build(inputs["tokens"], *counts, **manifest.sizes)
    except ValueError as error:
        reason = str(error).strip().splitlines()[0]
        raise BushuError(f"{manifest.architecture} cannot have these sizes. {reason}") from error
    return with_manifest(inputs, logits, manifest)


def train_paper_model(corpus: Corpus, settings: Settings, console: Console) -> Outcome:
    architecture, clock = ARCHITECTURES[settings.model], Clock(console, settings)
    folds = split_corpus(corpus, 10 if len(corpus.texts) > 2000 else 5, settings.seed)
    held, learnt = np.flatnonzero(folds == 0), np.flatnonzero(folds != 0)
    segmented = [corpus.encoder.segment(text) for text in corpus.texts]
    learnt_tokens, held_tokens = ([segmented[row] for row in rows] for rows in (learnt, held))
    encoder = with_vocabulary(
        corpus.encoder, learnt_tokens, architecture.min_count, architecture.max_vocabulary
    )
    seen = settings.seen.including(corpus.texts[row] for row in learnt)
    seen_share = settings.seen.share_of(corpus.texts[row] for row in held)
    manifest = Manifest(settings.model, corpus.labels, encoder, dict(settings.sizes), seen=seen)
    keras.utils.set_random_seed(settings.seed)
    model = build_model(manifest)
    if isinstance(settings.start, KerasModel):
        same_labels = settings.start.manifest.labels == corpus.labels
        _inherit(model, settings.start, same_labels)
        if not same_labels:
            console.note("The starting model has other labels, so its last layer is learnt anew.")
    for layer in model.layers:
        if hasattr(layer, "idf"):
            layer.idf.assign(_inverse_frequencies(encoder, learnt_tokens))

    by_word = any(layer.name == READER for layer in model.layers)
    logits = model.get_layer("probabilities").input
    trainer = DistinctWords(model) if by_word else keras.Model(model.input, logits)
    trainer.compile(
        optimizer_for(architecture), keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    )
    pipeline = Pipeline(encoder, segmented, few_shapes=compiles_each_shape())
    size = architecture.batch_size
    passes = passes_per_epoch(pipeline.batch_count(learnt, size))
    epochs = settings.epochs or MAX_EPOCHS
    clock.plan(epochs)

    scorer, best = KerasModel(model, manifest), None
    curve: list[Epoch] = []
    try:
        for number in range(1, epochs + 1):
            order = settings.seed + number
            batches = pipeline.batches(learnt, corpus.classes, size, order, passes, by_word)
            loss = clock.run_epoch(trainer, batches)
            scores = scorer.score_segmented(held_tokens)
            if clock.record(curve, Epoch.scored(loss, scores, corpus.classes[held])):
                best = Outcome(scorer, held, folds, scores, curve, number), model.get_weights()
            assert best is not None
            stalled = number - best[0].best_epoch >= _PATIENCE
            if clock.timed_out or (stalled and number >= _FEWEST_EPOCHS):
                break
        interrupted = False
    except KeyboardInterrupt:
        if best is None:
            raise
        interrupted = True
    assert best is not None
    outcome, weights = best
    model.set_weights(weights)
    return replace(
        outcome, interrupted=interrupted, timed_out=clock.timed_out, seen_share=seen_share
    )


def _inherit(model: keras.Model, start: KerasModel, same_labels: bool) -> None:
    """Copy the starting weights. A table that has grown keeps fresh values for its new ids."""
    pairs = zip(model.layers, start.model.layers, strict=True)
    weighted = [(new, old) for new, old in pairs if new.weights]
    for new, old in weighted if same_labels else weighted[:-1]:
        values = [np.array(value) for value in new.get_weights()]
        for value, earlier in zip(values, old.get_weights(), strict=True):
            value[tuple(map(slice, earlier.shape))] = earlier
        new.set_weights(values)


def _inverse_frequencies(encoder: TextEncoder, segmented: Sequence[Sequence[str]]) -> np.ndarray:
    texts_with = Counter(chain.from_iterable(map(set, segmented)))
    counts = np.array([texts_with[token] for token in encoder.vocabulary]).clip(1)
    return np.pad(np.log(len(segmented) / counts), (FIRST_ID, 0))
