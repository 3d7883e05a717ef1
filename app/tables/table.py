"""What every reader produces, whatever the format."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, compress, count, islice
from operator import attrgetter, itemgetter
from statistics import median_low
from typing import Any, NamedTuple

from bushu.core.messages import Listed
from bushu.core.values import as_text, join_surrogates
from bushu.tables.replies import REPLY_CUE, without_reply
from bushu.tables.sheet import Sheet

Columns = str | Sequence[str] | None
AddedCells = Sequence[str | float | None]
Annotate = Callable[[list[str]], Sequence[AddedCells]]


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for what is otherwise found from the file. Columns go by name or by number."""

    text_column: Columns = None
    label_column: Columns = None
    sheet: str | None = None
    encoding: str | None = None
    no_header: bool = False
    # Unless `text_column` is given, read every column that the customer wrote, and not just one.
    joins_texts: bool = False

    def asked_names(self) -> list[str]:
        """Every column that is asked for, as text or as label."""
        return [*as_list(self.text_column), *as_list(self.label_column)]


DEFAULT_OPTIONS = ReadOptions()


def as_list(columns: Columns) -> list[str]:
    if columns is None:
        return []
    return [str(name) for name in (columns if isinstance(columns, list | tuple) else [columns])]


class Row(NamedTuple):
    number: int
    cells: Sequence[Any]
    json_line: str | None = None  # kept, so that JSON comes back as it was spelled
    is_record: bool = True  # not so a row of totals, or a repeat of the header

    def value(self, column: int) -> Any:
        """The cell as it was read: a workbook's date is a datetime, and a blank may be None."""
        return self.cells[column] if column < len(self.cells) else None

    def text(self, column: int) -> str:
        cell = self.cells[column] if column < len(self.cells) else ""
        return cell if type(cell) is str else as_text(cell)

    def size(self) -> int:
        """Roughly the characters that holding this row costs."""
        if self.json_line:
            return len(self.json_line)
        return 8 * len(self.cells) + sum(
            [len(cell) for cell in self.cells if isinstance(cell, str)]
        )


# A row with no added cells is passed through: a blank line, or one that is no record.
Results = Iterable[tuple[Row, AddedCells]]


@dataclass
class Table:
    """A header, and rows that can be read once. `sample` repeats the first of them."""

    source: str
    header: list[str]
    sample: list[Row]
    rows: Iterator[Row]
    header_row: int | None = None  # None: the names are not a row of the file
    titles: list[Row] = field(default_factory=list)
    text_columns: list[int] = field(default_factory=list)
    sheet: Sheet | None = None
    text_separator: str = "\n"
    header_cells: list[str] | None = None  # the header's last row, where it has two
    parquet: Any = None  # the ParquetFile, to copy its columns from
    # The workbook's sheets that have this header and some rows, this one among them.
    alike_sheets: list[str] = field(default_factory=list)
    # The questions that a survey tool gives in a second row, under headings such as `Q2`.
    wordings: dict[int, str] = field(default_factory=dict)
    reads_replies: bool = False  # the text is a column of the shop's replies, so they stay

    def text(self, row: Row) -> str:
        """The text columns' cells, without any reply of the seller's."""
        if not row.is_record:
            return ""
        if len(self.text_columns) == 1:
            cell = row.text(self.text_columns[0])
            return join_surrogates(cell if self.reads_replies else without_reply(cell))
        cells = map(str if self.reads_replies else without_reply, map(row.text, self.text_columns))
        return join_surrogates(self.text_separator.join(filter(str.strip, cells)))

    def texts(self, rows: list[Row]) -> list[str]:
        """`text` of each record. Nearly all are one plain cell, and those take no call of it."""
        try:
            (column,) = self.text_columns
            cells = list(map(itemgetter(column), map(attrgetter("cells"), rows)))
            "".join(cells).encode("utf-16")
        except (IndexError, TypeError, ValueError):  # a short row, a number, or a surrogate
            return list(map(self.text, rows))
        for at in compress(count(), map(REPLY_CUE.search, cells)):
            cells[at] = self.text(rows[at])
        return cells

    def wording(self, column: int) -> str:
        """A column's heading, or the question that it stands for."""
        return self.wordings.get(column) or self.header[column]

    def widen(self, width: int) -> None:
        self.header += [""] * (width - len(self.header))

    def values(self, column: int) -> list[str]:
        """The sampled cells of a column that are not blank."""
        return [value for row in self.sample if (value := row.text(column).strip())]

    def choices(self, columns: Iterable[int]) -> Listed:
        """What picks each column in an option: its name, or its number if that is not unique."""
        counts = Counter(self.header)

        def choice(column: int) -> str:
            if self.header[column].strip() and counts[self.header[column]] == 1:
                return self.header[column]
            number = str(column + 1)
            while number in counts:  # a column's name comes before another's number
                number = "0" + number
            return number

        return Listed(map(choice, columns))

    def samples(self, columns: Iterable[int]) -> Listed:
        """A typical cell of each column, cut short."""
        return Listed(_typical(self.values(column))[:200] for column in columns)


def _typical(values: list[str]) -> str:
    """The first that is no shorter than most, so that a stray "-" does not stand for a column."""
    length = median_low(map(len, set(values))) if values else 0
    return next((value for value in values if len(value) >= length), "")


def extent(row: Row) -> int:
    """The number of cells up to the last that is not blank."""
    return next((n for n in range(len(row.cells), 0, -1) if row.text(n - 1).strip()), 0)


def peek(rows: Iterator[Row]) -> tuple[list[Row], Iterator[Row]]:
    """The first rows, and all the rows again."""
    sample = next(batches(rows, 1_000), [])
    return sample, chain(sample, rows)


def batches(rows: Iterable[Row], most_rows: int, most_size: int = 4_000_000) -> Iterator[list[Row]]:
    """Rows are taken and measured several at a time, so a batch may run a little over its size."""
    rows, size, step = iter(rows), 0, 1
    batch: list[Row] = []
    while some := list(islice(rows, min(step, most_rows - len(batch)))):
        batch += some
        size += (added := _total_size(some))
        if len(batch) >= most_rows or size >= most_size:
            yield batch
            batch, size = [], 0
        step = max(1, min(2 * step, 100, (most_size - size) * len(some) // (added + 1)))
    if batch:
        yield batch


def _total_size(rows: list[Row]) -> int:
    cells = list(chain.from_iterable(map(attrgetter("cells"), rows)))
    if not rows[0].json_line:
        with suppress(TypeError):  # a cell that is no text
            return 8 * len(cells) + len("".join(cells))
    return sum(map(Row.size, rows))
