"""Listening on a port."""

import socket
import sys

import uvicorn

from bushu.classifier import Classifier
from bushu.datasets.errors import BushuError
from bushu.serve.routes import create_app


def run(classifier: Classifier, *, host: str = "127.0.0.1", port: int = 8000) -> None:
    """Serve until interrupted."""
    ipv6 = ":" in host
    try:
        family = socket.AF_INET6 if ipv6 else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise BushuError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
    # Connections inherit this. Without it, each answer on a kept-alive one waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(create_app(classifier), log_level="warning", access_log=False)
    address = f"[{host}]" if ipv6 else host
    print(f"Serving on http://{address}:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
    with listener:
        uvicorn.Server(config).run([listener])
