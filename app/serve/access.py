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

_NAME = r"[\w.-]+|\[[\da-f:.]+\]"
_HOST = re.compile(rf"(\*|(?:\*\.)?(?:{_NAME}))(?::\d+)?", re.ASCII)
_ORIGIN = re.compile(rf"\*|[a-z][a-z\d+.-]*://(?:{_NAME})(?::\d+)?", re.ASCII)
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def restrict(app: FastAPI, allow_origin: Names, allow_host: Names) -> None:
    if origins := list(map(_origin, _listed(allow_origin))):
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["Content-Disposition", "Bushu-Notes"],
        )
    if hosts := list(map(_host, _listed(allow_host))):
        app.add_middleware(_HostCheck, hosts=hosts)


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


def _listed(names: Names) -> list[str]:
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
