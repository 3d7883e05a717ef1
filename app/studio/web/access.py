"""Only a browser that was given the token gets in, and only from the studio's own pages."""

import hashlib
import os
import secrets
from contextlib import suppress
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as ASGIMessage

from bushu.core.messages import Message
from bushu.studio.web.responses import A_YEAR, LANGUAGE_COOKIE, language, refusal

HOSTS = ("127.0.0.1", "localhost", "::1")
_TOKEN_FILE, _TOKEN_BYTES = ".token", 24
# The summary's charts are drawn with `style` attributes.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self'; "
    "img-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Tokens:
    """The lasting one is kept beside the projects, so that an open tab survives a restart."""

    def __init__(self, folder: Path) -> None:
        self.lasting = _kept_token(folder / _TOKEN_FILE)
        # Cookies know no ports, so each folder's studio has a name of its own.
        self.cookie = f"bushu_studio_{hashlib.sha256(self.lasting.encode()).hexdigest()[:8]}"
        self._unused: list[str] = []

    def for_one_use(self) -> str:
        """For a browser's command line, which other accounts can read."""
        self._unused.append(token := secrets.token_hex(_TOKEN_BYTES))
        return token

    def is_lasting(self, token: str) -> bool:
        return _same(token, self.lasting)

    def redeem(self, token: str) -> bool:
        unused, self._unused = self._unused, [t for t in self._unused if not _same(token, t)]
        return self.is_lasting(token) or unused != self._unused


class Guard:
    """Another site may link to a page, and do nothing else. Another port is another site."""

    def __init__(self, app: ASGIApp, tokens: Tokens) -> None:
        self.app, self._tokens = app, tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: ASGIMessage) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._answer(Request(scope)) if scope["type"] == "http" else None
        await (answer or self.app)(scope, receive, with_headers)

    def _answer(self, request: Request) -> Response | None:
        """`None` lets the request through."""
        if not _is_own(request):
            message = Message("The studio takes requests only from its own page.")
            return refusal(request, 403, message)
        if request.url.path.startswith("/static/"):
            return None
        tokens, query = self._tokens, request.query_params
        is_known = tokens.is_lasting(request.cookies.get(tokens.cookie, ""))
        is_exchange = request.method == "GET" and bool(query.keys() & {"token", "ui_lang"})
        if not ((is_exchange and tokens.redeem(query.get("token", ""))) or is_known):
            message = Message(
                "To get in, open the whole address that “bushu studio” printed in the terminal, "
                "with its token. If the studio is closed, run that command again."
            )
            return refusal(request, 403, message)
        if not is_exchange:
            return None
        # Each is exchanged for a cookie, and leaves the address.
        answer = RedirectResponse(request.url.remove_query_params(["token", "ui_lang"]), 303)
        answer.set_cookie(tokens.cookie, tokens.lasting, A_YEAR, httponly=True)
        if "ui_lang" in query:
            answer.set_cookie(LANGUAGE_COOKIE, language(request), A_YEAR, httponly=True)
        return answer


def _is_own(request: Request) -> bool:
    headers = request.headers
    if request.method == "GET" and headers.get("sec-fetch-dest") == "document":
        return True
    # A browser sends Origin with every write. A request with neither is a program's.
    own = f"http://{headers.get('host')}"
    is_own_site = headers.get("sec-fetch-site", "none") in ("same-origin", "none")
    return is_own_site and headers.get("origin", own) == own


def _same(given: str, token: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), token.encode())


def _kept_token(path: Path) -> str:
    """Where it cannot be kept, it lasts as long as this studio."""
    with suppress(OSError, ValueError):
        if len(kept := bytes.fromhex(path.read_text("ascii"))) == _TOKEN_BYTES:
            return kept.hex()
    token = secrets.token_hex(_TOKEN_BYTES)
    with suppress(OSError):
        path.unlink(missing_ok=True)
        with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(token)
    return token
