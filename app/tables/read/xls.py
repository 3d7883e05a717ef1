"""The values in an Excel 97-2003 workbook."""

import datetime
import io
import re
import struct
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetMetadata,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from bushu.core.errors import BushuError
from bushu.tables import limits
from bushu.tables.sheet import Region, Sheet, Survey

# The record that gives a sheet's first and last row and column.
_DIMENSIONS = re.compile(rb"(?s)\x00\x02\x0e\x00((?:..[\0\x01]\0){2}(?:.[\0\x01]){2})\0\0")


class XlsSheet(Sheet):
    def __init__(self, book: CalamineWorkbook, entry: SheetMetadata) -> None:
        self._book, self.name = book, entry.name
        self.is_visible = entry.visible == SheetVisibleEnum.Visible

    @cached_property
    def _sheet(self) -> CalamineSheet:
        return self._book.get_sheet_by_name(self.name, load_merged_cells=True)

    def filled_rows(self) -> Iterator[tuple[int, list[Any]]]:
        if self._sheet.start is None:
            return
        # calamine gives the blank rows above the cells, but not the blank columns to their left.
        margin = [None] * self._sheet.start[1]
        for number, row in enumerate(self._sheet.iter_rows(), 1):
            if row.count("") < len(row):
                while row[-1] == "":
                    row.pop()
                yield number, [*margin, *map(_value, row)]

    def merged_regions(self) -> list[Region]:
        return [
            Region(left + 1, top + 1, right + 1, bottom + 1)
            for (top, left), (bottom, right) in self._sheet.merged_cell_ranges or []
        ]

    def survey(self, known_width: int, text_columns: Collection[int]) -> Survey:
        bottom, right = self._sheet.end or (0, 0)
        return Survey(bottom + 1, max(known_width, right + 1))


def xls_sheets(source: str, content: io.BytesIO) -> list[Sheet]:
    # calamine holds every sheet as a full rectangle, so a stray far cell costs half a gigabyte.
    sizes = (struct.unpack("<IIHH", found) for found in _DIMENSIONS.findall(content.getbuffer()))
    cells = sum(abs((bottom - top) * (right - left)) for top, bottom, left, right in sizes)
    if cells > limits.MAX_XLS_CELLS:
        raise BushuError(
            "{source}: its sheets span more than the limit of {limit:,} cells. Save it as .xlsx.",
            source=source,
            limit=limits.MAX_XLS_CELLS,
        )
    try:
        book = CalamineWorkbook.from_filelike(content)
    except PasswordError as error:
        raise BushuError(
            "{source} has a password. Save a copy without one, and give that file.", source=source
        ) from error
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine is no Exception
        raise BushuError(
            "{source} is an Office file, but not a workbook that can be read: it is damaged, has "
            "a password, or is another kind of document. Save its table as .xlsx or CSV.",
            source=source,
        ) from error
    return [XlsSheet(book, e) for e in book.sheets_metadata if e.typ == SheetTypeEnum.WorkSheet]


def _value(cell: Any) -> Any:
    """The value that the same cell of an .xlsx would give."""
    if type(cell) is float and cell.is_integer() and abs(cell) < 1e15:
        return int(cell)
    if type(cell) is datetime.date:
        return datetime.datetime.combine(cell, datetime.time())
    return None if cell == "" else cell
