"""Only this computer's browser gets in, and only from the studio's own page."""

from starlette.datastructures import Headers, MutableHeaders, QueryParams
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as ASGIMessage

from bushu.core.messages import Message
from bushu.core.translations import LANGUAGE_TAGS
from bushu.serve.answers import refusal

HOSTS = ("127.0.0.1", "localhost", "::1")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class SameOrigin:
    """Another site may link to the page, and do nothing else. Another port is another site."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: ASGIMessage) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] != "http" or _is_allowed(scope):
            await self.app(scope, receive, with_headers)
            return
        lang = QueryParams(scope["query_string"]).get("ui_lang")
        message = Message("The studio takes requests only from its own page.")
        answer = refusal(403, message, lang if lang in LANGUAGE_TAGS else None)
        await answer(scope, receive, with_headers)


def _is_allowed(scope: Scope) -> bool:
    if scope["method"] == "GET" and scope["path"] == "/":
        return True
    # A browser sends Origin with every write. A request with neither is a program's.
    headers = Headers(scope=scope)
    own = f"http://{headers.get('host')}"
    is_own_site = headers.get("sec-fetch-site", "none") in ("same-origin", "none")
    return is_own_site and headers.get("origin", own) == own
