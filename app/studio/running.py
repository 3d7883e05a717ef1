"""Starting the studio, and the browser."""

import socket
import sys
import threading
import webbrowser
from pathlib import Path

from bushu.core.errors import BushuError
from bushu.core.files import StrPath
from bushu.serve.running import listen, serve_until_interrupted
from bushu.studio.jobs.memory import keep_heap_small
from bushu.studio.jobs.workspace import Studio
from bushu.studio.storage.folder import ProjectFolder
from bushu.studio.web.access import Tokens
from bushu.studio.web.app import create_app
from bushu.studio.web.visit import project_path

LOOPBACK, USUAL_PORT = "127.0.0.1", 8765
USUAL_FOLDER = Path("~", "bushu-projects")


def run(
    file: StrPath | None = None,
    *,
    port: int | None = None,
    projects: StrPath | None = None,
    browser: bool = True,
) -> None:
    """Serve until interrupted."""
    keep_heap_small()
    studio = Studio(ProjectFolder(projects or USUAL_FOLDER))
    with _listener(port) as listener:
        path = "/" if file is None else project_path(studio.add_or_reopen(file).id)
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}{path}?token="
        tokens = Tokens(studio.folder.path)
        print(
            f"The studio is at {address}{tokens.lasting}",
            f"Projects are saved in {studio.folder.path}",
            "Keep this window open. Ctrl-C stops it.",
            sep="\n", file=sys.stderr, flush=True,
        )  # fmt: skip
        if browser:
            # Some browsers return only when they are closed.
            opened = address + tokens.for_one_use()
            threading.Thread(target=webbrowser.open, args=[opened], daemon=True).start()
        serve_until_interrupted(create_app(studio, tokens), listener)


def _listener(port: int | None) -> socket.socket:
    """The usual port keeps bookmarks and open tabs working. If it is taken, any will do."""
    try:
        return listen(LOOPBACK, USUAL_PORT if port is None else port)
    except BushuError:
        if port is not None:
            raise
        return listen(LOOPBACK, 0)
