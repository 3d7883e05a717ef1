"""Listening on a port."""

import socket
import sys
from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI
from threadpoolctl import threadpool_limits

from bushu.classifier import Classifier
from bushu.core.errors import BushuError
from bushu.serve.access import LOOPBACK_NAMES, Names
from bushu.serve.jobs import JobQueue
from bushu.serve.routes import create_app

# For a client that has stalled in the middle of sending.
_SECONDS_TO_STOP = 10


def run(
    classifier: Classifier,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    allow_origin: Names = None,
    allow_host: Names = None,
    min_confidence: float | None = None,
    fallback: str | None = None,
) -> None:
    """Serve until interrupted. The other options are those of `create_app`.

    On a loopback address it answers only under loopback names, unless `allow_host` gives others.
    Else any site could point a name of its own at this computer, and read the answers.
    """
    with listen(host, port) as listener:
        bound, port = listener.getsockname()[:2]
        if not allow_host and ip_address(bound).is_loopback:
            allow_host = [*LOOPBACK_NAMES, host]
        app = create_app(
            classifier,
            allow_origin=allow_origin,
            allow_host=allow_host,
            min_confidence=min_confidence,
            fallback=fallback,
        )
        address = f"[{host}]" if ":" in host else host
        print(f"Serving on http://{address}:{port}", file=sys.stderr, flush=True)
        serve_until_interrupted(app, listener)


def serve_until_interrupted(app: FastAPI, listener: socket.socket) -> None:
    """`app.state.jobs` is the application's `JobQueue`."""
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, timeout_graceful_shutdown=_SECONDS_TO_STOP
    )
    # Requests have a thread each already, and BLAS's own would compete with them.
    with threadpool_limits(1, "blas"):
        _Server(config, app.state.jobs).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, jobs: JobQueue) -> None:
        super().__init__(config)
        self._jobs = jobs

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # The application's own shutdown event comes only after every request has finished.
        self._jobs.close()
        await super().shutdown(sockets)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise BushuError(
            "Cannot listen on {host}, port {port}: {reason}.",
            host=host,
            port=port,
            reason=error.strerror,
        ) from error
    # Connections inherit this. Without it, each answer on a kept-alive one waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
