"""What the studio answers with: a page, a notice about an action, or a file."""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from fastapi.responses import FileResponse, HTMLResponse
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import Response

from bushu.core.messages import Counted, Listed, Message, Option
from bushu.core.translations import LANGUAGE_TAGS
from bushu.report.web import preferred_language, render
from bushu.serve.answers import JSON
from bushu.studio import limits
from bushu.studio.jobs.admission import too_large
from bushu.studio.wording import studio_wording

LANGUAGE_COOKIE, A_YEAR = "bushu_ui_lang", 365 * 24 * 3600
# A page's script sends this header with every request, and an action's key in it.
ACTION_HEADER = "Bushu-Action"
_MOST_NOTES = 20

# A tone, such as `positive` or `warning`, and a sentence.
Note = tuple[str, Message]


def language(request: Request) -> str:
    """The one that was chosen last, or else the browser's."""
    for lang in (request.query_params.get("ui_lang"), request.cookies.get(LANGUAGE_COOKIE)):
        if lang in LANGUAGE_TAGS:
            return lang
    return preferred_language(request.headers.get("Accept-Language", ""))


def draw(request: Request, template: str, **context: Any) -> str:
    """Fill in a template of this package. `say` words a message that may name an option."""
    lang = language(request)
    shared: dict[str, Any] = {
        "say": studio_wording(lang).render,
        "Counted": Counted,
        "Listed": Listed,
        "limits": limits,
        "too_large": too_large(),
        "visit": None,
    }
    return render(f"studio/web/{template}", lang, **shared | context)


def page(request: Request, template: str, status: int = 200, **context: Any) -> Response:
    return HTMLResponse(draw(request, template, **context).encode(errors="replace"), status)


def notice(request: Request, notes: Iterable[Note] = (), **facts: Any) -> Response:
    """The answer to an action. `facts` may have its `action` key, and a `location` to go to."""
    return JSON({"notice": _notices(request, notes), **facts})


def refusal(request: Request, status: int, message: Message) -> Response:
    if request.method == "GET" and ACTION_HEADER not in request.headers:
        return page(request, "refusal.html", status, message=message)
    return JSON({"notice": _notices(request, [("negative", message)])}, status)


def question(request: Request, message: Message, option: Option) -> Response:
    """A refusal with a button for each answer, which sends the form again."""
    fields = message.fields
    choices = list(fields.get("choices", ()))
    answers = zip(choices, fields.get("samples") or [""] * len(choices), strict=False)
    html = _notices(request, [("warning", message)], option=option.name, answers=list(answers))
    return JSON({"notice": html}, 422)


def attachment(
    request: Request, stem: str, write: Callable[[Path], Path], notes: Sequence[Note] = ()
) -> Response:
    """What `write` puts in a folder. It may add to `notes`, which go with the file."""
    folder = tempfile.TemporaryDirectory()
    try:
        path = write(Path(folder.name))
    except BaseException:
        folder.cleanup()
        raise
    name = f"{stem}-{path.name}"
    tone = "warning" if any(own == "warning" for own, _ in notes) else "positive"
    told = [(tone, Message("Downloaded {name}", name=name)), *notes[:_MOST_NOTES]]
    return FileResponse(
        path,
        headers={"Bushu-Notice": quote(_notices(request, told), errors="replace")},
        media_type="application/octet-stream",
        filename=name,
        background=BackgroundTask(folder.cleanup),
    )


def _notices(request: Request, notes: Iterable[Note], **more: Any) -> str:
    return draw(request, "notices.html", **{"notes": notes, "answers": []} | more)
