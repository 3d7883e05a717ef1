"""The table of a web page, which many back offices export under the name .xls."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser

from bushu.core.errors import BushuError
from bushu.tables import limits
from bushu.tables.detect.headers import table_from_ragged_grid
from bushu.tables.table import ReadOptions, Row, Table

_STEP = 1 << 16


def read_web_page(source: str, pieces: Iterator[str], options: ReadOptions) -> Table:
    rows = (Row(*row) for row in enumerate(_Parser(source).parse(pieces), 1))
    return table_from_ragged_grid(source, rows, options)


class _Parser(HTMLParser):
    def __init__(self, source: str) -> None:
        super().__init__()
        self._source = source
        self._finished: list[list[str]] = []
        self._row: list[str] | None = None
        self._cell: list[str] | None = None
        self._rows_seen = self._cell_width = self._row_size = 0
        self._spanned: dict[int, int] = {}  # the last row of a tall cell, by its column
        self._is_closed = False

    def parse(self, pieces: Iterator[str]) -> Iterator[list[str]]:
        waiting: list[str] = []
        size = 0
        for piece in pieces:
            waiting.append(piece)
            size += len(piece)
            if size >= _STEP:  # each feed scans an unfinished tag or comment from its start
                yield from self._rows_in("".join(waiting))
                waiting, size = [], 0
        yield from self._rows_in("".join(waiting))
        if not self._is_closed or not self._rows_seen:
            raise self._refusal()

    def _rows_in(self, text: str) -> Iterator[list[str]]:
        for start in range(0, len(text), _STEP):
            try:
                self.feed(text[start : start + _STEP])
            except AssertionError as error:  # how the parser rejects a declaration
                raise self._refusal() from error
            self._row_size = 0 if self._finished else self._row_size + _STEP
            if self._row_size > limits.MAX_ROW_CHARACTERS:
                raise self._refusal()
            yield from self._finished
            self._finished = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "table" and self._rows_seen:
            raise self._refusal()
        if tag == "tr" or (tag in ("td", "th") and self._row is None):
            self._end_row()
            self._row, self._rows_seen = [], self._rows_seen + 1
        if tag in ("td", "th") and self._row is not None:
            self._end_cell()
            self._start_cell(self._row, dict(attrs))
        elif tag in ("br", "p", "div", "li") and self._cell is not None:
            self._cell.append("\n")

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th"):
            self._end_cell()
        elif tag in ("tr", "table"):
            self._end_row()
            self._is_closed = tag == "table"

    def handle_data(self, data: str) -> None:
        if self._cell is not None and self.cdata_elem not in ("script", "style"):
            self._cell.append(re.sub(r"[\t\r\n]", " ", data))

    def _start_cell(self, row: list[str], attributes: dict[str, str | None]) -> None:
        while self._spanned.get(len(row), 0) >= self._rows_seen:
            row.append("")
        spans = (re.match(r"[1-9]\d{0,6}", attributes.get(n) or "") for n in ("colspan", "rowspan"))
        width, height = (int(span[0]) if span else 1 for span in spans)
        if len(row) + width > limits.MAX_COLUMNS:
            raise self._refusal()
        if height > 1:
            columns = range(len(row), len(row) + width)
            self._spanned.update(dict.fromkeys(columns, self._rows_seen + height - 1))
        self._cell, self._cell_width = [], width

    def _end_cell(self) -> None:
        if self._cell is not None and self._row is not None:
            lines = re.sub(" +", " ", "".join(self._cell)).split("\n")
            self._row.append("\n".join(map(str.strip, lines)).strip())
            self._row += [""] * (self._cell_width - 1)
        self._cell = None

    def _end_row(self) -> None:
        self._end_cell()
        if self._row is not None:
            while self._row and not self._row[-1]:
                self._row.pop()
            self._finished.append(self._row)
        self._row = None

    def _refusal(self) -> BushuError:
        return BushuError(
            "{source} is a web page that does not hold exactly one whole table. "
            "Open it in a spreadsheet program, and save the table as .xlsx or CSV.",
            source=self._source,
        )
