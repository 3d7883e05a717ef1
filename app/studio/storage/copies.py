"""A file that was sent, as a path for the readers of tables."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from bushu.core.errors import BushuError
from bushu.report.web.sent_file import SentFile, with_fields


@contextmanager
def on_disk(content: IO[bytes] | sqlite3.Blob, file_name: str) -> Iterator[tuple[Path, SentFile]]:
    """A temporary copy. An error about it goes by the sender's name."""
    content.seek(0)
    sent = SentFile(file_name, content.read(8))
    content.seek(0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, sent.name_on_disk)
        with path.open("wb") as copy:
            shutil.copyfileobj(content, copy)
        try:
            yield path, sent
        except BushuError as error:
            message = with_fields(error.message, {"source": sent.name})
            raise type(error)(message.template, **message.fields) from error
