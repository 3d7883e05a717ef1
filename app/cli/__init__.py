"""The command line. Each command parses its arguments, calls the library and reports."""

import gc
import os
import signal
import sys
from typing import Annotated

import typer

from bushu.classify.runtime.kernel_scorer import engine
from bushu.cli import analysis, inference, options, studio, topics, training
from bushu.cli.output import WORDING
from bushu.core.errors import BushuError
from bushu.core.terminal import for_terminal

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    studio.studio,
    analysis.analyze,
    topics.topics,
    training.train,
    inference.predict,
    inference.evaluate,
    training.compare,
    inference.export,
    training.pretrain,
    inference.serve,
    inference.radicals,
):
    app.command(cls=options.Command)(command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"bushu {version('bushu')} ({engine()})")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and engine.")
    ] = False,
) -> None:
    """Small, quick text classifiers for Chinese and Japanese."""


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    # As an exception, so that drafts are removed on the way out.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # A table's rows hold no cycles, and searching them for some would take a fifth of the time.
    gc.freeze()
    gc.set_threshold(50_000)
    try:
        # On Windows, Click would expand ~, % and ? in every argument, texts included.
        app(windows_expand_args=False)
    except BushuError as error:
        sys.exit(for_terminal(f"Error: {WORDING.render(error.message)}"))
    except MemoryError:
        sys.exit("Error: out of memory. Try fewer rows or smaller sizes.")
    except OSError as error:
        # Or Python would try the failed output again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(for_terminal(f"Error: {error}"))
