"""One uploaded table, from the sender's file to the labelled one that goes back."""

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
from bushu.core.messages import Message, Wording
from bushu.core.progress import Event
from bushu.report.web.sent_file import SentFile, with_fields

# Proxies and clients refuse a long header.
_MOST_NOTES, _LONGEST_NOTE = 10, 300


class Upload:
    def __init__(self, file: IO[bytes], filename: str, output_format: str | None) -> None:
        sent = SentFile(filename, file.read(8))
        suffix = f".{output_format}" if output_format else sent.output_suffix
        self._file, self._folder = file, tempfile.TemporaryDirectory()
        self._source = Path(self._folder.name, sent.name_on_disk)
        self._output = Path(self._folder.name, f"labelled{suffix}")
        self._download = f"{sent.stem}-labelled{suffix}"
        self._names = {"source": sent.name, "output": self._download, "path": self._download}
        self._notes: list[Message] = []

    def label(self, classifier: Classifier, cancel: threading.Event, **options: Any) -> None:
        self._notes.clear()
        self._file.seek(0)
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
        return with_fields(message, self._names)

    def response(self, words: Wording) -> FileResponse:
        *others, summary = [note for note in self._notes if "is_warning" not in note.fields]
        headers = notes_header([*others[: _MOST_NOTES - 1], summary], words)
        for warning in (note for note in self._notes if "is_warning" in note.fields):
            headers["Bushu-Warning"] = quote(words.render(warning))
        return FileResponse(
            self._output,
            headers=headers,
            media_type="application/octet-stream",
            filename=self._download,
            background=BackgroundTask(self.discard),
        )

    def discard(self) -> None:
        self._folder.cleanup()

    def _note(self, event: Event) -> None:
        if event.kind == "note":
            self._notes.append(self.as_sent(event.message))


def notes_header(notes: list[Message], words: Wording) -> dict[str, str]:
    lines = (" ".join(words.render(note).splitlines()) for note in notes[:_MOST_NOTES])
    joined = "\n".join(line[:_LONGEST_NOTE] for line in lines)
    return {"Bushu-Notes": quote(joined, errors="replace")}
