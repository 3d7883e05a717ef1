"""Files are written whole or not at all, and their paths are checked before slow work."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bushu.datasets.errors import BushuError

StrPath = str | os.PathLike[str]


def check_output(output: StrPath, inputs: Iterable[object] = ()) -> Path:
    """Refuse a path that cannot be written, or that names one of the paths among `inputs`."""
    path = Path(output)
    try:
        if path.is_dir():
            raise BushuError(f"Cannot write {path}: it is a folder. Name a file.")
        if not path.parent.is_dir():
            raise BushuError(f"Cannot write {path}: there is no folder {path.parent}.")
        if path.exists() and not path.is_file():
            raise BushuError(f"Cannot write {path}: it is not an ordinary file.")
        if path.exists() and not os.access(path, os.W_OK):
            raise BushuError(f"Cannot write {path}: it is read-only.")
        if any(_same_file(path, source) for source in inputs):
            raise BushuError(f"Cannot write {path}: this command also uses it. Choose a new name.")
        probe = _draft_beside(path.resolve())
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise _cannot_write(path, error) from error
    return path


@contextmanager
def written_whole(output: StrPath) -> Iterator[Path]:
    """Yield a draft with the same suffix, which replaces `output` only if the block succeeds."""
    path = check_output(output).resolve()
    draft = _draft_beside(path)
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise _cannot_write(Path(output), error) from error
    finally:
        draft.unlink(missing_ok=True)


def _same_file(path: Path, source: object) -> bool:
    if not isinstance(source, str | os.PathLike):
        return False
    other = Path(source)
    if path.exists() and other.exists():
        return path.samefile(other)
    return path.resolve() == other.resolve()


def _draft_beside(path: Path) -> Path:
    return path.with_name(f".bushu-{secrets.token_hex(6)}{path.suffix}")


def _cannot_write(path: Path, error: OSError) -> BushuError:
    return BushuError(f"Cannot write {path}: {error.strerror or error}. Nothing was replaced.")
