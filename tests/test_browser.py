"""The server's page and the report, in one Chromium."""

import threading
from contextlib import contextmanager

import numpy as np
import openpyxl
import pytest
import uvicorn
from playwright.sync_api import expect
from test_multi_label import BOTH, MODEL, NEITHER
from test_report import facts_of
from test_server import SURVEY, TABLE, workbook

import bushu
from bushu.classify.tasks import SingleLabel
from bushu.report.model import write_report
from bushu.serve import create_app, running, schema

pytestmark = pytest.mark.slow
expect.set_options(timeout=30_000)


@contextmanager
def serving(classifier):
    server = uvicorn.Server(uvicorn.Config(create_app(classifier), log_level="warning"))
    with running.listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def address(small):
    with serving(small) as address:
        yield address


@pytest.fixture
def page(browser):
    """A phone whose language is Japanese."""
    page, errors = browser.new_page(viewport={"width": 375, "height": 667}, locale="ja-JP"), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert errors == []


def choose(page, files):
    given = [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    page.set_input_files("#file", given)


def overflows(page, selector="html"):
    return page.locator(selector).evaluate("each => each.scrollWidth > each.clientWidth")


def test_typing_a_text_in_the_browsers_language_and_in_another(page, address):
    page.goto(address)
    assert (page.get_attribute("html", "lang"), page.inner_text("h1")) == (
        "ja",
        "中国語テキストの分類",
    )
    page.get_by_role("link", name="中文").click()
    expect(page.locator("html")).to_have_attribute("lang", "zh-Hans")
    text = "😋<b>房间太脏了，非常失望</b>" + "w" * 60
    page.fill("#text", text)
    expect(page.locator("#label")).to_have_text("negative")
    assert page.inner_text("#evidence") == text and page.locator("#evidence .for").count()
    assert not overflows(page)

    def nearly_certain(route):
        answer = route.fetch().json()
        answer["predictions"][0]["confidence"] = 0.9996
        route.fulfill(json=answer)

    page.route("**/predict", nearly_certain)
    page.fill("#text", "非常满意")
    expect(page.locator("#confidence")).to_have_text("99.9%")


def test_several_labels_and_none(page):
    with serving(bushu.load(MODEL)) as address:
        page.goto(address + "?ui_lang=en")
        page.fill("#text", BOTH)
        expect(page.locator("#label .chip")).to_have_text(["room", "service"])
        assert page.locator("#scores .threshold").count() == 3
        page.fill("#text", NEITHER)
        expect(page.get_by_text("No label applies")).to_be_visible()


def test_a_column_is_chosen_by_a_click_and_for_that_file_alone(page, address, tmp_path):
    page.goto(address)
    choose(page, {"<i>问卷.xlsx": workbook(SURVEY)})
    expect(page.locator(".choices button")).to_have_text(
        ["优点房间很干净，服务也好", "缺点隔音太差了，非常失望"]
    )
    expect(page.locator(".job .notice:visible")).to_be_in_viewport(ratio=0.99)
    assert page.inner_text(".job .notice:visible").startswith("<i>问卷.xlsx：テキストの列の候補")
    with page.expect_download() as download:
        page.get_by_role("button", name="缺点").click()
    download.value.save_as(tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["C2"].value == "negative"
    with page.expect_download() as download:
        choose(page, {"次.csv": "缺点,评论\n太差了，非常失望,非常满意，很好\n".encode()})
    assert download.value.suggested_filename == "次-labelled.csv"
    assert ",positive," in download.value.path().read_text("utf-8")


def test_each_of_several_files_gets_its_own_answer(page, small, monkeypatch):
    monkeypatch.setattr(schema, "MAX_UPLOAD_BYTES", 1_000_000)
    large, plain = "b" * 80 + ".csv", TABLE.encode()
    with serving(small) as address:
        page.goto(address + "?ui_lang=en")
        choose(page, {"a.svg": b"<svg></svg>", large: b" " * 1_000_001, "c.csv": plain})
        expect(page.locator(".job .chip:visible")).to_have_text(["Not labelled"] * 2 + ["Done"])
    expect(page.locator(".job .notice:visible")).to_contain_text(
        ["a.svg is a picture", f"{large} is over the limit of 1 MB. Split it"]
    )
    assert not overflows(page)
    choose(page, {"d.csv": plain})
    expect(page.locator(".job").first).to_contain_text("did not answer", use_inner_text=True)


def test_a_file_in_another_language_or_with_no_rows_gets_a_warning(page):
    japanese = "感想\n部屋がとてもきれいでした。\n朝食は冷めていて残念です。\n"
    with serving(bushu.load("zh-sentiment")) as address:
        page.goto(address + "?ui_lang=en")
        choose(page, {"a.csv": japanese.encode(), "b.csv": b"id,text\n"})
        expect(page.locator(".job .chip:visible")).to_have_text(["Check this file"] * 2)
        notices = page.locator(".job .notice:visible")
        expect(notices).to_contain_text(["2 of 2 texts are unlike", "No row has a text"])
        page.get_by_role("link", name="日本語").click()
        expect(notices).to_contain_text(["別の言語", "テキストのある行が"])


def test_changing_the_language_keeps_the_text_and_the_results(page, address):
    page.goto(address + "?ui_lang=en")
    page.fill("#text", "房间太脏了，非常失望")
    with page.expect_download():
        choose(page, {"a.csv": TABLE.encode(), "b.csv": SURVEY.encode()})
    expect(page.locator("#label")).to_have_text("negative")
    page.get_by_role("link", name="中文").click()
    expect(page.locator(".job .notice:visible")).to_contain_text("请用“文本列”指定")
    assert page.input_value("#text") == "房间太脏了，非常失望"
    assert page.inner_text("#label") == "negative"
    with page.expect_download() as download:
        page.locator(".job a:visible").click()
    assert ",positive," in download.value.path().read_text("utf-8")
    with page.expect_download():
        page.get_by_role("button", name="缺点").click()


def test_cancelling_one_upload_lets_the_next_start(page, address):
    page.goto(address + "?ui_lang=en")
    page.route("**/label?*", lambda route: None, times=1)
    with page.expect_request("**/label?*"):
        choose(page, {"a.csv": TABLE.encode(), "b.csv": TABLE.encode()})
    page.get_by_role("button", name="Cancel").first.click()
    expect(page.locator(".job .chip:visible")).to_have_text(["Cancelled", "Done"])


def opened_report(page, path, class_count):
    labels = [f"{name}新闻" for name in map(chr, range(0x4E00, 0x4E00 + class_count))]
    # The first row of each class is taken for the last.
    scores = np.eye(class_count)[[-1] * class_count + list(range(class_count)) * 30]
    write_report(path, facts_of(SingleLabel(tuple(labels)), scores, labels * 31))
    page.goto(path.as_uri())


@pytest.mark.parametrize("class_count", [2, 10, 20, 60])
def test_the_report_fits_a_phone_a_desktop_and_a_sheet_of_paper(page, tmp_path, class_count):
    opened_report(page, tmp_path / "r.html", class_count)
    assert page.locator(".matrix tbody td").count() == (class_count**2 if class_count <= 20 else 0)
    for media, width in [("screen", 375), ("screen", 1200), ("print", 688)]:
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert not overflows(page)
        assert overflows(page, "#confusion .scroll") == ((class_count, width) == (20, 375))
        lines = page.locator("tbody .name").evaluate_all(
            "all => all.map(x => x.offsetHeight / parseFloat(getComputedStyle(x).lineHeight))"
        )
        assert set(map(round, lines)) == {1}


def test_a_training_report_finds_planted_faults_and_keeps_text_as_text(sample, page, tmp_path):
    planted = "非常满意，房间很干净，服务很好，推荐<script>document.title='hacked'</script>"
    texts = [*sample.texts, planted, "还行吧", "还行吧"]
    labels = [*sample.labels, "negative", "positive", "negative"]
    bushu.train(texts, labels, epochs=1, backbone="none", report=tmp_path / "r.html", ui_lang="en")
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto((tmp_path / "r.html").as_uri())
    assert len(fetched) == 1 and page.title() == "Training report · bushu"
    assert planted in page.inner_text("#mislabelled")
    assert "positive: 242\nnegative: 243" in page.inner_text("#conflicts")
    assert "SVM" in page.inner_text("#verdict") and "243 rows, each" in page.inner_text("#rows")
    assert "太" in page.locator("#phrases dd").first.inner_text()
    assert page.locator("#learning circle").count() == 2
    assert sum(map(int, page.locator(".matrix tbody td").all_inner_texts())) == 243
    with page.expect_download() as download:
        page.click("#mislabelled a")
    download.value.save_as(tmp_path / download.value.suggested_filename)
    rows = openpyxl.load_workbook(tmp_path / "probably-mislabelled.xlsx").active.values
    assert (241, planted, "negative", "positive") in [row[:4] for row in rows]
