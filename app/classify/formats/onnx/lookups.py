"""Look-ups that read a few entries of a table, and never all of it."""

import numpy as np
from numpy.typing import NDArray

from bushu.classify.formats.onnx.graph import Tensor

CODE_POINTS = 0x110000
_PAGE = 128


def by_code_point(table: NDArray, codes: Tensor) -> Tensor:
    """`table[codes]` for a table of all code points, stored as its distinct pages."""
    pages: dict[bytes, int] = {}
    paged = _narrowed(table).reshape(-1, _PAGE, *table.shape[1:])
    numbers = np.array([pages.setdefault(page.tobytes(), len(pages)) for page in paged])
    rows = np.frombuffer(b"".join(pages), paged.dtype).reshape(-1, *table.shape[1:])
    page = codes.graph.constant(_narrowed(numbers)).take(codes / _PAGE).ints()
    return codes.graph.constant(rows).take(page * _PAGE + codes % _PAGE).ints()


def find(keys: NDArray[np.uint32], wanted: Tensor) -> Tensor:
    """`i + 1` for the sorted `keys[i]`, or 0 for no key, by an unrolled binary search."""
    table = wanted.graph.constant(np.pad(keys, (1, 0)))
    place, size = wanted * 0, len(keys) + 1
    while half := size // 2:
        middle = place + half
        place = (table.take(middle).ints() > wanted).where(place, middle)
        size -= half
    return table.take(place).ints().equals(wanted).where(place, 0)


def rows_found(table: NDArray, ids: Tensor) -> Tensor:
    """The rows for what `find` gave, with zeros for no key."""
    padded = np.concatenate([np.zeros((1, *table.shape[1:]), table.dtype), table])
    return ids.graph.constant(padded).take(ids)


def _narrowed(table: NDArray) -> NDArray:
    return table.astype(np.min_scalar_type(int(table.max())))
