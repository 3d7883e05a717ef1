"""The XML of a sheet as bytes, cut into rows and cells without being parsed."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from openpyxl.utils import column_index_from_string

from bushu.tables.ooxml.markup import attribute, element
from bushu.tables.ooxml.references import region_of
from bushu.tables.sheet import Region, Survey

_HAS_VALUE = re.compile(rb"<(?:\w+:)?(?:f\b|(?:v|t)\b[^>]*>[^<])")
_UNCOMPUTED = re.compile(rb"(?s)(?!.*<(?:\w+:)?v\b[^>]*>[^<]).*<(?:\w+:)?f\b")
_USUAL_CELL = re.compile(rb'[^ ]+ r="([A-Z]{1,3})\d')


class RowXml(NamedTuple):
    number: int
    attributes: bytes
    content: bytes


class SheetXml:
    """`head` ends where the rows begin, and `tail` begins where they end."""

    def __init__(self, xml: bytes) -> None:
        data = re.search(rb"<(\w+:|)sheetData\b[^>]*>", xml)
        if data is None:
            raise ValueError("the sheet is not UTF-8")
        self.prefix: bytes = data[1]
        self._xml, self._end = xml, xml.rindex(b"</%bsheetData" % self.prefix)
        self.head, self.tail = xml[: data.end()], xml[self._end :]

    def rows(self) -> Iterator[RowXml]:
        start = re.compile(rb"<(?:\w+:)?row(\s[^>]*|/?)>")
        end = re.compile(rb"</%brow\s*>" % self.prefix)
        number, position = 0, len(self.head)
        while opening := start.search(self._xml, position, self._end):
            attributes, content, position = opening[1].removesuffix(b"/"), b"", opening.end()
            if attributes == opening[1]:
                closing = end.search(self._xml, position, self._end)
                if closing is None:
                    raise ValueError("a row is not closed")
                content, position = self._xml[position : closing.start()], closing.end()
            number = int(float(attribute(attributes, "r") or number + 1))
            yield RowXml(number, attributes, content)

    def row_bounds(self) -> tuple[int, int]:
        """At least and at most so many rows hold a value. It is far quicker than `rows`."""

        def count(ending: bytes) -> int:
            return self._xml.count(ending.replace(b"</", b"</" + self.prefix))

        filled = count(b"</v></c></row>") - count(b"></v></c></row>") + count(b"</is></c></row>")
        return filled, count(b"</row")

    def cells(self, row: RowXml) -> Iterator[tuple[int, re.Match[bytes]]]:
        column = 0
        for cell in element("c").finditer(row.content):
            letters = attribute(cell[2], "r").strip(b"$0123456789")
            column = column_index_from_string(letters.decode()) if letters else column + 1
            yield column, cell

    def ends_within(self, row: RowXml, width: int) -> bool:
        """A quick test that spares most rows a walk through `cells`. False may mean unknown."""
        last = _USUAL_CELL.match(row.content, row.content.rfind(b"<%bc" % self.prefix))
        return last is not None and column_index_from_string(last[1].decode()) <= width

    def survey(self, width: int, text_columns: Collection[int]) -> Survey:
        last_row = uncomputed = 0
        formula = b"<%bf" % self.prefix
        for row in self.rows():
            last_row = row.number
            if formula in row.content or not self.ends_within(row, width):
                for column, cell in self.cells(row):
                    if column > width and _HAS_VALUE.search(cell[0]):
                        width = column
                    if column - 1 in text_columns and _UNCOMPUTED.match(cell[0]):
                        uncomputed += attribute(cell[2], "t") != b"str"
        return Survey(last_row, width, uncomputed)

    def merged_regions(self) -> list[Region]:
        merged = element("mergeCell").finditer(self.tail)
        return list(filter(None, (region_of(attribute(m[2], "ref").decode()) for m in merged)))
