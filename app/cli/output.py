"""What the commands print."""

import json
import sys
from collections.abc import Sequence

from bushu.core.messages import Message, Wording
from bushu.core.progress.console import Console
from bushu.core.terminal import for_terminal

_FLAGS = {"start_from": "--from", "sizes": "--size"}
WORDING = Wording(lambda name: _FLAGS.get(name, "--" + name.replace("_", "-")))


def console() -> Console:
    """A listener that calls options by their flags."""
    return Console(WORDING)


def note(line: str) -> None:
    print(for_terminal(line), file=sys.stderr, flush=True)


def tell(message: Message) -> None:
    note(WORDING.render(message))


def print_json(value: object) -> None:
    print(for_terminal(json.dumps(value, ensure_ascii=False)), flush=True)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """A table on stdout, aligned for double-width characters."""
    from rich.console import Console as Terminal
    from rich.table import Table

    table = Table(*map(for_terminal, header), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(for_terminal, row))
    Terminal(markup=False, emoji=False, highlight=False, width=200).print(table)
