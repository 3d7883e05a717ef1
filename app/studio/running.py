"""Starting the studio, and the browser."""

import socket
import sys
import threading
import webbrowser
from pathlib import Path
from urllib.parse import quote

from bushu.core.errors import BushuError
from bushu.core.files import StrPath
from bushu.serve.running import listen, serve_until_interrupted
from bushu.studio.app import create_app
from bushu.studio.library import Library
from bushu.studio.workspace import Studio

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
    library = Library(projects or USUAL_FOLDER)
    with _listener(port) as listener:
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
        if file is not None:
            address += f"#/{quote(library.add_or_reopen(file).id, safe='')}"
        lines = [f"The studio is at {address}", f"Projects are saved in {library.folder}"]
        print(
            *lines, "Keep this window open. Ctrl-C stops it.", sep="\n", file=sys.stderr, flush=True
        )
        if browser:
            # Some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        serve_until_interrupted(create_app(Studio(library)), listener)


def _listener(port: int | None) -> socket.socket:
    """The usual port keeps bookmarks and open tabs working. If it is taken, any will do."""
    try:
        return listen(LOOPBACK, USUAL_PORT if port is None else port)
    except BushuError:
        if port is not None:
            raise
        return listen(LOOPBACK, 0)
