"""Labelling one row after another, beside how good the model is."""

from fastapi import APIRouter, Response

from bushu.studio.jobs import order
from bushu.studio.jobs.evaluation import FEWEST_CHECKS, GOOD_F1
from bushu.studio.storage.label_store import LabelStore
from bushu.studio.storage.work_store import fingerprint
from bushu.studio.web import highlights
from bushu.studio.web.fields import Flag, Number, Numbers, Text
from bushu.studio.web.row_views import RowView, row_views
from bushu.studio.web.visit import Visit, Visiting

router = APIRouter()
# S skips and Z undoes.
KEYS = "1234567890qwertyuiopadfghjklxcvbnm"


@router.get("/teach")
def teach(visit: Visiting, row: int | None = None, only_checks: bool = False) -> Response:
    draw_order, training, labels = (
        visit.rows.draw_order,
        visit.workspace.training,
        visit.work.labels,
    )
    if not labels.names:
        # So that the first suggestions are ready by the time that the categories have names.
        if not training.has_suggested(labels) and not training.background.problem:
            training.background.wake()
        return visit.page("teach_setup.html")
    is_starting = training.is_starting(labels)
    if row is not None and row in visit.rows:
        chosen: order.NextRow | None = order.NextRow(row, order.is_check(draw_order, labels, row))
    else:
        chosen = None if is_starting else training.next_row(labels, only_checks)
    view = chosen and _view(visit, chosen)
    query = {"only_checks": 1} if only_checks else {}
    return visit.page(
        "teach.html", row=view, is_check=chosen and chosen.is_check, is_starting=is_starting,
        # A guess on the screen would sway the answer that judges the model.
        guess=view.predicted if view and chosen and not chosen.is_check else None,
        version=fingerprint(view and (view.id, view.label_state), labels.names, is_starting),
        address=visit.url("teach", query), refresh=visit.url("teach", query, row=view and view.id),
        only_checks=only_checks, keys=KEYS, training=training, good_f1=GOOD_F1,
        fewest_checks=FEWEST_CHECKS,
        quality=training.quality(labels), given=labels.given.counts(),
        checks_done=len(order.checks(draw_order, labels)),
        checks_left=len(order.reserved(draw_order)) - len(order.drawn(draw_order, labels)),
    )  # fmt: skip


@router.post("/label")
def label(
    visit: Visiting,
    row: Number,
    seen: Text,
    category: Numbers,
    remove: Flag = False,
) -> Response:
    return visit.done(visit.editor(LabelStore).label(row, None if remove else category, seen))


@router.post("/skip")
def skip(visit: Visiting, row: Number) -> Response:
    return visit.done(visit.editor(LabelStore).skip(row))


def _view(visit: Visit, chosen: order.NextRow) -> RowView:
    predictions, marks = visit.predictions, []
    if predictions and not chosen.is_check and predictions.categories[chosen.row]:
        (explanation,) = predictions.classifier.explain([visit.rows.record(chosen.row).text])
        marks = highlights.of_spans(explanation.spans)
    return row_views(visit, {chosen.row: marks})[0]
