"""Seeded, stratified splits that keep equal texts on one side."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def group_equal(texts: Sequence[str]) -> NDArray[np.int64]:
    """A number for each text, from 0 in the order met. Equal texts share theirs."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(text, len(numbers)) for text in texts])


def assign_folds(
    normalised: Sequence[str], classes: NDArray[np.integer], folds: int, seed: int
) -> NDArray[np.int64]:
    """A fold for each row, from 0, or -1 for a row that must always be trained on.

    A class whose rows all have the same text cannot be on both sides, so it is never held out.
    """
    groups = group_equal(normalised)
    group_classes = classes[np.unique(groups, return_index=True)[1]]
    shuffled = np.random.default_rng(seed).permutation(len(group_classes))
    by_class = shuffled[np.argsort(group_classes[shuffled], kind="stable")]
    dealt = by_class[np.bincount(group_classes)[group_classes[by_class]] > 1]
    group_folds = np.full(len(group_classes), -1)
    group_folds[dealt] = np.arange(len(dealt)) % folds
    return group_folds[groups]
