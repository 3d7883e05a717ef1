"""The default model: the two papers joined, beside a linear model of n-grams.

Its backbone turns characters into vectors, and vectors into a feature for each region. Its head
knows the labels: it adds the n-grams' class counts to those vectors, pools the features, and
scores the n-grams.
"""

from collections.abc import Mapping
from typing import Any

import keras
import numpy as np
from keras import layers

from bushu.classify.formats.manifest import Manifest
from bushu.classify.formats.migrations import RENAMED_LAYERS
from bushu.classify.formats.weights import CONSTANTS, Floats, Weights
from bushu.classify.models.assembly import from_logits, inputs_for
from bushu.datasets.text.characters import GAP
from bushu.datasets.text.encoder import TextEncoder
from bushu.layers import LocalContextUnit, RadicalEmbedding
from bushu.layers.aliases import Tensor
from bushu.layers.lookups import PlaceVectors
from bushu.layers.ngram_scores import ClassCounts, NgramScores
from bushu.layers.pooling import MaskedPooling, MaskedSum

REGION_SIZE = 2 * GAP + 1
# The Keras layer that holds each array, in the order of that layer's weights.
_LAYER_WEIGHTS = {
    "characters": ("embeddings",),
    "class_counts": ("counts", "balance"),
    "count_projection": ("count_kernel",),
    "regions": ("unit_kernel", "unit_bias"),
    "features": ("feature_kernel", "feature_bias"),
    "region_scores": ("output_kernel", "output_bias"),
    "ngram_scores": ("ngram_scores", "ngram_bias", "frequencies"),
}


def character_vectors(tokens: Tensor, encoder: TextEncoder, embedding: int) -> Tensor:
    initializer = keras.initializers.RandomNormal(stddev=0.1)
    layer = RadicalEmbedding(
        encoder.id_count, embedding, "sum", 0.15, initializer, name="characters"
    )
    return layer(tokens)


def region_features(vectors: Tensor, features: int) -> Tensor:
    regions = LocalContextUnit(REGION_SIZE, name="regions")(vectors)
    return layers.Dense(features, "relu", kernel_initializer=_uniform(), name="features")(regions)


def region_branch(
    inputs: dict[str, Tensor],
    manifest: Manifest,
    *,
    embedding: int,
    features: int,
    min_count: float,
    smoothing: float = 0.4,
    support_scale: float = 0.1,
    # Keeps the summed half of the pooling on the scale of the maximum half.
    sum_scale: float = 0.3,
) -> Tensor:
    """Logits.

    Training adds the input `own`, what each text added to the class counts. In place of `tokens`
    it gives a batch's distinct characters as `words`, and their `positions`, which is quicker.
    """
    encoder, task = manifest.encoder, manifest.task
    assert encoder.ngrams is not None
    counts = ClassCounts(
        len(encoder.ngrams),
        task.count_width,
        min_count,
        smoothing,
        support_scale,
        name="class_counts",
    )(inputs["ngrams"], **({"own": inputs["own"]} if "own" in inputs else {}))
    initializer = keras.initializers.VarianceScaling(0.3)
    counts = layers.Dense(
        embedding, use_bias=False, kernel_initializer=initializer, name="count_projection"
    )(counts)

    if "tokens" in inputs:
        characters = character_vectors(inputs["tokens"], encoder, embedding)
    else:
        distinct = character_vectors(inputs["words"], encoder, embedding)
        characters = PlaceVectors()([distinct, inputs["positions"]])
    vectors = layers.Dropout(0.1, noise_shape=(None, None, 1))(MaskedSum()([characters, counts]))
    regions = region_features(vectors, features)

    pooled = [MaskedPooling("max")(regions), MaskedPooling("root", sum_scale)(regions)]
    output = layers.Dense(len(task.labels), kernel_initializer=_uniform(), name="region_scores")
    return output(layers.Dropout(0.3)(layers.Concatenate()(pooled)))


def to_keras(manifest: Manifest, weights: Weights) -> keras.Model:
    """The whole default or linear model, with these weights."""
    inputs = inputs_for(manifest.encoder)
    ngrams, labels = weights.ngram_scores.shape
    table = NgramScores(ngrams, labels, with_frequencies=True, name="ngram_scores")
    logits = table(inputs["ngrams"])
    if region := weights.region:
        embedding, features = region.feature_kernel.shape
        constants = {name: getattr(region, name) for name in CONSTANTS}
        branch = region_branch(
            inputs, manifest, embedding=embedding, features=features, **constants
        )
        logits = layers.Add(name="logits")([branch, logits])
    model = from_logits(inputs, logits, manifest)
    put_arrays(model, weights.arrays())
    return model


def arrays_of(model: keras.Model) -> dict[str, Any]:
    """Those of the arrays and constants of `Weights` that a Keras model has."""
    arrays: dict[str, Any] = {}
    for layer in model.layers:
        if names := _LAYER_WEIGHTS.get(RENAMED_LAYERS.get(layer.name, layer.name)):
            arrays |= zip(names, map(np.array, layer.get_weights()), strict=False)
        if isinstance(layer, ClassCounts):
            arrays |= {n: getattr(layer, n) for n in ("min_count", "smoothing", "support_scale")}
        if isinstance(layer, MaskedPooling) and layer.reduction == "root":
            arrays["sum_scale"] = layer.scale
    return arrays


def put_arrays(model: keras.Model, arrays: Mapping[str, Floats]) -> None:
    for layer in model.layers:
        if layer.name in _LAYER_WEIGHTS:
            layer.set_weights([arrays[name] for name in _LAYER_WEIGHTS[layer.name]])


def _uniform() -> keras.initializers.Initializer:
    return keras.initializers.VarianceScaling(1 / 3, distribution="uniform")
