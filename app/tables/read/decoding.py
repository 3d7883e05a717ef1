"""From bytes to lines of text."""

import io
from collections.abc import Iterator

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


def decode(stream: Stream, encoding: str | None, notify: Notify) -> Iterator[str]:
    """Yield lines with their endings. One that is longer than a row may be comes in pieces."""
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
    number = 1
    try:
        while piece := text.readline(limits.MAX_ROW_CHARACTERS + 1):
            yield piece.removeprefix("\ufeff") if number == 1 else piece
            number += 1
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            number += error.object[: error.start].count(b"\n")
        raise BushuError(
            "{source}, line {line}: its bytes are not {encoding}. "
            "Name the right encoding with {option}, or save the file again as UTF-8.",
            line=number,
            encoding=shown,
            **offer,
        ) from error


def whole_lines(source: str, pieces: Iterator[str]) -> Iterator[str]:
    last_filled = 0
    for number, line in enumerate(pieces, 1):
        if len(line) > limits.MAX_ROW_CHARACTERS:
            raise BushuError(
                "{source}, line {line}: longer than the limit of {limit:,} characters. "
                "Put each text on its own line.",
                source=source,
                line=number,
                limit=limits.MAX_ROW_CHARACTERS,
            )
        if not line.isspace():
            last_filled = number
        elif number - last_filled > limits.MAX_BLANK_LINES:
            raise BushuError(
                "{source}: over {limit:,} blank lines follow line {line}. Remove them.",
                source=source,
                limit=limits.MAX_BLANK_LINES,
                line=last_filled,
            )
        yield line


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
