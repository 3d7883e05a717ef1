"""A workbook comes back as the same workbook."""

import datetime
import re
import zipfile

import openpyxl
import pytest
import xlsxwriter
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.utils.datetime import MAC_EPOCH
from openpyxl.worksheet.table import Table

from bushu.core.errors import BushuError
from bushu.tables import Cell, NewSheet, ReadOptions, extend_table, heading
from bushu.tables.examples import read_examples, read_texts

SHEET = "xl/worksheets/sheet1.xml"
BOOK, STYLES = "xl/workbook.xml", "xl/styles.xml"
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
    repack(path, content)


def repack(path, content):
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
    # The workbook's own part has a copy of the filter's range.
    assert {name for name in before if before[name] != after[name]} == {SHEET, BOOK}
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


def cells_read(source):
    rows = []
    extend(source, "out.csv", on_batch=lambda batch, _: rows.extend(batch))
    return [list(row.cells) for row in rows]


def notes_on(source):
    notes = []
    extend(source, notify=notes.append)
    return " ".join(map(str, notes))


def with_tail(source, xml):
    rewrite(source, SHEET, lambda sheet: sheet.replace("</sheetData>", "</sheetData>" + xml))


def excel_style(path, rows):
    """A workbook with shared strings, as Excel writes it."""
    book = xlsxwriter.Workbook(path)
    sheet = book.add_worksheet("data")
    for number, row in enumerate(rows):
        sheet.write_row(number, 0, row)
    return book, sheet


@pytest.mark.parametrize(
    ("given", "widened"),
    [
        ("$A$1:$B$3", "$A$1:$C$3"),
        ("a1:b3", "a1:C3"),
        ("A:B", "A:C"),
        ("A1:B1", "A1:C1"),
        ("B1", "B1:C1"),
        ("A1:C3", "A1:C3"),
        ("A1:Z3", "A1:Z3"),
        ("1:3", "1:3"),
    ],
)
def test_a_filter_grows_in_any_spelling(source, given, widened):
    with_tail(source, f'<autoFilter ref="{given}"/>')
    assert "outside" not in notes_on(source)
    assert f'<autoFilter ref="{widened}"/>' in parts(source.with_name("out.xlsx"))[SHEET].decode()


def test_the_sort_state_and_the_names_grow_with_the_filter(source):
    book = workbook(**{"Tom's & 三月": REVIEWS, "other": REVIEWS})
    for sheet in book:
        sheet.auto_filter.ref = sheet.print_area = "A1:B3"
        sheet.auto_filter.add_sort_condition("B2:B3")
    book.save(source)
    output = extend(source)
    labelled, other = openpyxl.load_workbook(output)
    order = labelled.auto_filter.sortState
    assert (order.ref, order.sortCondition[0].ref) == ("A1:C3", "B2:B3")
    assert (
        re.findall(rb"!([$\w:]+)", parts(output)[BOOK]) == [b"$A$1:$C$3"] * 2 + [b"$A$1:$B$3"] * 2
    )
    assert other.auto_filter.ref == "A1:B3"


def test_the_filter_of_a_table_beside_the_texts_does_not_take_in_their_labels(source):
    book = workbook(
        data=[[*row, None, side] for row, side in zip(REVIEWS, ["k", 8, 7], strict=True)]
    )
    book["data"].auto_filter.ref = "D1:D3"
    book.save(source)
    assert "outside" not in notes_on(source)
    assert openpyxl.load_workbook(source.with_name("out.xlsx")).active.auto_filter.ref == "D1:D3"


def test_an_excel_tables_totals_row_is_passed_through(source):
    book, sheet = excel_style(source, [])
    columns = [
        {"header": "id", "total_string": "一共"},
        {"header": "评论", "total_function": "count"},
    ]
    sheet.add_table("B1:C4", {"data": REVIEWS[1:], "columns": columns, "total_row": True})
    book.close()
    sheet = openpyxl.load_workbook(extend(source)).active
    assert [cell.value for cell in sheet["D"]] == ["n", 2, 3, None]
    assert (sheet.tables["Table1"].ref, sheet.tables["Table1"].autoFilter.ref) == ("B1:D4", "B1:D3")


def test_both_rows_of_a_merged_header_stay_unlabelled(source):
    rows = [
        ["No", "评论", None],
        [None, "买家", "原话"],
        [1, "小李", "面条太咸了"],
        [2, "阿芳", "汤很好喝"],
    ]
    book = workbook(data=rows)
    book["data"].merge_cells("A1:A2")
    book["data"].merge_cells("B1:C1")
    book.save(source)
    assert [row[3] for row in values(extend(source))] == [None, "n", 5, 4]


