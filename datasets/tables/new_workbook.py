"""Writing .xlsx cells, and a plain workbook of them.

openpyxl would refuse control characters, lose carriage returns and take "=…" for a formula.
"""

import re
import zipfile
from collections.abc import Iterable, Sequence
from typing import IO, Any

from bushu.datasets.errors import BushuError
from bushu.datasets.messages import Counted, Message, Notify
from bushu.datasets.tables import limits
from bushu.datasets.tables.cells import as_plain, as_text

_UNWRITABLE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})"
)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;"})
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/spreadsheetml/2006/main"
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_LINK = (
    f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    f'<Relationship Id="rId1" Type="{_LINKS}/{{}}" Target="{{}}"/></Relationships>'
)
_FIXED_PARTS = {
    "[Content_Types].xml": (
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{_TYPE}package.relationships+xml"/>'
        '<Override PartName="/xl/workbook.xml" '
        f'ContentType="{_TYPE}officedocument.spreadsheetml.sheet.main+xml"/>'
        '<Override PartName="/xl/worksheets/sheet1.xml" '
        f'ContentType="{_TYPE}officedocument.spreadsheetml.worksheet+xml"/></Types>'
    ),
    "_rels/.rels": _LINK.format("officeDocument", "xl/workbook.xml"),
    "xl/_rels/workbook.xml.rels": _LINK.format("worksheet", "worksheets/sheet1.xml"),
    "xl/workbook.xml": (
        f'<workbook xmlns="{_MAIN}" xmlns:r="{_LINKS}">'
        '<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>'
    ),
}


def write_new_workbook(file: IO[bytes], rows: Iterable[Sequence[Any]], notify: Notify) -> None:
    cut = 0
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in _FIXED_PARTS.items():
            archive.writestr(name, _DECLARATION + xml)
        with archive.open("xl/worksheets/sheet1.xml", "w") as sheet:
            sheet.write(f'{_DECLARATION}<worksheet xmlns="{_MAIN}"><sheetData>'.encode())
            size = 0
            for number, cells in enumerate(rows, 1):
                cut += sum(len(as_text(cell)) > limits.EXCEL_CELL_CHARACTERS for cell in cells)
                size += sheet.write(f'<row r="{number}">{cells_xml(number, cells)}</row>'.encode())
                if number > limits.EXCEL_ROWS or len(cells) > limits.MAX_COLUMNS or size > 2e9:
                    raise BushuError(
                        "Row {row:,} does not fit in an .xlsx sheet. Write a .csv instead.",
                        row=number,
                    )
            sheet.write(b"</sheetData></worksheet>")
    if cut:
        notify(
            Message(
                "Cut {cells} to Excel's limit of {limit:,} characters. A .csv keeps them whole.",
                cells=Counted(cut, "cell"),
                limit=limits.EXCEL_CELL_CHARACTERS,
            )
        )


def cells_xml(
    row: int, values: Sequence[Any], first_column: int = 1, prefix: str = "", style: str = ""
) -> str:
    """Cells of one row. Text is stored as a string, so none of it becomes a formula."""
    cells = []
    for column, value in enumerate(values, first_column):
        value = as_plain(value)
        start = f'<{prefix}c r="{column_letters(column)}{row}"' + (f' s="{style}"' if style else "")
        if isinstance(value, bool):
            cells.append(f'{start} t="b"><{prefix}v>{value:d}</{prefix}v></{prefix}c>')
        # Excel keeps 15 digits, and would round a longer order number.
        elif isinstance(value, int | float) and abs(value) < 1e15:
            cells.append(f"{start}><{prefix}v>{value}</{prefix}v></{prefix}c>")
        elif text := as_text(value)[: limits.EXCEL_CELL_CHARACTERS]:
            cells.append(
                f'{start} t="inlineStr"><{prefix}is><{prefix}t xml:space="preserve">'
                f"{xml_text(text)}</{prefix}t></{prefix}is></{prefix}c>"
            )
    return "".join(cells)


def xml_text(text: str) -> str:
    return _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text).translate(_ENTITIES)


def column_letters(number: int) -> str:
    before, last = divmod(number - 1, 26)
    return (column_letters(before) if before else "") + chr(ord("A") + last)
