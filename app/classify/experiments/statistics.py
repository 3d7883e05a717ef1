"""From finished runs to a table that tells which differences are real."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bushu.classify.tasks.metrics import wilson_interval

Run = dict[str, Any]


def summarise(runs: Mapping[str, Sequence[Run]]) -> list[dict[str, Any]]:
    """A row for each model, best first. `p_value` is for its difference from the best."""
    hits = {model: mean_hits(each) for model, each in runs.items()}
    ranked = sorted(runs, key=lambda model: -hits[model].mean())
    rows = []
    for model in ranked:
        accuracy = float(hits[model].mean())
        low, high = wilson_interval(accuracy, len(hits[model]))
        scores = {"accuracy": accuracy, "accuracy_low": low, "accuracy_high": high}
        scores |= {name: _mean(runs[model], name) for name in ("macro_f1", "loss")}
        counts = ("parameters", "vocabulary", "file_bytes")
        rows.append(
            {"model": model}
            | {name: round(value, 4) for name, value in scores.items()}
            | {name: round(_mean(runs[model], name)) for name in counts}
            | {
                "seconds": round(_mean(runs[model], "seconds"), 1),
                "p_value": round(paired_test(hits[model], hits[ranked[0]]), 4),
                "seeds": len(runs[model]),
                "timed_out": any(run["timed_out"] for run in runs[model]),
            }
        )
    return rows


def mean_hits(runs: Sequence[Run]) -> np.ndarray:
    """For each test row, the proportion of these runs that got it right."""
    return np.mean([_correct(run) for run in runs], axis=0)


def paired_test(hits: np.ndarray, other_hits: np.ndarray) -> float:
    """A two-sided sign test over the rows. With one seed, that is McNemar's exact test."""
    from scipy.stats import binomtest

    wins, losses = int((hits > other_hits).sum()), int((hits < other_hits).sum())
    return float(binomtest(wins, wins + losses).pvalue) if wins + losses else 1.0


def _mean(runs: Sequence[Run], name: str) -> float:
    return float(np.mean([run[name] for run in runs]))


def _correct(run: Run) -> np.ndarray:
    return np.unpackbits(np.frombuffer(bytes.fromhex(run["correct"]), np.uint8), count=run["rows"])
