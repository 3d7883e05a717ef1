"""A cell, or any Python value, as text."""

import datetime
import json
import re
from typing import Any

_SURROGATE_PAIR = re.compile("[\ud800-\udbff][\udc00-\udfff]")


def as_text(value: Any) -> str:
    """Spell a value as text. A missing one (None, NaN, NaT, pd.NA) is the empty string."""
    if isinstance(value, str):
        return str(value)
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
    return _SURROGATE_PAIR.sub(
        lambda pair: pair[0].encode("utf-16", "surrogatepass").decode("utf-16"), text
    )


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
