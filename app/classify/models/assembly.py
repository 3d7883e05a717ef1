"""Joining id inputs, a backbone, a head, the task's activation and the manifest."""

from typing import Any

import keras
import numpy as np

from bushu.classify.formats.manifest import Manifest
from bushu.classify.models.registry import MODELS
from bushu.core.errors import BushuError
from bushu.datasets.text.encoder import TextEncoder
from bushu.datasets.text.ngrams import KINDS
from bushu.layers import manifest as carrier
from bushu.layers.aliases import Tensor


def inputs_for(encoder: TextEncoder) -> dict[str, Tensor]:
    inputs = {"tokens": keras.Input((None, *encoder.token_shape), dtype="int32", name="tokens")}
    if encoder.ngrams is not None:
        inputs["ngrams"] = keras.Input((None, KINDS), dtype="int32", name="ngrams")
    return inputs


def with_manifest(inputs: dict[str, Tensor], outputs: Tensor, manifest: Manifest) -> keras.Model:
    outputs = carrier.Manifest(manifest.to_json(), name="manifest")(outputs)
    return keras.Model(inputs, outputs, name=manifest.architecture.replace("-", "_"))


def from_logits(inputs: dict[str, Tensor], logits: Tensor, manifest: Manifest) -> keras.Model:
    activation = keras.layers.Activation(manifest.task.activation, name="probabilities")
    return with_manifest(inputs, activation(logits), manifest)


def build_model(manifest: Manifest) -> keras.Model:
    """One of the papers' models, untrained."""
    architecture, inputs = MODELS[manifest.architecture], inputs_for(manifest.encoder)
    ids, sizes = manifest.encoder.id_count, architecture.all_sizes(manifest.sizes)
    try:
        features = architecture.part("backbone")(inputs["tokens"], ids, **sizes)
    except ValueError as error:
        raise BushuError(
            "{model} cannot have these sizes. {reason}",
            model=manifest.architecture,
            reason=str(error).strip().splitlines()[0],
        ) from error
    logits = architecture.part("head")(features, ids, len(manifest.labels))
    return from_logits(inputs, logits, manifest)


def wrap_custom_model(model: Any, manifest: Manifest) -> keras.Model:
    """A user's model inside one that carries the manifest. The two share their weights."""
    if not isinstance(model, keras.Model):
        raise BushuError("Expected a Keras model, not a {kind}.", kind=type(model).__name__)
    encoder, inputs = manifest.encoder, inputs_for(manifest.encoder)
    own = getattr(model, "input", None) if model.built else None
    try:
        if isinstance(own, dict):
            given: Any = {name: inputs[name] for name in own}
        elif isinstance(own, list) and len(own) > 1:
            given = [inputs[tensor.name] for tensor in own]
        else:
            given = inputs["tokens"]
        wrapped = with_manifest(inputs, model(given), manifest)
        # Two lengths, since a batch is padded to suit its texts.
        sample = [encoder.segment(encoder.alphabet[-3:] or "a")] * 2
        probes = [wrapped.predict_on_batch(encoder.inputs(sample, length)) for length in (16, 32)]
    except Exception as error:  # Each backend has its own errors for a shape that does not fit.
        raise BushuError(
            "This model cannot take the encoder's ids: {shapes}, for any length of text.",
            shapes=", ".join(f"{name} of {tuple(each.shape)}" for name, each in inputs.items()),
        ) from error
    for probe in probes:
        _check_probabilities(np.asarray(probe), manifest)
    return wrapped


def _check_probabilities(outputs: np.ndarray, manifest: Manifest) -> None:
    task = manifest.task
    fits = outputs.shape == (2, len(task.labels)) and ((outputs >= 0) & (outputs <= 1)).all()
    if not fits or not np.allclose(task.probabilities(task.logits(outputs)), outputs, atol=1e-2):
        raise BushuError(
            "The model must give a probability for each of the {count} labels. End it in "
            'Dense({count}, "{activation}").',
            count=len(task.labels),
            activation=task.activation,
        )
