"""The command that opens the studio."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bushu.core.errors import require


def studio(
    file: Annotated[
        Path | None,
        Argument(
            help="A table to open. If it was opened before, its project is.", show_default=False
        ),
    ] = None,
    port: Annotated[
        int | None, Option(min=0, max=65535, help="By default 8765, or any free port.")
    ] = None,
    projects: Annotated[
        Path | None, Option(help="The folder that keeps projects. By default, ~/bushu-projects.")
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Open an app in the browser: see a table's summary, and teach your own categories."""
    require("studio", "The studio", "fastapi", "uvicorn", "python_multipart", "sklearn")
    from bushu.studio.running import run

    run(file, port=port, projects=projects, browser=not no_browser)
