"""From a path or stdin to lines of text: unpacked, decoded, and never held whole."""

import errno
import gzip
import io
import lzma
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from bushu.datasets.errors import BushuError
from bushu.datasets.files import StrPath
from bushu.datasets.messages import Listed, Message, Notify, Option
from bushu.datasets.tables import limits

_HEAD_BYTES = 256 * 1024
_TOO_NOISY_TO_RANK = 0.2
_ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "gb18030": "GB18030",
    "cp950": "Big5 (cp950)",
    "cp932": "Shift_JIS (cp932)",
    "euc_jp": "EUC-JP",
}


class Stream(io.RawIOBase):
    """Bytes whose `head` can be looked at before they are read, even from a pipe."""

    def __init__(self, source: str, file: Any, size: int = 0, packed: "Stream | None" = None):
        self.source, self._file, self._size, self._packed = source, file, size, packed
        self._position = 0
        with self._explaining_faults():
            head = file.read(_HEAD_BYTES)
            if not head.startswith((b"\x1f\x8b", b"\xfd7zXZ", b"PK")):
                # End on a whole character, for the sake of finding the encoding.
                head += file.readline(4 * limits.MAX_ROW_CHARACTERS)
                head += file.read(len(head) % 2 if head.startswith(b"\xff\xfe") else 0)
        self.head: bytes = head

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with self._explaining_faults():
            data = self.head[self._position : self._position + len(buffer)]
            data = data or self._file.read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        if self._packed and self._position > max(
            limits.HARMLESS_STREAM_BYTES, limits.MAX_PACKING_RATIO * self._packed._position
        ):
            raise BushuError(
                "{source} unpacks to over {ratio} times its size, which real tables do not. "
                "If you trust it, unpack it first.",
                source=self.source,
                ratio=limits.MAX_PACKING_RATIO,
            )
        return len(data)

    def share_read(self) -> float | None:
        if self._packed:
            return self._packed.share_read()
        return min(self._position / self._size, 1.0) if self._size else None

    @contextmanager
    def _explaining_faults(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
            raise BushuError(
                "{source} is damaged or cut off. Copy or download it again.", source=self.source
            ) from error
        except OSError as error:
            raise BushuError(
                "Cannot read {source}: {reason}.",
                source=self.source,
                reason=error.strerror or os.strerror(errno.EIO),
            ) from error


@contextmanager
def open_stream(path: StrPath) -> Iterator[Stream]:
    """Open a file, or stdin for "-". Packing is known by content, since a pipe has no suffix."""
    with ExitStack() as stack:
        if path == "-":
            stream = Stream("stdin", sys.stdin.buffer)
        else:
            try:
                file = stack.enter_context(Path(path).open("rb"))
            except (OSError, ValueError) as error:
                reason = getattr(error, "strerror", None) or os.strerror(errno.EINVAL)
                raise BushuError(
                    "Cannot read {source}: {reason}. Check the path.",
                    source=str(path),
                    reason=reason,
                ) from error
            stream = Stream(Path(path).name, file, os.fstat(file.fileno()).st_size)
        for signature, unpack in ((b"\x1f\x8b", gzip.open), (b"\xfd7zXZ", lzma.open)):
            if stream.head.startswith(signature):
                unpacked = stack.enter_context(unpack(io.BufferedReader(stream)))
                stream = Stream(stream.source, unpacked, packed=stream)
        yield stream


def read_lines(stream: Stream, encoding: str | None, notify: Notify) -> Iterator[str]:
    """Yield lines with their endings."""
    encoding = encoding or _find_encoding(stream)
    try:
        text = io.TextIOWrapper(io.BufferedReader(stream), encoding, newline="")
    except (LookupError, ValueError) as error:
        raise BushuError(
            "There is no encoding called {name!r}. Give {option} one such as {choices}.",
            name=encoding,
            source=stream.source,
            option=Option("encoding"),
            choices=Listed(_ENCODINGS),
        ) from error
    shown = _ENCODINGS.get(encoding, encoding)
    notify(Message("{source}: read as {encoding}.", source=stream.source, encoding=shown))
    number, last_filled = 1, 0
    try:
        while line := text.readline(limits.MAX_ROW_CHARACTERS + 1):
            if len(line) > limits.MAX_ROW_CHARACTERS:
                raise BushuError(
                    "{source}, line {line}: longer than the limit of {limit:,} characters. "
                    "Put each text on its own line.",
                    source=stream.source,
                    line=number,
                    limit=limits.MAX_ROW_CHARACTERS,
                )
            if not line.isspace():
                last_filled = number
            elif number - last_filled > limits.MAX_BLANK_LINES:
                raise BushuError(
                    "{source}: over {limit:,} blank lines follow line {line}. Remove them.",
                    source=stream.source,
                    limit=limits.MAX_BLANK_LINES,
                    line=last_filled,
                )
            yield line.removeprefix("\ufeff") if number == 1 else line
            number += 1
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            number += error.object[: error.start].count(b"\n")
        raise BushuError(
            "{source}, line {line}: its bytes are not {encoding}. "
            "Name the right encoding with {option}, or save the file again as UTF-8.",
            source=stream.source,
            line=number,
            encoding=shown,
            option=Option("encoding"),
            choices=Listed(_ENCODINGS),
        ) from error


def _find_encoding(stream: Stream) -> str:
    from charset_normalizer import from_bytes

    # ★ ratings and kaomoji pass for noise, so at the usual threshold no encoding would be found.
    matches = from_bytes(stream.head, cp_isolation=list(_ENCODINGS), threshold=1.0)
    # A few rare characters may score better as another encoding, but UTF-8 seldom fits by chance.
    match = next((match for match in matches if match.encoding == "utf_8"), matches.best())
    if match is None:
        raise BushuError(
            "{source} is not text in any of {choices}, or has a damaged character. "
            "Name its encoding with {option}, which shows the line at fault, "
            "or save it as UTF-8 CSV or .xlsx.",
            source=stream.source,
            option=Option("encoding"),
            choices=Listed(_ENCODINGS),
        )
    if match.encoding != "utf_8" and match.chaos >= _TOO_NOISY_TO_RANK and len(matches) > 1:
        raise BushuError(
            "{source} could be in any of {choices}. "
            "Name the right one with {option}, or save it as UTF-8 CSV or .xlsx.",
            source=stream.source,
            option=Option("encoding"),
            choices=Listed(each.encoding for each in matches),
        )
    return match.encoding
