"""An address's conditions on the rows: what they are, which rows meet them, and how they read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from bushu.analysis.codebook.names import topic_name
from bushu.analysis.mentions.coded import Mask
from bushu.analysis.records.record import EMPTY
from bushu.analysis.summary.filters import Filter
from bushu.core.messages import Message
from bushu.report.summary.terms import LEFT_OUT_NAMES
from bushu.studio.jobs import order
from bushu.studio.jobs.learning import outcome
from bushu.studio.jobs.narrowing import Narrowing
from bushu.studio.jobs.rows import Rows
from bushu.studio.storage import row_store
from bushu.studio.storage.descriptions import POLARITY_NAMES
from bushu.studio.web.visit import Visit

NO_CATEGORY = 0
_MOST_SEARCH_WORDS = 20
MARK_NAMES = {
    "complaint": Message("With a complaint"),
    **POLARITY_NAMES,
    "request": Message("Asks for something"),
    "uncoded": Message("No topic"),
    "unexplained": Message("A complaint with no topic"),
    "unfamiliar": Message("Perhaps in another language"),
    "corrected": Message("Corrected by you"),
}
# With a topic, these are about the topic. The others are always about the whole text.
_TOPIC_MARKS = (None, "complaint", "request", *POLARITY_NAMES)
LEFT_OUT_CAPTIONS = {
    **{key: Message("Left out: {reason}", reason=name) for key, name in LEFT_OUT_NAMES.items()},
    EMPTY: Message("No text"),
}
LABEL_NAMES = {
    "person": Message("Labelled by you"),
    "model": Message("Left to the model"),
    "skipped": Message("Skipped"),
    "check": Message("Random checks"),
    "mistake": Message("Mistakes in the checks"),
}


class Chip(NamedTuple):
    """An active condition, and the parameters that removing it takes away."""

    caption: Message | str
    names: tuple[str, ...]


@dataclass(frozen=True)
class LabelFilter:
    # An id, or `NO_CATEGORY`.
    category: int | None = None
    # `check` is the rows on which the model is judged, and `mistake` those that it got wrong.
    label: Literal["person", "model", "skipped", "check", "mistake"] | None = None
    least_sure: bool = False


_FILTER, _LABEL_FILTER, _DAY = TypeAdapter(Filter), TypeAdapter(LabelFilter), TypeAdapter(date)


class NarrowingQuery:
    """The summary and the rows share these parameters. `g0` is the first column of groups."""

    def __init__(self, query: Mapping[str, str], rows: Rows) -> None:
        self._groups = {f"g{at}": column for at, column in enumerate(rows.records.by)}
        names = [*self._groups, "file", "from", "to", "asked"]
        given = self.parameters = {name: query[name] for name in names if query.get(name)}
        self.narrowing = Narrowing(
            tuple((column, given[name]) for name, column in self._groups.items() if name in given),
            given.get("file"),
            _DAY.validate_python(given["from"]) if "from" in given else None,
            _DAY.validate_python(given["to"]) if "to" in given else None,
            given.get("asked"),
        )

    def chips(self) -> Iterator[Chip]:
        for name, value in self.parameters.items():
            if name in self._groups:
                yield Chip(_in_group(self._groups[name], value), (name,))
            elif name in ("from", "to"):
                yield Chip(_period(*((value, None) if name == "from" else (None, value))), (name,))
            else:
                yield Chip(value, (name,))


class RowQuery:
    """A row must meet every condition. Those of `Filter` come from the summary's numbers."""

    def __init__(self, visit: Visit) -> None:
        self._visit, self.narrowed = visit, NarrowingQuery(visit.query, visit.rows)
        # A form sends its blank fields too. Only a blank group means something.
        given = {n: own for n, own in visit.query.items() if own.strip() or n == "group"}
        conditions = {name: given[name] for name in Filter._fields if name in given}
        of_labels = {name: given[name] for name in vars(LabelFilter()) if name in given}
        self.filter: Filter = _FILTER.validate_python(conditions)
        self.labels: LabelFilter = _LABEL_FILTER.validate_python(of_labels)
        self.search = given.get("search", "").strip()
        self.words = list(dict.fromkeys(row_store.fold([self.search])[0].split()))
        self.parameters = self.narrowed.parameters | conditions | of_labels
        self.parameters |= {name: given[name] for name in ("search", "uncovered") if name in given}

    def places(self) -> NDArray[np.intp]:
        """Of the records that meet it, in the order in which they are shown."""
        visit, rows = self._visit, self._visit.rows
        kept = self.narrowed.narrowing.mask(rows.records) & self._by_analysis()
        if "uncovered" in self.parameters:
            kept &= visit.analysis.is_uncovered
        for mask in self._by_labels():
            kept &= mask[rows.ids]
        if self.words:
            found = row_store.search(visit.project, self.words[:_MOST_SEARCH_WORDS])
            kept &= np.isin(rows.ids, found)
        places = np.flatnonzero(kept)
        if self.labels.least_sure and visit.predictions:
            confidence = np.where(visit.work.labels.given.answered, 2, visit.predictions.confidence)
            places = places[np.argsort(confidence[rows.ids[places]], kind="stable")]
        return places

    def chips(self) -> Iterator[Chip]:
        wanted, labels, names = self.filter, self.labels, self._visit.work.labels.names
        yield from self.narrowed.chips()
        undated = {"blank": Message("No date"), "unread": Message("A date that cannot be read")}
        captions: dict[tuple[str, ...], Message | str | None] = {
            ("search",): Message("Search: {words}", words=self.search),
            ("uncovered",): Message("Texts with no topic"),
            ("topic", "word"): topic_name(wanted.topic or ""),
            ("word",): Message("Caught by “{word}”", word=wanted.word),
            ("mark",): MARK_NAMES.get(wanted.mark or ""),
            ("phrase",): Message("Complaints that mention “{phrase}”", phrase=wanted.phrase),
            ("group", "by"): _in_group(wanted.by, wanted.group or Message("In no group")),
            ("not_group", "by"): Message("Except {name}", name=wanted.not_group),
            ("source",): wanted.source,
            ("not_source",): Message("Except {name}", name=wanted.not_source),
            ("row",): Message("row {row}", row=wanted.row),
            ("question",): wanted.question,
            ("start", "end"): _period(wanted.start, wanted.end),
            ("not_start", "not_end"): Message(
                "Except {name}", name=_period(wanted.not_start, wanted.not_end)
            ),
            ("undated",): undated.get(wanted.undated or ""),
            ("left_out",): LEFT_OUT_CAPTIONS.get(wanted.left_out or "", wanted.left_out),
            ("category",): names.get(labels.category or 0, Message("None applies")),
            ("label",): LABEL_NAMES.get(labels.label or ""),
            ("least_sure",): Message("Least sure first"),
        }
        for own, caption in captions.items():
            asked = own if own[-1].endswith("end") else own[:1]
            if caption and any(name in self.parameters for name in asked):
                yield Chip(caption, own)

    def _by_analysis(self) -> Mask:
        visit, wanted = self._visit, self.filter
        if not wanted.conditions():
            # An order that is searched for, or a row that has a label, may well be left out.
            if self.words or self.labels != LabelFilter():
                return np.ones(len(visit.rows), bool)
            if visit.analysis_so_far is None:
                return visit.rows.records.left_out.equals("")
        apart = [wanted.where(mark=None), Filter(mark=wanted.mark)]
        filters = [wanted] if wanted.mark in _TOPIC_MARKS else apart
        return visit.analysis.meeting(filters, self.narrowed.narrowing.question)

    def _by_labels(self) -> Iterator[Mask]:
        """Each by the rows' ids."""
        visit, category, label = self._visit, self.labels.category, self.labels.label
        labels = visit.work.labels
        if label in ("check", "mistake"):
            truth = labels.given.answers(order.checks(visit.rows.draw_order, labels).tolist())
            guessed = visit.workspace.training.held_out(labels)
            involved = {
                row: own ^ guessed[row] if label == "mistake" else own | guessed[row] | {0}
                for row, own in truth.items()
                if row in guessed
            }
            chosen = [row for row, own in involved.items() if own and category in (None, *own)]
            yield np.isin(np.arange(len(labels.sources)), chosen)
            return
        if category is not None:
            given = outcome(labels, visit.predictions)
            yield given.where(lambda own: category in (own or [NO_CATEGORY]))
        if label == "skipped":
            yield labels.skipped
        elif label == "person":
            yield labels.given.answered
        elif label == "model":
            yield outcome(labels, visit.predictions).answered & ~labels.given.answered


def _in_group(column: str | None, group: Message | str) -> Message:
    return Message("{group}: {series}", group=column, series=group)


def _period(start: object, end: object) -> Message:
    if start and end:
        return Message("{first} to {last}", first=str(start), last=str(end))
    return Message("From {day}", day=str(start)) if start else Message("Until {day}", day=str(end))
