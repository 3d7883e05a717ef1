"""A plain workbook made from rows of cells.

XlsxWriter takes several times as long, which on a wide table is longer than analysing it.
benchmarks/workbooks.py measures both.
"""

import datetime
import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

from bushu.core.errors import BushuError
from bushu.core.messages import Counted, Message, Notify
from bushu.core.values import as_text
from bushu.tables import limits
from bushu.tables.ooxml.markup import appended
from bushu.tables.ooxml.package import CONTENT_TYPES, Package
from bushu.tables.write.cell_xml import DECLARATION, cell_xml, within_cell
from bushu.tables.write.new_sheet import AddSheet
from bushu.tables.write.saving import PART_TYPE, PLAIN_STYLES, save_workbook

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/spreadsheetml/2006/main"
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_SHEET = "xl/worksheets/sheet1.xml"
_DATE_STYLE, _DATE_AND_TIME_STYLE = "1", "2"
_EPOCH = datetime.datetime(1899, 12, 30)


def write_new_workbook(
    file: IO[bytes], rows: Iterable[Sequence[Any]], add_sheet: AddSheet | None, notify: Notify
) -> None:
    save_workbook(file, _blank_workbook(), _SHEET, _sheet_xml(rows, notify), {}, add_sheet)


def _sheet_xml(rows: Iterable[Sequence[Any]], notify: Notify) -> Iterator[bytes]:
    yield f'{DECLARATION}<worksheet xmlns="{_MAIN}"><sheetData>'.encode()
    cut = size = 0
    for number, cells in enumerate(rows, 1):
        content = "".join(
            [
                (cell_xml if type(cell) is str else _typed_cell_xml)(number, column, cell)
                for column, cell in enumerate(cells, 1)
                if cell is not None and (type(cell) is not str or cell)
            ]
        )
        if 2 * len(content) > limits.EXCEL_CELL_CHARACTERS:
            cut += sum(within_cell(text) != text for text in map(as_text, cells))
        row = f'<row r="{number}">{content}</row>'.encode()
        size += len(row)
        if number > limits.EXCEL_ROWS or len(cells) > limits.MAX_COLUMNS or size > 2e9:
            raise BushuError(
                "Row {row:,} does not fit in an .xlsx sheet. Write a .csv instead.", row=number
            )
        yield row
    yield b"</sheetData></worksheet>"
    if cut:
        notify(
            Message(
                "Cut {cells} to Excel's limit of {limit:,} characters. A .csv keeps them whole.",
                cells=Counted(cut, "cell"),
                limit=limits.EXCEL_CELL_CHARACTERS,
            )
        )


def _typed_cell_xml(row: int, column: int, value: Any) -> str:
    if type(value) is datetime.date:
        value = datetime.datetime.combine(value, datetime.time())
    # Excel has no time zones, and miscounts the days of 1900.
    if isinstance(value, datetime.datetime) and value.tzinfo is None and value.year > 1900:
        days = (value - _EPOCH) / datetime.timedelta(days=1)
        return cell_xml(row, column, days, _DATE_AND_TIME_STYLE if days % 1 else _DATE_STYLE)
    return cell_xml(row, column, value)


def _blank_workbook() -> Package:
    dates = "".join(
        f'<xf numFmtId="{code}" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>'
        for code in (14, 22)
    )
    types = {"xl/workbook.xml": "sheet.main", _SHEET: "worksheet", "xl/styles.xml": "styles"}
    overrides = "".join(
        f'<Override PartName="/{part}" ContentType="{PART_TYPE.format(kind)}"/>'
        for part, kind in types.items()
    )
    styles = PLAIN_STYLES.format(namespace=_MAIN).encode()
    parts = {
        CONTENT_TYPES: (
            f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
            f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{overrides}'
            "</Types>"
        ),
        "_rels/.rels": _links(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": _links(
            worksheet="worksheets/sheet1.xml", styles="styles.xml"
        ),
        "xl/workbook.xml": (
            f'<workbook xmlns="{_MAIN}" xmlns:r="{_LINKS}">'
            '<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>'
        ),
        "xl/styles.xml": appended(styles, "cellXfs", dates, 3).decode(),
        _SHEET: "",
    }
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for part, xml in parts.items():
            archive.writestr(part, DECLARATION + xml)
    return Package("", file)


def _links(**targets: str) -> str:
    links = "".join(
        f'<Relationship Id="rId{number}" Type="{_LINKS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'
