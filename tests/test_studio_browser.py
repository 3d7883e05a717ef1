"""The studio's main paths in Chromium, in a Chinese and a Japanese locale."""

import re
import shutil
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

import openpyxl
import pytest
import uvicorn
from playwright.sync_api import expect
from test_studio import HOSTILE, analysed_file, as_workbook, reviews, studio, tab  # noqa: F401
from test_studio_server import started
from test_studio_teaching import named, taught

from bushu.serve.running import listen
from bushu.studio.jobs import discovery
from bushu.studio.storage.label_store import LabelStore
from bushu.studio.storage.topic_store import TopicStore
from bushu.studio.web.access import Tokens
from bushu.studio.web.app import create_app

# ruff: noqa: F811
pytestmark = pytest.mark.slow
expect.set_options(timeout=60_000)


@pytest.fixture
def address(studio, tab):
    """Gives that of a screen of the project."""
    tokens = Tokens(studio.folder.path)
    server = uvicorn.Server(uvicorn.Config(create_app(studio, tokens), log_level="warning"))
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        start = f"http://127.0.0.1:{listener.getsockname()[1]}/projects/p/"
        yield lambda screen: f"{start}{screen}{'&' if '?' in screen else '?'}token={tokens.lasting}"
        server.should_exit = True
        thread.join()


@contextmanager
def window(browser, address, locale, **options):
    """It fails on any error in a script, and any request to another host."""
    page, faults = browser.new_page(locale=locale, **options), []
    origin = re.match("http://[^/]+", address)[0]
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda request: origin in request.url or faults.append(request.url))
    page.goto(address)
    yield page
    page.close()
    assert faults == []


def row_shown(page):
    row = page.get_attribute(".turn:not([aria-busy])", "data-row")
    page.wait_for_load_state()
    return int(row)


def answer(page, *keys):
    """Gives the row that the keys were pressed on."""
    row = row_shown(page)
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator(f'.turn[data-row="{row}"]')).to_have_count(0)
    return row


def double_click(page, selector, until):
    """Its second click comes when the page has already moved on."""
    box = page.locator(selector).first.bounding_box()
    page.mouse.move(box["x"] + 10, box["y"] + 10)
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(page.locator(until)).to_have_count(0)
    expect(page.locator("[aria-busy]")).to_have_count(0)


def test_the_loop_with_the_real_command(browser, tmp_path):
    (tmp_path / "评论.xlsx").write_bytes(as_workbook(评论=reviews()))
    with started(tmp_path / "projects") as (_, address), window(browser, address, "zh-CN") as page:
        page.set_input_files("input[type=file]", tmp_path / "评论.xlsx")
        expect(page.locator(".column :checked").nth(3)).to_have_value("text")
        page.click("#read")
        expect(page.locator(".opening")).to_contain_text("238 条")

        page.click("#to-topics")
        page.fill("#new-name", "吵闹")
        page.fill("#new-words", "隔音、吵")
        count = int(page.get_attribute(".preview-count:has-text('条') >> nth=0", "data-count"))
        page.keyboard.press("Enter")
        expect(page.locator(".total")).to_have_text(f"{count} 条")
        page.click(".total")
        first = page.locator(".text-row").first
        first.get_by_role("button", name="不属于此主题").click()
        expect(page.locator(".results h1")).to_have_text(f"{count - 1} 行")
        expect(first).to_contain_text("已不符合当前筛选")
        page.keyboard.press("z")
        expect(page.locator("#notices")).to_have_text(re.compile("已撤销：第 .* 行：不属于“吵闹”"))
        page.keyboard.press("Shift+Z")
        expect(page.locator("#notices")).to_contain_text("已重做")

        page.locator(".text-row [data-word='吵']").last.click()
        fewer = page.get_attribute("#word-tool .preview-count", "data-count")
        page.locator("#word-tool").get_by_role("button", name="保存").click()
        expect(page.locator(".results h1")).to_have_text(f"{fewer} 行")
        assert 0 < int(fewer) < count - 1

        page.get_by_role("link", name="核对这个数字").click()
        size = int(page.inner_text(".meter").split("/")[1])
        for key in "n" + "y" * (size - 1):
            answer(page, key)
        page.get_by_role("link", name="返回汇总").click()
        expect(page.locator(".count-checks")).to_contain_text(f"{size} 条中 {size - 1} 条正确")
        page.select_option("#filter-g0", "东门店")
        expect(page.locator("#chips")).to_have_text("门店：东门店")

        page.click("#to-finish")
        with page.expect_download() as download:
            page.click("#table-1")
        download.value.save_as(tmp_path / download.value.suggested_filename)
    header, *rows = openpyxl.load_workbook(tmp_path / "评论-labelled.xlsx")["评论"].values
    assert sum(row[header.index("topic_吵闹")] is not None for row in rows) == int(fewer)


