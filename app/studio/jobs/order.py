"""Which row comes next: mostly a suggested one, and every fourth a check drawn at random.

The first quarter of a project's random order is reserved for checks, and is never suggested. A
reserved row becomes a check only when the draw reaches it, so the checks stay a uniform sample
however many rows a person picks out to correct, or brings in a column.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bushu.studio.storage.labels import Labels, Source

CHECK_EVERY = 4
Ids = NDArray[np.intp]


class NextRow(NamedTuple):
    row: int
    is_check: bool


def reserved(draw_order: Ids) -> Ids:
    return draw_order[: len(draw_order) // CHECK_EVERY]


def suggestible(draw_order: Ids, labels: Labels) -> Ids:
    others = draw_order[len(reserved(draw_order)) :]
    return others[~labels.is_done[others]]


def drawn(draw_order: Ids, labels: Labels) -> Ids:
    """The rows that the draw has passed: all before the first that waits for an answer."""
    reserve = reserved(draw_order)
    return reserve[: np.append(labels.is_done[reserve], False).argmin()]


def checks(draw_order: Ids, labels: Labels) -> Ids:
    """The only rows on which a model is judged."""
    passed = drawn(draw_order, labels)
    return passed[labels.given.answered[passed]]


def is_check(draw_order: Ids, labels: Labels, row: int) -> bool:
    return row in reserved(draw_order)[: len(drawn(draw_order, labels)) + 1]


def next_row(
    draw_order: Ids, labels: Labels, suggested: Sequence[int], only_checks: bool = False
) -> NextRow | None:
    """`None` once every row is labelled or skipped."""
    passed = drawn(draw_order, labels)
    waiting = reserved(draw_order)[len(passed) :]
    by_person = (labels.sources == Source.STUDIO) & labels.given.answered
    is_due = by_person.sum() + 1 >= CHECK_EVERY * (by_person[passed].sum() + 1)
    suggestion = next((row for row in suggested if not labels.is_done[row]), None)
    # While there is no suggestion, the time is best spent on checks.
    if len(waiting) and (only_checks or is_due or suggestion is None):
        return NextRow(int(waiting[0]), True)
    if suggestion is None:
        suggestion = next(iter(suggestible(draw_order, labels)[:1].tolist()), None)
    return None if suggestion is None else NextRow(suggestion, False)
