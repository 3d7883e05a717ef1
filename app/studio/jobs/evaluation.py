"""How good the model is, from the checks, each answered by a model that did not learn from it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from bushu.classify.tasks.metrics import wilson_interval
from bushu.studio.storage.assignment import Categories

FEWEST_CHECKS, _FEWEST_OF_A_CATEGORY = 10, 4
# A category is good once its F1 is surely above this, and weak while it is likelier below.
GOOD_F1 = 0.7


@dataclass(frozen=True)
class Estimate:
    """A share, within an interval that holds the true one 95 times in 100."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class CategoryQuality:
    found: int
    missed: int
    wrongly_given: int

    @property
    def rows(self) -> int:
        return self.found + self.missed + self.wrongly_given

    @property
    def f1(self) -> Estimate | None:
        """F1 is 2J / (1 + J), where J is the share found of the three counts: a plain share."""
        if not self.rows:
            return None
        jaccard = _share(self.found, self.rows)
        return Estimate(*(2 * j / (1 + j) for j in (jaccard.value, jaccard.low, jaccard.high)))

    @property
    def verdict(self) -> Literal["scant", "weak", "open", "good"]:
        if (f1 := self.f1) is None or self.rows < _FEWEST_OF_A_CATEGORY:
            return "scant"
        return "good" if f1.low >= GOOD_F1 else "weak" if f1.value < GOOD_F1 else "open"


@dataclass(frozen=True)
class Quality:
    rows: int
    # The share of rows with every label right.
    accuracy: Estimate
    categories: dict[int, CategoryQuality]


def judge(
    truth: Mapping[int, Categories], held_out: Mapping[int, Categories], categories: Iterable[int]
) -> Quality | None:
    """Both go by row. `None` while too few rows have both."""
    pairs = [(given, held_out[row]) for row, given in truth.items() if row in held_out]
    if len(pairs) < FEWEST_CHECKS:
        return None
    counts = {category: [0, 0, 0] for category in categories}
    for given, guessed in pairs:
        for kind, own in enumerate((given & guessed, given - guessed, guessed - given)):
            for category in own & counts.keys():
                counts[category][kind] += 1
    return Quality(
        len(pairs),
        _share(sum(given == guessed for given, guessed in pairs), len(pairs)),
        {category: CategoryQuality(*own) for category, own in counts.items()},
    )


def _share(hits: int, rows: int) -> Estimate:
    return Estimate(hits / rows, *wilson_interval(hits / rows, rows))
