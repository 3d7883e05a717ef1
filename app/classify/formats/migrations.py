"""From each older model format to the next. The numbers here are what those left to the code."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bushu.datasets.overlap import SeenTexts

# Format 1's names for Keras layers, and for arrays.
RENAMED_LAYERS = {"evidence": "class_counts", "evidence_projection": "count_projection"}
_RENAMED_ARRAYS = {"evidence_kernel": "count_kernel"}
_CONSTANTS = {"sum_scale": 0.3, "smoothing": 0.4, "support_scale": 0.1}
_MAX_HASHES = 4000


def upgrade_manifest(content: dict[str, Any]) -> dict[str, Any]:
    if content["format"] == 1:
        task = {"name": "single-label", "labels": content["labels"]}
        content = {"seen": []} | content | {"format": 2, "task": task, "bilingual": False}
    if content["format"] == 2:
        seen = upgrade_seen(content["seen"]).to_config()
        content = content | {"format": 3, "seen": seen, "checked": True}
    return content


def upgrade_seen(hashes: Sequence[int]) -> SeenTexts:
    """Format 2 listed the lowest 32-bit hashes of the training texts."""
    is_sample = len(hashes) == _MAX_HASHES
    empty = SeenTexts.sampled_up_to(max(hashes)) if is_sample else SeenTexts()
    return empty.including_hashes(np.unique(np.array(hashes, np.int64)))


def upgrade_weights(arrays: dict[str, Any]) -> dict[str, Any]:
    """Format 1's arrays by their present names, with the constants of its forward pass."""
    renamed = {_RENAMED_ARRAYS.get(name, name): array for name, array in arrays.items()}
    return renamed | {name: np.float32(value) for name, value in _CONSTANTS.items()}


def upgrade_npz(arrays: dict[str, NDArray]) -> dict[str, NDArray]:
    levels = np.concatenate([np.arange(32), 32 * 1.06 ** np.arange(224)]).astype(np.float32)
    return upgrade_weights(arrays) | {"count_levels": levels}
