"""Growing a workbook's ranges over the new columns.

Sorting a filter or an Excel table that left the new cells out would part labels from their rows.
"""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass

from bushu.core.messages import Message, Notify
from bushu.tables.ooxml.markup import appended, attribute, element, escaped, without
from bushu.tables.ooxml.references import region_of, with_last_column
from bushu.tables.sheet import Region

_RANGED = re.compile(
    rb"""(<(?:\w+:)?(autoFilter|sortState|table|dimension)(?=\s)[^>]*?\sref\s*=\s*["'])([^"']*)"""
)
_NAMED_RANGE = re.compile(r"('(?:[^']|'')+'|[^\s,=!']+)!([$\w:]+)")
_WIDENED_NAMES = (b"_filterdatabase", b"print_area", b".wvu.filterdata", b".wvu.printarea")


@dataclass(frozen=True)
class Widening:
    """`columns` are added to the right of column `width`. Columns count from 1."""

    columns: Sequence[str]
    width: int
    header_row: int | None
    text_column: int

    @property
    def last(self) -> int:
        return self.width + len(self.columns)

    def head(self, xml: bytes) -> bytes:
        """State the new size, and show the new columns even where spare ones were hidden."""
        first, last = self.width + 1, self.last

        def size(match: re.Match[bytes]) -> bytes:
            region = region_of(match[3].decode())
            if b":" not in match[3] or region is None or region.right >= last:
                return match[0]
            return match[1] + with_last_column(match[3].decode(), last).encode()

        def shown(match: re.Match[bytes]) -> bytes:
            low, high = (int(attribute(match[2], name) or 0) for name in ("min", "max"))
            if high < first or low > last:
                return match[0]
            kept = without(match[2], "min|max")
            spans = [
                (low, first - 1, kept),
                (max(low, first), min(high, last), without(kept, "hidden|width") + b' width="12"'),
                (last + 1, high, kept),
            ]
            template = b'<%b min="%d" max="%d"%b/>'
            return b"".join(template % (match[1], *span) for span in spans if span[0] <= span[1])

        return element("col").sub(shown, _RANGED.sub(size, xml))

    def tail(self, xml: bytes, notify: Notify) -> bytes:
        """What follows a sheet's rows: its filter, and how it was last sorted."""
        xml = self._widened_ranges(xml)
        filters = [match[3] for match in _RANGED.finditer(xml) if match[2] == b"autoFilter"]
        if any(map(self._parts_labels_from_texts, filters)):
            notify(
                Message(
                    "The new columns are outside the sheet's filter: sorting it will not move them."
                )
            )
        return xml

    def excel_table(self, xml: bytes, notify: Notify) -> bytes:
        reference = next((m[3] for m in _RANGED.finditer(xml) if m[2] == b"table"), b"")
        region = region_of(reference.decode())
        if region is None or not self._holds_texts(region):
            return xml
        # A table names each of its columns as its header does. A query's table is Excel's own.
        if (region.top, region.right) != (self.header_row, self.width) or b"tableType=" in xml:
            notify(
                Message(
                    "The new columns are outside an Excel table: sorting it will not move them."
                )
            )
            return xml
        ids = [int(attribute(column[2], "id")) for column in element("tableColumn").finditer(xml)]
        added = "".join(
            f'<tableColumn id="{number}" name="{escaped(name)}"/>'
            for number, name in enumerate(self.columns, max(ids) + 1)
        )
        count = len(ids) + len(self.columns)
        return appended(self._widened_ranges(xml), "tableColumns", added, count)

    def defined_names(self, xml: bytes, sheet: str) -> bytes:
        """The workbook keeps each sheet's print area, and its filter's range once more."""

        def in_formula(match: re.Match[str]) -> str:
            if re.sub("^'|'$", "", match[1]).replace("''", "'").casefold() != sheet.casefold():
                return match[0]
            return f"{match[1]}!{self._widened(match[2])}"

        def in_name(match: re.Match[bytes]) -> bytes:
            if not attribute(match[2], "name").lower().endswith(_WIDENED_NAMES):
                return match[0]
            old = html.unescape((match[3] or b"").decode())
            if (new := _NAMED_RANGE.sub(in_formula, old)) == old:
                return match[0]
            content = html.escape(new, quote=False).encode()
            return b"<%b%b>%b</%b>" % (match[1], match[2], content, match[1])

        return element("definedName").sub(in_name, xml)

    def _widened_ranges(self, xml: bytes) -> bytes:
        return _RANGED.sub(lambda match: match[1] + self._widened(match[3].decode()).encode(), xml)

    def _widened(self, reference: str) -> str:
        # One that stops short of the table's edge would take in cells that it was not meant to.
        region = region_of(reference)
        if region and self._holds_texts(region) and self.width <= region.right < self.last:
            return with_last_column(reference, self.last)
        return reference

    def _parts_labels_from_texts(self, reference: bytes) -> bool:
        region = region_of(reference.decode())
        return region is not None and self._holds_texts(region) and region.right < self.last

    def _holds_texts(self, region: Region) -> bool:
        is_below = region.bottom >= (self.header_row or 1)
        return is_below and region.left <= self.text_column <= region.right
