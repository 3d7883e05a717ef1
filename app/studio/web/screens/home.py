"""The list of projects, and opening a new one."""

from datetime import datetime
from importlib import resources

from fastapi import APIRouter, Request, Response, UploadFile
from fastapi.responses import RedirectResponse

from bushu.studio.jobs.workspace import Studio
from bushu.studio.web.fields import Text
from bushu.studio.web.responses import language, notice, page
from bushu.studio.web.visit import Visiting, project_path

router = APIRouter()


@router.get("/")
def home(request: Request) -> Response:
    folder = _studio(request).folder
    return page(
        request, "screens/home.html", entries=folder.entries(), folder=folder.path,
        project_path=project_path, time_of=datetime.fromtimestamp,
    )  # fmt: skip


@router.post("/projects")
def add(request: Request, file: UploadFile) -> Response:
    project = _studio(request).add(file.file, file.filename or "")
    return notice(request, location=project_path(project.id))


@router.post("/sample")
def add_sample(request: Request) -> Response:
    name = f"reviews-{'ja' if language(request) == 'ja' else 'zh'}.csv"
    with resources.as_file(resources.files("bushu.datasets") / "data" / name) as path:
        return notice(request, location=project_path(_studio(request).add_or_reopen(path).id))


@router.get("/projects/{project}/")
def open_project(visit: Visiting) -> Response:
    return RedirectResponse(visit.url("summary" if visit.is_read else "columns"), 303)


@router.post("/projects/{project}/name")
def rename(request: Request, project: str, name: Text = "") -> Response:
    _studio(request).folder.open(project).rename(name)
    return notice(request)


@router.post("/projects/{project}/delete")
def delete(request: Request, project: str) -> Response:
    _studio(request).delete(project)
    return notice(request)


def _studio(request: Request) -> Studio:
    return request.app.state.studio
