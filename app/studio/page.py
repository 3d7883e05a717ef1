"""The one page, and the scripts, styles and sentences that it loads."""

import json
from functools import cache
from importlib import resources
from pathlib import PurePath

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from bushu.core.translations import LANGUAGE_TAGS, catalogue
from bushu.report.web import preferred_language, render
from bushu.serve.schema import UILang
from bushu.studio import limits

router = APIRouter()

_COOKIE, _A_YEAR = "bushu_ui_lang", 365 * 24 * 3600
_SHARED = ("report/web/style.css", "report/web/dom.js", "report/summary/summary.css")
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@router.get("/")
def home(request: Request, ui_lang: UILang = None) -> Response:
    """In the language that was chosen last, or else in the browser's."""
    lang = ui_lang or request.cookies.get(_COOKIE, "")
    if lang not in LANGUAGE_TAGS:
        lang = preferred_language(request.headers.get("Accept-Language", ""))
    response = HTMLResponse(_page(lang))
    if ui_lang:
        response.set_cookie(_COOKIE, ui_lang, _A_YEAR, httponly=True, samesite="strict")
    return response


@router.get("/static/{name}")
async def static(name: str) -> Response:
    if name not in _files():
        return Response(status_code=404)
    return Response(_files()[name], media_type=_TYPES[PurePath(name).suffix])


@cache
def _page(lang: str) -> str:
    scripts = "".join(text for name, text in _files().items() if name.endswith(".js"))
    sentences = {
        english: own
        for english, own in catalogue(lang).items()
        if json.dumps(english, ensure_ascii=False) in scripts
    }
    settings = {
        "uiLang": lang,
        "sentences": sentences,
        "maxRows": limits.MAX_ROWS,
        "maxFileBytes": limits.MAX_FILE_BYTES,
        "maxName": limits.MAX_NAME,
    }
    return render("studio/page.html", lang, settings=settings)


@cache
def _files() -> dict[str, str]:
    package = resources.files("bushu")
    found = [*map(package.joinpath, _SHARED), *(package / "studio" / "static").iterdir()]
    return {f.name: f.read_text("utf-8") for f in found if PurePath(f.name).suffix in _TYPES}
