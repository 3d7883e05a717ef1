"""The default model: the two papers joined, beside a linear model of n-grams."""

import keras
from keras import layers

from bushu.datasets.encoder import TextEncoder
from bushu.layers import LocalContextUnit, RadicalEmbedding
from bushu.layers.aliases import Tensor
from bushu.layers.ngram_scores import NgramEvidence, NgramScores
from bushu.layers.pooling import MaskedPooling, MaskedSum
from bushu.models.assembly import inputs_for, with_manifest
from bushu.runtime.model import NumpyModel
from bushu.runtime.weights import REGION_SIZE, SMOOTHING, SUM_SCALE, SUPPORT_SCALE, put_arrays


def character_vectors(tokens: Tensor, encoder: TextEncoder, embedding: int) -> Tensor:
    start = keras.initializers.RandomNormal(stddev=0.1)
    return RadicalEmbedding(
        encoder.id_count, embedding, "sum", 0.15, embeddings_initializer=start, name="characters"
    )(tokens)


def region_features(vectors: Tensor, features: int) -> Tensor:
    regions = LocalContextUnit(REGION_SIZE, name="regions")(vectors)
    start = keras.initializers.VarianceScaling(1 / 3, distribution="uniform")
    return layers.Dense(features, "relu", kernel_initializer=start, name="features")(regions)


def region_branch(
    inputs: dict[str, Tensor],
    encoder: TextEncoder,
    classes: int,
    min_count: int,
    *,
    embedding: int = 32,
    features: int = 64,
) -> Tensor:
    """Logits. Training adds the input `own`, each text's class, to hide it from the evidence."""
    assert encoder.ngrams is not None
    evidence = NgramEvidence(
        len(encoder.ngrams), classes, min_count, SMOOTHING, SUPPORT_SCALE, name="evidence"
    )(inputs["ngrams"], **({"own": inputs["own"]} if "own" in inputs else {}))
    start = keras.initializers.VarianceScaling(0.3)
    evidence = layers.Dense(
        embedding, use_bias=False, kernel_initializer=start, name="evidence_projection"
    )(evidence)
    characters = character_vectors(inputs["tokens"], encoder, embedding)
    vectors = layers.Dropout(0.1, noise_shape=(None, None, 1))(MaskedSum()([characters, evidence]))
    read = region_features(vectors, features)
    pooled = layers.Concatenate()(
        [MaskedPooling("max")(read), MaskedPooling("root", SUM_SCALE)(read)]
    )
    start = keras.initializers.VarianceScaling(1 / 3, distribution="uniform")
    output = layers.Dense(classes, kernel_initializer=start, name="region_scores")
    return output(layers.Dropout(0.3)(pooled))


def to_keras(model: NumpyModel) -> keras.Model:
    """The whole model, with these weights."""
    weights, encoder = model.weights, model.manifest.encoder
    (embedding, features), classes = weights.feature_kernel.shape, len(weights.balance)
    inputs = inputs_for(encoder)
    region = region_branch(
        inputs, encoder, classes, weights.min_count, embedding=embedding, features=features
    )
    ngram = NgramScores(len(weights.counts), classes, name="ngram_scores")(inputs["ngrams"])
    whole = with_manifest(inputs, layers.Add(name="logits")([region, ngram]), model.manifest)
    put_arrays(whole, vars(weights))
    return whole
