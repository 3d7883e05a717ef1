"""The studio's main paths, in Chromium."""

import re
import threading
from contextlib import contextmanager

import openpyxl
import pytest
import uvicorn
from playwright.sync_api import expect
from test_studio import HOSTILE, analysed_file, as_workbook, reviews, studio, workspace  # noqa: F401
from test_studio_server import started
from test_studio_teaching import IDS, TRUTH, named, taught

import bushu
from bushu.serve.running import listen
from bushu.studio import database, label_book
from bushu.studio.app import create_app

# ruff: noqa: F811
pytestmark = pytest.mark.slow
expect.set_options(timeout=60_000)


@pytest.fixture
def address(studio):
    server = uvicorn.Server(uvicorn.Config(create_app(studio), log_level="warning"))
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        server.should_exit = True
        thread.join()


@contextmanager
def tab(browser, address, locale="en-US", **options):
    """It fails on any error in a script, and any request to another host."""
    page, faults = browser.new_page(locale=locale, **options), []
    origin = address.partition("#")[0].rstrip("/")
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda request: origin in request.url or faults.append(request.url))
    page.goto(address)
    yield page
    page.close()
    assert faults == []


def row_shown(page):
    """The id of the row to label."""
    return int(re.search(r"\d+", page.inner_text(".question .facts"))[0]) - 2


def answer(page, *keys):
    before = page.inner_text(".question .facts")
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator(".question .facts")).not_to_have_text(before, use_inner_text=True)


def tab_to(page, name, key="Tab"):
    is_there = (
        "name => (document.activeElement.ariaLabel ?? document.activeElement.innerText) === name"
    )
    for _ in range(40):
        if page.evaluate(is_there, name):
            return page.keyboard.press("Enter")
        page.keyboard.press(key)
    pytest.fail(f"The keyboard does not reach {name}")


def test_the_whole_job_by_keyboard_with_the_real_command(browser, tmp_path):
    (tmp_path / "评论.xlsx").write_bytes(as_workbook(评论=reviews()))
    with started(tmp_path / "projects") as (_, address), tab(browser, address, "zh-CN") as page:
        with page.expect_file_chooser() as chooser:
            page.keyboard.press("Tab")
            # Or the next key could overtake Playwright's request to catch the chooser.
            expect(page.locator("input[type=file]")).to_be_focused()
            page.keyboard.press("Space")
        chooser.value.set_files(tmp_path / "评论.xlsx")
        expect(page.locator(".roles dd:first-of-type")).to_have_text(["评论", "日期", "门店"])
        tab_to(page, "读取表格")

        expect(page.locator(".opening")).to_contain_text("239 条")
        tab_to(page, count := page.locator(".opening a").nth(1).inner_text())
        expect(page.locator(".results h1")).to_have_text(f"{count} 行")
        expect(page.locator(".text-row mark.negative").first).to_be_visible()

        tab_to(page, "标注", "Shift+Tab")
        expect(page.locator("textarea")).to_be_focused()
        page.keyboard.insert_text("差评\n好评")
        tab_to(page, "开始标注")
        given = {}
        while len(given) < 12:
            row = row_shown(page)
            given[row] = ["差评", "好评"][IDS[TRUTH[row]] - 1]
            answer(page, str(IDS[TRUTH[row]]))
        skipped = row_shown(page)
        answer(page, "s")
        answer(page, "z")
        assert row_shown(page) == skipped
        page.reload()
        expect(page.locator(".page-heading .facts")).to_have_text("共 239 行，已标注 12 行")

        tab_to(page, "导出", "Shift+Tab")
        expect(page.locator(".totals")).to_be_visible()
        for name in ("下载、带标签的原表格", "下载、模型"):
            with page.expect_download() as download:
                tab_to(page, name)
            download.value.save_as(tmp_path / download.value.suggested_filename)
    _, *rows = openpyxl.load_workbook(tmp_path / "评论-labelled.xlsx")["评论"].values
    assert {at: row[5] for at, row in enumerate(rows) if row[6] == "person"} == given
    assert bushu.load(tmp_path / "评论-model.npz").labels == ["差评", "好评"]


