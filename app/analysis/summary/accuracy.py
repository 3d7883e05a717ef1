"""How often the built-in topics were right on public sets, as `benchmarks/topics.py` wrote it."""

import json
from collections.abc import Iterable
from functools import cache
from importlib import resources
from statistics import fmean
from typing import Any

from bushu.analysis.summary.results import Accuracy


def measured_accuracy(topics: Iterable[str], lang: str | None) -> Accuracy | None:
    """The mean over those of the built-in `topics` that were measured, if any was."""
    measured = _measured().get(lang or "", {"topics": {}})
    if not (names := sorted(set(topics) & measured["topics"].keys())):
        return None
    precision, recall = (
        round(fmean(measured["topics"][name][figure] for name in names), 3)
        for figure in ("precision", "recall")
    )
    return Accuracy(names, precision, recall, measured["sides"])


@cache
def _measured() -> dict[str, Any]:
    return json.loads((resources.files("bushu.analysis") / "data" / "accuracy.json").read_bytes())
