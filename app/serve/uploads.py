"""One uploaded table, from the sender's file to the labelled one that goes back."""

import re
import shutil
import tempfile
import threading
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

from fastapi.responses import FileResponse
from starlette.background import BackgroundTask
from threadpoolctl import threadpool_limits

from bushu.classifier import Classifier
from bushu.datasets.messages import Message, Wording
from bushu.datasets.tables import format_suffix, formats
from bushu.progress import Event

_KEPT_SUFFIXES = (".xlsx", ".xlsm", ".tsv", ".jsonl")
_SUFFIX_BY_SIGNATURE = {formats.OLE: ".xlsx", formats.PARQUET: ".parquet"}
# Proxies and clients refuse a long header.
_MOST_NOTES, _LONGEST_NOTE = 10, 300


class Upload:
    def __init__(self, file: IO[bytes], filename: str, output_format: str | None) -> None:
        name = Path("".join(filter(str.isprintable, filename)).replace("\\", "/")).name
        given = format_suffix(name)
        stem = name[: name.lower().rfind(given)] if given else name
        suffix = f".{output_format}" if output_format else _output_suffix(file, given)
        self._file, self._folder = file, tempfile.TemporaryDirectory()
        # The sender's name never reaches the disk: only its ending, which tells the format.
        ending = given if re.fullmatch(r"\.[a-z]{1,8}", given) else ""
        self._source = Path(self._folder.name, f"upload{ending}")
        self._output = Path(self._folder.name, f"labelled{suffix}")
        self._download = f"{stem[:100] or 'table'}-labelled{suffix}"
        self._names = {"source": name or "table", "output": self._download, "path": self._download}
        self._notes: list[Message] = []

    def label(self, classifier: Classifier, cancel: threading.Event, **options: Any) -> None:
        with self._source.open("wb") as copy:
            shutil.copyfileobj(self._file, copy)
        # The matrices are small, and on a busy machine BLAS's threads only spin.
        with threadpool_limits(1, "blas"):
            classifier.label_file(
                self._source, self._output, verbose=False, on_event=self._note, cancel=cancel,
                **options,
            )  # fmt: skip

    def as_sent(self, message: Message) -> Message:
        """The message, with the sender's names for the files in place of the server's."""
        fields = {
            name: self.as_sent(value) if isinstance(value, Message) else value
            for name, value in message.fields.items()
        }
        return Message(message.template, **{k: self._names.get(k, v) for k, v in fields.items()})

    def response(self, words: Wording) -> FileResponse:
        *others, summary = self._notes
        notes = map(words.render, [*others[: _MOST_NOTES - 1], summary])
        lines = "\n".join(" ".join(note.splitlines())[:_LONGEST_NOTE] for note in notes)
        return FileResponse(
            self._output,
            headers={"Bushu-Notes": quote(lines, errors="replace")},
            media_type="application/octet-stream",
            filename=self._download,
            background=BackgroundTask(self.discard),
        )

    def discard(self) -> None:
        self._folder.cleanup()

    def _note(self, event: Event) -> None:
        if event.kind == "note":
            self._notes.append(self.as_sent(event.message))


def _output_suffix(file: IO[bytes], given: str) -> str:
    if given in _KEPT_SUFFIXES:
        return given
    # By content, since many an .xls is text and has always come back as CSV.
    head = file.read(8)
    file.seek(0)
    return next(
        (own for start, own in _SUFFIX_BY_SIGNATURE.items() if head.startswith(start)), ".csv"
    )
