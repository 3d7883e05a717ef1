"""Tables and texts that are already in memory."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from bushu.datasets.errors import BushuError
from bushu.datasets.tables.cells import as_text, join_surrogates
from bushu.datasets.tables.columns import find_text_columns
from bushu.datasets.tables.names import unused_names
from bushu.datasets.tables.table import (
    DEFAULT_OPTIONS,
    AddedCells,
    Annotate,
    ReadOptions,
    Row,
    Table,
    peek,
)

Frame = TypeVar("Frame")  # a DataFrame of pandas or of Polars


def is_frame(data: object) -> bool:
    return _is_frame_of("pandas", data) or _is_frame_of("polars", data)


def _is_frame_of(library: str, data: object) -> bool:
    # Importing either takes half a second, and whoever holds a DataFrame has done it already.
    return isinstance(data, getattr(sys.modules.get(library), "DataFrame", ()))


def table_from_frame(frame: Any, options: ReadOptions) -> Table:
    if frame.shape[1] == 0:
        raise BushuError("The DataFrame has no columns. Give one with a column of texts.")
    is_polars = _is_frame_of("polars", frame)
    records = frame.iter_rows() if is_polars else frame.itertuples(index=False, name=None)
    rows = (Row(*row) for row in enumerate(records, 1))
    table = Table("DataFrame", [as_text(name) for name in frame.columns], *peek(rows))
    table.text_columns = find_text_columns(table, options)
    return table


def as_texts(texts: Any, options: ReadOptions = DEFAULT_OPTIONS) -> list[str]:
    """The texts of a list, any other iterable, an array, a Series or a DataFrame."""
    if is_frame(texts):
        table = table_from_frame(texts, options)
        return [table.text(row) for row in table.rows]
    return as_strings(texts, "texts")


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
        values = values.iloc[:, 0] if _is_frame_of("pandas", values) else values[:, 0]
    elif len(shape) != 1:
        raise BushuError(
            "Expected {name} but got a table of shape {shape}. Give one column.",
            name=what,
            shape=shape,
        )
    return values.tolist() if hasattr(values, "tolist") else values


def extend_frame(
    frame: Frame,
    columns: Sequence[str],
    annotate: Annotate,
    options: ReadOptions = DEFAULT_OPTIONS,
) -> Frame:
    """A copy of `frame` with `columns` on the right, filled by `annotate` from each row's text."""
    if not is_frame(frame):
        raise BushuError(
            "Expected a DataFrame, not a {type}. Use `predict`.", type=type(frame).__name__
        )
    texts = as_texts(frame, options)
    added = annotate(texts) if texts else []
    return _with_columns(frame, columns, added)


def _with_columns(frame: Any, columns: Sequence[str], added: Sequence[AddedCells]) -> Any:
    names = unused_names(columns, map(as_text, frame.columns))
    new = {name: [cells[column] for cells in added] for column, name in enumerate(names)}
    if _is_frame_of("polars", frame):
        polars = sys.modules["polars"]
        series = [polars.Series(name, values, strict=False) for name, values in new.items()]
        return frame.hstack([s.cast(str) if s.dtype == polars.Null else s for s in series])
    extended = frame.copy()
    for name, values in new.items():
        extended[name] = values
    return extended


def _as_string(item: object, what: str) -> str:
    if isinstance(item, list | tuple | set | dict) or getattr(item, "shape", None):
        raise BushuError(
            "Expected {name} but one of them is a whole {type}. Give one string for each row.",
            name=what,
            type=type(item).__name__,
        )
    return as_text(item)
