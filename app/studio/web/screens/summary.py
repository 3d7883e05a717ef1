"""The summary of `bushu analyze`, in which every number leads to its rows."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from bushu.analysis.mentions.columns import Measure
from bushu.analysis.summary.filters import Filter
from bushu.report.summary.page import summary_context
from bushu.studio.jobs.index import FEWEST_LABELS
from bushu.studio.storage.correction_store import CorrectionStore
from bushu.studio.web.queries import NarrowingQuery
from bushu.studio.web.responses import language
from bushu.studio.web.visit import Visiting

router = APIRouter()


@router.get("/summary")
def summary(visit: Visiting) -> Response:
    analysis, query = visit.analysis, NarrowingQuery(visit.query, visit.rows)
    lang, training, labels = language(visit.request), visit.workspace.training, visit.work.labels

    def link_to(wanted: Filter) -> str:
        return visit.url("rows", query.parameters | wanted.conditions())

    return visit.page(
        "summary.html", link_to=link_to, **summary_context(analysis.summary(query.narrowing)),
        address=visit.url("summary", query.parameters), narrowed=query.parameters,
        chips=list(query.chips()),
        reading_notes=[note for table in visit.rows.tables for note in table.notes[lang]],
        is_learning=not training.has_learnt(labels), quality=training.quality(labels),
        fewest_labels=FEWEST_LABELS,
    )  # fmt: skip


@router.post("/measure")
def set_measure(visit: Visiting, measure: Annotated[Measure, Form()]) -> Response:
    return visit.done(visit.editor(CorrectionStore).set_measure(measure))
