"""The default model's attribution, against automatic differentiation."""

import numpy as np
import pytest

from bushu.classify.runtime.loading import open_model
from bushu.classify.runtime.numpy_scorer import NumpyScorer
from bushu.datasets.text import ngrams
from bushu.datasets.text.characters import Characters


@pytest.mark.parametrize("text", ["房间很干净,可是太吵了", "差", "很差,太差了 ok"])
def test_each_character_gets_its_gradient_times_input(npz_file, text):
    import tensorflow as tf

    opened, direction = open_model(npz_file), np.float32([-1, 1])
    scorer = NumpyScorer(opened.manifest, opened.weights)
    region, characters = scorer.weights.region, Characters.of([text])
    ids = np.abs(scorer.ngram_ids(characters))[2:-2]
    own = tf.Variable(scorer.character_vectors(characters.codes)[2:-2])
    counts = tf.Variable(region.count_features[ids])
    with tf.GradientTape() as tape:
        vectors = own + tf.reshape(counts, (len(text), -1)) @ region.count_kernel
        units = tf.einsum("pw,wrv->prv", vectors, region.unit_kernel) + region.unit_bias
        units = tf.stop_gradient(units)
        regions = [
            tf.reduce_max([units[i, j - i + 2] * vectors[j] for j in around], axis=0)
            for i in range(len(text))
            for around in [range(max(i - 2, 0), min(i + 3, len(text)))]
        ]
        features = tf.nn.relu(tf.stack(regions) @ region.feature_kernel + region.feature_bias)
        summed = region.sum_scale * tf.reduce_sum(features, 0) / len(text) ** 0.5
        pooled = tf.concat([tf.reduce_max(features, 0), summed], 0)
        score = tf.reduce_sum(pooled * (region.output_kernel @ direction))
    by_own, by_counts = tape.gradient(score, [own, counts])

    expected = np.sum(own * by_own, axis=1)
    shares, (begin, end) = np.sum(counts * by_counts, axis=2), ngrams.spans(characters)
    for (at, kind), number in np.ndenumerate(ids):
        linear = scorer.weights.ngram_scores[number] @ direction / len(text) ** 0.5
        first, stop = begin[kind, at + 2] - 2, end[kind, at + 2] - 2
        expected[first:stop] += (shares[at, kind] + linear / (ids == number).sum()) / (stop - first)
    assert np.abs(expected).max() > 0.1
    np.testing.assert_allclose(
        scorer.character_weights([text], direction[None]), expected, atol=1e-4
    )
