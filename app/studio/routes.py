"""The page's private API. Each route reads its request, calls one plain function and answers."""

import tempfile
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Literal

import anyio
from fastapi import APIRouter, Body, Depends, Form, Query, Request, Response, UploadFile
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from bushu.core.errors import BushuError
from bushu.core.messages import Message
from bushu.report.web.sent_file import SentFile, with_fields
from bushu.serve.answers import JSON, problem_of, refusal, wording_for
from bushu.serve.uploads import Upload, notes_header
from bushu.studio import exports, reading, topics, views
from bushu.studio.filters import Filter
from bushu.studio.importing import import_labels
from bushu.studio.project import Columns
from bushu.studio.summary_view import summary_view
from bushu.studio.workspace import Studio, Workspace

router = APIRouter(prefix="/api/projects")


async def _studio(request: Request) -> Studio:
    return request.app.state.studio


async def _language(ui_lang: Literal["zh", "ja", "en"] = "en") -> str:
    return ui_lang


TheStudio = Annotated[Studio, Depends(_studio)]
Lang = Annotated[str, Depends(_language)]


def _workspace(project: str, studio: TheStudio) -> Workspace:
    return studio.workspace(project)


Open = Annotated[Workspace, Depends(_workspace)]
# The fields of a JSON body.
Text = Annotated[str, Body(embed=True)]
Number = Annotated[int, Body(embed=True)]
Flag = Annotated[bool, Body(embed=True)]
MaybeNumber = Annotated[int | None, Body(embed=True)]
MaybeIds = Annotated[list[int] | None, Body(embed=True)]


def _state(workspace: Workspace, lang: str, **more: Any) -> Response:
    return JSON({"state": views.state_view(workspace, wording_for(lang)), **more})


def _taught(workspace: Workspace, lang: str, **more: Any) -> Response:
    workspace.teaching.background.wake()
    return _state(workspace, lang, **more)


# Projects


@router.get("")
def list_projects(studio: TheStudio, lang: Lang) -> Response:
    entries = [
        vars(each) | {"problem": each.problem and wording_for(lang).render(each.problem)}
        for each in studio.library.entries()
    ]
    return JSON({"projects": entries, "folder": str(studio.library.folder)})


@router.post("")
def add_project(studio: TheStudio, file: UploadFile) -> Response:
    return JSON({"id": studio.library.add(file.file, file.filename or "").id})


@router.post("/sample")
def add_sample(studio: TheStudio, lang: Lang) -> Response:
    name = f"sample-{'ja' if lang == 'ja' else 'zh'}.csv"
    with (resources.files("bushu.datasets") / "data" / name).open("rb") as file:
        return JSON({"id": studio.library.add(file, name).id})


@router.get("/{project}")
def state(project: str, studio: TheStudio, lang: Lang) -> Response:
    view = views.project_view(studio.library.open(project))
    if view["columns"] is None or project in studio.reading:
        progress = {"share": studio.reading.get(project)} if project in studio.reading else None
        return JSON({"state": view | {"reading": progress}})
    workspace = studio.workspace(project)
    workspace.catch_up()
    return _state(workspace, lang)


@router.post("/{project}/name")
def rename_project(project: str, studio: TheStudio, name: Text) -> Response:
    studio.library.open(project).rename(name)
    return JSON({})


@router.delete("/{project}")
def delete_project(project: str, studio: TheStudio) -> Response:
    studio.delete(project)
    return JSON({})


@router.post("/{project}/preview")
def preview(project: str, studio: TheStudio, lang: Lang, columns: Columns) -> Response:
    found = reading.preview(studio.library.open(project), columns)
    words = wording_for(lang)
    worded = {
        "columns": asdict(found.columns),
        "notes": list(map(words.render, found.notes)),
        "question": found.question and problem_of(found.question, lang),
    }
    return JSON(vars(found) | worded)


@router.post("/{project}/columns")
def read_rows(project: str, studio: TheStudio, lang: Lang, columns: Columns) -> Response:
    studio.read_rows(project, columns)
    return _state(studio.workspace(project), lang)


@router.post("/{project}/resume")
def resume(workspace: Open, lang: Lang) -> Response:
    workspace.analysing.background.wake()
    return _taught(workspace, lang)


# Understanding


@router.get("/{project}/summary")
def summary(workspace: Open, lang: Lang) -> Response:
    found = workspace.analysing.result
    return JSON({"summary": found and summary_view(found.summary, wording_for(lang))})


@router.post("/{project}/rows")
def rows(
    workspace: Open, lang: Lang, wanted: Filter, offset: Annotated[int, Query(ge=0)] = 0
) -> Response:
    return JSON(views.rows_view(workspace, wanted, offset, wording_for(lang)))


@router.post("/{project}/topics/try")
def try_topic(workspace: Open, studio: TheStudio, words: Text) -> Response:
    catch = topics.try_topic(workspace.rows, topics.check_words(words), studio.learning_worker)
    return JSON(views.catch_view(workspace.rows, catch))


@router.post("/{project}/topics")
def store_topic(workspace: Open, lang: Lang, name: Text, words: Text, is_new: Flag) -> Response:
    own = workspace.project.topics()
    if is_new or name not in own:
        name = topics.check_new_name(name, own)
    workspace.project.store_topic(name, topics.check_words(words))
    workspace.analysing.background.wake()
    return _state(workspace, lang, name=name)


