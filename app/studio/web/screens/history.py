"""The latest actions, undo and redo, and how a page keeps up with the project."""

from fastapi import APIRouter, Response

from bushu.core.messages import Message
from bushu.serve.answers import JSON
from bushu.studio.web.fields import Text
from bushu.studio.web.responses import notice
from bushu.studio.web.visit import Visit, Visiting

router = APIRouter()


@router.get("/history")
def history(visit: Visiting) -> Response:
    return visit.page("history.html", actions=visit.workspace.store.history())


@router.post("/undo")
def undo(visit: Visiting, action: Text, screen: Text = "") -> Response:
    return _set_undone(visit, action, True, screen)


@router.post("/redo")
def redo(visit: Visiting, action: Text, screen: Text = "") -> Response:
    return _set_undone(visit, action, False, screen)


@router.get("/state")
def state(visit: Visiting) -> Response:
    return JSON({"stamp": visit.stamp, "is_busy": visit.is_busy})


@router.post("/resume")
def resume(visit: Visiting) -> Response:
    visit.workspace.catch_up(retry=True)
    return notice(visit.request)


def _set_undone(visit: Visit, key: str, is_undone: bool, screen: str) -> Response:
    action, changes = visit.workspace.store.set_undone(key, is_undone)
    visit.workspace.catch_up(retry=True)
    what, location = action.description.message, None
    note = (
        Message("Undone: {what}", what=what) if is_undone else Message("Redone: {what}", what=what)
    )
    # Teach shows the row whose label was taken back.
    if screen == "teach" and is_undone and [change.table for change in changes] == ["answers"]:
        location = visit.url("teach", row=changes[0].key)
    return notice(visit.request, [("accent", note)], location=location)
