"""Vectors for whole texts, from a lexicon or a teacher, and how much each kind should count."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.optimize import minimize

from bushu.classify.formats.weights import Floats
from bushu.lexicon.vectors import Lexicon

# The cost of weighing is cubic in the rows, and a few hundred settle a handful of weights.
_MAX_ROWS = 500
# The variance of the targets that each kind of feature is expected to explain, before any row.
_PRIOR_NGRAMS, _PRIOR_NOISE, _PRIOR_VECTOR, _PRIOR_SCALAR = 0.4, 0.1, 0.15, 0.03
_PRIOR_LOG_DEVIATION = 1.5
# Ordinary texts spread by about 1 in a block. Where the training texts hardly differ, blowing
# that up would let the block overrule all else on a new text.
_MIN_SIZE = 0.3
_ROWS_AT_ONCE = 30_000


@dataclass(frozen=True)
class DenseFeatures:
    """`values` is `(vectors - means) * scales`, with the blocks of vectors side by side."""

    values: Floats
    means: Floats
    scales: Floats

    @classmethod
    def weighed(
        cls, blocks: Sequence[NDArray], tfidf: sparse.csr_array, targets: Floats, rows: NDArray
    ) -> "DenseFeatures":
        """Each block at the scale that suits `rows`, beside TF-IDF rows of unit length.

        The scales are those under which a Gaussian process finds the targets likeliest. That
        takes far fewer rows than comparing accuracies would.
        """
        means = [block.mean(axis=0) for block in blocks]
        sizes = [max(np.sqrt(block.var(axis=0).sum()), _MIN_SIZE) for block in blocks]
        chosen = np.random.default_rng(0).permutation(len(rows))[:_MAX_ROWS]
        unit = [(b[rows[chosen]] - m) / s for b, m, s in zip(blocks, means, sizes, strict=True)]
        kernels = [(tfidf[chosen] @ tfidf[chosen].T).toarray(), *(each @ each.T for each in unit)]
        priors = [_PRIOR_VECTOR if block.shape[1] > 1 else _PRIOR_SCALAR for block in blocks]
        variances = _likeliest_variances(kernels, targets[rows[chosen]], [_PRIOR_NGRAMS, *priors])
        scales = np.sqrt(variances[1:] / variances[0]) / sizes
        widths = [block.shape[1] for block in blocks]
        mean, scale = np.concatenate(means), np.repeat(scales, widths).astype(np.float32)
        return cls((np.hstack(blocks) - mean) * scale, mean, scale)


def lexicon_blocks(lexicon: Lexicon, presence: sparse.csr_array) -> list[Floats]:
    """Each text's vectors. A narrow block's columns mean different things, and go singly."""
    blocks: list[Floats] = []
    for block in lexicon.blocks.values():
        rows = np.flatnonzero(
            np.bincount(presence.indices, minlength=len(lexicon.index))[block.ids]
        )
        vectors = presence[:, block.ids[rows]] @ block.vectors(rows)
        blocks += [vectors] if block.width >= 8 else np.hsplit(vectors, block.width)
    return blocks


def fold_into_lexicon(
    lexicon: Lexicon, features: DenseFeatures, kernel: Floats
) -> tuple[Floats, Floats]:
    """The scores of the lexicon's n-grams, and a bias, that give `features.values @ kernel`."""
    kernel = kernel * features.scales[:, None]
    scores, first = np.zeros((len(lexicon.index), kernel.shape[1]), np.float32), 0
    for block in lexicon.blocks.values():
        for start in range(0, len(block.ids), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            scores[block.ids[rows]] += block.vectors(rows) @ kernel[first : first + block.width]
        first += block.width
    return scores, -features.means @ kernel


def _likeliest_variances(kernels: list[NDArray], targets: Floats, priors: list[float]) -> NDArray:
    rows = len(targets)
    # Two classes are one problem, seen from both sides.
    if targets.shape[1] == 2 and np.allclose(targets.sum(axis=1), 1):
        targets = targets[:, 1:]
    standard = (targets - targets.mean(axis=0)) / targets.std(axis=0).clip(0.05)
    stacked = np.stack([*kernels, np.eye(rows)]).reshape(len(kernels) + 1, -1)
    prior, problems = np.log([*priors, _PRIOR_NOISE]), targets.shape[1]

    def loss_and_gradient(logs: NDArray) -> tuple[float, NDArray]:
        # The constant stands for a bias.
        factor = linalg.cholesky((np.exp(logs) @ stacked).reshape(rows, rows) + 10, lower=True)
        inverse = np.tril(linalg.lapack.dpotri(factor, lower=True)[0])
        inverse += np.tril(inverse, -1).T
        solved, deviation = inverse @ standard, (logs - prior) / _PRIOR_LOG_DEVIATION
        loss = (standard * solved).sum() / 2 + problems * np.log(factor.diagonal()).sum()
        by_kernel = stacked @ (problems * inverse - solved @ solved.T).ravel() / 2
        return loss + deviation @ deviation / 2, np.exp(
            logs
        ) * by_kernel + deviation / _PRIOR_LOG_DEVIATION

    options = {"maxiter": 12, "ftol": 1e-4}
    bounds = [(-9, 3)] * len(prior)
    found = minimize(
        loss_and_gradient, prior, jac=True, method="L-BFGS-B", bounds=bounds, options=options
    )
    return np.exp(found.x[:-1])
