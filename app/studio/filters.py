"""Which rows a search, or a number on a screen, stands for."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from bushu.studio import order
from bushu.studio.labels import Labels
from bushu.studio.rows import NO_DAY, UNREAD_DAY, Rows
from bushu.studio.understanding import SIDES, Understanding
from bushu.studio.workspace import Workspace

Mask = NDArray[np.bool_]
NO_CATEGORY = 0


@dataclass(frozen=True)
class Filter:
    """A row must meet every condition that is given."""

    search: str = ""  # every word of it, in any width, case or script
    row: int | None = None  # by its number
    # With a topic and no mark, the rows that speak of it.
    topic: str | None = None
    mark: (
        Literal["positive", "neutral", "negative", "mixed", "complaint", "unexplained"]
        | Literal["unfamiliar", "empty"]
        | None
    ) = None
    phrase: str | None = None
    group: str | None = None
    not_group: str | None = None
    start: date | None = None
    end: date | None = None
    not_start: date | None = None
    not_end: date | None = None
    undated: Literal["blank", "unread"] | None = None
    category: int | None = None  # an id, or `NO_CATEGORY`
    # `check` is the rows on which the model is judged, and `mistake` those that it got wrong.
    by: Literal["person", "model", "skipped", "check", "mistake"] | None = None
    least_sure_first: bool = False


def find(workspace: Workspace, labels: Labels, wanted: Filter) -> NDArray[np.intp]:
    rows = workspace.rows
    kept = ~rows.has_text if wanted.mark == "empty" else rows.has_text.copy()
    for mask in _by_columns(rows, wanted):
        kept &= mask
    for mask in _by_analysis(len(rows), workspace.analysing.result, wanted):
        kept &= mask
    for mask in _by_labels(workspace, labels, wanted):
        kept &= mask
    found = np.flatnonzero(kept)
    for word in search_words(rows, wanted):
        texts = rows.searchable
        found = np.array([row for row in found.tolist() if word in texts[row]], np.intp)
    if wanted.least_sure_first and (predictions := workspace.teaching.predictions(labels)):
        confidence = np.where(labels.given.answered, 2, predictions.confidence)
        found = found[np.argsort(confidence[found], kind="stable")]
    return found


def search_words(rows: Rows, wanted: Filter) -> list[str]:
    return list(dict.fromkeys(rows.fold([wanted.search])[0].split())) if wanted.search else []


def _by_columns(rows: Rows, wanted: Filter) -> Iterator[Mask]:
    if wanted.row is not None:
        yield rows.numbers == wanted.row
    if wanted.group is not None:
        yield rows.in_group(wanted.group)
    if wanted.not_group is not None:
        yield ~rows.in_group(wanted.not_group)
    if wanted.start or wanted.end:
        yield _between(rows, wanted.start, wanted.end)
    if wanted.not_start or wanted.not_end:
        yield ~_between(rows, wanted.not_start, wanted.not_end)
    if wanted.undated:
        yield rows.days == (NO_DAY if wanted.undated == "blank" else UNREAD_DAY)


def _between(rows: Rows, start: date | None, end: date | None) -> Mask:
    first, last = (start or date.min).toordinal(), (end or date.max).toordinal()
    return (first <= rows.days) & (rows.days <= last)


def _by_analysis(count: int, found: Understanding | None, wanted: Filter) -> Iterator[Mask]:
    if wanted.topic is not None or wanted.mark not in (None, "empty"):
        marks = [wanted.mark] if wanted.mark else SIDES
        yield found.marked(wanted.topic, *marks) if found else np.zeros(count, bool)
    if wanted.phrase is not None:
        yield np.isin(np.arange(count), found.phrases.get(wanted.phrase, []) if found else [])


def _by_labels(workspace: Workspace, labels: Labels, wanted: Filter) -> Iterator[Mask]:
    category, teaching = wanted.category, workspace.teaching
    if wanted.by in ("check", "mistake"):
        truth = labels.given.answers(order.checks(workspace.rows.draw_order, labels).tolist())
        held_out = teaching.held_out(labels)
        involved = {
            row: own ^ held_out[row] if wanted.by == "mistake" else own | held_out[row] | {0}
            for row, own in truth.items()
            if row in held_out
        }
        chosen = [row for row, own in involved.items() if own and category in (None, *own)]
        yield np.isin(np.arange(len(workspace.rows)), chosen)
        return
    if category is not None:
        yield teaching.outcome(labels).where(lambda own: category in (own or [NO_CATEGORY]))
    if wanted.by == "skipped":
        yield labels.skipped
    elif wanted.by:
        yield labels.given.answered == (wanted.by == "person")
