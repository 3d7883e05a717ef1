"""The two ends that every model shares: id inputs, and probabilities with a manifest."""

import keras

from bushu.datasets.encoder import TextEncoder
from bushu.datasets.ngrams import KINDS
from bushu.layers import manifest as carrier
from bushu.layers.aliases import Tensor
from bushu.manifest import Manifest


def inputs_for(encoder: TextEncoder) -> dict[str, Tensor]:
    inputs = {"tokens": keras.Input((None, *encoder.token_shape), dtype="int32", name="tokens")}
    if encoder.ngrams is not None:
        inputs["ngrams"] = keras.Input((None, KINDS), dtype="int32", name="ngrams")
    return inputs


def with_manifest(inputs: dict[str, Tensor], logits: Tensor, manifest: Manifest) -> keras.Model:
    probabilities = keras.layers.Activation("softmax", name="probabilities")(logits)
    outputs = carrier.Manifest(manifest.to_json(), name="manifest")(probabilities)
    return keras.Model(inputs, outputs, name=manifest.architecture.replace("-", "_"))
