"""Weighting several models' logits on validation rows, which also calibrates the result."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from bushu.classify.tasks import Task

# How hard the weights are drawn to their prior proportions, and the biases to zero. A few hundred
# rows cannot settle them alone; many thousands overrule the prior.
_WEIGHT_PENALTY = 3.0
_BIAS_PENALTY = 2.0
_SCALE_PENALTY = 4.0
# A model that says nearly nothing of the validation rows must not be scaled up to match the rest.
_MIN_SPREAD = 0.05
# A dozen validation rows can all be wrong by luck, and must not silence the model.
_PRIOR_TOTAL, _TOTAL_PENALTY = 2.0, 1.5


@dataclass(frozen=True)
class EnsembleWeights:
    # For each model, a weight for each label.
    weights: dict[str, NDArray]
    bias: NDArray
    # Each model's proportion of the whole, once their logits are on one scale.
    proportions: dict[str, float]

    def logits(self, parts: Mapping[str, NDArray]) -> NDArray:
        return sum(weight * parts[name] for name, weight in self.weights.items()) + self.bias


def fit_ensemble_weights(
    task: Task, parts: Mapping[str, NDArray], targets: NDArray, prior_weights: Mapping[str, float]
) -> EnsembleWeights:
    stacked = np.stack(list(parts.values()), axis=-1).astype(np.float64)
    offsets, prior_bias = task.baseline(stacked, targets)
    stacked -= offsets
    spreads = np.sqrt((stacked**2).mean(axis=(0, 1))).clip(_MIN_SPREAD)
    stacked /= spreads
    rows, labels, models = stacked.shape
    prior = np.array([prior_weights[name] for name in parts], dtype=float)
    prior /= prior.sum()
    # As in Platt scaling, for when every validation row came out right.
    smoothed = task.smoothed(targets, 1 / (rows + 2))

    def loss_and_gradient(values: NDArray) -> tuple[float, NDArray]:
        weights, bias, log_scales = np.split(values, [models, models + labels])
        scales = np.exp(log_scales)
        scaled = stacked @ weights * scales
        loss, errors = task.loss_and_errors(scaled + bias + prior_bias, smoothed)
        deviation = weights - prior * weights.sum()
        loss += _WEIGHT_PENALTY * deviation @ deviation + _BIAS_PENALTY * bias @ bias
        loss += _SCALE_PENALTY * log_scales @ log_scales
        shortfall = min(np.log(weights.sum() / _PRIOR_TOTAL), 0)
        loss += _TOTAL_PENALTY * shortfall**2
        by_weight = np.tensordot(errors * scales, stacked, 2)
        by_weight += 2 * _TOTAL_PENALTY * shortfall / weights.sum()
        by_weight += 2 * _WEIGHT_PENALTY * (deviation - prior @ deviation)
        by_bias = errors.sum(axis=0) + 2 * _BIAS_PENALTY * bias
        by_scale = (errors * scaled).sum(axis=0) + 2 * _SCALE_PENALTY * log_scales
        return loss / rows, np.concatenate([by_weight, by_bias, by_scale]) / rows

    # A label that is decided by itself gets a scale of its own.
    scale_bounds = (-2, 2) if task.needs_calibration else (0, 0)
    bounds = [(1e-3, None)] * models + [(None, None)] * labels + [scale_bounds] * labels
    first = np.append(prior, np.zeros(2 * labels))
    found = minimize(loss_and_gradient, first, jac=True, bounds=bounds, method="L-BFGS-B").x
    common, bias, log_scales = np.split(found, [models, models + labels])
    weights = np.outer(np.exp(log_scales), common / spreads)
    bias += prior_bias - (offsets * weights).sum(axis=2).mean(axis=0)
    return EnsembleWeights(
        dict(zip(parts, weights.T.astype(np.float32), strict=True)),
        bias.astype(np.float32),
        dict(zip(parts, (common / common.sum()).tolist(), strict=True)),
    )
