"""The columns that an analysis adds to each row."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from bushu.analysis.clauses.table import POLARITIES
from bushu.analysis.mentions.coded import CodedTexts, Evidence
from bushu.classify.results import Flag

Measure = Literal["complaints", "mentions"]
_FLAGS = [" ".join(Flag(bits).names) for bits in range(2 ** len(Flag))]
_LONGEST_CLAUSE = 200


def column_names(topics: Sequence[str], explain: bool) -> list[str]:
    names = [f"topic_{name}" for name in topics]
    return [
        "sentiment",
        "confidence",
        "flags",
        *names,
        "request",
        *["complaint", "evidence"] * explain,
    ]


def added_cells(
    coded: CodedTexts, topics: Sequence[str], measure: Measure, explain: bool
) -> list[list[Any]]:
    """A row for each record. Those of `topics` that the codebook lacks stay blank."""
    clauses, codes, counted = coded.judged, coded.codes, coded.is_counted
    cells = np.full((len(coded), len(column_names(topics, explain))), None, object)
    cells[counted, 0] = np.array(POLARITIES, object)[clauses.text_polarity[counted]]
    cells[:, 1] = np.where(counted, clauses.text_confidence.astype(float).round(4), 0.0)
    cells[:, 2] = np.array(coded.left_out.values, object)[coded.left_out.codes]
    cells[counted, 2] = np.array(_FLAGS, object)[clauses.text_flags[counted]]
    for at in np.flatnonzero(coded.is_corrected).tolist():
        cells[at, 2] = f"{cells[at, 2]} corrected".lstrip()
    places = np.array([3 + topics.index(topic.name) for topic in coded.codebook], np.intp)
    if measure == "mentions":
        cells[np.ix_(counted, places)] = 0
        cells[codes.record, places[codes.topic]] = 1
    else:
        cells[codes.record, places[codes.topic]] = np.array(POLARITIES, object)[codes.polarity]
    request, texts = 3 + len(topics), coded.records.texts
    for at in np.flatnonzero(clauses.is_request & coded.is_clause_counted).tolist():
        record = clauses.record[at]
        clause = _tidy(texts[record][clauses.start[at] : clauses.end[at]])
        cells[record, request] = " | ".join(filter(None, [cells[record, request], clause]))
    if explain:
        cells[counted, -2] = coded.is_complaint[counted].astype(int)
        for at in np.flatnonzero(counted & ~coded.is_uncoded).tolist():
            cells[at, -1] = _explained(texts[at], coded.evidence(at))
    return cells.tolist()


def _explained(text: str, evidence: list[Evidence]) -> str:
    """As in `配送太慢: 快递太慢了 [快递+慢] | price: 不值 [model]`."""
    causes: dict[tuple[str, str], list[str]] = {}
    for topic, start, end, word, origin in evidence:
        clause = _tidy(text[start:end][:_LONGEST_CLAUSE])
        causes.setdefault((topic, clause), []).append(word or origin)
    return " | ".join(
        f"{topic}: {clause} [{', '.join(own)}]" for (topic, clause), own in causes.items()
    )


def _tidy(clause: str) -> str:
    return " ".join(clause.split()).strip("，,、；; ")
