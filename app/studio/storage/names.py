"""What users call their projects, categories and topics."""

from bushu.analysis.codebook.layouts import unwrapped
from bushu.analysis.codebook.names import topic_name
from bushu.core.errors import BushuError
from bushu.core.languages import LANGUAGES
from bushu.core.translations import wording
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


def check_topic_name(given: str) -> str:
    """As a downloaded codebook reads back, or its upload would part it from its corrections."""
    return check_name(unwrapped(check_name(given)))


def shown_names(topic: str) -> list[str]:
    """A built-in topic has one in each language."""
    return [topic, *(wording(lang).render(topic_name(topic)) for lang in LANGUAGES)]
