"""Keeping the studio's processes small."""

import ctypes
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def keep_heap_small() -> None:
    """glibc would give each thread a heap, and put large arrays in it, whose gaps stay resident."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)
    _call_glibc("mallopt", _M_MMAP_THRESHOLD, 4_000_000)
    _call_glibc("mallopt", _M_TRIM_THRESHOLD, 16_000_000)


def release_freed_memory() -> None:
    """glibc keeps tens of megabytes after a large step."""
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
