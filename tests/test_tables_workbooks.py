"""A workbook comes back as the same workbook."""

import datetime
import re
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table

from bushu.datasets.errors import BushuError
from bushu.datasets.examples import read_examples, read_texts
from bushu.datasets.tables import ReadOptions, extend_table

SHEET = "xl/worksheets/sheet1.xml"
REVIEWS = [["id", "评论"], [1, "好吃"], [2, "太咸了"]]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, part, change):
    content = parts(path)
    content[part] = change(content[part].decode()).encode()
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in content.items():
            archive.writestr(name, data)


def extend(source, name="out.xlsx", **arguments):
    output = source.with_name(name)
    extend_table(source, output, ["n"], lambda texts: [(len(t),) for t in texts], **arguments)
    return output


def values(path, **arguments):
    return [list(row) for row in openpyxl.load_workbook(path, **arguments).worksheets[0].values]


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "in.xlsx"
    workbook(data=REVIEWS).save(path)
    return path


TEXT = st.text(st.sampled_from("<&>\"' \n好𠮷a1"), min_size=1, max_size=6)
DATES = st.dates(datetime.date(1990, 1, 1), datetime.date(2090, 1, 1))
CELLS = st.none() | st.booleans() | st.integers(-999, 999) | DATES | TEXT | st.just("=1+1")


@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(st.lists(st.tuples(st.none() | TEXT, CELLS, st.integers(0, 9)), min_size=1, max_size=5))
def test_any_sheet_comes_back_cell_for_cell(tmp_path_factory, rows):
    source = tmp_path_factory.mktemp("book") / "in.xlsx"
    workbook(data=[("text", "b", "c"), *rows]).save(source)
    added = ["n", *(len(row[0] or "") for row in rows)]
    assert values(extend(source)) == [[*r, n] for r, n in zip(values(source), added, strict=True)]


def test_everything_but_the_one_sheet_is_untouched(source):
    book = workbook(data=[["三月评论"], [], *REVIEWS], notes=[["说明"], ["=1+1"]])
    sheet = book["data"]
    sheet.merge_cells("A1:F1")
    sheet["B3"].font = sheet["C4"].font = sheet["E4"].font = Font(bold=True)
    sheet.auto_filter.ref = "A3:B5"
    sheet.column_dimensions.group("C", "H", hidden=True)
    chart = BarChart()
    chart.add_data(Reference(sheet, 1, 4, 1, 5))
    sheet.add_chart(chart, "J1")
    book.save(source)

    output = extend(source)

    before, after = parts(source), parts(output)
    assert [name for name in before if before[name] != after[name]] == [SHEET]
    sheet = openpyxl.load_workbook(output)["data"]
    assert [cell.value for cell in sheet["C"]] == [None, None, "n", 2, 3]
    assert sheet["C3"].font.bold and sheet["E4"].font.bold
    assert (sheet.auto_filter.ref, str(sheet.merged_cells)) == ("A3:C5", "A1:F1")
    assert [sheet.column_dimensions[column].hidden for column in "CD"] == [False, True]
    assert b"<drawing " in after[SHEET]


def test_an_excel_table_grows_so_that_sorting_moves_whole_rows(source):
    book = workbook(data=REVIEWS)
    book["data"].add_table(Table(displayName="Reviews", ref="A1:B3"))
    book.save(source)
    table = openpyxl.load_workbook(extend(source))["data"].tables["Reviews"]
    assert (table.ref, table.autoFilter.ref) == ("A1:C3", "A1:C3")
    assert table.column_names == ["id", "评论", "n"]


def test_a_formula_is_read_by_its_saved_value_and_keeps_it(source):
    workbook(data=[["text"], ["=LOWER(Z1)"], ["=LOWER(Z2)"]]).save(source)
    saved = '<c r="A2" t="str"><f>LOWER(Z1)</f><v>好吃</v></c>'
    rewrite(source, SHEET, lambda xml: re.sub('<c r="A2".*?</c>', saved, xml))
    notes = []
    output = extend(source, notify=notes.append)
    assert values(output, data_only=True)[1] == ["好吃", 2]
    assert values(output)[1] == ["=LOWER(Z1)", 2]
    assert "1 row is a formula with no saved value" in str(notes[-1])


