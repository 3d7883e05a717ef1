"""The plot that goes with a comparison."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

from matplotlib.figure import Figure

from bushu.core.files import StrPath, atomic_write


def plot_accuracy_by_size(path: StrPath, rows: Sequence[Mapping[str, Any]]) -> None:
    figure = Figure(figsize=(8, 4.8), layout="constrained")
    axes = figure.subplots()
    for row, marker in zip(rows, cycle("osD^vP*")):
        accuracy, low, high = (100 * row[f"accuracy{end}"] for end in ("", "_low", "_high"))
        errors = [[accuracy - low], [high - accuracy]]
        axes.errorbar(
            row["parameters"], accuracy, errors, fmt=marker, capsize=3, label=row["model"]
        )
    axes.set(xscale="log", xlabel="parameters", ylabel="accuracy, %, with its 95% interval")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper", frameon=False)
    with atomic_write(path) as draft:
        figure.savefig(draft, format="png", dpi=120)
