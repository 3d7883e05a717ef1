"""Refusing a body that is too large, before it has all been read."""

from collections.abc import Callable

from fastapi import HTTPException
from starlette.datastructures import Headers, QueryParams
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as ASGIMessage

from bushu.core.messages import Message
from bushu.core.translations import LANGUAGE_TAGS
from bushu.serve.answers import wording_for
from bushu.serve.schema import MAX_BODY_BYTES, MAX_UPLOAD_BYTES

# From a request's path to the most bytes that it may send, and the refusal of more.
Limits = Callable[[str], tuple[int, Message]]


class BodyLimit:
    def __init__(self, app: ASGIApp, limits: Limits) -> None:
        self.app, self._limits = app, limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        limit, too_large = self._limits(scope["path"])
        declared = Headers(scope=scope).get("content-length", "")
        received = 0

        async def counted() -> ASGIMessage:
            nonlocal received
            if not (declared.isdecimal() and int(declared) > limit):
                message = await receive()
                received += len(message.get("body", b""))
                if received <= limit:
                    return message
            lang = QueryParams(scope["query_string"]).get("ui_lang")
            words = wording_for(lang if lang in LANGUAGE_TAGS else None)
            raise HTTPException(413, words.render(too_large))

        await self.app(scope, counted, send)


def serving_limits(path: str) -> tuple[int, Message]:
    if path.endswith("/label"):
        return MAX_UPLOAD_BYTES, Message(
            "The body is over the limit of {limit:,} bytes. Split the file, or label it with "
            "`bushu predict`.",
            limit=MAX_UPLOAD_BYTES,
        )
    return MAX_BODY_BYTES, Message(
        "The body is over the limit of {limit:,} bytes. Send fewer or shorter texts.",
        limit=MAX_BODY_BYTES,
    )