@pytest.mark.parametrize(
    "respell",
    [
        lambda xml: re.sub(r' r="\w+"', "", xml),
        lambda xml: re.sub(r'<dimension ref="[^"]*"', '<dimension ref="A1"', xml),
        lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
        lambda xml: re.sub("(<row|<c |</row)", r"\n  \1", xml).replace('"', "'"),
    ],
    ids=["no references", "wrong size", "prefixes", "indented"],
)
def test_other_exporters_spellings(source, respell):
    rewrite(source, SHEET, respell)
    assert values(extend(source)) == [["id", "评论", "n"], [1, "好吃", 2], [2, "太咸了", 3]]


def test_a_blank_row_of_a_single_column_is_an_empty_text(source):
    workbook(data=[["text"], ["好吃"], [], ["差"]]).save(source)
    assert values(extend(source)) == [["text", "n"], ["好吃", 2], [None, 0], ["差", 1]]


def test_a_late_note_beside_the_table_is_not_overwritten(source):
    workbook(data=[["id", "text"], *[[1, "好"]] * 1_100, [2, "差", "note"]]).save(source)
    assert values(extend(source))[-1] == [2, "差", "note", 1]
    assert extend(source, "out.csv").read_text("utf-8").splitlines()[-1] == "2,差,note,1"


def test_the_sheet_with_the_texts_is_found_or_named(source):
    cover = [["使用说明"], ["本表由后台导出，请勿修改"]]
    workbook(cover=cover, blank=[], March=REVIEWS, April=[["评论"], ["一般"]]).save(source)
    notes = []
    assert read_texts(source, notify=notes.append) == ["好吃", "太咸了"]
    assert "using sheet 'March', not 'cover', 'April'" in str(notes[0])
    for sheet in ("april", "4"):
        assert read_texts(source, ReadOptions(sheet=sheet)) == ["一般"]
    with pytest.raises(BushuError, match="no sheet is named 'May'.*'March', 'April'"):
        read_texts(source, ReadOptions(sheet="May"))


def test_a_cover_page_is_not_read_in_place_of_a_sheet_with_no_header(source):
    workbook(cover=[["使用说明"], ["请勿修改"]], data=REVIEWS[1:]).save(source)
    with pytest.raises(BushuError, match="row 1: .*`no_header`.* sheet 'data'"):
        read_texts(source)


def test_a_workbook_with_macros_keeps_its_suffix(source):
    kind = "ms-excel.sheet.macroEnabled.main"
    ordinary = "openxmlformats-officedocument.spreadsheetml.sheet.main"
    rewrite(source, "[Content_Types].xml", lambda xml: xml.replace(ordinary, kind))
    with pytest.raises(BushuError, match="End the name in .xlsm"):
        extend(source)
    assert values(extend(source, "out.xlsm"))[1] == [1, "好吃", 2]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda xml: xml + " " * 21_000_000, "200 times its size"),
        (lambda xml: xml[:-60], "cannot be read"),
    ],
    ids=["bomb", "cut off"],
)
def test_a_hostile_or_damaged_sheet_is_refused(source, change, message):
    rewrite(source, SHEET, change)
    with pytest.raises(BushuError, match=message):
        extend(source)


def test_a_filter_that_cannot_grow_is_reported(source):
    book = workbook(data=[*REVIEWS, [3, "一般", None, "note"]])
    book["data"].auto_filter.ref = "A1:B4"
    book.save(source)
    notes = []
    extend(source, notify=notes.append)
    assert "outside the sheet's filter" in str(notes[-1])


def test_of_sheets_with_one_header_the_first_is_read(source):
    workbook(January=REVIEWS, February=REVIEWS + [[3, "一般"]] * 20).save(source)
    assert read_texts(source) == ["好吃", "太咸了"]


def test_a_few_notes_do_not_outrank_a_long_sheet_with_unknown_names(source):
    texts = [f"第{n}次来，还是很好吃" for n in range(60)]
    data = [["订单号", "客户原话"], *enumerate(texts)]
    workbook(data=data, log=[["版本", "内容"], [1, "修改了表头"], [2, "增加了字段"]]).save(source)
    assert read_texts(source) == texts


def test_a_merged_label_holds_for_each_of_its_rows(source):
    labels = ["good", None, None, "bad", None]
    book = workbook(data=[["text", "label"], *zip("一二三四五", labels, strict=True)])
    book["data"].merge_cells("B2:B3")
    book["data"].merge_cells("B5:B6")
    book.save(source)
    examples = read_examples(source)
    assert (examples.texts, examples.labels) == (list("一二四五"), ["good", "good", "bad", "bad"])
