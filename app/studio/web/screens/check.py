"""Checking a count: yes or no about random rows of a topic."""

from fastapi import APIRouter, Response

from bushu.analysis.summary.filters import Filter
from bushu.studio.errors import Conflict
from bushu.studio.jobs.checks import CountCheck
from bushu.studio.storage.correction_store import CorrectionStore, topics_said
from bushu.studio.web import highlights
from bushu.studio.web.fields import Flag, Number, Text
from bushu.studio.web.row_views import row_views
from bushu.studio.web.visit import Visit, Visiting

router = APIRouter()


@router.get("/check")
def check(visit: Visiting, topic: int) -> Response:
    name, own = _check(visit, topic)
    analysis, result = visit.analysis, None
    shown = [own.next_row] if own.next_row is not None else _wrong(own)
    if own.is_done:
        result = next(each for each in analysis.summary().topics if each.topic == name)
    coded, places = visit.rows.take(analysis.uncorrected, shown)
    marks = {row: highlights.of_analysis(coded, places[row], Filter(name)) for row in shown}
    return visit.page(
        "check.html", topic=topic, name=name, check=own, rows=row_views(visit, marks),
        result=result, removable=_removable(visit, topic, own),
    )  # fmt: skip


@router.post("/check")
def judge(visit: Visiting, topic: Number, rule: Text, row: Number, is_right: Flag) -> Response:
    name, own = _check(visit, topic)
    if rule != own.rule or row not in own.sample:
        raise Conflict("This topic has changed since it was shown. Look at it again.")
    return visit.done(visit.editor(CorrectionStore).judge(topic, name, rule, row, is_right))


@router.post("/check/remove")
def remove_wrong_rows(visit: Visiting, topic: Number) -> Response:
    rows = _removable(visit, topic, _check(visit, topic)[1])
    return visit.done(visit.editor(CorrectionStore).remove_rows(topic, rows))


def _check(visit: Visit, topic: int) -> tuple[str, CountCheck]:
    for name, own in visit.analysis.ids.items():
        if own == topic:
            return name, visit.analysis.check(name)
    raise Conflict("That topic has just been merged or deleted. Choose again.")


def _wrong(check: CountCheck) -> list[int]:
    return [row for row, is_right in check.verdicts.items() if not is_right]


def _removable(visit: Visit, topic: int, check: CountCheck) -> list[int]:
    """A taught topic's rows are mended by labelling them."""
    wrong = _wrong(check) if topic in visit.work.topics else []
    return [row for row in wrong if (topic, None) not in topics_said(visit.work, row).items()]
