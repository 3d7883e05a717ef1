"""A file that a browser sent: its name, which never reaches the disk, and what goes back."""

import re
from collections.abc import Mapping
from pathlib import Path

from bushu.core.messages import Message
from bushu.tables import format_suffix, formats

_KEPT_SUFFIXES = (".xlsx", ".xlsm", ".tsv", ".jsonl")
_SUFFIX_BY_SIGNATURE = {formats.OLE: ".xlsx", formats.PARQUET: ".parquet"}


class SentFile:
    """`head` is its first 8 bytes."""

    def __init__(self, filename: str, head: bytes) -> None:
        name = Path("".join(filter(str.isprintable, filename)).replace("\\", "/")).name
        given = format_suffix(name)
        self.name = name or "table"
        self.stem = (name[: name.lower().rfind(given)] if given else name)[:100] or "table"
        # Only the ending is kept, since it tells the format.
        self.name_on_disk = "upload" + (given if re.fullmatch(r"\.[a-z]{1,8}", given) else "")
        self.output_suffix = given if given in _KEPT_SUFFIXES else _suffix_by_content(head)


def with_fields(message: Message, replacements: Mapping[str, str]) -> Message:
    """The message, such as with the sender's names for the files in place of the server's."""
    fields = {
        name: with_fields(value, replacements) if isinstance(value, Message) else value
        for name, value in message.fields.items()
    }
    return Message(message.template, **{k: replacements.get(k, v) for k, v in fields.items()})


def _suffix_by_content(head: bytes) -> str:
    # Many an .xls is text, and has always come back as CSV.
    return next(
        (own for start, own in _SUFFIX_BY_SIGNATURE.items() if head.startswith(start)), ".csv"
    )
