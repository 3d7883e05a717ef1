"""The studio as an ASGI application: its guards, its screens, and every fault as a sentence."""

import asyncio
import errno
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib import resources
from pathlib import PurePath

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from bushu.core.errors import BushuError
from bushu.core.messages import Message
from bushu.serve.access import restrict
from bushu.serve.jobs import JobQueue
from bushu.serve.limits import BodyLimit
from bushu.studio import limits
from bushu.studio.errors import Conflict, NotFound, StorageError
from bushu.studio.jobs.admission import too_large
from bushu.studio.jobs.background import unexpected
from bushu.studio.jobs.workspace import Studio
from bushu.studio.storage.database import disk_full
from bushu.studio.web.access import HOSTS, Guard, Tokens
from bushu.studio.web.responses import refusal
from bushu.studio.web.screens import (
    categories,
    check,
    columns,
    finish,
    history,
    home,
    rows,
    summary,
    teach,
    topics,
)
from bushu.studio.web.visit import NotReady

_SCREENS = (columns, summary, topics, rows, check, teach, categories, finish, history)
_STATUS = {NotFound: 404, Conflict: 409, StorageError: 507}
_UPLOADS, _FORM_OVERHEAD = ("/projects", "/files", "/apply", "/codebook"), 10_000
_SHARED = ("report/web/style.css", "report/web/dom.js", "report/summary/summary.css")
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def create_app(studio: Studio, tokens: Tokens) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        studio.close()

    app = FastAPI(openapi_url=None, lifespan=lifespan)
    app.state.studio, app.state.jobs = studio, JobQueue()
    app.state.finding = asyncio.Lock()
    app.get("/static/{name}")(_static)
    app.include_router(home.router)
    for screen in _SCREENS:
        app.include_router(screen.router, prefix="/projects/{project}")
    app.exception_handler(NotReady)(_wait)
    faults = BushuError, OSError, RequestValidationError, ValidationError, HTTPException, Exception
    for kind in faults:
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(BodyLimit, limits=_body_limit)
    app.add_middleware(Guard, tokens=tokens)
    restrict(app, None, HOSTS)
    return app


async def _static(name: str) -> Response:
    if name not in _static_files():
        return Response(status_code=404)
    return Response(_static_files()[name], media_type=_TYPES[PurePath(name).suffix])


@cache
def _static_files() -> dict[str, bytes]:
    package = resources.files("bushu")
    found = [*map(package.joinpath, _SHARED), *package.joinpath("studio/web/static").iterdir()]
    return {file.name: file.read_bytes() for file in found if PurePath(file.name).suffix in _TYPES}


def _body_limit(path: str) -> tuple[int, Message]:
    if path.endswith(_UPLOADS):
        return limits.MAX_FILE_BYTES + _FORM_OVERHEAD, too_large()
    return limits.MAX_REQUEST_BYTES, Message("That is too long. Shorten it, and try again.")


def _wait(request: Request, error: NotReady) -> Response:
    visit = error.visit
    if request.method != "GET":
        return refusal(request, 409, Message("The project is still being read. Try again shortly."))
    if not visit.is_read:
        return RedirectResponse(visit.url("columns"), 303)
    return visit.page("waiting.html", scheduler=visit.workspace.analysis)


def _refuse(request: Request, error: Exception) -> Response:
    if _is_disk_full(error):
        return refusal(request, 507, disk_full().message)
    if isinstance(error, BushuError):
        return refusal(request, _STATUS.get(type(error), 422), error.message)
    if isinstance(error, RequestValidationError | ValidationError | HTTPException):
        if (status := getattr(error, "status_code", 422)) == 413:
            return refusal(request, status, _body_limit(request.url.path)[1])
        message = Message("The studio did not understand that. Reload the page, and try again.")
        return refusal(request, status, message)
    if isinstance(error, OSError):
        logging.getLogger("bushu.studio").error("%s", error)
    return refusal(request, 500, unexpected())


def _is_disk_full(error: BaseException | None) -> bool:
    """The system's own words for it are not translated."""
    while error and not isinstance(error, OSError):
        error = error.__cause__
    return getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
