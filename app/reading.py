"""Showing how the models read a character."""

from dataclasses import dataclass

from bushu.datasets.normalise import normalise
from bushu.datasets.radicals import is_han, printable
from bushu.training.job import RadicalFiles, check_settings


@dataclass(frozen=True)
class Reading:
    """`parts` is what the radical paper's model sees, and `components` what the default adds.

    A part that Unicode lacks shows as ◌. Both are empty for a Han character that the table lacks.
    """

    character: str
    parts: str
    components: str


def radicals(
    text: str, *, radicals: RadicalFiles = None, splitting: str = "leaves"
) -> list[Reading]:
    """How each character of a text is read, with the bundled table or with IDS files."""
    table = check_settings(radicals=radicals, splitting=splitting).radicals
    return [
        Reading(
            character,
            ""
            if is_han(character) and character not in table
            else printable(table.split(character, splitting)),
            printable(table.components(character)),
        )
        for character in normalise(text).replace(" ", "")
    ]
