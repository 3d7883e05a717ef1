"""A summary as a workbook of its own, with charts that Excel can restyle."""

import io
import re
from typing import Any

from bushu.analysis.summary.results import Summary
from bushu.core.files import StrPath, atomic_write
from bushu.core.messages import Message
from bushu.core.translations import wording
from bushu.core.values import without_invisible
from bushu.report.summary import terms
from bushu.report.summary.tables import Chart, ReportTable, report_tables
from bushu.tables import Cell
from bushu.tables.detect.names import unused_names

# The title and what the table is about stand above the headings.
_HEADING_ROW = 2
_COLUMNS_ON_A_PAGE = 14
_CHART_WIDTH, _CHART_HEIGHT, _ROW_HEIGHT = 620, 380, 20
_NOT_IN_A_SHEET_NAME = re.compile(r"[\[\]:*?/\\'\x00-\x1f]")


def write_summary_workbook(path: StrPath, summary: Summary, ui_lang: str | None) -> None:
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        writer = _Writer(book, terms.language(summary, ui_lang))
        for table in report_tables(summary):
            writer.add(table)
    with atomic_write(path) as draft:
        draft.write_bytes(content.getvalue())


class _Writer:
    """Each table has a sheet, so that its charts and its columns' widths are its own."""

    def __init__(self, book: Any, lang: str) -> None:
        self._book, self._render = book, wording(lang).render
        self._formats = {
            (bold, percent): book.add_format({"bold": bold, "num_format": "0.0%" if percent else 0})
            for bold in (False, True)
            for percent in (False, True)
        }
        self._heading = book.add_format(
            {"bold": True, "bottom": 1, "text_wrap": True, "align": "center"}
        )
        self._title = book.add_format({"bold": True, "font_size": 14})
        self._sentence = book.add_format({"text_wrap": True, "valign": "top"})

    def add(self, table: ReportTable) -> None:
        name = " ".join(_NOT_IN_A_SHEET_NAME.sub(" ", self._text(table.title)).split())[:27]
        (name,) = unused_names([without_invisible(name).strip()], self._book.sheetnames)
        sheet = self._book.add_worksheet(name)
        sheet.set_landscape()
        sheet.fit_to_pages(len(table.headings) // _COLUMNS_ON_A_PAGE + 1, 0)
        sheet.write_string(0, 0, self._text(table.title), self._title)
        if table.about:
            sheet.write_string(1, 0, self._text(table.about))
        is_prose = len(table.rows[0]) == 1
        sheet.set_column(0, 0, 120 if is_prose else 26, self._sentence if is_prose else None)
        sheet.set_column(1, max(len(table.headings), 2), 12)
        # Charts stand above a wide or long table, where they are seen first.
        top = _HEADING_ROW + (_CHART_HEIGHT // _ROW_HEIGHT + 1) * bool(table.charts)
        if table.headings:
            sheet.set_row(top, 32)
        for column, heading in enumerate(table.headings):
            sheet.write_string(top, column, self._text(heading or ""), self._heading)
        for row, values in enumerate(table.rows, top + bool(table.headings)):
            for column, value in enumerate(values):
                self._write(sheet, row, column, value)
        is_signed = any(isinstance(row[1], float) and row[1] < 0 for row in table.rows if row[1:])
        for at, chart in enumerate(table.charts):
            offset = {"x_offset": at * (_CHART_WIDTH + 10)}
            sheet.insert_chart(_HEADING_ROW, 0, self._chart(name, top, chart, is_signed), offset)

    def _text(self, value: Any) -> str:
        text = self._render(value) if isinstance(value, Message) else str(value)
        return text.encode(errors="replace").decode()

    def _write(self, sheet: Any, row: int, column: int, value: Any) -> None:
        if isinstance(value, Cell):
            sheet.write_number(row, column, value.value, self._formats[value.bold, value.percent])
        elif isinstance(value, int | float):
            sheet.write_number(row, column, value)
        elif value:
            sheet.write_string(row, column, self._text(value))

    def _chart(self, sheet: str, top: int, wanted: Chart, is_signed: bool) -> Any:
        """Every name in it refers to a cell, since one given as text may be taken for a formula."""
        chart, is_bar = self._book.add_chart({"type": wanted.kind}), wanted.kind == "bar"
        number_format = "0.0%" if wanted.is_share else "General"
        for column in wanted.columns:
            series: dict[str, Any] = {
                "name": [sheet, top, column],
                "categories": [sheet, top + 1, 0, top + wanted.rows, 0],
                "values": [sheet, top + 1, column, top + wanted.rows, column],
            }
            if is_bar and len(wanted.columns) == 1:
                series |= {"gap": 50, "data_labels": {"value": True, "num_format": number_format}}
            chart.add_series(series)
        values = {
            "num_format": "0%" if wanted.is_share else "General",
            "major_gridlines": {"visible": True, "line": {"color": "#E0E4EA"}},
            # Or a bar of 10 would look twice as long as one of 9.
            **({} if is_signed else {"min": 0}),
        }
        chart.set_x_axis(values if is_bar else {})
        chart.set_y_axis({"reverse": True, "label_position": "low"} if is_bar else values)
        chart.set_title({"name": [sheet, 0, 0], "name_font": {"size": 13}})
        chart.set_legend({"position": "bottom"})
        chart.set_size({"width": _CHART_WIDTH, "height": _CHART_HEIGHT})
        return chart
