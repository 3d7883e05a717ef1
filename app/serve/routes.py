"""The server's routes."""

import json
import re
import shutil
import tempfile
from dataclasses import asdict
from importlib import metadata, resources
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

import anyio
from fastapi import FastAPI, Form, Request, Response, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse
from starlette.background import BackgroundTask

from bushu.classifier import Classifier
from bushu.datasets.errors import BushuError
from bushu.datasets.tables.reading import format_suffix
from bushu.progress import Event
from bushu.serve import schema
from bushu.serve.limits import BodyLimit

_REFUSALS: dict[int | str, dict[str, Any]] = {
    400: {"model": schema.Problem, "description": "The body cannot be parsed."},
    413: {"model": schema.Problem, "description": "The body is too large."},
    422: {"model": schema.Problem, "description": "The request is not valid."},
}
_TABLE = {
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    "headers": {
        "Bushu-Notes": {
            "description": "How the table was read, and the counts. Percent-encoded lines.",
            "schema": {"type": "string"},
        }
    },
}
_OUTPUT_SUFFIXES = (".xlsx", ".xlsm", ".tsv", ".jsonl")


class _JSON(JSONResponse):
    def render(self, content: Any) -> bytes:
        # A broken surrogate from the request goes back as the escape that it came as.
        return json.dumps(content, ensure_ascii=False).encode(errors="backslashreplace")


def create_app(classifier: Classifier) -> FastAPI:
    """An ASGI application, to run under any server or to mount in a larger one."""
    # The interactive docs are off since they load scripts from another host.
    app = FastAPI(title="bushu", version=metadata.version("bushu"), docs_url=None, redoc_url=None)
    app.add_middleware(BodyLimit)
    page = resources.files("bushu.serve").joinpath("page.html").read_text(encoding="utf-8")
    # Uploads queue among themselves, so that they cannot take every thread.
    uploads = anyio.CapacityLimiter(1)
    classifier.predict(["warm up"])

    @app.exception_handler(RequestValidationError)
    async def refuse(request: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes):
            return _JSON({"detail": "Send JSON, with Content-Type: application/json."}, 422)
        first = error.errors()[0]
        return _JSON({"detail": f"{'.'.join(map(str, first['loc']))}: {first['msg']}"[:500]}, 422)

    @app.get("/", response_class=HTMLResponse)
    async def home() -> str:
        """A page to try the model on."""
        return page

    @app.get("/health", response_model_exclude_none=True)
    async def health() -> schema.Health:
        model, lang = classifier.architecture, classifier.encoder.lang
        return schema.Health(
            status="ok",
            model=model,
            lang=lang,
            labels=classifier.labels,
            thresholds=classifier.thresholds,
        )

    @app.post("/predict", response_model=schema.PredictResponse, responses=_REFUSALS)
    async def predict(body: schema.PredictRequest) -> Response:
        """Label texts. The predictions come in the same order."""
        return await anyio.to_thread.run_sync(_predict, classifier, body)

    @app.post("/label", response_class=FileResponse, responses={200: _TABLE} | _REFUSALS)
    async def label(
        file: UploadFile,
        explain: Annotated[bool, Form()] = False,
        text_column: Annotated[str | None, Form()] = None,
        sheet: Annotated[str | None, Form()] = None,
        encoding: Annotated[str | None, Form()] = None,
        no_header: Annotated[bool, Form()] = False,
    ) -> Response:
        """Give a table back with the columns prediction, confidence and flags."""
        name = Path("".join(filter(str.isprintable, file.filename or "")).replace("\\", "/")).name
        given = format_suffix(name)
        stem = name[: name.lower().rfind(given)] if given else name
        suffix = given if given in _OUTPUT_SUFFIXES else ".csv"
        folder = tempfile.TemporaryDirectory()
        events: list[Event] = []
        # The sender's name never reaches the disk: only its ending, which tells the format.
        source = Path(
            folder.name, "upload" + (given if re.fullmatch(r"\.[a-z]{1,8}", given) else "")
        )
        output = Path(folder.name, f"labelled{suffix}")
        download = f"{stem[:100] or 'table'}-labelled{suffix}"

        def work() -> None:
            with source.open("wb") as copy:
                shutil.copyfileobj(file.file, copy)
            classifier.label_file(
                source, output, explain=explain, text_column=text_column or None,
                sheet=sheet or None, encoding=encoding or None, no_header=no_header,
                verbose=False, on_event=events.append,
            )  # fmt: skip

        def in_their_names(message: str) -> str:
            message = message.replace(str(output), download)
            return re.sub(f"{re.escape(str(source))}|^{source.name}\\b", lambda _: name, message)

        try:
            await anyio.to_thread.run_sync(work, limiter=uploads)
        except BushuError as error:
            folder.cleanup()
            return _JSON({"detail": in_their_names(str(error))}, 422)
        said = [str(event) for event in events if event.kind == "note"]
        notes = "\n".join(in_their_names(note)[:300] for note in said[:10])
        return FileResponse(
            output,
            headers={"Bushu-Notes": quote(notes, errors="replace")},
            media_type="application/octet-stream",
            filename=download,
            background=BackgroundTask(folder.cleanup),
        )

    return app


def _predict(classifier: Classifier, body: schema.PredictRequest) -> Response:
    predictions, scores = classifier._predictor.predict_with_scores(body.texts)
    answers = [
        vars(prediction)
        | {
            "labels": prediction.labels,
            "probabilities": dict(zip(classifier.labels, row, strict=True)),
        }
        for prediction, row in zip(predictions, scores.tolist(), strict=True)
    ]
    if body.explain:
        explanations = classifier.explain(body.texts)
        for answer, found in zip(answers, explanations, strict=True):
            answer["explanation"] = {
                "spans": list(map(asdict, found.spans)),
                "unseen": found.unseen,
            }
    return _JSON({"predictions": answers})
