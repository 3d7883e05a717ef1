"""What to take away, and next month's file."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response, UploadFile

from bushu.core.errors import BushuError
from bushu.core.messages import Message, Option
from bushu.report.summary.writing import write_summary
from bushu.report.web.sent_file import SentFile, with_fields
from bushu.studio.jobs import exports
from bushu.studio.jobs.applying import apply_model
from bushu.studio.jobs.evaluation import GOOD_F1
from bushu.studio.jobs.learning import outcome
from bushu.studio.storage.copies import on_disk
from bushu.studio.web.queries import NarrowingQuery
from bushu.studio.web.responses import Note, attachment, language, question
from bushu.studio.web.visit import Visit, Visiting
from bushu.studio.wording import studio_wording
from bushu.tables import ReadOptions

router = APIRouter()
Choice = Annotated[str | None, Form()]
# A note with one of these fields is about how the file was read, which is old news by now.
_OLD_NEWS = {"encoding", "sheet", "columns", "row"}


@router.get("/finish")
def finish(visit: Visiting) -> Response:
    labels, predictions = visit.work.labels, visit.predictions
    return visit.page(
        "finish.html", totals=outcome(labels, predictions).counts(), has_model=bool(predictions),
        quality=visit.workspace.training.quality(labels), given=labels.given.counts(),
        is_learning=not visit.workspace.training.has_learnt(labels), good_f1=GOOD_F1,
    )  # fmt: skip


@router.get("/download/table")
def download_table(visit: Visiting, file: int | None = None, as_excel: bool = False) -> Response:
    read = [table.file for table in visit.rows.tables]
    own, notes = visit.project.file(file if file in read else read[-1]), list[Note]()

    def keep(note: Message) -> None:
        if not note.fields.keys() & _OLD_NEWS:
            notes.append(("accent", with_fields(note, {"source": own.name})))

    write = partial(
        exports.write_table, visit.workspace, own, ui_lang=language(visit.request),
        as_excel=as_excel, notify=keep,
    )  # fmt: skip
    return attachment(visit.request, _stem(own.name), write, notes)


@router.get("/download/summary")
def download_summary(visit: Visiting, suffix: Literal["html", "xlsx"] = "html") -> Response:
    query, lang = NarrowingQuery(visit.query, visit.rows), language(visit.request)
    summary, say = (
        exports.settled_analysis(visit.workspace).summary(query.narrowing),
        studio_wording(lang).render,
    )
    # A part must not pass for the whole.
    if parts := [own if isinstance(own, str) else say(own) for own, _ in query.chips()]:
        first, *others = summary.sources
        summary = replace(summary, sources=[f"[{' · '.join(parts)}] {first}", *others])

    def write(folder: Path) -> Path:
        write_summary(folder / f"summary.{suffix}", summary, lang)
        return folder / f"summary.{suffix}"

    return attachment(visit.request, _project_stem(visit), write)


@router.get("/download/{kind}")
def download(visit: Visiting, kind: Literal["model", "training", "codebook"]) -> Response:
    write = {
        "model": exports.write_model,
        "training": exports.write_training_table,
        "codebook": exports.write_codebook,
    }[kind]
    return attachment(visit.request, _project_stem(visit), partial(write, visit.workspace))


@router.post("/apply")
def apply(
    visit: Visiting,
    file: UploadFile,
    text_column: Choice = None,
    sheet: Choice = None,
    encoding: Choice = None,
) -> Response:
    usual = visit.project.file(visit.rows.tables[-1].file).columns
    model, notes = exports.settled_model(visit.workspace).classifier, list[Note]()
    options = ReadOptions(text_column, sheet=sheet, encoding=encoding)

    def write(folder: Path) -> Path:
        with on_disk(file.file, file.filename or "") as (source, sent):
            output = folder / f"labelled{sent.output_suffix}"
            applied = apply_model(model, source, output, options, usual.text if usual else ())
        for tone, own in (("warning", applied.warnings), ("accent", applied.notes)):
            notes.extend((tone, with_fields(note, {"source": sent.name})) for note in own)
        return output

    try:
        return attachment(visit.request, _stem(file.filename or ""), write, notes)
    except BushuError as error:
        if isinstance(option := error.fields.get("option"), Option):
            return question(visit.request, error.message, option)
        raise


def _project_stem(visit: Visit) -> str:
    return _stem(visit.project.file(visit.rows.tables[0].file).name)


def _stem(file_name: str) -> str:
    return SentFile(file_name, b"").stem
