"""Naming, merging and deleting categories, and bringing labels from a column."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from bushu.core.errors import BushuError
from bushu.core.messages import Message
from bushu.studio.jobs.importing import import_labels, label_columns
from bushu.studio.storage.label_store import LabelStore
from bushu.studio.web.fields import Flag, Number, Numbers, Text, Texts
from bushu.studio.web.visit import Visiting

router = APIRouter()


@router.get("/categories")
def categories(visit: Visiting, row: int | None = None) -> Response:
    """`row` is the one that Teach was showing, to go back to."""
    return visit.page("categories.html", row=row, given=visit.work.labels.given.counts())


@router.get("/categories/columns")
def columns(visit: Visiting) -> Response:
    return visit.page("label_columns.html", columns=label_columns(visit.project, visit.rows))


@router.post("/categories/start")
def start(visit: Visiting, new: Text = "", multi_label: Flag = False) -> Response:
    if len(_lines(new)) < (1 if multi_label else 2):
        raise BushuError("Name at least two categories. “Other” makes a good last one.")
    return visit.done(visit.editor(LabelStore).name_categories(_lines(new), None, multi_label))


@router.post("/categories")
def save(
    visit: Visiting,
    category: Numbers,
    was: Texts,
    name: Texts,
    new: Text = "",
    leave: Flag = False,
    row: Annotated[int | None, Form()] = None,
) -> Response:
    """Only a name that differs from what it `was` on the page is changed."""
    renamed = {own: now for own, old, now in zip(category, was, name, strict=False) if now != old}
    action, labels = (
        visit.editor(LabelStore).name_categories(_lines(new), renamed),
        visit.work.labels,
    )
    missing = Message(
        "Rows that you labelled earlier do not have the new category. Search for them under “Rows”."
    )
    notes = [("accent", missing)] * bool(_lines(new) and labels.given.answered.any())
    return visit.done(action, visit.url("teach", row=row) if leave else None, *notes)


@router.post("/categories/merge")
def merge(visit: Visiting, category: Number, into: Number) -> Response:
    return visit.done(visit.editor(LabelStore).merge(category, into))


@router.post("/categories/delete")
def delete(visit: Visiting, category: Number) -> Response:
    return visit.done(visit.editor(LabelStore).delete(category))


@router.post("/categories/restore")
def restore(visit: Visiting, category: Number) -> Response:
    return visit.done(visit.editor(LabelStore).restore(category))


@router.post("/categories/mode")
def set_mode(visit: Visiting, multi_label: Flag) -> Response:
    return visit.done(visit.editor(LabelStore).set_multi_label(multi_label))


@router.post("/categories/import")
def import_column(visit: Visiting, column: Text, as_lists: Flag = False) -> Response:
    store, labels = visit.editor(LabelStore), visit.work.labels
    action = import_labels(visit.project, visit.rows, labels, store, column, as_lists)
    return visit.done(action, visit.url("teach"))


def _lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip()]
