"""Which groups draw more complaints, and when complaints changed, beyond chance.

Each comparison is an exact test. Groups and time get equal parts of `ALPHA`, and share their part
among their tests (Bonferroni), so chance alone yields any finding in at most that share of runs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import exp, log
from typing import Any, Literal

from bushu.analysis.results import Finding, Group, Period, Subset
from bushu.analysis.statistics import log_fisher_p

ALPHA = 0.05
# Smaller groups are not compared: they could hardly show anything, and would weaken the rest.
SMALLEST_GROUP = 5
# With very many rows, a difference too small to act on is beyond chance too.
SMALLEST_ODDS_RATIO = 1.1

_Tested = tuple[float, Finding]  # with the logarithm of its own p


def find(
    total: Subset, groups: Sequence[Group], periods: Sequence[Period]
) -> tuple[list[Finding], int]:
    """The findings, strongest first, and the number of comparisons that they allow for."""
    topics = [topic for topic in [None, *total.topics] if total.complaints_of(topic)]
    groups = [group for group in groups if SMALLEST_GROUP <= group.texts < total.texts]
    group_tests = len(topics) * len(groups)
    # A rise and a fall at each boundary, and a peak in each period but the first and the last.
    time_tests = len(topics) * max(3 * len(periods) - 4, 0)
    families = bool(group_tests) + bool(time_tests)
    found: list[_Tested] = []
    for topic in topics:
        found += _significant(_groups(topic, total, groups), group_tests * families)
        found += _changes(topic, periods, time_tests * families)
    return [finding for _, finding in sorted(found, key=_log_p)], group_tests + time_tests


def _groups(topic: str | None, total: Subset, groups: Sequence[Group]) -> Iterator[_Tested]:
    whole = total.complaints_of(topic), total.texts
    for group in groups:
        own = group.complaints_of(topic), group.texts
        yield from _test("group", topic, own, whole, group=group.name)


def _changes(topic: str | None, periods: Sequence[Period], tests: int) -> list[_Tested]:
    """The strongest change, and a later one of another kind, such as a fresh rise after a fall."""
    found = _significant(_over_time(topic, periods), tests)[:1]
    if not found:
        return []
    log_p, first = found[0]
    since = periods[_index(periods, first) + (first.kind == "peak") :]
    later = _significant(_over_time(topic, since), tests)[:1]
    if not later or later[0][1].kind == first.kind:
        return found
    if {first.kind, later[0][1].kind} == {"rise", "fall"}:
        # The first change lasted only until the second.
        second = later[0][1]
        end = since[_index(since, second) - 1].end
        first = replace(
            first, texts=second.other_texts, complaints=second.other_complaints, end=end
        )
    return [(log_p, first), *later]


def _index(periods: Sequence[Period], finding: Finding) -> int:
    return next(at for at, period in enumerate(periods) if period.start == finding.start)


def _over_time(topic: str | None, periods: Sequence[Period]) -> Iterator[_Tested]:
    whole = sum(each.complaints_of(topic) for each in periods), sum(each.texts for each in periods)
    later = 0, 0
    for at in range(len(periods) - 1, 0, -1):
        period = periods[at]
        own = period.complaints_of(topic), period.texts
        later = later[0] + own[0], later[1] + own[1]
        days = {"start": period.start, "end": periods[-1].end, "other_start": periods[0].start}
        yield from _test("rise", topic, later, whole, **days)
        yield from _test("fall", topic, later, whole, **days)
        if period is not periods[-1]:
            yield from _test("peak", topic, own, whole, **days | {"end": period.end})


def _test(
    kind: Literal["group", "rise", "fall", "peak"],
    topic: str | None,
    own: tuple[int, int],
    whole: tuple[int, int],
    **where: Any,
) -> Iterator[_Tested]:
    """`own` and `whole` are complaints and texts. Yields nothing if the difference is small."""
    other = whole[0] - own[0], whole[1] - own[1]
    (hits, rows), (other_hits, other_rows) = (other, own) if kind == "fall" else (own, other)
    if hits * (other_rows - other_hits) > SMALLEST_ODDS_RATIO * other_hits * (rows - hits):
        finding = Finding(kind, topic, own[1], own[0], other[1], other[0], 1.0, **where)
        yield log_fisher_p(hits, rows, other_hits, other_rows), finding


def _significant(tested: Iterator[_Tested], tests: int) -> list[_Tested]:
    adjusted = ((log_p + log(tests), finding) for log_p, finding in tested)
    found = [(p, replace(each, p_value=exp(p))) for p, each in adjusted if p <= log(ALPHA)]
    return sorted(found, key=_log_p)


def _log_p(tested: _Tested) -> float:
    return tested[0]