def as_strict(content):
    schemas = b"http://schemas.openxmlformats.org/"
    for name, xml in content.items():
        for area in (b"spreadsheetml", b"officeDocument"):
            xml = xml.replace(schemas + area + b"/2006/", b"http://purl.oclc.org/ooxml/%b/" % area)
        yield name, xml


def replacing(part, old, new):
    return lambda content: content | {part: content[part].replace(old, new)}


ODD_WORKBOOKS = {
    "empty fill": replacing(STYLES, b"</fills>", b"<fill/></fills>"),
    "broken styles": lambda content: content | {STYLES: b"<styleSheet"},
    "no styles": lambda content: {n: xml for n, xml in content.items() if n != STYLES},
    "unknown style": replacing(SHEET, b'<c r="A2"', b'<c s="99" r="A2"'),
    "whole column": replacing(
        SHEET,
        b"</sheetData>",
        b'</sheetData><dataValidations><dataValidation sqref="A:A"/></dataValidations>',
    ),
    "strict": as_strict,
    "capitals": lambda content: {n.replace("/s", "/S"): xml for n, xml in content.items()},
    "backslashes": lambda content: {n.replace("/", "\\"): xml for n, xml in content.items()},
    "furigana": replacing(
        "xl/sharedStrings.xml",
        "<t>好吃</t>".encode(),
        "<r><t>好</t></r><r><t>吃</t></r><rPh><t>ハオ</t></rPh>".encode(),
    ),
}


@pytest.mark.parametrize("oddity", ODD_WORKBOOKS)
def test_values_are_read_and_a_sheet_is_added_whatever_else_is_odd(source, oddity):
    excel_style(source, REVIEWS)[0].close()
    repack(source, dict(ODD_WORKBOOKS[oddity](parts(source))))
    output = extend(source, add_sheet=lambda: NewSheet("more", [heading("text"), ["一般"]]))
    assert cells_read(output) == [[1, "好吃", 2], [2, "太咸了", 3]]
    assert read_texts(output, ReadOptions(sheet="more")) == ["一般"]


def test_escapes_are_decoded_once(source):
    texts = ["好_x000d_吃", "_xd83d__xDE0B_", "_x005F_x0041_"]
    workbook(data=[["text"], *zip(texts)]).save(source)
    assert read_texts(source) == ["好\r吃", "😋", "_x0041_"]


def test_errors_long_integers_and_numbers_in_a_dates_format_keep_their_values(source):
    book = workbook(data=[["text", "a", "b", "c", "d"], ["好吃", "#N/A", 777, 13900001111, -3]])
    book["data"]["D2"].number_format = book["data"]["E2"].number_format = "yyyy/m/d"
    book.save(source)
    rewrite(source, SHEET, lambda xml: xml.replace(">777<", ">123456789012345678<"))
    last = extend(source, "out.csv").read_text("utf-8").splitlines()[-1]
    assert last == "好吃,#N/A,123456789012345678,13900001111,-3,2"


MOMENTS = [datetime.datetime(2024, 2, 29), datetime.datetime(2024, 3, 1, 9, 30)]


@pytest.mark.parametrize("is_1904", [False, True])
def test_dates_come_as_datetimes(source, is_1904):
    book = workbook(data=[["text", "a", "b"], ["好吃", MOMENTS[0].date(), MOMENTS[1]]])
    book.epoch = MAC_EPOCH if is_1904 else book.epoch
    book.save(source)
    assert cells_read(source) == [["好吃", *MOMENTS]]
    # The built-in 2024年2月29日 has an id but no code.
    rewrite(source, STYLES, lambda xml: xml.replace('<xf numFmtId="164"', '<xf numFmtId="31"'))
    assert cells_read(source) == [["好吃", *MOMENTS]]


@pytest.mark.parametrize("is_1904", [False, True])
def test_an_xls_keeps_its_places_numbers_and_dates(tmp_path, is_1904):
    book = xlwt.Workbook()
    book.dates_1904 = is_1904
    book.add_sheet("blank")
    sheet = book.add_sheet("data")
    rows = [["id", "评论", "a", "b"], [13900001111, "好吃😋", *MOMENTS]]
    for number, row in enumerate(rows, 2):
        for column, value in enumerate(row, 1):
            code = "yyyy/m/d" if value in MOMENTS else "General"
            sheet.write(number, column, value, xlwt.easyxf(num_format_str=code))
    book.save(tmp_path / "in.xls")
    assert cells_read(tmp_path / "in.xls") == [[None, *rows[1]]]
    back = values(extend(tmp_path / "in.xls"))
    assert back[2:] == [[None, *rows[0], "n"], [None, *rows[1], 3]]


