"""What users call their projects, categories and topics."""

from bushu.core.errors import BushuError
from bushu.core.values import without_invisible
from bushu.studio.limits import MAX_NAME
from bushu.studio.storage.database import storable


def check_name(given: str) -> str:
    """On one line, with no control character or invisible mark."""
    visible = without_invisible(storable(given))
    name = " ".join("".join(c if c >= " " else " " for c in visible).split())
    if not 0 < len(name) <= MAX_NAME:
        raise BushuError("A name has 1 to {limit} characters.", limit=MAX_NAME)
    return name
