"""Kernel ridge regression, with each row's prediction from all the others."""

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from bushu.classify.formats.weights import Floats


def fit_ridge(gram: Floats, noise: NDArray | float, targets: Floats) -> tuple[Floats, Floats]:
    """Each row's dual weights, and its leave-one-out prediction. `gram` is overwritten."""
    gram[np.diag_indices(len(gram))] += noise
    factor = linalg.cholesky(gram.T, lower=True, overwrite_a=True, check_finite=False)
    inverse = linalg.lapack.strtri(factor, lower=True, overwrite_c=True)[0]
    duals = inverse.T @ (inverse @ targets)
    return duals, targets - duals / np.einsum("ij,ij->j", inverse, inverse)[:, None]
