"""Biasing a trained model towards `negative`, except on the kinds of text it knows well."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import Ridge

from bushu.runtime.numpy_scorer import NumpyScorer
from bushu.training.linear import presence_matrix

# So few that each one's correction outlasts the rounding in export.
_COMMONEST_NGRAMS = 1000


def with_bias(model: NumpyScorer, bias: float, texts: list[str], known: NDArray) -> NumpyScorer:
    """Add `bias` to the first logit, and let the n-grams of the `known` texts take it back."""
    encoder, weights = model.manifest.encoder, model.weights
    normalised = encoder.normalise(texts)
    lengths = np.array([len(text) for text in normalised])
    presence = presence_matrix(
        encoder.ngrams.signed_ids_of(normalised), lengths, len(encoder.ngrams)
    )
    common = np.argsort(-np.bincount(presence.indices), kind="stable")[:_COMMONEST_NGRAMS]
    scores = weights.ngram_scores.copy()
    scores[common, 0] -= Ridge(fit_intercept=False).fit(presence[:, common], bias * known).coef_
    shifted = weights.ngram_bias + np.float32([bias, 0])
    return NumpyScorer(model.manifest, replace(weights, ngram_scores=scores, ngram_bias=shifted))
