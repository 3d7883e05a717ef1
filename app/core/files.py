"""Files are written whole or not at all, and their paths are checked before slow work."""

import os
import secrets
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from bushu.core.errors import BushuError

StrPath = str | os.PathLike[str]

HTML_SUFFIXES = (".html", ".htm")


def check_output(output: StrPath, inputs: Iterable[object] = ()) -> Path:
    """Refuse a path that cannot be written, or that names one of the paths among `inputs`."""
    path = Path(output)
    try:
        if path.is_dir():
            raise BushuError("Cannot write {path}: it is a folder. Name a file.", path=path)
        if not path.parent.is_dir():
            raise BushuError(
                "Cannot write {path}: there is no folder {folder}.", path=path, folder=path.parent
            )
        if any(_same_file(path, source) for source in inputs):
            raise BushuError(
                "Cannot write {path}: this command also uses it. Choose a new name.", path=path
            )
        if path.exists():
            _check_replaceable(path)
        probe = _draft_beside(path.resolve())
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise _cannot_write(path, error) from error
    return path


def check_suffix(output: StrPath, suffixes: Sequence[str]) -> str:
    """The one of `suffixes`, such as ".html", that chooses the format. Any other is refused."""
    suffix = Path(output).suffix.lower()
    if suffix not in suffixes:
        raise BushuError(
            "Cannot write {path}: its ending chooses the format, and must be one of {suffixes}.",
            path=Path(output),
            suffixes=", ".join(suffixes),
        )
    return suffix


@contextmanager
def atomic_write(output: StrPath) -> Iterator[Path]:
    """Yield an empty draft, which replaces `output` only if the block succeeds."""
    path = check_output(output).resolve()
    draft = _draft_beside(path)
    try:
        # From its first byte, nobody may read the draft who could not read the file it replaces.
        mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else None
        draft.touch(0o666 if mode is None else mode & 0o600 | 0o600, exist_ok=False)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if mode is not None:
            draft.chmod(mode)
        draft.replace(path)
    except OSError as error:
        raise _cannot_write(Path(output), error) from error
    finally:
        draft.unlink(missing_ok=True)


def _check_replaceable(path: Path) -> None:
    if not path.is_file():
        raise BushuError("Cannot write {path}: it is not an ordinary file.", path=path)
    if not os.access(path, os.W_OK):
        raise BushuError("Cannot write {path}: it is read-only.", path=path)
    try:
        # Windows refuses this while Excel holds the file, as it would refuse to replace it.
        path.open("rb+").close()
    except PermissionError as error:
        raise BushuError(
            "Cannot write {path}: another program has it open. Close it there, or choose a new "
            "name.",
            path=path,
        ) from error


def _same_file(path: Path, source: object) -> bool:
    if not isinstance(source, str | os.PathLike):
        return False
    other = Path(source)
    if path.exists() and other.exists():
        return path.samefile(other)
    return path.resolve() == other.resolve()


def _draft_beside(path: Path) -> Path:
    """With a suffix of its own, so that what a kill leaves matches no `*.csv`."""
    return path.with_name(f".bushu-{secrets.token_hex(6)}.part")


def _cannot_write(path: Path, error: OSError) -> BushuError:
    """It speaks of this file alone, since a command may have written another already."""
    return BushuError(
        "Cannot write {path}: {reason}. That file was not changed.",
        path=path,
        reason=error.strerror or error,
    )
