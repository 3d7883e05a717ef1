"""A codebook as the rows of a table, which `read_codebook` reads back as the same rules."""

import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bushu.analysis.codebook.layouts import Entry, entries_of_rows, entries_under, join_words
from bushu.analysis.codebook.names import built_in_named
from bushu.analysis.codebook.reading import checked_codebook
from bushu.analysis.codebook.topics import Codebook, Topic
from bushu.core.files import StrPath, atomic_write
from bushu.core.messages import Message, Notify, ignore
from bushu.core.values import has_content, without_invisible
from bushu.datasets.text.normalise import normalise
from bushu.tables import ReadOptions, as_text, write_rows
from bushu.tables.detect.names import name_key, unused_names
from bushu.tables.examples import is_path
from bushu.tables.frames import is_frame, table_from_frame
from bushu.tables.read.reading import open_table

HEADER = ("topic", "words", "except", "parent")
REMARKS = ("texts", "example", "suggested")
SUFFIXES = (".xlsx", ".csv", ".tsv")
# In Latin characters. Any other column is as wide as `topic`.
_WIDTHS = {"words": 50, "except": 24, "parent": 14, "texts": 8, "example": 44, "suggested": 60}


def codebook_rows(topics: Iterable[Topic]) -> list[list[str]]:
    """A parent that is only a sum has no row, and a taught topic belongs to its model."""
    return [
        [topic.name, join_words(topic.words), join_words(topic.exceptions), topic.parent or ""]
        for topic in topics
        if not topic.is_sum and topic.kind != "taught"
    ]


