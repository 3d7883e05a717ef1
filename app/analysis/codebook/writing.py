"""A codebook as the rows of a table, which `read_codebook` reads back as the same rules."""

from bushu.analysis.codebook.topics import Codebook

HEADER = ("topic", "words", "except", "parent")


def codebook_rows(codebook: Codebook) -> list[list[str]]:
    """A parent that is only a sum has no row, and a taught topic belongs to its model."""
    return [
        [topic.name, "、".join(topic.words), "、".join(topic.exceptions), topic.parent or ""]
        for topic in codebook
        if not topic.is_sum and topic.kind != "taught"
    ]
