"""What users call their projects, categories and topics."""

from bushu.core.errors import BushuError
from bushu.studio.database import storable
from bushu.studio.limits import MAX_NAME


def check_name(given: str) -> str:
    """On one line, with no control character."""
    name = " ".join("".join(c if c >= " " else " " for c in storable(given)).split())
    if not 0 < len(name) <= MAX_NAME:
        raise BushuError("A name has 1 to {limit} characters.", limit=MAX_NAME)
    return name
