"""From bytes to lines of text."""

import io
from collections.abc import Iterable, Iterator
from functools import partial

from bushu.core.errors import BushuError
from bushu.core.messages import Listed, Message, Notify, Option
from bushu.tables import limits
from bushu.tables.formats import is_binary, not_a_table
from bushu.tables.read.streams import Stream

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16",
    "utf-16-be": "UTF-16",
    "gb18030": "GB18030",
    "big5hkscs": "Big5",
    "cp932": "Shift_JIS (cp932)",
    "euc_jis_2004": "EUC-JP",
}
_BLOCK_CHARACTERS = 16_000

# Some lines, with their endings. Checking them together takes far less time than one by one.
Block = list[str]


def decode(stream: Stream, encoding: str | None, notify: Notify) -> Iterator[Block]:
    """A line that is longer than a row may be comes in pieces."""
    encoding = encoding or _find_encoding(stream)
    offer = {"source": stream.source, "option": Option("encoding"), "choices": Listed(_ENCODINGS)}
    try:
        text = io.TextIOWrapper(io.BufferedReader(stream), encoding, newline="")
    except (LookupError, ValueError) as error:
        raise BushuError(
            "There is no encoding called {name!r}. Give {option} one such as {choices}.",
            name=encoding,
            **offer,
        ) from error
    shown = _ENCODINGS.get(encoding, encoding)
    notify(Message("{source}: read as {encoding}.", source=stream.source, encoding=shown))
    read_line = partial(text.readline, limits.MAX_ROW_CHARACTERS + 1)
    number, size, block = 1, 0, []
    try:
        if first := read_line().removeprefix("\ufeff"):
            block.append(first)
        for piece in iter(read_line, ""):
            if size > _BLOCK_CHARACTERS:
                yield block
                number, size, block = number + len(block), 0, []
            block.append(piece)
            size += len(piece)
    except UnicodeError as error:
        number += len(block)
        if isinstance(error, UnicodeDecodeError):
            number += error.object[: error.start].count(b"\n")
        raise BushuError(
            "{source}, line {line}: its bytes are not {encoding}. "
            "Name the right encoding with {option}, or save the file again as UTF-8.",
            line=number,
            encoding=shown,
            **offer,
        ) from error
    if block:
        yield block


def whole_lines(source: str, blocks: Iterable[Block]) -> Iterator[Block]:
    before = last_filled = 0
    for block in blocks:
        if (longest := max(map(len, block))) > limits.MAX_ROW_CHARACTERS:
            raise BushuError(
                "{source}, line {line}: longer than the limit of {limit:,} characters. "
                "Put each text on its own line.",
                source=source,
                line=before + list(map(len, block)).index(longest) + 1,
                limit=limits.MAX_ROW_CHARACTERS,
            )
        filled = (before + n for n in range(len(block), 0, -1) if not block[n - 1].isspace())
        last_filled = next(filled, last_filled)
        before += len(block)
        if before - last_filled > limits.MAX_BLANK_LINES:
            raise BushuError(
                "{source}: over {limit:,} blank lines follow line {line}. Remove them.",
                source=source,
                limit=limits.MAX_BLANK_LINES,
                line=last_filled,
            )
        yield block


def _find_encoding(stream: Stream) -> str:
    import chardet

    encoding = chardet.detect(
        stream.head, include_encodings=_ENCODINGS, compat_names=False, no_match_encoding=None
    )["encoding"]
    if is_binary(stream.head) and "utf-16" not in str(encoding):
        raise not_a_table(stream.source, Message("a binary file"))
    if encoding is None:
        raise BushuError(
            "{source} is not text in any of {choices}, or has a damaged character. "
            "Name its encoding with {option}, which shows the line at fault, "
            "or save it as UTF-8 CSV or .xlsx.",
            source=stream.source,
            option=Option("encoding"),
            choices=Listed(_ENCODINGS),
        )
    return encoding
