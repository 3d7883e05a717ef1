"""Tables and texts that are already in memory."""

import sys
from collections.abc import Sequence
from itertools import chain, islice
from typing import Any, TypeVar

from bushu.core.errors import BushuError
from bushu.core.values import as_strings, as_text, is_frame_of
from bushu.tables.detect.columns import find_text_columns
from bushu.tables.detect.names import unused_names
from bushu.tables.detect.survey_headers import label_rows, wordings
from bushu.tables.table import (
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
    return is_frame_of("pandas", data) or is_frame_of("polars", data)


def table_from_frame(frame: Any, options: ReadOptions) -> Table:
    if frame.shape[1] == 0:
        raise BushuError("The DataFrame has no columns. Give one with a column of texts.")
    is_polars = is_frame_of("polars", frame)
    records = frame.iter_rows() if is_polars else frame.itertuples(index=False, name=None)
    rows = (Row(*row) for row in enumerate(records, 1))
    table = Table("DataFrame", [as_text(name) for name in frame.columns], *peek(rows))
    header = Row(0, table.header)
    if labels := label_rows(header, table.sample):
        # Every row of a frame gets new cells, so these stand in it as rows with no text.
        blanks = (Row(row.number, [""] * len(row.cells)) for row in labels)
        table.rows = chain(blanks, islice(table.rows, len(labels), None))
        table.sample, table.wordings = table.sample[len(labels) :], wordings(header, labels)
    table.text_columns = find_text_columns(table, options)
    return table


def as_texts(texts: Any, options: ReadOptions = DEFAULT_OPTIONS) -> list[str]:
    """The texts of a list, any other iterable, an array, a Series or a DataFrame."""
    if is_frame(texts):
        table = table_from_frame(texts, options)
        return [table.text(row) for row in table.rows]
    return as_strings(texts, "texts")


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
    if is_frame_of("polars", frame):
        polars = sys.modules["polars"]
        series = [polars.Series(name, values, strict=False) for name, values in new.items()]
        return frame.hstack([s.cast(str) if s.dtype == polars.Null else s for s in series])
    extended = frame.copy()
    for name, values in new.items():
        extended[name] = values
    return extended
