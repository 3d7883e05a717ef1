"""The studio as an ASGI application: its guards, its routes, and every fault as a sentence."""

import errno
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from bushu.core.errors import BushuError
from bushu.core.messages import Message
from bushu.core.translations import LANGUAGE_TAGS
from bushu.serve.access import restrict
from bushu.serve.answers import JSON, refusal
from bushu.serve.jobs import JobQueue
from bushu.serve.limits import BodyLimit
from bushu.studio import access, limits, page, routes
from bushu.studio.background import unexpected
from bushu.studio.database import StorageError, disk_full
from bushu.studio.label_book import Conflict
from bushu.studio.library import NotFound, too_large
from bushu.studio.workspace import Studio

_STATUS = {NotFound: 404, Conflict: 409, StorageError: 507}
_FORM_OVERHEAD = 10_000


def create_app(studio: Studio) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        studio.close()

    app = FastAPI(openapi_url=None, lifespan=lifespan)
    app.state.studio, app.state.jobs = studio, JobQueue()
    app.include_router(page.router)
    app.include_router(routes.router)
    for kind in (BushuError, OSError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(BodyLimit, limits=_body_limit)
    app.add_middleware(access.SameOrigin)
    restrict(app, None, access.HOSTS)
    return app


def _body_limit(path: str) -> tuple[int, Message]:
    if path == routes.router.prefix or path.endswith("/apply"):
        return limits.MAX_FILE_BYTES + _FORM_OVERHEAD, too_large()
    return limits.MAX_REQUEST_BYTES, Message("That is too long. Shorten it, and try again.")


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException) and error.status_code == 413:
        return JSON({"detail": error.detail}, 413)
    lang = request.query_params.get("ui_lang")
    return refusal(*_fault(error), lang if lang in LANGUAGE_TAGS else "en")


def _fault(error: Exception) -> tuple[int, Message]:
    if _is_disk_full(error):
        return 507, disk_full().message
    if isinstance(error, BushuError):
        return _STATUS.get(type(error), 422), error.message
    if isinstance(error, RequestValidationError | HTTPException):
        status = getattr(error, "status_code", 422)
        return status, Message(
            "The studio did not understand that. Reload the page, and try again."
        )
    if isinstance(error, OSError):
        logging.getLogger("bushu.studio").error("%s", error)
    return 500, unexpected()


def _is_disk_full(error: BaseException | None) -> bool:
    """The system's own words for it are not translated."""
    while error and not isinstance(error, OSError):
        error = error.__cause__
    return getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
