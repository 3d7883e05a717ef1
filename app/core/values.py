"""Cells, and any Python values, as text."""

import datetime
import json
import re
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from bushu.core.errors import BushuError

# Marks of direction and zero-width spaces. Joiners stay, since emoji and some scripts need them.
_INVISIBLE = re.compile("[\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")


def has_content(cells: Iterable[Any]) -> bool:
    """Not blank, and not the fence that a list has around it when it is copied from a chat."""
    return re.fullmatch(r"\s*(?:```\w*\s*)?", "".join(map(as_text, cells))) is None


def as_text(value: Any) -> str:
    """Spell a value as text. A missing one (None, NaN, NaT, pd.NA) is the empty string."""
    if isinstance(value, str):
        return str(value)
    if type(value) is float or type(value) is int:
        return str(value) if value == value else ""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    if value is None or _is_missing(value):
        return ""
    if isinstance(value, datetime.datetime):
        # Spreadsheets store a date as its midnight.
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def join_surrogates(text: str) -> str:
    """Make one character of each pair of UTF-16 halves. A lone half stays."""
    try:
        text.encode("utf-16")  # Far quicker than a search, and it fails only if there is a half.
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    return text


def as_plain(value: Any) -> Any:
    """A NumPy number as the Python one, and anything else as it is."""
    return value.item() if hasattr(value, "item") else value


def _is_missing(value: Any) -> bool:
    try:
        return bool(value != value)
    except TypeError:  # pd.NA is neither true nor false
        return True
    except ValueError:  # an array
        return False


def is_frame_of(library: str, data: object) -> bool:
    # Importing either takes half a second, and whoever holds a DataFrame has done it already.
    return isinstance(data, getattr(sys.modules.get(library), "DataFrame", ()))


def as_strings(values: Any, what: str) -> list[str]:
    """`what` is the name of the caller's argument, such as "texts"."""
    if isinstance(values, str | bytes):
        raise BushuError(
            "Expected several {name} but got one string. Wrap it in a list: [text].", name=what
        )
    if isinstance(values, Mapping) or not isinstance(values, Iterable):
        raise BushuError(
            "Expected {name} but got {type}. Give a list of them.",
            name=what,
            type=type(values).__name__,
        )
    strings = [
        item if type(item) is str else _as_string(item, what) for item in _items(values, what)
    ]
    try:
        # Far quicker than looking for surrogates in each.
        for start in range(0, len(strings), 1000):
            "".join(strings[start : start + 1000]).encode("utf-16-le")
    except UnicodeEncodeError:
        return list(map(join_surrogates, strings))
    return strings


def _items(values: Any, what: str) -> Iterable[object]:
    shape = getattr(values, "shape", [0])
    if len(shape) == 2 and shape[1] == 1:
        values = values.iloc[:, 0] if is_frame_of("pandas", values) else values[:, 0]
    elif len(shape) != 1:
        raise BushuError(
            "Expected {name} but got a table of shape {shape}. Give one column.",
            name=what,
            shape=shape,
        )
    return values.tolist() if hasattr(values, "tolist") else values


def _as_string(item: object, what: str) -> str:
    if isinstance(item, list | tuple | set | dict) or getattr(item, "shape", None):
        raise BushuError(
            "Expected {name} but one of them is a whole {type}. Give one string for each row.",
            name=what,
            type=type(item).__name__,
        )
    return as_text(item)


def without_invisible(name: str) -> str:
    """Names that look alike must be one name, and must not reorder the text around them."""
    return _INVISIBLE.sub("", name)
