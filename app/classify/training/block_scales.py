"""How much each kind of text vector, from a lexicon or a teacher, should count."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.optimize import minimize

from bushu.classify.formats.weights import Floats
from bushu.lexicon.features import DenseFeatures, spread

# The cost is cubic in the rows, and a few hundred settle a handful of scales.
_MAX_ROWS = 500
# The variance of the targets that each kind of feature is expected to explain, before any row.
_PRIOR_NGRAMS, _PRIOR_NOISE, _PRIOR_VECTOR, _PRIOR_SCALAR = 0.4, 0.1, 0.15, 0.03
_PRIOR_LOG_DEVIATION = 1.5


def scaled_blocks(
    blocks: Sequence[NDArray], tfidf: sparse.csr_array, targets: Floats, rows: NDArray
) -> DenseFeatures:
    """Each block at the scale that suits `rows`, beside TF-IDF rows of unit length.

    The scales are those under which a Gaussian process finds the targets likeliest. That takes
    far fewer rows than comparing accuracies would.
    """
    chosen = np.random.default_rng(0).permutation(len(rows))[:_MAX_ROWS]
    unit = [(block[rows[chosen]] - block.mean(axis=0)) / spread(block) for block in blocks]
    kernels = [(tfidf[chosen] @ tfidf[chosen].T).toarray(), *(each @ each.T for each in unit)]
    priors = [_PRIOR_VECTOR if block.shape[1] > 1 else _PRIOR_SCALAR for block in blocks]
    variances = _likeliest_variances(kernels, targets[rows[chosen]], [_PRIOR_NGRAMS, *priors])
    return DenseFeatures.of(blocks, list(variances[1:] / variances[0]))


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
