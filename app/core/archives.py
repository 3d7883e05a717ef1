"""Zip archives of plain arrays, which `numpy.load` can read."""

import io
import shutil
import zipfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from bushu.core.parallel import usable_cores


def zip_arrays(arrays: Mapping[str, NDArray], compression: int = zipfile.ZIP_LZMA) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            member = io.BytesIO()
            np.save(member, array, allow_pickle=False)
            # A ZipInfo's fixed date makes the same arrays give the same bytes.
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), member.getvalue(), compression)
    return file.getvalue()


def unzip_arrays(archive: zipfile.ZipFile, only: Sequence[str] = ()) -> dict[str, NDArray]:
    def unzip(name: str) -> tuple[str, NDArray]:
        member = io.BytesIO()
        with archive.open(name) as file:
            # Small reads keep a member that understates its size from filling memory.
            shutil.copyfileobj(file, member, 16_384)
        member.seek(0)
        return name.removesuffix(".npy"), np.load(member, allow_pickle=False)

    # Unpacking is most of the time that opening a model takes, and needs no GIL.
    with ThreadPoolExecutor(threads := usable_cores()) as pool:
        names = [f"{name}.npy" for name in only] or archive.namelist()
        return dict(pool.map(unzip, names) if threads > 1 else map(unzip, names))


def to_gaps(keys: NDArray[np.uint32]) -> NDArray[np.uint8]:
    """Sorted hashes as their differences. Like bytes side by side compress best."""
    gaps = np.diff(keys, prepend=np.uint32(0)).astype("<u4")
    return gaps.view(np.uint8).reshape(-1, 4).T.copy()


def from_gaps(gaps: NDArray[np.uint8]) -> NDArray[np.uint32]:
    return np.cumsum(gaps.T.copy().view("<u4"), dtype=np.uint32)
