"""Returned workbooks open in LibreOffice, and sorting there keeps each label with its row."""

import os
import shutil
import subprocess
from xml.sax.saxutils import escape

import openpyxl
import pytest
import xlsxwriter
from test_tables_workbooks import SHEET, rewrite

from bushu.tables import Cell, NewSheet, extend_table, heading

pytestmark = pytest.mark.slow

ROWS = [[2, "等了很久"], [3, "好吃"], [1, "汤太咸了，不会再来"]]

# Sorts the range of the first sheet's filter or Excel table by its first column, and saves a copy.
MACRO = """
Function Setting(key, content)
    Dim one As New com.sun.star.beans.PropertyValue
    one.Name = key
    one.Value = content
    Setting = one
End Function

Sub SortAll
    On Error GoTo Finish
    folder = Environ("WORKBOOKS")
    For Each file In Split(Environ("NAMES"))
        book = StarDesktop.loadComponentFromURL( _
            folder & "/out-" & file, "_blank", 0, Array(Setting("Hidden", True)))
        Dim field As New com.sun.star.table.TableSortField
        field.IsAscending = True
        order = Array(Setting("SortFields", Array(field)), Setting("ContainsHeader", True))
        filters = book.getPropertyValue("UnnamedDatabaseRanges")
        If book.DatabaseRanges.Count > 0 Then
            book.DatabaseRanges.getByIndex(0).ReferredCells.sort(order)
        ElseIf filters.hasByTable(0) Then
            filters.getByTable(0).ReferredCells.sort(order)
        End If
        book.storeToURL(folder & "/sorted-" & file, _
            Array(Setting("FilterName", "Calc MS Excel 2007 XML")))
        book.close(True)
    Next
Finish:
    Open folder & "/error" For Output As #1
    Print #1, IIf(Err, Error & " in line " & Erl, "")
    Close #1
    StarDesktop.terminate()
End Sub
"""
SOURCES = {
    "filter": ".xlsx",
    "absolute": ".xlsx",
    "titled": ".xlsx",
    "table": ".xlsx",
    "new": ".csv",
}


def write_source(path):
    if path.suffix == ".csv":
        path.write_text("id,text\n" + "".join(f"{n},{text}\n" for n, text in ROWS), "utf-8")
        return
    with xlsxwriter.Workbook(path) as book:
        sheet, top = book.add_worksheet("三月 评论"), 2 * (path.stem == "titled")
        sheet.write(0, 0, "三月")
        for number, row in enumerate([["id", "text"], *ROWS], top):
            sheet.write_row(number, 0, row)
        if path.stem == "table":
            sheet.add_table("A1:B4", {"columns": [{"header": "id"}, {"header": "text"}]})
        else:
            sheet.autofilter(top, 0, top + 3, 1)
    if path.stem == "absolute":
        rewrite(path, SHEET, lambda xml: xml.replace('Filter ref="A1:B4', 'Filter ref="$A$1:$B$4'))


def summary():
    cells = [Cell("=很长的一句话" * 9, wrap=True), Cell(0.125, percent=True), 3]
    return NewSheet("汇总", [heading("topic", "share"), cells], widths=[40])


@pytest.fixture(scope="module")
def saved_by_libreoffice(tmp_path_factory):
    if shutil.which("soffice") is None and not os.environ.get("CI"):
        pytest.skip("LibreOffice is not on PATH")
    folder = tmp_path_factory.mktemp("office")
    for name, suffix in SOURCES.items():
        write_source(folder / (name + suffix))
        extend_table(
            folder / (name + suffix),
            folder / f"out-{name}.xlsx",
            ["n", "first"],
            lambda texts: [(len(text), text[0]) for text in texts],
            add_sheet=summary,
        )
    office = ["soffice", "--headless", f"-env:UserInstallation={(folder / 'profile').as_uri()}"]
    subprocess.run([*office, "--terminate_after_init"], check=True, timeout=30)
    (folder / "profile/user/basic/Standard/Module1.xba").write_text(
        '<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1" '
        f'script:language="StarBasic">{escape(MACRO)}</script:module>'
    )
    names = {"WORKBOOKS": folder.as_uri(), "NAMES": " ".join(f"{name}.xlsx" for name in SOURCES)}
    macro = "macro:///Standard.Module1.SortAll"
    subprocess.run([*office, macro], env=os.environ | names, check=True, timeout=30)
    assert not (folder / "error").read_text().strip()
    return {name: openpyxl.load_workbook(folder / f"sorted-{name}.xlsx") for name in SOURCES}


@pytest.mark.parametrize("name", ["filter", "absolute", "titled", "table"])
def test_labels_stay_with_their_rows(saved_by_libreoffice, name):
    rows = list(saved_by_libreoffice[name].worksheets[0].values)[-4:]
    expected = [(n, text, len(text), text[0]) for n, text in sorted(ROWS)]
    assert rows == [("id", "text", "n", "first"), *expected]


@pytest.mark.parametrize("name", SOURCES)
def test_the_added_sheet_has_its_values_and_formats(saved_by_libreoffice, name):
    sheet = saved_by_libreoffice[name]["汇总"]
    assert list(sheet.values) == [("topic", "share", None), ("=很长的一句话" * 9, 0.125, 3)]
    assert sheet["A1"].font.bold and sheet["A2"].alignment.wrap_text
    assert (sheet["A2"].data_type, sheet["B2"].number_format) == ("s", "0.0%")
    assert sheet.column_dimensions["A"].width == pytest.approx(40, abs=1)
