"""Keeping a CSV's cells from running as formulas in a spreadsheet, and getting them back."""

import re

# A Japanese Excel takes the full-width signs for the same.
_SIGNS = "=+-@＝＋－＠\t\r\n"
_NUMBER = r"[+-](?:\d[\d,]*+(?:\.\d*+)?|\.\d++)(?:[eE][+-]?\d++)?%?"
# A text that already looks escaped is escaped again, so that reading it back takes nothing away.
_NEEDS_ESCAPE = re.compile(rf"'*+(?!{_NUMBER}\Z)[{re.escape(_SIGNS)}]", re.ASCII)

FIRST_CHARACTERS = frozenset(_SIGNS + "'")


def escaped(cell: str) -> str:
    return f"'{cell}" if _NEEDS_ESCAPE.match(cell) else cell


def unescaped(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _NEEDS_ESCAPE.match(cell) else cell
