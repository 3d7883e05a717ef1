"""Which hosts the server answers for, and which other sites' pages may call it."""

import re
from collections.abc import Iterable

from fastapi import FastAPI
from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from bushu.core.errors import BushuError
from bushu.core.messages import Message, Option
from bushu.serve.answers import refusal

Names = str | Iterable[str] | None

LOOPBACK_NAMES = ("localhost", "*.localhost", "127.0.0.1", "::1")

_NAME = r"[\w.-]+|\[[\da-f:.]+\]"
_HOST = re.compile(rf"(\*|(?:\*\.)?(?:{_NAME}))(?::\d+)?", re.ASCII)
_ORIGIN = re.compile(rf"\*|[a-z][a-z\d+.-]*://(?:{_NAME})(?::\d+)?", re.ASCII)
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def restrict(app: FastAPI, allow_origin: Names, allow_host: Names) -> None:
    if origins := list(map(_origin, listed(allow_origin))):
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["Content-Disposition", "Bushu-Notes", "Bushu-Warning"],
        )
    if hosts := list(map(_host, listed(allow_host))):
        app.add_middleware(_HostCheck, hosts=hosts)


def refuse_foreign_posts(app: FastAPI, allow_origin: Names) -> None:
    """CORS only hides the answer: any site's page could still make the server work on a form."""
    app.add_middleware(_OriginCheck, origins=list(map(_origin, listed(allow_origin))))


class _OriginCheck:
    def __init__(self, app: ASGIApp, origins: list[str]) -> None:
        self.app, self._origins = app, origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST" or self._allows(Headers(scope=scope)):
            await self.app(scope, receive, send)
            return
        message = Message(
            "This server takes no requests from another site's pages. {option} lets a site in.",
            option="--allow-origin",
        )
        await refusal(403, message, None)(scope, receive, send)

    def _allows(self, headers: Headers) -> bool:
        origin = headers.get("origin")
        # A browser names the origin of every POST, so one without it is a program's.
        if origin is None or origin in self._origins or "*" in self._origins:
            return True
        # Where the browser says whether the page is the server's own, a proxy may change the host.
        if site := headers.get("sec-fetch-site"):
            return site == "same-origin"
        return origin.partition("://")[2] == headers.get("host", "").lower()


class _HostCheck:
    """Starlette's own refuses in plain text, and minds the case of a name."""

    def __init__(self, app: ASGIApp, hosts: list[str]) -> None:
        self.app, self._hosts = app, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or self._allows(Headers(scope=scope).get("host", "")):
            await self.app(scope, receive, send)
            return
        message = Message("This server does not answer under that host name.")
        await refusal(400, message, None)(scope, receive, send)

    def _allows(self, header: str) -> bool:
        host = _HOST.fullmatch(header.lower())
        return host is not None and any(
            host[1].endswith(each[1:]) if each.startswith("*") else host[1] == each
            for each in self._hosts
        )


def listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _origin(given: str) -> str:
    """As a browser spells it, since any other spelling would silently never match."""
    origin = given.lower().removesuffix("/")
    if not _ORIGIN.fullmatch(origin):
        raise BushuError(
            "{option}: {name!r} is not an origin. Write it like https://example.com or "
            "http://localhost:3000, with no path.",
            option=Option("allow_origin"),
            name=given,
        )
    return origin.removesuffix(_DEFAULT_PORTS.get(origin.partition(":")[0], ""))


def _host(given: str) -> str:
    is_bare_ipv6 = given.count(":") > 1 and not given.startswith("[")
    host = _HOST.fullmatch((f"[{given}]" if is_bare_ipv6 else given).lower())
    if host is None:
        raise BushuError(
            "{option}: {name!r} is not a host name. Write it like example.com or *.example.com.",
            option=Option("allow_host"),
            name=given,
        )
    return host[1]