def test_no_slip_of_a_hand_or_of_the_server_labels_a_row_that_was_not_read(browser, address, tab):
    names = [f"分類{number}" for number in range(15)]
    LabelStore(tab.workspace.store).name_categories(names)
    small = {"viewport": {"width": 1000, "height": 600}}
    with window(browser, address("teach"), "ja-JP", **small) as page:
        page.click("#meanwhile")
        given = {row_shown(page): "分類0"}
        double_click(page, "button.category", until=f'.turn[data-row="{min(given)}"]')
        arrow = {"type": "keyDown", "code": "Numpad2", "key": "ArrowDown", "isKeypad": True}
        page.context.new_cdp_session(page).send("Input.dispatchKeyEvent", arrow)
        given[answer(page, "3")] = "分類2"
        assert named(tab) == given
        for part in ("#notices .notice", "#undo"):
            expect(page.locator(part)).to_be_in_viewport()
        expect(page.locator(".turn .text")).to_be_focused()

        # The label is saved, and its answer is lost.
        page.route("**/label", lambda route: (route.fetch(), route.abort()), times=1)
        given[row := answer(page, "4")] = "分類3"
        expect(page.locator("#notices")).to_have_text(f"{row + 2} 行目：「分類3」にしました")

        with window(browser, address("teach"), "ja-JP") as other:
            other.keyboard.press("z")
            expect(other.locator("#notices")).to_contain_text("このタブには")
            assert named(tab) == given
            given[answer(other, "5")] = "分類4"
        page.keyboard.press("z")
        expect(page.locator(".turn")).to_have_attribute("data-row", str(row))
        del given[row]
        assert named(tab) == given


def test_on_a_phone_the_next_text_comes_into_sight_and_scrolls_by_keyboard(browser, address, tab):
    LabelStore(tab.workspace.store).name_categories([f"分類{number}" for number in range(30)])
    phone = {"viewport": {"width": 375, "height": 667}}
    with window(browser, address("teach?row=3"), "ja-JP", **phone) as page:
        text = page.locator(".turn .text")
        page.click("button.category >> nth=-1")
        expect(page.locator('.turn[data-row="3"]')).to_have_count(0)
        expect(text).to_be_in_viewport(ratio=0.99)
        text.evaluate("box => box.append('長い文章。'.repeat(200))")
        page.keyboard.press("PageDown")
        expect(text).not_to_have_js_property("scrollTop", 0)


def test_an_open_tab_outlives_a_kill_and_saves_its_last_step(browser, analysed_file, tmp_path):
    shutil.copy(analysed_file, tmp_path / "p.sqlite")
    with started(tmp_path) as (server, address):
        rows = address.replace("?", "projects/p/rows?row=108&topic=service&")
        with window(browser, rows, "ja-JP") as page:
            expect(page.locator(".results h1")).to_have_text("1 行")
            server.kill()
            server.wait()
            page.click("#not-106")
            expect(page.locator("#offline")).to_be_visible()
            with started(tmp_path, urlsplit(address).port):
                expect(page.locator(".results h1")).to_have_text("0 行")
                expect(page.locator("#offline")).to_be_hidden()
                page.keyboard.press("z")
                expect(page.locator(".results h1")).to_have_text("1 行")


def test_editing_the_categories_loses_no_tick_and_no_typing(browser, address, tab):
    LabelStore(tab.workspace.store).name_categories("甲乙丙丁", multi_label=True)
    with window(browser, address("teach?row=3"), "ja-JP") as page:
        row_shown(page)
        page.keyboard.press("2")
        # The name is typed before the page's script has come.
        held = []
        page.route("**/main.js", lambda route: held.append(route), times=1)
        with page.expect_request("**/main.js"):
            page.click("#edit")
        page.locator("#new").evaluate("field => field.value = '包装'")
        held[0].continue_()
        page.wait_for_load_state()
        page.get_by_label("統合: 乙").click()
        page.locator(".menu[open]").get_by_role("button", name="甲").click()
        expect(page.locator("#name-2")).to_have_count(0)
        double_click(page, "[aria-label='削除: 丙']", until="#name-3")
        page.reload()
        expect(page.locator("#new")).to_have_value("包装")

        # The Enter that ends a composition submits nothing. Safari's comes after it has ended.
        page.focus("#new")
        page.keyboard.press("End")
        keys = page.context.new_cdp_session(page)
        enter = {"type": "keyDown", "key": "Enter", "code": "Enter", "text": "\r"}
        keys.send("Input.imeSetComposition", {"text": "紙", "selectionStart": 1, "selectionEnd": 1})
        keys.send("Input.dispatchKeyEvent", enter | {"windowsVirtualKeyCode": 13})
        keys.send("Input.insertText", {"text": "紙"})
        keys.send("Input.dispatchKeyEvent", enter | {"windowsVirtualKeyCode": 229})
        assert page.get_attribute("#names", "aria-busy") is None
        page.click("#leave")
        expect(page.locator("#category-1")).to_be_checked()
        answer(page, "Enter")
    assert list(tab.work.labels.names.values()) == ["甲", "丁", "包装紙"]
    assert named(tab) == {3: "甲"}


