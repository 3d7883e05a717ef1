"""Giving a workbook back with new columns.

Cells are spliced into the XML of one sheet and every other part is copied, so what no library
understands (charts, pivot tables, saved values of formulas) survives too.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

from bushu.core.errors import BushuError
from bushu.core.files import StrPath
from bushu.core.messages import Listed, Message, Notify
from bushu.tables import limits
from bushu.tables.ooxml.markup import attribute, without
from bushu.tables.ooxml.package import explaining_damage
from bushu.tables.ooxml.sheet_xml import RowXml, SheetXml
from bushu.tables.read.xlsx import XlsxSheet
from bushu.tables.table import AddedCells, Results, Table
from bushu.tables.write.cell_xml import cell_xml
from bushu.tables.write.new_sheet import AddSheet
from bushu.tables.write.saving import save_workbook
from bushu.tables.write.widening import Widening
from bushu.tables.write.writing import open_output, output_format


def write_same_workbook(
    output: StrPath,
    table: Table,
    columns: Sequence[str],
    results: Results,
    add_sheet: AddSheet | None,
    notify: Notify,
) -> None:
    sheet = table.sheet
    assert isinstance(sheet, XlsxSheet)
    package = sheet.package
    _check_suffix(output, package.has_macros())
    # A merged range would hide the new cells that fall inside it.
    merged = [each for each in sheet.merged_regions() if each.bottom >= (table.header_row or 1)]
    width = max([len(table.header), *(each.right for each in merged)])
    if width + len(columns) > limits.MAX_COLUMNS:
        raise BushuError(
            "{source}: merged cells leave no room for more columns. Write a .csv instead.",
            source=table.source,
        )
    widening = Widening(columns, width, table.header_row, table.text_columns[0] + 1)
    with explaining_damage(table.source):
        head, tail = widening.head(sheet.xml.head), widening.tail(sheet.xml.tail, notify)
        changed = {
            part: widening.excel_table(package.read(part), notify)
            for part in package.all_linked(sheet.part, "table")
        }
        book = package.read(package.workbook)
        changed[package.workbook] = widening.defined_names(book, sheet.name)
    if any(part.startswith("_xmlsignatures/") for part in package.parts()):
        notify(Message("The workbook's digital signature does not hold for the copy."))
    if table.header_row is None:
        notify(
            Message(
                "The sheet has no header, so the new columns have none: {columns}.",
                columns=Listed(columns),
            )
        )
    rows = _Splicer(table.source, sheet.xml, widening).rows(results)
    with open_output(output) as file:
        save_workbook(file, package, sheet.part, chain([head], rows, [tail]), changed, add_sheet)


def _check_suffix(output: StrPath, has_macros: bool) -> None:
    if has_macros and output_format(output) != ".xlsm":
        raise BushuError(
            "Cannot write {output}: Excel opens a workbook with macros only as .xlsm. "
            "End the name in .xlsm.",
            output=str(output),
        )
    if not has_macros and output_format(output) != ".xlsx":
        raise BushuError(
            "Cannot write {output}: the input has no macros. End the name in .xlsx.",
            output=str(output),
        )


class _Splicer:
    def __init__(self, source: str, xml: SheetXml, widening: Widening) -> None:
        self._source, self._xml, self._new = source, xml, widening
        self._prefix, self._row_tag = xml.prefix.decode(), xml.prefix + b"row"

    def rows(self, results: Results) -> Iterator[bytes]:
        header = [(self._new.header_row, self._new.columns)] if self._new.header_row else []
        additions = chain(header, ((row.number, added) for row, added in results if added))
        pending = next(additions, None)
        for row in self._xml.rows():
            while pending and pending[0] < row.number:  # a blank row is absent from the XML
                yield self._extended(RowXml(pending[0], b"", b""), pending[1])
                pending = next(additions, None)
            if pending and pending[0] == row.number:
                yield self._extended(row, pending[1])
                pending = next(additions, None)
            else:
                yield self._row(row, row.content)
        if pending:
            raise BushuError(
                "{source}: the new cells cannot be matched to its rows. "
                "Open the workbook and save it again.",
                source=self._source,
            )

    def _extended(self, row: RowXml, added: AddedCells) -> bytes:
        width, is_header = self._new.width, row.number == self._new.header_row
        left, right, style = row.content, b"", ""
        if is_header or not self._xml.ends_within(row, width):
            cells = list(self._xml.cells(row))
            own = [cell for column, cell in cells if column <= width]
            left = b"".join(cell[0] for cell in own)
            right = b"".join(cell[0] for column, cell in cells if column > self._new.last)
            style = attribute(own[-1][2], "s").decode() if is_header and own else ""
        new = [
            cell_xml(row.number, column, value, style, self._prefix)
            for column, value in enumerate(added, width + 1)
            if value is not None and value != ""
        ]
        return self._row(row, left + "".join(new).encode() + right)

    def _row(self, row: RowXml, content: bytes) -> bytes:
        tag, attributes = self._row_tag, without(row.attributes, "r|spans")
        return b'<%b r="%d"%b>%b</%b>' % (tag, row.number, attributes, content, tag)
