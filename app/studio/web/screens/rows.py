"""The rows behind a number, or those that a search finds, and correcting them."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from fastapi import APIRouter, Form, Query, Response

from bushu.studio.storage.correction_store import CorrectionStore
from bushu.studio.storage.row_store import fold
from bushu.studio.web import highlights, queries
from bushu.studio.web.fields import Number, Text
from bushu.studio.web.highlights import Highlight
from bushu.studio.web.queries import LabelFilter, RowQuery
from bushu.studio.web.row_views import row_views
from bushu.studio.web.visit import Visit, Visiting

router = APIRouter()
PAGE_ROWS = 50
Sentiment = Literal["positive", "neutral", "negative"]


@router.get("/rows")
def rows(
    visit: Visiting,
    offset: Annotated[int, Query(ge=0)] = 0,
    shown: Annotated[str, Query(pattern=r"^(\d{1,9}(-\d{1,9})*)?$")] = "",
    edit: int | None = None,
) -> Response:
    """`shown` keeps the same rows in place when the page is drawn again, whether they still fit."""
    query, table = RowQuery(visit), visit.rows
    found = table.ids[query.places()]
    kept = [row for row in map(int, filter(None, shown.split("-"))) if row in table][:PAGE_ROWS]
    page = kept or found[offset : offset + PAGE_ROWS].tolist()
    fitting = set(np.intersect1d(page, found).tolist())
    address = query.parameters | {"offset": offset or None}
    pinned = address | {"shown": "-".join(map(str, page)) or None}
    analysis = visit.analysis_so_far
    views = row_views(visit, _marks(visit, query, page), analysis)
    return visit.page(
        "rows.html", query=query, count=len(found), rows=views,
        fitting=fitting, offset=offset, page_rows=PAGE_ROWS, edit=edit, pinned=pinned,
        address=visit.url("rows", address), refresh=visit.url("rows", pinned, edit=edit),
        narrowed=query.narrowed.parameters, chips=list(query.chips()), captions=queries,
        analysis=analysis, topic=analysis.ids.get(query.filter.topic or "") if analysis else None,
        held_out=visit.workspace.training.held_out(visit.work.labels),
    )  # fmt: skip


@router.post("/correct/sentiment")
def set_sentiment(
    visit: Visiting, row: Number, seen: Text, sentiment: Annotated[Sentiment, Form()]
) -> Response:
    return visit.done(visit.editor(CorrectionStore).set_sentiment(row, sentiment, seen))


@router.post("/correct/topic")
def set_topic(
    visit: Visiting,
    row: Number,
    seen: Text,
    topic: Number,
    polarity: Annotated[Sentiment | Literal["mixed", "none"], Form()],
) -> Response:
    given = None if polarity == "none" else polarity
    return visit.done(visit.editor(CorrectionStore).set_topic(row, topic, given, seen))


@router.post("/correct/count")
def count_row(visit: Visiting, row: Number, seen: Text) -> Response:
    return visit.done(visit.editor(CorrectionStore).count(row, seen))


@router.post("/correct/clear")
def clear(visit: Visiting, row: Number, seen: Text) -> Response:
    return visit.done(visit.editor(CorrectionStore).clear(row, seen))


def _marks(visit: Visit, query: RowQuery, page: list[int]) -> dict[int, list[Highlight]]:
    """Why each of these rows meets the query."""
    table, analysis, predictions = visit.rows, visit.analysis_so_far, visit.predictions
    words = query.words + fold([query.filter.phrase] if query.filter.phrase else [])
    marks = {row: list(highlights.of_matches(table.record(row).text, words)) for row in page}
    is_taught = analysis is not None and query.filter.topic in analysis.taught_names.values()
    if predictions and (is_taught or query.labels != LabelFilter()):
        # Where a person overrode the model, its reasons are not those of the label shown.
        given = visit.work.labels.given
        agreed = [row for row in page if given[row] in (None, predictions.categories[row])]
        explained = predictions.classifier.explain([table.record(row).text for row in agreed])
        for row, each in zip(agreed, explained, strict=True):
            marks[row] += highlights.of_spans(each.spans)
    elif analysis:
        question = query.filter.question or query.narrowed.narrowing.question
        coded, places = table.take(replace(analysis.coded, question=question), page)
        for row in page:
            marks[row] += highlights.of_analysis(coded, places[row], query.filter)
    return marks