@router.post("/{project}/topics/delete")
def delete_topic(workspace: Open, lang: Lang, name: Text) -> Response:
    workspace.project.delete_topic(name)
    workspace.analysing.background.wake()
    return _state(workspace, lang)


# Teaching


@router.get("/{project}/turn")
def turn(
    workspace: Open, lang: Lang, only_checks: bool = False, row: int | None = None
) -> Response:
    return _taught(workspace, lang, turn=views.turn_view(workspace, only_checks, row))


@router.post("/{project}/label")
def label(
    workspace: Open,
    lang: Lang,
    row: Number,
    categories: MaybeIds = None,
    seen: MaybeIds = None,
    only_checks: Flag = False,
) -> Response:
    workspace.book.label(row, categories, seen=seen)
    return _taught(workspace, lang, turn=views.turn_view(workspace, only_checks))


@router.post("/{project}/skip")
def skip(workspace: Open, lang: Lang, row: Number, only_checks: Flag = False) -> Response:
    workspace.book.skip(row)
    return _taught(workspace, lang, turn=views.turn_view(workspace, only_checks))


@router.post("/{project}/undo")
def undo(
    workspace: Open, lang: Lang, action: MaybeNumber = None, only_checks: Flag = False
) -> Response:
    row = workspace.book.undo(action)
    return _taught(workspace, lang, turn=views.turn_view(workspace, only_checks, row))


@router.post("/{project}/categories")
def add_categories(
    workspace: Open, lang: Lang, names: Annotated[list[str], Body(embed=True)]
) -> Response:
    workspace.book.add_categories(names)
    return _taught(workspace, lang)


@router.post("/{project}/categories/{category}/name")
def rename_category(workspace: Open, lang: Lang, category: int, name: Text) -> Response:
    workspace.book.rename(category, name)
    return _taught(workspace, lang)


@router.post("/{project}/categories/{category}/merge")
def merge_category(workspace: Open, lang: Lang, category: int, into: Number) -> Response:
    workspace.book.merge(category, into)
    return _taught(workspace, lang)


@router.post("/{project}/categories/{category}/restore")
def restore_category(workspace: Open, lang: Lang, category: int) -> Response:
    workspace.book.restore(category)
    return _taught(workspace, lang)


@router.delete("/{project}/categories/{category}")
def delete_category(workspace: Open, lang: Lang, category: int) -> Response:
    workspace.book.delete(category)
    return _taught(workspace, lang)


@router.post("/{project}/mode")
def set_mode(workspace: Open, lang: Lang, multi_label: Flag) -> Response:
    workspace.book.set_multi_label(multi_label)
    return _taught(workspace, lang)


@router.get("/{project}/label-columns")
def label_columns(workspace: Open) -> Response:
    return JSON({"columns": reading.label_columns(workspace.project)})


@router.post("/{project}/import")
def import_column(workspace: Open, lang: Lang, column: Text) -> Response:
    count = import_labels(workspace.project, workspace.rows, workspace.book, column)
    return _taught(workspace, lang, count=count)


# Finishing


@router.get("/{project}/download/{kind}")
def download(
    workspace: Open, lang: Lang, kind: Literal["table", "excel", "summary", "model", "training"]
) -> Response:
    notes: list[Message] = []
    table = partial(exports.write_workbook, ui_lang=lang, notify=notes.append)
    writers: dict[str, Callable[[Workspace, Path], Path]] = {
        "table": table,
        "excel": partial(table, as_excel=True),
        "summary": partial(exports.write_summary, ui_lang=lang),
        "model": exports.write_model,
        "training": exports.write_training_table,
    }
    folder = tempfile.TemporaryDirectory()
    try:
        path = writers[kind](workspace, Path(folder.name))
    except BaseException:
        folder.cleanup()
        raise
    sent = SentFile(workspace.project.settings()["file_name"], b"")
    # How the upload was read is old news by now.
    news = [n for n in notes if not n.fields.keys() & {"encoding", "sheet", "columns", "row"}]
    named = [with_fields(note, {"source": sent.name}) for note in news]
    return FileResponse(
        path,
        headers=notes_header(named, wording_for(lang)),
        media_type="application/octet-stream",
        filename=f"{sent.stem}-{path.name}",
        background=BackgroundTask(folder.cleanup),
    )


@router.post("/{project}/apply")
async def apply_model(
    request: Request,
    workspace: Open,
    lang: Lang,
    file: UploadFile,
    text_column: Annotated[str | None, Form()] = None,
    sheet: Annotated[str | None, Form()] = None,
    encoding: Annotated[str | None, Form()] = None,
    no_header: Annotated[bool, Form()] = False,
) -> Response:
    model = await anyio.to_thread.run_sync(exports.model, workspace)
    upload = Upload(file.file, file.filename or "", None)
    label = partial(upload.label, model, sheet=sheet, encoding=encoding, no_header=no_header)
    try:
        job = partial(exports.with_text_column, label, text_column, workspace.project.columns())
        await request.app.state.jobs.run(job, request.receive)
    except BaseException as error:
        upload.discard()
        if isinstance(error, BushuError):
            return refusal(422, upload.as_sent(error.message), lang)
        raise
    return upload.response(wording_for(lang))