def test_clicking_through_the_topics_queues_no_search_for_each(browser, address, tab, monkeypatch):
    def suggested_words(_, name, __):
        asked.append(name)
        assert has_clicked.wait(60)
        return []

    asked, has_clicked = [], threading.Event()
    monkeypatch.setattr(discovery, "suggested_words", suggested_words)
    for name in (names := "甲乙丙丁"):
        TopicStore(tab.workspace.store).add(name, ["房间"])
    with window(browser, address("topics"), "zh-CN") as page:
        for name in names:
            page.click(f"#topic-{tab.work.topic_ids[name]}")
            expect(page.locator("#name")).to_have_value(name)
        # By its answer to a later request, the server has seen the earlier ones given up.
        page.evaluate("fetch('state').then(answer => answer.text())")
        has_clicked.set()
        expect(page.locator("#suggestions .empty")).to_be_visible()
    assert asked[1:] == ["丁"]


def test_what_came_of_a_file_is_in_sight(browser, address, tab):
    LabelStore(tab.workspace.store).name_categories("甲乙")
    phone = {"viewport": {"width": 375, "height": 667}}
    with window(browser, address("finish"), "ja-JP", **phone) as page:
        empty = {"name": "空.csv", "mimeType": "text/csv", "buffer": b""}
        page.set_input_files("#add-file input", empty)
        expect(page.locator("#add-file .notice")).to_be_in_viewport()


def test_typing_in_a_filter_keeps_its_place(browser, address):
    with window(browser, address("rows?from=2025-03-01"), "zh-CN") as page:
        field, count = page.locator("#filter-from"), page.locator(".results h1")
        # The order of a date's parts is the browser's own, so the day is found by trying each.
        field.focus()
        while True:
            page.keyboard.press("ArrowUp")
            if field.input_value() == "2025-03-02":
                break
            page.keyboard.press("ArrowDown")
            page.keyboard.press("ArrowRight")
        page.keyboard.press("ArrowDown")
        page.keyboard.press("2")
        expect(page.locator("#chips")).to_contain_text("2025-03-02")
        page.keyboard.press("5")
        expect(page.locator("#chips")).to_contain_text("2025-03-25")
        count.click()
        page.keyboard.press("/")
        page.keyboard.insert_text("SO-7239")
        expect(count).to_have_text("1 行")
        expect(page.locator("#search")).to_be_focused()


@pytest.mark.parametrize("locale", ["zh-CN", "ja-JP"])
def test_every_screen_on_a_dark_phone_with_markup_as_text(browser, address, tab, locale):
    taught(tab, 12, names=["<img src=x>", "很长的类别名称" * 8])
    tab.workspace.training.background.wait()
    tab.workspace.project.rename("<script>document.title=1</script>")
    TopicStore(tab.workspace.store).add("<img src=y>", ["<img", "房间"])
    topic = tab.work.topic_ids["<img src=y>"]
    screens = [
        "../../", "columns", "summary", "topics", f"topics?topic={topic}", f"check?topic={topic}",
        "teach", "categories", "finish", "history", "rows?left_out=empty",
        "rows?search=onerror&edit=101", "rows?mark=complaint&g0=西门店",
    ]  # fmt: skip
    phone = {"viewport": {"width": 375, "height": 667}, "color_scheme": "dark"}
    with window(browser, address("summary"), locale, **phone) as page:
        for screen in screens:
            assert page.goto(address(screen)).ok
            assert page.evaluate("document.documentElement.scrollWidth") <= 375, screen
            assert page.locator("body :is(img, script)").count() == 0
            raw = re.findall(r"\b(?:[Nn]one|empty|unsure|NaN|the)\b|\{\w+", page.inner_text("body"))
            assert raw == [], screen
            if "onerror" in screen:
                expect(page.locator(".text-row .text")).to_have_text(HOSTILE)
        page.locator(".text-row").last.scroll_into_view_if_needed()
        expect(page.locator(".removable").first).to_be_in_viewport()
