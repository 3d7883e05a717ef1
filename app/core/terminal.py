"""Users' text on a terminal, where some characters are commands."""

import re

# Control characters but for tab and line feed, and the marks that reorder a line.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


def for_terminal(text: str) -> str:
    """Spell those characters out, as JSON does, so that JSON keeps its value."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
