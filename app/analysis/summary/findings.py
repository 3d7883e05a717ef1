"""Which groups stand out, and what changed, beyond chance.

Each family of questions has its own part of `ALPHA`, and shares it among its tests (Bonferroni).
So chance alone yields any finding in at most that proportion of runs, and the few main questions
are not drowned by the thousands about one topic in one group.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from math import exp, log
from typing import Any, Literal

import numpy as np

from bushu.analysis.summary import changes
from bushu.analysis.summary.counts import TEXTS, Integers
from bushu.analysis.summary.cube import Cube
from bushu.analysis.summary.filters import Filter
from bushu.analysis.summary.results import HANDFUL, Comparison, Finding
from bushu.analysis.summary.sources import SourceOrder
from bushu.analysis.summary.statistics import difference_within, z_scores

ALPHA = 0.05
# Smaller groups are not compared: they could hardly show anything, and would weaken the rest.
SMALLEST_GROUP, SMALLEST_GROUP_WITH_TREND, MOST_GROUP_TRENDS = 5, 30, 300
# By what is compared, and whether it is about one topic.
_WEIGHTS = {
    ("time", False): 6,
    ("time", True): 3,
    ("groups", False): 4,
    ("groups", True): 3,
    ("group time", False): 3,
    ("group time", True): 1,
    ("sources", False): 3,
    ("sources", True): 4,
}
_Family = tuple[str, bool]
_Split = tuple[Cube, Integers, Integers]  # its counts on the two sides of a change
_Tested = tuple[float, Finding]  # with the logarithm of its p, which still ranks what rounds to 0


class Findings:
    """`columns` has the column of each topic to test, and under `None` that of all complaints.

    Args:
        whole: All the texts, as one group.
        mixes: The groupings whose changed mix may account for a change in all the texts.
        sources: The files or sheets, where they follow each other in time.
        both_ways: A group that is below the rest is a finding too.
    """

    def __init__(
        self,
        columns: Mapping[str | None, int],
        whole: Cube,
        tables: Sequence[Cube],
        mixes: Sequence[Cube],
        sources: Cube | None,
        both_ways: bool,
    ) -> None:
        self._total = whole.totals[:, 0]
        self._whole, self._tables, self._sources = whole, tables, sources
        self._mixes, self._both_ways = mixes, both_ways
        self._topics = [t for t in columns if self._total[1, columns[t]] >= changes.FEWEST_HITS]
        self._columns = np.array([columns[topic] for topic in self._topics], np.intp)
        periods = len(whole.calendar)
        series = {
            "time": int(periods > 1),
            "groups": sum(len(self._compared(cube)) * self._ways(cube) for cube in tables),
            "group time": sum(len(self._followed(cube)) for cube in tables) * (periods > 1),
            "sources": 2 * (sources is not None),
        }
        subjects = {False: int(None in self._topics), True: len(set(self._topics) - {None})}
        tests = {family: series[family[0]] * subjects[family[1]] for family in _WEIGHTS}
        weight = sum(_WEIGHTS[family] for family in tests if tests[family])
        # What each test's p is multiplied by.
        self._costs = {family: tests[family] * weight / _WEIGHTS[family] for family in tests}
        self.comparisons = sum(
            count * (changes.comparisons_in(periods) if kind.endswith("time") else 1)
            for (kind, _), count in tests.items()
        )

    def found(self) -> list[Finding]:
        """The strongest first."""
        tested = list(self._changes(self._whole, 0, "time"))
        for cube in self._tables:
            tested += self._groups(cube)
            for group in self._followed(cube):
                tested += self._changes(cube, group, "group time")
        return _ranked(tested)

    def comparison(self, order: SourceOrder) -> Comparison:
        assert self._sources is not None
        *earlier, latest = order.names
        start = order.latest_start
        splits = [] if start is None else [(cube, *cube.split_at(start)) for cube in self._mixes]
        own = self._sources.totals[:, self._sources.names.index(latest)]
        others, rows = self._total - own, self._sources.rows_of(latest)
        found: dict[str, list[_Tested]] = {"rose": [], "fell": [], "new": []}
        for at, topic in enumerate(self._topics):
            sides = [_pair(each[1], self._columns[at]) for each in (own, others)]
            higher, lower = (changes.log_p_higher(*a, *b) for a, b in (sides, sides[::-1]))
            log_p = min(higher, lower) + log(self._costs["sources", topic is not None])
            is_new = topic is not None and not sides[1][0] and sides[0][0] > HANDFUL
            if log_p <= log(ALPHA) or (is_new and higher <= log(ALPHA)):
                kind: Literal["rise", "fall"] = "fall" if lower < higher else "rise"
                log_p, finding = self._finding(kind, at, log_p, own, others, *rows)
                tested = log_p, _with_mix(finding, self._columns[at], splits)
                found["new" if is_new else "fell" if kind == "fall" else "rose"].append(tested)
        return Comparison(latest, earlier, *map(_ranked, found.values()))

    def _compared(self, cube: Cube) -> Integers:
        sizes = cube.totals[1, :, TEXTS]
        return np.flatnonzero((sizes >= SMALLEST_GROUP) & (sizes < self._total[1, TEXTS]))

    def _followed(self, cube: Cube) -> list[int]:
        sizes = cube.totals[1, :, TEXTS]
        large = [
            at for at in self._compared(cube).tolist() if sizes[at] >= SMALLEST_GROUP_WITH_TREND
        ]
        return sorted(large, key=lambda at: (-sizes[at], cube.names[at]))[:MOST_GROUP_TRENDS]

    def _ways(self, cube: Cube) -> int:
        # Of two groups, one below is only the other above.
        return 2 if self._both_ways and len(self._compared(cube)) > 2 else 1

    def _groups(self, cube: Cube) -> Iterator[_Tested]:
        groups, total = self._compared(cube), self._total[1]
        if not groups.size:
            return
        counts = cube.totals[1, groups]
        scores = z_scores(
            counts[:, self._columns], counts[:, [TEXTS]], total[self._columns], total[TEXTS]
        )
        costs = [self._costs["groups", topic is not None] for topic in self._topics]
        least = [changes.least_z(ALPHA / cost) for cost in costs]
        is_promising = (abs(scores) if self._ways(cube) == 2 else scores) > least
        for row, at in np.argwhere(is_promising).tolist():
            own, name = cube.totals[:, groups[row]], cube.names[groups[row]]
            sides = [_pair(each[1], self._columns[at]) for each in (own, self._total - own)]
            first, second = sides if scores[row, at] > 0 else sides[::-1]
            if (log_p := changes.log_p_higher(*first, *second) + log(costs[at])) <= log(ALPHA):
                yield self._finding(
                    "group", at, log_p, own, self._total - own, *cube.rows_of(name), by=cube.by,
                    group=name,
                )  # fmt: skip

    def _changes(self, cube: Cube, group: int, kind: str) -> Iterator[_Tested]:
        if len(cube.calendar) < 2:
            return
        series = cube.series(group)
        for of_topics in (False, True):
            places = [at for at, t in enumerate(self._topics) if (t is not None) == of_topics]
            if not places:
                continue
            hits, cost = series[1][:, self._columns[places]], self._costs[kind, of_topics]
            for column, change in changes.find_changes(
                hits, series[1, :, TEXTS], cube.calendar.times, ALPHA / cost
            ):
                change = change._replace(log_p=change.log_p + log(cost))
                yield self._change(cube, group, series, places[column], change)

    def _change(
        self, cube: Cube, group: int, series: Integers, at: int, change: changes.Change
    ) -> _Tested:
        starts, ends, name = cube.calendar.starts, cube.calendar.ends, cube.names[group]
        own = series[:, change.start : change.stop].sum(axis=1)
        others = series[:, change.other_start : change.start].sum(axis=1)
        days = {"start": starts[change.start], "end": ends[change.stop - 1]}
        rows = cube.rows_of(name)[0]
        other_rows = rows.where(start=starts[change.other_start], end=ends[change.start - 1])
        if change.kind == "peak":
            others += series[:, change.stop :].sum(axis=1)
            other_rows = other_rows.where(end=None, not_start=days["start"], not_end=days["end"])
        log_p, finding = self._finding(
            change.kind, at, change.log_p, own, others, rows.where(**days), other_rows, **days,
            other_start=starts[change.other_start], is_gradual=change.is_gradual,
        )  # fmt: skip
        if cube is self._whole:
            return log_p, _with_mix(finding, self._columns[at], self._splits(change))
        return log_p, replace(finding, by=cube.by, group=name)

    def _splits(self, change: changes.Change) -> Iterator[_Split]:
        for cube in self._mixes:
            own = cube.between(change.start, change.stop)
            stop = len(cube.calendar) if change.kind == "peak" else change.stop
            yield cube, own, cube.between(change.other_start, stop) - own

    def _finding(
        self,
        kind: Literal["group", "rise", "fall", "peak"],
        at: int,
        log_p: float,
        own: Integers,
        others: Integers,
        rows: Filter,
        other_rows: Filter,
        **where: Any,
    ) -> _Tested:
        """It was tested without the copies, and tells the counts with them."""
        counts = (int(each[0, c]) for each in (own, others) for c in (TEXTS, self._columns[at]))
        texts, hits, other_texts, other_hits = counts
        return log_p, Finding(
            kind, self._topics[at], texts, hits, other_texts, other_hits, exp(min(log_p, 0)), rows,
            other_rows, **where,
        )  # fmt: skip


def _with_mix(finding: Finding, column: int, splits: Iterable[_Split]) -> Finding:
    """Name a column within whose groups the change is gone, though they hold enough to show it."""
    overall = finding.share - finding.other_share
    for cube, own, others in splits:
        within, error = difference_within(*_pair(own[1].T, column), *_pair(others[1].T, column))
        within *= np.sign(overall)
        if within < min(2 * error, abs(overall) / 2) and abs(overall) - within > 2 * error:
            return replace(finding, mix_of=cube.by, is_reversed_within=bool(within < -2 * error))
    return finding


def _pair(counts: Integers, column: int) -> tuple[Any, Any]:
    return counts[column], counts[TEXTS]


def _ranked(tested: list[_Tested]) -> list[Finding]:
    def order(each: _Tested) -> tuple[float, str, str]:
        return round(each[0], 6), each[1].topic or "", each[1].group or ""

    return [finding for _, finding in sorted(tested, key=order)]
