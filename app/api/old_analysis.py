"""The first pickled `Analysis`, which held its tally's own objects, as today's tally."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from bushu.analysis.clauses.models import fold
from bushu.analysis.clauses.table import POLARITIES
from bushu.analysis.codebook.topics import Codebook, Topic
from bushu.analysis.records.reader import ColumnNames
from bushu.analysis.records.record import BLANK_DAY, EMPTY, UNREAD_DAY, group_key
from bushu.analysis.summary import counts
from bushu.analysis.summary.counts import Cells, CrossCounts
from bushu.analysis.summary.quotations import quotation
from bushu.analysis.summary.samples import SampledClause
from bushu.analysis.summary.tally import Tally
from bushu.api.analysis_result import Analysis

# Rows by topic, or `None` for the whole text, and by what held of it.
_Marks = Counter[tuple[str | None, str]]


class OldClause(NamedTuple):
    priority: bytes
    source: str
    row: int
    text: str
    confidence: float
    topics: int
    group: str


class OldAnalysis(Analysis):
    """It turns into an `Analysis` as it is unpickled."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__class__ = Analysis  # type: ignore[assignment]
        tally, stated = (
            _tally(state["_tally"]),
            state["_summarised"] and _stated(state["_summarised"]),
        )
        Analysis.__init__(
            self, tally, "complaints", state["_ui_lang"], state["_rows"], None, stated
        )


def _stated(summary: Any) -> dict[str, Any]:
    def plain(old: Any) -> dict[str, Any]:
        return vars(quotation(old.source, old.row, old.text))

    def quoted(each: Any) -> dict[str, Any]:
        return vars(each) | {"quotation": each.quotation and plain(each.quotation)}

    return {
        "period": summary.period,
        "comparisons": summary.comparisons,
        "topics": {
            each.topic: {key: list(map(plain, vars(each)[key])) for key in ("quotations", "praise")}
            for each in summary.topics
        },
        "findings": [quoted(each) | _filters(each, summary.by) for each in summary.findings],
        "phrases": [
            quoted(each) | {"filter": {"phrase": fold([each.phrase], summary.lang)[0]}}
            for each in summary.phrases
        ],
    }


def _filters(finding: Any, by: str | None) -> dict[str, Any]:
    if finding.kind == "group":
        own, others = ({"by": by, key: finding.group} for key in ("group", "not_group"))
        return {"by": by, "filter": own, "other_filter": others}
    others = {"start": finding.other_start, "not_start": finding.start, "not_end": finding.end}
    others |= {} if finding.kind == "peak" else {"end": finding.end}
    return {"filter": {"start": finding.start, "end": finding.end}, "other_filter": others}


def _tally(old: Any) -> Tally:
    # Its own topics also caught words near theirs, so they add up with none of today's.
    topics = (
        Topic(name, "own", words, basis="widened") if words else Topic(name, "built_in")
        for name, words in old.topics.items()
    )
    tally, total = Tally(Codebook(tuple(topics)), ColumnNames(old.date_column)), old.total
    texts = total[None, "text"]
    tally.langs.update({old.lang: texts} if texts else {})
    tally.rows.update({mark: count for (topic, mark), count in total.items() if topic is None})
    tally.rows["untraced"], tally.left_out[EMPTY] = texts, total[None, EMPTY]
    for name, at in tally.codebook.places.items():
        tally.marks[at, : len(POLARITIES)] = [total[name, polarity] for polarity in POLARITIES]
    _add_cells(tally, old)
    samples = {(None, "unexplained"): old.unexplained, (None, "background"): old.background}
    for key, sample in (old.quotable | samples).items():
        clauses = sample._clauses
        folded = fold([clause.text for clause in clauses], old.lang or "zh")
        tally.sample(*key).extend(list(map(_clause, clauses, folded)), sample.seen)
    return tally


def _add_cells(tally: Tally, old: Any) -> None:
    days = {day.toordinal(): marks for day, marks in old.days.items()}
    undated = old.total - sum(days.values(), Counter())
    unread: _Marks = Counter({(None, "text"): old.unread_dates})
    for day, marks in (days | {BLANK_DAY: undated - unread, UNREAD_DAY: unread}).items():
        _add(tally.whole, "", day, marks, tally.codebook)
        if len(old.sources) == 1:
            _add(tally.sources, min(old.sources), day, marks, tally.codebook)
    tally.sources.numbers(sorted(old.sources))
    if old.by is not None:
        for key, marks in old.groups.items():
            _add(tally.by[old.by], group_key(key), BLANK_DAY, marks, tally.codebook)
        for (key, spelling), count in old.spellings.items():
            tally.spellings[old.by, group_key(key), spelling] += count
        tally.by[old.by].numbers([])


def _add(table: CrossCounts, group: str, day: int, marks: _Marks, codebook: Codebook) -> None:
    columns = {counts.TEXTS: marks[None, "text"], counts.COMPLAINTS: marks[None, "complaint"]}
    for name, at in codebook.places.items():
        first = counts.FIRST_TOPIC + 2 * at
        columns[first] = sum(marks[name, polarity] for polarity in POLARITIES)
        columns[first + 1] = marks[name, "complaint"]
    (number,) = table.numbers([group])
    cells = [(number, day, 0, column, count) for column, count in columns.items() if count]
    table.add(Cells(*np.array(cells, np.int64).reshape(-1, 5).T))


def _clause(old: OldClause, folded: str) -> SampledClause:
    priority = int.from_bytes(old.priority) >> 1
    return SampledClause(
        priority, old.source, old.row, old.text, folded, old.confidence, old.topics, (old.group,)
    )
