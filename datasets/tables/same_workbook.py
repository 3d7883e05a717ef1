"""Giving a workbook back with new columns.

Cells are spliced into the XML of one sheet and every other part is copied, so what no library
understands (charts, pivot tables, saved values of formulas) survives too.
"""

import posixpath
import re
import zipfile
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import IO

from bushu.datasets.errors import BushuError
from bushu.datasets.messages import Counted, Listed, Message, Notify
from bushu.datasets.tables import limits
from bushu.datasets.tables.new_workbook import cells_xml, column_letters, xml_text
from bushu.datasets.tables.sheet import Sheet
from bushu.datasets.tables.table import AddedCells, Table
from bushu.datasets.tables.workbooks import explaining_damage
from bushu.datasets.tables.writing import Results

_HAS_VALUE = re.compile(rb"<(?:\w+:)?(?:f\b|(?:v|t)\b[^>]*>[^<])")
_UNCOMPUTED = re.compile(rb"(?s)(?!.*<(?:\w+:)?v\b[^>]*>[^<]).*<(?:\w+:)?f\b")
_RANGE = rb"""\bref=["']([A-Z]+)(\d+):([A-Z]+)(\d+)["']"""


class SheetXml:
    """The XML of a table's sheet. `width` is its last column in use."""

    def __init__(self, table: Table, sheet: Sheet, notify: Notify):
        self._sheet, self._header_row, self._source = sheet, table.header_row, table.source
        with explaining_damage(table.source):
            self._xml = sheet.archive.read(sheet.part)
            data = re.search(rb"<(\w+:|)sheetData\b[^>]*>", self._xml)
            if data is None:
                raise ValueError("the sheet is not UTF-8")
            self._prefix = data[1].decode()
            self._start, self._end = data.end(), self._xml.rindex(b"</%bsheetData" % data[1])
            self._row_pattern, self._cell_pattern = _element("row"), _element("c")
            self.width, uncomputed = self._survey(table)
        if uncomputed:
            notify(
                Message(
                    "{source}: the text of {rows} is a formula with no saved value, and counts "
                    "as empty. Open and save the workbook to compute it.",
                    source=table.source,
                    rows=Counted(uncomputed, "row"),
                )
            )

    def write(
        self, file: IO[bytes], columns: Sequence[str], results: Results, notify: Notify
    ) -> None:
        if self.width + len(columns) > limits.MAX_COLUMNS:
            raise BushuError("The sheet has no room for more columns. Write a .csv instead.")
        source = self._sheet.archive
        excel_tables = self._excel_table_parts()
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as target:
            for name in dict.fromkeys(source.namelist()):
                if name == self._sheet.part:
                    with target.open(name, "w") as part:
                        part.writelines(self._extended(columns, results, notify))
                    continue
                with explaining_damage(self._source):
                    content = source.read(name)
                if name in excel_tables:
                    content = self._extended_excel_table(content, columns, notify)
                target.writestr(name, content)
        if any(name.startswith("_xmlsignatures/") for name in source.namelist()):
            notify(Message("The workbook's digital signature does not hold for the copy."))
        if self._header_row is None:
            notify(
                Message(
                    "The sheet has no header, so the new columns have none: {columns}.",
                    columns=Listed(columns),
                )
            )

    def _survey(self, table: Table) -> tuple[int, int]:
        width, uncomputed = len(table.header), 0
        for _, row in self._rows():
            for column, cell in self._cells(row):
                if column > width and _HAS_VALUE.search(cell[0]):
                    width = column
                if column - 1 in table.text_columns and _UNCOMPUTED.match(cell[0]):
                    uncomputed += _attribute(cell[2], "t") != b"str"
        # A merged range would hide the new cells that fall inside it.
        for merged in re.finditer(rb"mergeCell\s[^>]*?" + _RANGE, self._xml[self._end :]):
            if int(merged[4]) >= (self._header_row or 1):
                width = max(width, _column_number(merged[3]))
        return width, uncomputed

    def _rows(self) -> Iterator[tuple[int, re.Match[bytes]]]:
        number = 0
        for row in self._row_pattern.finditer(self._xml, self._start, self._end):
            number = int(float(_attribute(row[2], "r") or number + 1))
            yield number, row

    def _cells(self, row: re.Match[bytes]) -> Iterator[tuple[int, re.Match[bytes]]]:
        column = 0
        for cell in self._cell_pattern.finditer(row[3] or b""):
            column = _column_number(_attribute(cell[2], "r")) or column + 1
            yield column, cell

    def _extended(
        self, columns: Sequence[str], results: Results, notify: Notify
    ) -> Iterator[bytes]:
        yield self._widened_head(len(columns))
        header = [(self._header_row, columns)] if self._header_row else []
        additions = chain(header, ((row.number, added) for row, added in results if added))
        pending = next(additions, None)
        for number, row in self._rows():
            while pending and pending[0] < number:  # a blank row is absent from the XML
                yield self._row_xml(pending[0], b"", self._new_cells(*pending))
                pending = next(additions, None)
            if pending and pending[0] == number:
                yield self._extended_row(number, row, pending[1])
                pending = next(additions, None)
            else:
                yield row[0]
        if pending:
            raise BushuError("The sheet's rows are out of order. Open it and save it again.")
        tail = self._widened_filters(self._xml[self._end :], len(columns))
        if tail == self._xml[self._end :] and re.search(rb"autoFilter\s[^>]*?" + _RANGE, tail):
            notify(
                Message(
                    "The new columns are outside the sheet's filter: sorting it will not move them."
                )
            )
        yield tail

    def _extended_row(self, number: int, row: re.Match[bytes], added: AddedCells) -> bytes:
        cells = list(self._cells(row))
        left = [cell for column, cell in cells if column <= self.width]
        right = [cell[0] for column, cell in cells if column > self.width + len(added)]
        style = _attribute(left[-1][2], "s") if left and number == self._header_row else b""
        new = self._new_cells(number, added, style.decode())
        content = b"".join([*(cell[0] for cell in left), new, *right])
        return self._row_xml(number, _without(row[2], "r|spans"), content)

    def _new_cells(self, number: int, added: AddedCells, style: str = "") -> bytes:
        return cells_xml(number, added, self.width + 1, self._prefix, style).encode()

    def _row_xml(self, number: int, attributes: bytes, content: bytes) -> bytes:
        tag = f"{self._prefix}row".encode()
        return b'<%b r="%d"%b>%b</%b>' % (tag, number, attributes, content, tag)

    def _widened_head(self, added: int) -> bytes:
        """State the new size, and show the new columns even where spare ones were hidden."""
        first, last = self.width + 1, self.width + added

        def size(match: re.Match[bytes]) -> bytes:
            end = column_letters(max(last, _column_number(match[3]))).encode()
            return b'dimension ref="%b%b:%b%b"' % (match[1], match[2], end, match[4])

        def shown(match: re.Match[bytes]) -> bytes:
            low, high = (int(_attribute(match[2], name) or 0) for name in ("min", "max"))
            if high < first or low > last:
                return match[0]
            kept = _without(match[2], "min|max")
            spans = [
                (low, first - 1, kept),
                (max(low, first), min(high, last), _without(kept, "hidden|width") + b' width="12"'),
                (last + 1, high, kept),
            ]
            template = b'<%b min="%d" max="%d"%b/>'
            return b"".join(template % (match[1], *span) for span in spans if span[0] <= span[1])

        head = re.sub(rb"dimension\s+" + _RANGE, size, self._xml[: self._start])
        return _element("col").sub(shown, head)

    def _widened_filters(self, xml: bytes, added: int) -> bytes:
        """Sorting a filter or an Excel table that left the new cells out would mix up the rows."""

        def widened(match: re.Match[bytes]) -> bytes:
            if int(match[3]) != self._header_row or _column_number(match[4]) != self.width:
                return match[0]
            end = column_letters(self.width + added).encode()
            return b'%bref="%b%b:%b%b"' % (match[1], match[2], match[3], end, match[5])

        return re.sub(rb"(<(?:\w+:)?(?:autoFilter|table)\s[^>]*?)" + _RANGE, widened, xml)

    def _excel_table_parts(self) -> set[str]:
        folder, name = posixpath.split(self._sheet.part)
        links = f"{folder}/_rels/{name}.rels"
        if links not in self._sheet.archive.namelist():
            return set()
        with explaining_damage(self._source):
            targets = [
                _attribute(link[2], "Target").decode()
                for link in _element("Relationship").finditer(self._sheet.archive.read(links))
                if _attribute(link[2], "Type").endswith(b"/table")
            ]
        return {posixpath.normpath(posixpath.join("/", folder, t))[1:] for t in targets}

    def _extended_excel_table(self, xml: bytes, columns: Sequence[str], notify: Notify) -> bytes:
        widened = self._widened_filters(xml, len(columns))
        listing = _element("tableColumns").search(widened)
        if widened == xml or b"tableType=" in xml or not listing or not listing[3]:
            notify(
                Message(
                    "The new columns are outside an Excel table: sorting it will not move them."
                )
            )
            return xml
        ids = [int(number) for number in re.findall(rb"""\sid=["'](\d+)""", listing[3])]
        tag = listing[1].decode()
        new = "".join(
            f'<{tag[:-1]} id="{number}" name="{xml_text(name)}"/>'
            for number, name in enumerate(columns, max(ids, default=0) + 1)
        )
        start = f'<{tag} count="{len(ids) + len(columns)}">'.encode()
        return widened.replace(listing[0], start + listing[3] + f"{new}</{tag}>".encode())


def _element(name: str) -> re.Pattern[bytes]:
    """Match an element that never nests. Groups: its tag, its attributes, its content."""
    return re.compile(rb"(?s)<((?:\w+:)?%b)(\s[^>]*?|)(?:/>|>(.*?)</\1\s*>)" % name.encode())


def _attribute(attributes: bytes, name: str) -> bytes:
    match = re.search(rb"""\s%b\s*=\s*["']([^"']*)""" % name.encode(), attributes)
    return match[1] if match else b""


def _without(attributes: bytes, names: str) -> bytes:
    return re.sub(rb"""\s(?:%b)\s*=\s*["'][^"']*["']""" % names.encode(), b"", attributes)


def _column_number(reference: bytes) -> int:
    number = 0
    for letter in reference.rstrip(b"0123456789").upper():
        number = 26 * number + letter - ord("A") + 1
    return number