def test_a_merged_label_holds_in_an_xls_too(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for number, text in enumerate(["text", *"一二三四"]):
        sheet.write(number, 0, text)
    for first, last, label in [(0, 0, "label"), (1, 2, "good"), (3, 4, "bad")]:
        sheet.write_merge(first, last, 1, 1, label)
    book.save(tmp_path / "in.xls")
    assert read_examples(tmp_path / "in.xls").labels == ["good", "good", "bad", "bad"]


def test_an_xls_that_would_fill_memory_is_refused(tmp_path):
    book = xlwt.Workbook()
    for name in "ab":
        sheet = book.add_sheet(name)
        sheet.write(0, 0, "text")
        sheet.write(65_535, 255, "x")
    book.save(tmp_path / "in.xls")
    with pytest.raises(BushuError, match="span more than the limit"):
        read_texts(tmp_path / "in.xls")


@pytest.mark.parametrize("name", ["out.xlsx", "out.csv"])
def test_a_cell_in_the_far_corner_is_refused_before_any_work(source, name):
    far = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
    rewrite(source, SHEET, lambda xml: xml.replace("</sheetData>", far))
    with pytest.raises(BushuError, match="column 16,384 leaves no room"):
        extend_table(source, source.with_name(name), ["n"], lambda _: pytest.fail("work began"))


def test_rows_out_of_order_are_refused(source):
    rewrite(source, SHEET, lambda xml: xml.replace('<row r="2"', '<row r="9"'))
    with pytest.raises(BushuError, match="row 3 is out of order"):
        read_texts(source)


def test_a_survey_with_several_texts_is_not_passed_over_for_a_cover_page(source):
    survey = [["好的地方", "差的地方"], *([f"第{n}道菜很好吃", f"等了{n}分钟"] for n in range(5))]
    workbook(cover=[["使用说明"], ["请勿修改"]], data=survey).save(source)
    with pytest.raises(BushuError, match="any of '好的地方', '差的地方'.* sheet 'data'") as caught:
        read_texts(source)
    assert caught.value.fields["source"] == "in.xlsx"


@pytest.mark.parametrize("given", ["in.xlsx", "in.csv"])
def test_a_sheet_is_added_after_the_last_row(source, given):
    book = workbook(Sheet1=REVIEWS)
    book.active["A2"].number_format = "0.000"
    book.save(source)
    source.with_name("in.csv").write_text("id,text\n1,好吃\n2,太咸了\n", encoding="utf-8")
    seen = []

    def summary():
        cells = [len(seen), Cell(0.25, percent=True), None, Cell("很长" * 50, wrap=True), "=1+1"]
        return NewSheet("sheet1", [heading("rows", "share"), [], cells], widths=[8, 30])

    output = extend(
        source.with_name(given), on_batch=lambda r, _: seen.extend(r), add_sheet=summary
    )

    data, added = openpyxl.load_workbook(output)
    assert (data["C3"].value, added.title) == (3, "sheet1 (2)")
    assert data["A2"].number_format == ("0.000" if given == "in.xlsx" else "General")
    assert [cell.value for cell in added[3]] == [2, 0.25, None, "很长" * 50, "=1+1"]
    assert (added["A1"].font.bold, added["A3"].font.bold) == (True, False)
    assert (added["B3"].number_format, added["E3"].data_type) == ("0.0%", "s")
    assert added["D3"].alignment.wrap_text and added.column_dimensions["B"].width == 30


def test_an_added_sheet_gets_a_name_that_excel_accepts(source):
    output = extend(source, add_sheet=lambda: NewSheet("'1/2 <汇总>" + "长" * 40, []))
    assert openpyxl.load_workbook(output).sheetnames == ["data", "1 2 <汇总>" + "长" * 22]


def test_no_sheet_is_asked_for_other_outputs(source):
    extend(source, "out.csv", add_sheet=lambda: pytest.fail("asked"))


@pytest.mark.parametrize("name", ["out.xlsx", "out.csv", "out.jsonl.gz", "out.parquet"])
@pytest.mark.parametrize("given", ["in.xlsx", "in.csv"])
def test_a_cancelled_run_leaves_nothing(source, given, name):
    class Cancelled(Exception):
        pass

    def annotate(texts):
        if len(texts) == 1:
            raise Cancelled
        return [(1,)] * len(texts)

    workbook(data=[["text"], *[["好"]] * 6_001]).save(source)
    source.with_name("in.csv").write_text("text\n" + "好\n" * 6_001, encoding="utf-8")
    with pytest.raises(Cancelled):
        extend_table(source.with_name(given), source.with_name(name), ["n"], annotate)
    assert {path.name for path in source.parent.iterdir()} == {"in.xlsx", "in.csv"}