@dataclass
class CodebookTable:
    """A user's rows as they were typed, which gain more rows and the columns of `REMARKS`."""

    header: list[str] = field(default_factory=lambda: list(HEADER))
    rows: list[list[Any]] = field(default_factory=list)
    titles: list[list[Any]] = field(default_factory=list)

    def __post_init__(self) -> None:
        width = max(map(len, [self.header, *self.rows]))
        self.header = _padded(self.header, width, "")
        self.rows = [_padded(row, width, None) for row in self.rows]
        roles = self._roles()
        self._columns = {
            heading: own[0] if own else self._add_column(heading) for heading, own in roles.items()
        }
        keys = list(map(name_key, self.header))
        is_rerun = set(REMARKS) <= set(keys)
        for heading in REMARKS:
            self._columns[heading] = keys.index(heading) if is_rerun else self._add_column(heading)
        # Where no heading says "words", the column `example` would be read as words too.
        if self._columns["example"] in self._roles()["words"]:
            for column in roles["words"]:
                self.header[column] = unused_names(["words"], self.header)[0]

    @classmethod
    def of(cls, given: Any, codebook: Codebook) -> "CodebookTable":
        """`codebook` was read from `given`. What has no header gets the usual one."""
        if is_frame(given):
            table = table_from_frame(given, ReadOptions(text_column="1"))
            return cls(table.header, [list(map(_from_frame, row.cells)) for row in table.rows])
        if not is_path(given) or not Path(given).is_file():
            return cls(rows=list(codebook_rows(codebook)))
        options, notes = ReadOptions(text_column="1", no_header=True), list[Message]()
        with open_table(given, options, ignore) as (table, _):
            rows = [row for row in table.rows if has_content(row.cells)]
        entries = entries_of_rows("", rows, notes.append)
        for at in (
            at for note in notes for at, row in enumerate(rows) if row.number == note.fields["row"]
        ):
            cells = [list(row.cells) for row in rows]
            body = [row for row in cells[at:] if row != cells[at]]
            kept = cls(_texts(cells[at]), body, cells[:at])
            if [entry[1:] for entry in kept._entries()] == [entry[1:] for entry in entries]:
                return kept
        joined = (
            [e.name, join_words(e.words), join_words(e.exceptions), e.parent] for e in entries
        )
        return cls(rows=list(joined))

    def add(self, topics: Iterable[Topic]) -> None:
        for cells in codebook_rows(topics):
            self.rows.append([None] * len(self.header))
            for heading, cell in zip(HEADER, cells, strict=True):
                self.rows[-1][self._columns[heading]] = cell

    def codebook(self) -> Codebook:
        """What `analyze` will read from this table."""
        return checked_codebook("topics", self._entries()) if self.rows else Codebook()

    def set_remarks(self, remarks: Mapping[str, Sequence[Any]]) -> None:
        """By each topic's name. A topic that has several rows gets them on its first."""
        unwritten = {normalise(name): own for name, own in remarks.items()}
        for row, entry in zip(self.rows, self._entries(), strict=False):
            key = normalise(" ".join(without_invisible(entry.name).split()))
            own = unwritten.pop(key if key in unwritten else built_in_named(key) or "", None)
            for heading, cell in zip(REMARKS, own or [None] * len(REMARKS), strict=True):
                row[self._columns[heading]] = cell

    def write(self, output: StrPath | None, notify: Notify) -> None:
        """With no `output`, as CSV on stdout."""
        grid = [*(_padded(row, len(self.header), None) for row in self.titles), self.header]
        grid += self.rows
        if output is not None and Path(output).suffix.lower() == ".xlsx":
            with atomic_write(output) as draft:
                draft.write_bytes(self._workbook(grid))
        else:
            write_rows(output, list(map(as_text, grid[0])), grid[1:], 0, notify)

    def _workbook(self, grid: list[list[Any]]) -> bytes:
        import xlsxwriter

        content, top = io.BytesIO(), len(self.titles)
        options = {"in_memory": True, "default_date_format": "yyyy-mm-dd", "remove_timezone": True}
        # A text stays a text, whatever it starts with.
        plain = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
        with xlsxwriter.Workbook(content, options | plain) as book:
            sheet, bold = book.add_worksheet("codebook"), book.add_format({"bold": True})
            wrapped = book.add_format({"text_wrap": True, "valign": "top"})
            widths = {self._columns[heading]: width for heading, width in _WIDTHS.items()}
            for column in range(len(self.header)):
                sheet.set_column(column, column, widths.get(column, 22), wrapped)
            for number, row in enumerate(grid):
                for column, cell in enumerate(row):
                    write = sheet.write_string if isinstance(cell, str) and cell else sheet.write
                    write(number, column, cell, bold if number == top else None)
            sheet.freeze_panes(top + 1, 0)
        return content.getvalue()

    def _entries(self, *more: list[Any]) -> list[Entry]:
        return list(
            entries_under(self.header, list(enumerate(map(_texts, [*self.rows, *more]), 2)))
        )

    def _roles(self) -> dict[str, list[int]]:
        """The columns that the reader takes for each of `HEADER`.

        It is given one more row, of the columns' numbers. It takes no layout from numbers.
        """
        if not self.rows:
            return {heading: [at] for at, heading in enumerate(HEADER)}
        _, name, words, exceptions, parent = self._entries(list(range(len(self.header))))[-1]
        found = [[name], words, exceptions, [parent] if parent else []]
        return {role: list(map(int, own)) for role, own in zip(HEADER, found, strict=True)}

    def _add_column(self, heading: str) -> int:
        self.header += unused_names([heading], self.header)
        for row in self.rows:
            row.append(None)
        return len(self.header) - 1


def _padded(cells: Sequence[Any], width: int, blank: Any) -> list[Any]:
    return [*cells, *[blank] * (width - len(cells))]


def _texts(cells: Iterable[Any]) -> list[str]:
    return [as_text(cell).strip() for cell in cells]


def _from_frame(cell: Any) -> Any:
    """A DataFrame's cell may hold a list of words, and has NaN for a blank."""
    if isinstance(cell, Iterable) and not isinstance(cell, str | bytes):
        return "、".join(map(as_text, cell))
    return cell if as_text(cell) else None
