"""A summary as a page, a sheet and a workbook."""

import re
import zipfile
from html import unescape
from urllib.parse import unquote
from xml.etree import ElementTree

import openpyxl
import pytest
from made_up import coded, month, tallied

from bushu.analysis.records.record import Answer
from bushu.analysis.summary.filters import select
from bushu.analysis.summary.summarise import summarise
from bushu.report.summary.opening import opening
from bushu.report.summary.page import summary_context
from bushu.report.summary.sheet import summary_sheet
from bushu.report.summary.writing import write_summary
from bushu.report.web import render

LEAK = "<i>{漏水}"


@pytest.fixture(scope="module")
def texts():
    """From July on, everyone at one shop complains of a topic. The names look like markup."""
    rows = []
    for n in range(600):
        shop, is_leak = (
            ["<b>甲店</b>", "=1+1", "\u202e" + "丙" * 90][n % 3],
            n % 3 == 0 and n >= 300,
        )
        text = (
            "<script>天花板</script>在漏水真差\0" if is_leak else ["价好", "希望降价"][n % 10 == 1]
        )
        fields = {"groups": (shop,), "day": month(n // 50), "rating": 2 if is_leak else 5 - n % 2}
        answers = (Answer(f"问题{n % 2}", 0, len(text)),)
        rows.append((text, fields | {"answers": answers, "source": f"{n // 300}.csv"}))
    rows += [("系统默认好评", {"left_out": "placeholder", "source": "1.csv"})]
    topics = {LEAK: {"words": "漏水", "parent": "房"}, "价": ["价"], "菜": ["菜"]}
    return coded(rows, topics, by=["<u>店"])


@pytest.fixture(scope="module")
def eventful(texts):
    return summarise(tallied(texts))


def test_findings_in_words(eventful):
    sentences = list(map(str, opening(eventful)))
    assert {
        f"'<b>甲店</b>' has more complaints about {LEAK} than the rest: 50.0% of 200 texts, "
        "against 0.0%.",
        "Across all texts, complaints of any kind rose from 0.0% (2025-01 to 2025-06) "
        "to 33.3% (2025-07 to 2025-12).",
        "Within '<b>甲店</b>' alone, complaints of any kind rose from 0.0% (2025-01 to 2025-06) "
        "to 100.0% (2025-07 to 2025-12).",
        "Requests are most often about 价 (50, 8.3%).",
        "Rows that are left out: 1 written by the platform, or a mark for no answer.",
    } <= set(sentences)


@pytest.mark.parametrize("measure", ["complaints", "mentions"])
def test_each_count_on_the_page_is_that_of_its_filters_rows(texts, measure):
    filters = []

    def link_to(wanted):
        filters.append(wanted)
        return str(len(filters) - 1)

    context = summary_context(summarise(tallied(texts), measure))
    page = render("report/summary/sections.html", "en", link_to, **context)
    counts = re.findall(r'href="(\d+)">([\d,]+)(?: texts?)?</a>', page)
    assert len(counts) > 40
    assert [select(texts, filters[int(at)]).sum() for at, _ in counts] == [
        int(count.replace(",", "")) for _, count in counts
    ]


def test_a_findings_filters_give_its_four_counts(texts, eventful):
    for each in [*eventful.findings, *eventful.comparison.rose, *eventful.comparison.new]:
        sides = each.filter, each.other_filter
        rows = [own for side in sides for own in (side, eventful.counted(side, each.topic))]
        assert [select(texts, own).sum() for own in rows] == [
            each.texts, each.complaints, each.other_texts, each.other_complaints,
        ]  # fmt: skip


def test_groups_that_the_table_lacks_are_announced(tmp_path):
    rows = [("好", {"groups": (f"店{n}",)}) for n in range(25) for _ in range(n + 1)]
    write_summary(tmp_path / "s.html", summarise(tallied(coded(rows))), "en")
    page = (tmp_path / "s.html").read_text("utf-8")
    assert "The table has 20 of 25 groups" in page and "The other 5 hold 15 texts." in page


def test_each_chart_is_a_picture_that_stands_alone(eventful, tmp_path):
    write_summary(tmp_path / "s.html", eventful, "en")
    page = (tmp_path / "s.html").read_text("utf-8")
    pictures = re.findall(r'href="data:image/svg\+xml;charset=utf-8,([^"]+)"', page)
    titles = [ElementTree.fromstring(unquote(unescape(each)))[1].text for each in pictures]
    assert len(titles) == page.count("<figure") + 2 and "<b>甲店</b>: With a complaint" in titles
    assert "\u202e" not in page


def test_the_sheet_is_in_the_language_of_the_text(eventful):
    sheet = summary_sheet(eventful, None)
    rows = [[getattr(cell, "value", cell) for cell in cells] for cells in sheet.rows]
    assert sheet.name == "汇总" and summary_sheet(eventful, "ja").name == "集計"
    assert next(cells for cells in rows if cells[:1] == ["价"])[5:10] == [500, 450, 50, 0, 0]
    assert next(cells for cells in rows if cells[:1] == ["2025年7月"])[1:4] == [50, 17, 0.34]


def test_the_workbook_has_native_charts_and_no_formula(eventful, tmp_path):
    write_summary(tmp_path / "s.xlsx", eventful, "en")
    book = openpyxl.load_workbook(tmp_path / "s.xlsx")
    cells = [cell for sheet in book for row in sheet.rows for cell in row]
    assert "=1+1" in [cell.value for cell in cells] and "f" not in {c.data_type for c in cells}
    assert (LEAK, 100) in [row[:2] for row in book["Topics, by complaints"].values]
    with zipfile.ZipFile(tmp_path / "s.xlsx") as archive:
        chart = archive.read("xl/charts/chart1.xml").decode()
    assert "<c:barChart>" in chart and "'Topics, by complaints'!$C$" in chart


@pytest.mark.slow
@pytest.mark.parametrize("ui_lang", ["zh", "ja", "en"])
def test_the_page_fits_a_phone_loads_nothing_and_keeps_text_as_text(
    eventful, ui_lang, browser, tmp_path
):
    write_summary(tmp_path / "summary.html", eventful, ui_lang)
    page, requests = browser.new_page(viewport={"width": 375, "height": 700}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "summary.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 375 and len(requests) == 1
    assert page.locator("script, main i, main u, #groups b").count() == 0
    assert "<script>天花板</script>在漏水" in page.inner_text("#topics")
    assert page.locator("#groups .found").count() == 3
    assert page.locator("#trend .overall circle").count() == 12
    with page.expect_download() as download:
        page.click("#trend .save")
    assert download.value.path().read_text("utf-8").startswith("<svg xmlns=")
