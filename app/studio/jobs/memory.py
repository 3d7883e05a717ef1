"""Keeping the studio's three processes small."""

import ctypes
import sys


def release_freed_memory() -> None:
    """glibc keeps tens of megabytes after a large step, in each of the studio's processes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def hide_pandas() -> None:
    """scikit-learn imports it if it can, for 60 MB, and a worker has no use for it."""
    sys.meta_path.insert(0, _WithoutPandas())


class _WithoutPandas:
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("The studio's workers do without pandas.", name=name)
