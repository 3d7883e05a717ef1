"""Showing how the models read a character."""

from dataclasses import dataclass

from bushu.datasets.text.normalise import normalise
from bushu.datasets.text.radicals import (
    RadicalFiles,
    check_splitting,
    is_han,
    load_table,
    printable,
)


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
    """How each character of a text is read.

    Args:
        text: Any text.
        radicals: CHISE or BabelStone files, or a folder of them, in place of the bundled table.
        splitting: `leaves` or `fit`.

    Example:
        >>> bushu.radicals("森")
        [Reading(character='森', parts='木木木', components='木')]
    """
    table, splitting = load_table(radicals), check_splitting(splitting)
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
