"""The values in an .xlsx workbook, streamed row by row. A formula gives its saved value.

openpyxl's reader is several times slower and rejects a workbook over its styles. calamine's blanks
error values, rounds long integers, and holds the whole rectangle up to the farthest cell.
"""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property, partial
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel, from_ISO8601
from openpyxl.utils.escape import unescape

from bushu.core.errors import BushuError
from bushu.core.messages import Message, Notify
from bushu.core.values import join_surrogates
from bushu.tables import limits
from bushu.tables.ooxml.package import Package, explaining_damage
from bushu.tables.ooxml.references import region_of
from bushu.tables.ooxml.sheet_xml import SheetXml
from bushu.tables.sheet import Region, Sheet, Survey

# Chinese and Japanese Excel have more built-in date formats, such as 2024年3月1日.
_BUILT_IN_FORMATS = BUILTIN_FORMATS | dict.fromkeys([*range(27, 37), *range(50, 59)], "yyyy")


class XlsxSheet(Sheet):
    is_xlsx = True

    def __init__(self, package: Package, part: str, entry: Element, values: "_Values") -> None:
        self.package, self.part, self._values = package, part, values
        self.name = _unescaped(entry.get("name", ""))
        self.is_visible = entry.get("state", "visible") == "visible"

    @cached_property
    def xml(self) -> SheetXml:
        with explaining_damage(self.package.source):
            return SheetXml(self.package.read(self.part))

    def filled_rows(self) -> Iterator[tuple[int, list[Any]]]:
        source, number = self.package.source, 0
        with explaining_damage(source):
            for row in self.package.children(self.part, "*/{*}sheetData"):
                previous, number = number, int(float(row.get("r") or number + 1))
                if not previous < number <= limits.EXCEL_ROWS:
                    raise BushuError(
                        "{source}: row {row:,} is out of order, or past the end of a sheet. "
                        "Open the workbook and save it again.",
                        source=source,
                        row=number,
                    )
                if cells := self._values.of_row(row):
                    yield number, cells

    def merged_regions(self) -> list[Region]:
        with explaining_damage(self.package.source):
            return self.xml.merged_regions()

    def survey(self, known_width: int, text_columns: Collection[int]) -> Survey:
        with explaining_damage(self.package.source):
            return self.xml.survey(known_width, text_columns)

    def tables_with_totals(self) -> list[Region]:
        tables = map(self.package.xml, self.package.all_linked(self.part, "table"))
        regions = [region_of(t.get("ref", "")) for t in tables if t.get("totalsRowCount") == "1"]
        return list(filter(None, regions))


def xlsx_sheets(package: Package, notify: Notify) -> list[Sheet]:
    with explaining_damage(package.source):
        book = package.xml(package.workbook)
        values = _Values(_shared_strings(package), _date_styles(package, book, notify))
        links = {link.id: link for link in package.links(package.workbook)}
        sheets: list[Sheet] = []
        for entry in book.iterfind("{*}sheets/{*}sheet"):
            link = links[next(value for key, value in entry.items() if key.endswith("}id"))]
            if link.type.endswith("/worksheet"):
                sheets.append(XlsxSheet(package, link.part, entry, values))
        return sheets


class _Values:
    def __init__(self, strings: list[str], dates: dict[str, Callable[[float], Any]]) -> None:
        self._strings, self._dates = strings, dates

    def of_row(self, row: Element) -> list[Any]:
        namespace = row.tag.removesuffix("row")
        value_tag = namespace + "v"
        cells: list[Any] = []
        column = 0
        for cell in row:
            letters = cell.get("r", "").strip("$0123456789")
            column = column_index_from_string(letters) if letters else column + 1
            kind, text = cell.get("t"), cell.findtext(value_tag)
            if kind == "inlineStr" and (string := cell.find(namespace + "is")) is not None:
                value: Any = _string(string)
            elif not text:
                continue
            elif kind == "s":
                value = self._strings[int(text)]
            else:
                value = self._value(kind, text, cell.get("s", "0"))
            if value == "":
                continue
            if column == len(cells) + 1:
                cells.append(value)
            else:
                cells += [None] * (column - len(cells))
                cells[column - 1] = value
        return cells

    def _value(self, kind: str | None, text: str, style: str) -> Any:
        if kind == "b":
            return text in ("1", "true")
        try:
            if kind == "d":
                return from_ISO8601(text)
            if kind not in (None, "n"):
                return _unescaped(text)
            number = int(text) if text.lstrip("-").isdecimal() else float(text)
        except ValueError:
            return text
        if style in self._dates and number >= 0:
            try:
                return self._dates[style](number)
            except (OverflowError, ValueError):  # such as a phone number in a date's format
                return number
        return number


def _shared_strings(package: Package) -> list[str]:
    part = package.linked(package.workbook, "sharedStrings") or "xl/sharedStrings.xml"
    return list(map(_string, package.children(part, "*"))) if part in package else []


def _string(item: Element) -> str:
    """Plain text and formatted runs, without the phonetic guide (furigana)."""
    text = ""
    for child in item:
        if child.tag.endswith("}t"):
            text += child.text or ""
        elif child.tag.endswith("}r"):
            text += child.findtext("{*}t", "")
    return _unescaped(text)


def _unescaped(text: str) -> str:
    return join_surrogates(unescape(text)) if "_x" in text else text


def _date_styles(
    package: Package, book: Element, notify: Notify
) -> dict[str, Callable[[float], Any]]:
    """A date is a number in a date's format. Nothing else is taken from the styles."""
    part = package.linked(package.workbook, "styles") or "xl/styles.xml"
    if part not in package:
        return {}
    try:
        styles = fromstring(package.read(part))
    except ParseError:
        notify(
            Message(
                "{source}: its formatting is damaged, so any dates are read as numbers.",
                source=package.source,
            )
        )
        return {}
    is_1904 = any(e.get("date1904") in ("1", "true") for e in book.iterfind("{*}workbookPr"))
    codes = {str(number): code for number, code in _BUILT_IN_FORMATS.items()}
    for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
        codes[custom.get("numFmtId", "")] = custom.get("formatCode", "")
    epoch = MAC_EPOCH if is_1904 else WINDOWS_EPOCH
    return {
        str(index): partial(from_excel, epoch=epoch, timedelta=is_timedelta_format(code))
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if is_date_format(code := codes.get(style.get("numFmtId", ""), ""))
    }