def test_the_screen_moves_on_only_once_a_label_is_stored(browser, address, workspace, monkeypatch):
    def full(_):
        raise database.disk_full()

    workspace.book.add_categories("甲乙")
    workspace.teaching.background.wait()
    with tab(browser, f"{address}#/p/teach") as page:
        row = row_shown(page)
        with monkeypatch.context() as patch:
            patch.setattr(label_book, "_store", full)
            page.keyboard.press("1")
            expect(page.locator(".turn .notice")).to_contain_text("The disk is full")
        page.route("**/label?*", lambda route: route.abort(), times=1)
        page.keyboard.press("1")
        expect(page.locator(".turn .notice")).to_contain_text("did not answer")
        assert (row_shown(page), named(workspace.book)) == (row, {})
        answer(page, "2")
        assert named(workspace.book) == {row: "乙"}


def test_two_tabs(browser, address, workspace):
    workspace.book.add_categories("甲乙")
    workspace.teaching.background.wait()
    with tab(browser, f"{address}#/p/teach") as one, tab(browser, f"{address}#/p/teach") as two:
        row = row_shown(one)
        assert row_shown(two) == row
        # The second has not heard of the first one's label when its own is given.
        two.route("**/p?*", lambda route: route.abort())
        answer(one, "1")
        two.keyboard.press("2")
        expect(two.locator(".turn .notice")).to_contain_text("labelled in another tab")
        expect(two.locator(".hint")).to_have_text("Labelled so far: 甲")
        assert named(workspace.book) == {row: "甲"}
        answer(two, "2")
        assert named(workspace.book) == {row: "乙"}
        row = row_shown(one)
        workspace.book.label(row, [1])
        expect(one.locator(".page-heading .facts")).to_have_text("2 of 239 labelled")
        expect(one.locator(".question .facts")).not_to_contain_text(f"row {row + 2}2025")


def test_several_labels_by_mouse_and_editing_the_categories(browser, address, workspace):
    with tab(browser, f"{address}#/p/teach") as page:
        page.get_by_role("button", name="类别").click()
        page.get_by_role("button", name="Edit categories").click()
        page.get_by_label("Several per text").check()
        expect(page.locator(".confirm")).to_be_attached()
        held = []
        page.route("**/categories?*", lambda route: held.append(route), times=1)
        page.get_by_label("New category").fill("<i>价格")
        page.get_by_role("button", name="Add").click()
        # What a user does while the answer is on its way is kept.
        page.get_by_label("New category").fill("包装")
        page.get_by_role("button", name="Merge, positive").click()
        held[0].continue_()
        expect(page.locator(".editor input")).to_have_count(3)
        expect(page.get_by_label("New category")).to_have_value("包装")
        page.locator(".merge").get_by_role("button", name="negative").click()
        expect(page.locator(".editor-retired")).to_contain_text("merged into “negative”")
        page.get_by_role("button", name="Restore, positive").click()
        expect(page.locator(".editor input")).to_have_count(3)
        page.locator(".editor input").nth(2).fill("<i>贵")
        page.keyboard.press("Enter")
        expect(page.locator(".categories")).to_contain_text("<i>贵")
        page.keyboard.press("Escape")
        row = row_shown(page)
        for name, is_ticked in {"positive": True, "negative": False, "<i>贵": True}.items():
            page.locator(".categories").get_by_label(name).set_checked(is_ticked)
        answer(page, "Enter")
    assert named(workspace.book) == dict(enumerate(TRUTH[:60])) | {row: "positive<i>贵"}


def test_a_guess_of_one_label_is_not_left_ticked_among_several(browser, address, workspace):
    taught(workspace, 30)
    workspace.teaching.background.wait()
    with tab(browser, f"{address}#/p/teach") as page:
        expect(page.locator(".hint")).to_be_visible()
        # A random check shows no guess.
        while not page.locator(".suggested").count():
            answer(page, "s")
        page.get_by_role("button", name="Edit categories").click()
        page.get_by_label("Several per text").check()
        expect(page.locator(".confirm")).to_contain_text("None applies")


def test_a_category_with_no_rows_is_named_as_what_holds_the_model_back(browser, address, workspace):
    taught(workspace, 44, names=["差评", "好评", "退款"])
    with tab(browser, f"{address}#/p/teach") as page:
        expect(page.locator(".quality .notice")).to_contain_text("Too few rows to learn “退款”.")


