"""The papers' heads: from a backbone's output to a logit for each label."""

from keras import layers

from bushu.layers.aliases import Tensor
from bushu.layers.baselines import BagOfTokens


def dense_head(features: Tensor, ids: int, labels: int) -> Tensor:
    return layers.Dense(labels, name="logits")(features)


def count_head(tokens: Tensor, ids: int, labels: int) -> Tensor:
    """Zhang et al. (2015): logistic regression on counts. The n-grams come from the encoder."""
    return BagOfTokens(ids, labels, tfidf=False)(tokens)


def tfidf_head(tokens: Tensor, ids: int, labels: int) -> Tensor:
    return BagOfTokens(ids, labels, tfidf=True)(tokens)
