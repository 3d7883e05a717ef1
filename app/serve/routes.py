"""The server's routes."""

import logging
from dataclasses import asdict
from functools import cache, partial
from importlib import metadata
from typing import Annotated, Any

import anyio
from fastapi import FastAPI, Form, Request, Response, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse

from bushu.classifier import Classifier
from bushu.core.errors import BushuError
from bushu.core.messages import Message
from bushu.core.progress import Cancelled
from bushu.report.web import preferred_language
from bushu.serve import access, schema
from bushu.serve.answers import JSON, refusal, wording_for
from bushu.serve.jobs import JobQueue
from bushu.serve.limits import BodyLimit, serving_limits
from bushu.serve.page import render_page
from bushu.serve.uploads import Upload

_REFUSALS: dict[int | str, dict[str, Any]] = {
    400: {"model": schema.Problem, "description": "The body cannot be parsed, or a wrong host."},
    403: {"model": schema.Problem, "description": "It came from another site's page."},
    413: {"model": schema.Problem, "description": "The body is too large."},
    422: {"model": schema.Problem, "description": "The request is not valid."},
}
_TABLE: dict[int | str, dict[str, Any]] = {
    200: {
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
        "headers": {
            "Bushu-Notes": {
                "description": "How the table was read, and the counts. Percent-encoded lines.",
                "schema": {"type": "string"},
            },
            "Bushu-Warning": {
                "description": "Why the result may be of no use, if so. Percent-encoded.",
                "schema": {"type": "string"},
            },
        },
    },
    503: {"model": schema.Problem, "description": "The server is stopping."},
}


def create_app(
    classifier: Classifier,
    *,
    allow_origin: access.Names = None,
    allow_host: access.Names = None,
    min_confidence: float | None = None,
    fallback: str | None = None,
) -> FastAPI:
    """An ASGI application, to run under any server or to mount in a larger one.

    Args:
        classifier: The model to serve.
        allow_origin: Sites whose pages may call it, such as `https://example.com`, or `*`.
        allow_host: The only names to answer under, such as `*.example.com`. By default, any.
        min_confidence: A text under it gets no label, as in `Classifier.predict`.
        fallback: The label for such a text.
    """
    # The interactive docs are off since they load scripts from another host.
    app = FastAPI(title="bushu", version=metadata.version("bushu"), docs_url=None, redoc_url=None)
    app.add_middleware(BodyLimit, limits=serving_limits)
    allow_origin = access.listed(allow_origin)
    access.refuse_foreign_posts(app, allow_origin)
    access.restrict(app, allow_origin, allow_host)
    jobs = app.state.jobs = JobQueue()
    page = cache(partial(render_page, classifier))
    abstention: dict[str, Any] = {"min_confidence": min_confidence, "fallback": fallback}
    classifier.predict(["warm up"], **abstention)

    @app.exception_handler(RequestValidationError)
    async def refuse(request: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes):
            return JSON({"detail": "Send JSON, with Content-Type: application/json."}, 422)
        first = error.errors()[0]
        return JSON({"detail": f"{'.'.join(map(str, first['loc']))}: {first['msg']}"[:500]}, 422)

    @app.get("/", response_class=HTMLResponse)
    async def home(request: Request, ui_lang: schema.UILang = None) -> Response:
        """A page to try the model on, by default in the browser's language."""
        lang = ui_lang or preferred_language(request.headers.get("Accept-Language", ""))
        return HTMLResponse(page(lang), headers={"Vary": "Accept-Language"})

    @app.get("/health", response_model_exclude_none=True)
    async def health() -> schema.Health:
        model, lang = classifier.architecture, classifier.encoder.lang
        return schema.Health(
            status="ok",
            model=model,
            lang=lang,
            labels=classifier.labels,
            thresholds=classifier.thresholds,
            **abstention,
        )

    @app.post("/predict", response_model=schema.PredictResponse, responses=_REFUSALS)
    async def predict(body: schema.PredictRequest) -> Response:
        """Label texts. The predictions come in the same order."""
        return await anyio.to_thread.run_sync(_predict, classifier, body, abstention)

    @app.post("/label", response_class=FileResponse, responses=_TABLE | _REFUSALS)
    async def label(
        request: Request,
        file: UploadFile,
        explain: Annotated[bool, Form()] = False,
        text_column: Annotated[list[str] | None, Form()] = None,
        sheet: Annotated[str | None, Form()] = None,
        encoding: Annotated[str | None, Form()] = None,
        no_header: Annotated[bool, Form()] = False,
        output_format: Annotated[schema.OutputFormat | None, Form()] = None,
        ui_lang: schema.UILang = None,
    ) -> Response:
        """Give a table back with the columns prediction, confidence and flags."""
        upload = Upload(file.file, file.filename or "", output_format)
        job = partial(
            upload.label, classifier, explain=explain, sheet=sheet or None,
            text_column=list(filter(None, text_column or ())) or None, encoding=encoding or None,
            no_header=no_header, **abstention,
        )  # fmt: skip
        try:
            await jobs.run(job, request.receive)
        except Exception as error:
            upload.discard()
            status, message = _fault(error)
            return refusal(status, upload.as_sent(message), ui_lang)
        return upload.response(wording_for(ui_lang))

    return app


def _fault(error: Exception) -> tuple[int, Message]:
    if isinstance(error, Cancelled):
        return 503, Message("The server is stopping. Send the file again once it is back.")
    if isinstance(error, BushuError):
        return 422, error.message
    logging.getLogger("bushu.serve").error("An upload failed.", exc_info=error)
    return 500, Message("The server failed on this file. Its log says why.")


def _predict(
    classifier: Classifier, body: schema.PredictRequest, abstention: dict[str, Any]
) -> Response:
    texts = [text or "" for text in body.texts]
    predictions, scores = classifier.predict_with_proba(texts, **abstention)
    answers = [
        vars(prediction)
        | {
            "labels": prediction.labels,
            "probabilities": dict(zip(classifier.labels, row, strict=True)),
        }
        for prediction, row in zip(predictions, scores.tolist(), strict=True)
    ]
    if body.explain:
        for answer, found in zip(answers, classifier.explain(texts), strict=True):
            answer["explanation"] = {
                "spans": list(map(asdict, found.spans)),
                "unseen": found.unseen,
            }
    return JSON({"predictions": answers})
