"""From a path or stdin to bytes: unpacked, and held whole only for a format that needs it."""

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
from typing import IO, Any

from bushu.core.errors import BushuError
from bushu.core.files import StrPath
from bushu.tables import limits

# More than the 200,000 that chardet looks at, so that it knows when a text goes on.
_HEAD_BYTES = 256 * 1024


class Stream(io.RawIOBase):
    """Bytes whose `head` can be looked at before they are read, even from a pipe."""

    def __init__(self, source: str, file: Any, size: int = 0, packed: "Stream | None" = None):
        self.source, self._file, self._size, self._packed = source, file, size, packed
        self._position = 0
        with self._explaining_faults():
            self.head: bytes = file.read(_HEAD_BYTES)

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

    def as_file(self) -> IO[bytes]:
        """For a format that is read out of order."""
        if self._size:
            self._file.seek(0)
            self._size = 0  # the position no longer tells what share is read
            return self._file
        return self.load()

    def load(self) -> io.BytesIO:
        content = io.BytesIO()
        while chunk := self.read(1 << 20):
            content.write(chunk)
            if content.tell() > limits.MAX_WORKBOOK_BYTES:
                raise BushuError(
                    "{source} is larger than the limit of {megabytes} MB. Save the table as CSV.",
                    source=self.source,
                    megabytes=limits.MAX_WORKBOOK_BYTES // 10**6,
                )
        content.seek(0)
        return content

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
