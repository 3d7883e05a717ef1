"""Weighing several models' logits on held-out rows, which also calibrates the result."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

# How hard the weights are pulled to their usual shares, and the biases to zero. A few hundred
# rows cannot settle them alone; many thousands overrule the pull.
_PULL = 3.0
_BIAS_PULL = 2.0


@dataclass(frozen=True)
class Blend:
    weights: dict[str, float]
    bias: NDArray
    # Each model's part of the whole, once their logits are on one scale.
    shares: dict[str, float]

    def logits(self, parts: Mapping[str, NDArray]) -> NDArray:
        return sum(weight * parts[name] for name, weight in self.weights.items()) + self.bias


def fit_blend(
    parts: Mapping[str, NDArray], classes: NDArray, usual_shares: Mapping[str, float]
) -> Blend:
    stacked = np.stack(list(parts.values()), axis=-1).astype(np.float64)
    stacked -= stacked.mean(axis=1, keepdims=True)
    spreads = np.sqrt((stacked**2).mean(axis=(0, 1))).clip(1e-6)
    stacked /= spreads
    rows, count, models = stacked.shape
    usual = np.array([usual_shares[name] for name in parts], dtype=float)
    usual /= usual.sum()
    # Leaves a little doubt where every held-out row came out right, as Platt scaling does.
    doubt = 1 / (rows + 2)
    targets = np.full((rows, count), doubt / (count - 1))
    targets[np.arange(rows), classes] = 1 - doubt

    def loss_and_gradient(values: NDArray) -> tuple[float, NDArray]:
        weights, bias = values[:models], values[models:]
        logs = log_softmax(stacked @ weights + bias, axis=1)
        errors, strayed = np.exp(logs) - targets, weights - usual * weights.sum()
        loss = -(targets * logs).sum() + _PULL * strayed @ strayed + _BIAS_PULL * bias @ bias
        by_weight = np.tensordot(errors, stacked, 2) + 2 * _PULL * (strayed - usual @ strayed)
        return loss / rows, np.append(by_weight, errors.sum(axis=0) + 2 * _BIAS_PULL * bias) / rows

    bounds = [(1e-3, None)] * models + [(None, None)] * count
    first = np.append(usual, np.zeros(count))
    found = minimize(loss_and_gradient, first, jac=True, bounds=bounds, method="L-BFGS-B").x
    weights = found[:models]
    return Blend(
        dict(zip(parts, (weights / spreads).tolist(), strict=True)),
        found[models:].astype(np.float32),
        dict(zip(parts, (weights / weights.sum()).tolist(), strict=True)),
    )
