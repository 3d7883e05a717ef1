"""What each complaint costs in stars, and whether the sentiment agrees with the ratings."""

from collections import Counter
from collections.abc import Iterator
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.clauses.table import NEGATIVE, NEUTRAL, POSITIVE
from bushu.analysis.codebook.topics import Codebook
from bushu.analysis.mentions.coded import CodedTexts, Mask
from bushu.analysis.records.reader import ColumnNames
from bushu.analysis.summary.results import Cost, Rating

# The variables: these, then a complaint of each topic, then one of each topic and of no child.
_ONE, _RATING, _SQUARE, _UNEXPLAINED, _FIRST_TOPIC = range(5)
_ROWS_AT_ONCE = 8_192
_FEWEST_COMPLAINTS, _FEWEST_COMPARED, _FEWEST_ON_A_SIDE = 10, 20, 10
_POOR_AGREEMENT, _POOR_MEAN_OF_SIDES = 0.7, 0.65
# By the top of a scale: the highest rating that is low, and the lowest that is high.
_SIDES: dict[int | None, tuple[float, float]] = {
    3: (1, 3), 4: (2, 3), 5: (2.5, 4), 6: (3, 4), 7: (3, 5), 10: (4, 7),
}  # fmt: skip


class RatingTally:
    """Sums of products, which add up over batches and are all that least squares needs."""

    def __init__(self, topics: int) -> None:
        self.products = np.zeros((_FIRST_TOPIC + 2 * topics,) * 2)
        self.sentiments: Counter[tuple[float, int]] = Counter()
        # Topics whose products are missing for some rows, after adding up. They have no cost.
        self.uncounted: set[str] = set()

    def add(self, coded: CodedTexts, kept: Mask) -> None:
        ratings, codebook = coded.records.ratings, coded.codebook
        if not (is_rated := kept & ~np.isnan(ratings)).any():
            return
        for polarity in (NEUTRAL, POSITIVE, NEGATIVE):
            found = np.unique_counts(ratings[is_rated & (coded.judged.text_polarity == polarity)])
            self.sentiments.update(
                {(float(r), polarity): int(n) for r, n in zip(*found, strict=True)}
            )
        is_rated &= ~coded.records.is_copy
        faults = coded.codes.take(coded.codes.is_complaint & is_rated[coded.codes.record])
        parents = np.array([codebook.places.get(t.parent or "", -1) for t in codebook], np.int64)
        of_children = faults._replace(topic=parents[faults.topic]).take(parents[faults.topic] >= 0)
        alone = faults.take(
            np.isin(faults.topic, parents) & ~np.isin(faults.pairs, of_children.pairs)
        )
        rows = (is_rated.cumsum() - 1)[np.append(faults.record, alone.record)]
        used, columns = np.unique(
            np.append(faults.topic, alone.topic + len(codebook)), return_inverse=True
        )
        used = np.append(np.arange(_FIRST_TOPIC), used + _FIRST_TOPIC)
        flags = np.zeros((is_rated.sum(), len(used)), bool)
        flags[rows, columns + _FIRST_TOPIC] = flags[:, _ONE] = True
        flags[:, _UNEXPLAINED] = coded.is_unexplained[is_rated]
        stars = ratings[is_rated]
        for first in range(0, len(stars), _ROWS_AT_ONCE):
            values, own = (each[first : first + _ROWS_AT_ONCE] for each in (flags, stars))
            values = values.astype(np.float64)
            values[:, _RATING], values[:, _SQUARE] = own, own**2
            self.products[np.ix_(used, used)] += values.T @ values

    def update(self, other: "RatingTally", places: NDArray[np.int64], sign: int = 1) -> None:
        """`places` has this one's index for each of the other's topics, or -1."""
        self.sentiments.update({key: sign * count for key, count in other.sentiments.items()})
        self.sentiments = +self.sentiments
        kept = np.flatnonzero(places >= 0)
        theirs, own = _variables(kept, len(places)), _variables(places[kept], self._topics)
        self.products[np.ix_(own, own)] += sign * other.products[np.ix_(theirs, theirs)]

    def summary(self, columns: ColumnNames, codebook: Codebook) -> Rating | None:
        if columns.rating is None or not (texts := self.sentiments.total()):
            return None
        mean = sum(rating * count for (rating, _), count in sorted(self.sentiments.items())) / texts
        high, low = self._agreeing(columns.rating_top)
        compared = high[1] + low[1]
        agreement = (high[0] + low[0]) / compared if compared else None
        # Where nearly all is praise, guessing would agree often too: so each side must hold.
        has_both = min(high[1], low[1]) >= _FEWEST_ON_A_SIDE
        is_poor = compared >= _FEWEST_COMPARED and (
            (agreement or 0) < _POOR_AGREEMENT
            or (has_both and (high[0] / high[1] + low[0] / low[1]) / 2 < _POOR_MEAN_OF_SIDES)
        )
        costs = sorted(self._costs(codebook), key=lambda cost: (-cost.stars, cost.topic))
        return Rating(columns.rating, texts, round(mean, 3), compared, agreement, is_poor, costs)

    @property
    def _topics(self) -> int:
        return (len(self.products) - _FIRST_TOPIC) // 2

    def _agreeing(self, stated_top: int | None) -> list[tuple[int, int]]:
        """For high ratings and for low ones: the texts on that side, and those on either."""
        highest = max(rating for rating, _ in self.sentiments)
        top = 5 if highest <= 5 else 7 if highest <= 7 else 10
        low, high = _SIDES.get(stated_top if highest <= (stated_top or 0) else top, _SIDES[10])
        sides = [Counter[int](), Counter[int]()]
        for (rating, polarity), count in self.sentiments.items():
            if not low < rating < high:
                sides[rating <= low][polarity] += count
        return [
            (side[own], side[POSITIVE] + side[NEGATIVE])
            for side, own in zip(sides, (POSITIVE, NEGATIVE), strict=True)
        ]

    def _costs(self, codebook: Codebook) -> Iterator[Cost]:
        """One fit for each depth, since a parent cannot be held equal while its child varies."""
        depths = [len(codebook.ancestors(topic.name)) for topic in codebook]
        parents = {topic.parent for topic in codebook}
        for depth in sorted(set(depths)):
            variables = [_ONE, _UNEXPLAINED] + [
                _FIRST_TOPIC + at + self._topics * (own < depth and topic.name in parents)
                for at, (topic, own) in enumerate(zip(codebook, depths, strict=True))
                if own <= depth and topic.name not in self.uncounted
            ]
            for variable, stars, error in self._fit(variables):
                at, count = variable - _FIRST_TOPIC, round(self.products[_ONE, variable])
                if 0 <= at < len(depths) and depths[at] == depth and count >= _FEWEST_COMPLAINTS:
                    interval = round(stars - 1.96 * error, 3), round(stars + 1.96 * error, 3)
                    yield Cost(codebook.topics[at].name, round(stars, 3), interval, count)

    def _fit(self, variables: list[int]) -> Iterator[tuple[int, float, float]]:
        """Each variable with the stars that it takes off, and their standard error."""
        products = self.products
        variables = [each for each in variables if products[_ONE, each]]
        if (freedom := products[_ONE, _ONE] - len(variables)) < _FEWEST_COMPLAINTS:
            return
        inverse = np.linalg.inv(
            products[np.ix_(variables, variables)] + 1e-6 * np.eye(len(variables))
        )
        weights = inverse @ products[variables, _RATING]
        residual = (
            max(products[_RATING, _RATING] - weights @ products[variables, _RATING], 0) / freedom
        )
        for at, variable in enumerate(variables):
            count, total, squares = products[[_ONE, _RATING, _SQUARE], variable]
            # Those who complain differ more than the many who give full marks.
            variance = max(residual, squares / count - (total / count) ** 2)
            # Two topics with the same texts cannot be told apart.
            if inverse[at, at] < 100:
                yield variable, -float(weights[at]), sqrt(variance * inverse[at, at])


def _variables(topics: NDArray[np.int64], size: int) -> NDArray[np.int64]:
    return np.concatenate(
        [range(_FIRST_TOPIC), _FIRST_TOPIC + topics, _FIRST_TOPIC + size + topics]
    )