def test_enter_during_composition_submits_nothing(browser, address, workspace):
    with tab(browser, f"{address}#/p/summary", "ja-JP") as page:
        page.get_by_role("button", name="トピックを追加").click()
        page.get_by_label("名前").fill("騒音")
        page.get_by_label("語句").fill("隔音")
        expect(page.locator(".catch mark").first).to_be_visible()
        keys = page.context.new_cdp_session(page)
        enter = {"type": "keyDown", "key": "Enter", "code": "Enter", "text": "\r"}
        keys.send(
            "Input.imeSetComposition", {"text": "、吵", "selectionStart": 2, "selectionEnd": 2}
        )
        keys.send("Input.dispatchKeyEvent", enter | {"windowsVirtualKeyCode": 13})
        keys.send("Input.insertText", {"text": "、吵"})
        # Safari's comes after the composition has ended.
        keys.send("Input.dispatchKeyEvent", enter | {"windowsVirtualKeyCode": 229})
        assert page.get_attribute("dialog form", "aria-busy") is None
        assert workspace.project.topics() == {}
        page.keyboard.press("Enter")
        expect(page.locator(".topic h3", has_text="騒音")).to_be_visible()
    assert workspace.project.topics() == {"騒音": ["隔音", "吵"]}


def test_every_screen_on_a_dark_phone_in_each_language_with_markup_as_text(
    browser, address, workspace
):
    taught(workspace, 44, names=["<img src=x>", "很长的类别名称" * 8])
    workspace.project.rename("<script>document.title=1</script>")
    workspace.teaching.background.wait()
    screens = {
        "": ".project", "p/columns": ".sheet", "p/summary": ".chart", "p/teach": ".range",
        "p/finish": ".totals", "p/rows?search=onerror": ".text-row",
    }  # fmt: skip
    phone = {"viewport": {"width": 375, "height": 667}, "color_scheme": "dark"}
    with tab(browser, address, "fr-FR", **phone) as page:
        for language, tag in {"English": "en", "中文": "zh-Hans", "日本語": "ja"}.items():
            page.get_by_role("link", name=language).click()
            expect(page.locator("html")).to_have_attribute("lang", tag)
            for screen, part in screens.items():
                page.evaluate("hash => { location.hash = hash }", f"/{screen}")
                expect(page.locator(part).first).to_be_visible()
                assert page.evaluate("document.documentElement.scrollWidth") <= 375
                assert page.locator("main :is(img, script)").count() == 0
                assert not re.search(r"undefined|NaN|null|\[object|\{\w+", page.inner_text("body"))
            expect(page.locator(".text-row .user-text")).to_have_text(HOSTILE)
        page.locator(".label button").click()
        page.locator("dialog .category").last.click()
        expect(page.locator(".label .given")).to_contain_text("很长")
    assert named(workspace.book)[101].startswith("很长")


def test_a_drop_a_click_on_a_column_renaming_and_deleting(browser, address, studio):
    drop = """([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    rows = [f"the view was great {at},the bus was very late {at},shop {at % 2}" for at in range(9)]
    with tab(browser, address, "ja-JP") as page:
        expect(page.locator(".introduction")).to_be_visible()
        page.evaluate(drop, ["空.csv", ""])
        expect(page.locator(".opener .notice")).to_contain_text("空.csv は空です")
        page.evaluate(drop, ["調査.csv", "\n".join(["good,bad,shop", *rows])])
        expect(page.locator(".choices button")).to_have_count(2)
        page.get_by_role("button", name="本文、bad").click()
        page.get_by_role("button", name="グループ、shop").click()
        page.get_by_role("button", name="この内容で読み込む").click()
        expect(page.locator("textarea")).to_be_visible()
        (entry,) = studio.library.entries()
        columns = studio.library.open(entry.id).columns()
        assert (columns.text, columns.group) == (["bad"], None)

        page.get_by_role("link", name="プロジェクト一覧").click()
        page.get_by_role("button", name="名前を変更、調査").click()
        page.keyboard.insert_text("三月")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="削除、三月").click()
        page.locator("dialog .danger").click()
        expect(page.locator(".introduction")).to_be_visible()
    assert studio.library.entries() == []
