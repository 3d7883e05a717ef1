"""Draw docs/studio-zh.png and docs/studio-ja.png: the studio while categories are taught.

The reviews are model-written, their shops and dates are invented, and keywords give the labels.
It needs the extra `dev`, and Chromium on the PATH.
"""

import argparse
import io
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from pictures import ROOT, invented_table
from PIL import Image
from playwright.sync_api import Browser, Page, expect, sync_playwright

from bushu.studio import order, reading
from bushu.studio.label_book import LabelBook
from bushu.studio.learning import Learner
from bushu.studio.library import Library
from bushu.studio.project import Columns
from bushu.studio.rows import Rows

FILE_NAMES = {"zh": "门店评论.xlsx", "ja": "宿の口コミ.xlsx"}
# A text has the first category whose pattern it matches.
CATEGORIES = {
    "zh": {
        "价格": "价|贵|便宜|划算|块钱|收费|人均",
        "服务": "服务|态度|老板|店员|阿姨",
        "菜品": "味|好吃|难吃|咸|香|辣|鲜|汤|肉|菜|面|饭",
        "其他": "",
    },
    "ja": {
        "食事": "朝食|夕食|料理|食|味",
        "風呂": "風呂|湯|温泉|浴",
        "客室": "部屋|ベッド|室|布団",
        "その他": "",
    },
}
LABELS, RENEWED_EVERY = 240, 20


def category_of(text: str, lang: str) -> int:
    return next(at for at, each in enumerate(CATEGORIES[lang].values(), 1) if re.search(each, text))


def is_telling(page: Page, lang: str) -> bool:
    """Whether the row has evidence, and the model's guess is right and is not the catch-all."""
    category = category_of(page.inner_text(".question .text"), lang)
    guess = page.locator(f'.suggested[data-key="category {category}"]')
    has_evidence = page.locator(".question mark").count() > 0
    return category < len(CATEGORIES[lang]) and guess.count() > 0 and has_evidence


def teach(source: Path, lang: str) -> None:
    project = Library(source.parent).add_or_reopen(source)
    reading.read_rows(project, reading.preview(project, Columns()).columns)
    rows, book = Rows.of(project), LabelBook(project)
    book.add_categories(CATEGORIES[lang])
    for count in range(LABELS):
        if count % RENEWED_EVERY == 0:
            suggested = Learner(rows).choose(book.current())
        row = order.next_turn(rows.draw_order, book.current(), suggested).row
        book.label(row, [category_of(rows.texts[row], lang)])


def draw_picture(browser: Browser, address: str, lang: str, output: Path) -> None:
    screen = {"viewport": {"width": 1000, "height": 600}, "device_scale_factor": 1.5}
    with closing(browser.new_page(locale=lang, **screen)) as page:
        page.set_default_timeout(120_000)
        page.goto(f"{address}/teach")
        page.wait_for_selector(".range[style]")
        while True:
            page.wait_for_selector(".learning.idle", state="attached")
            if is_telling(page, lang):
                break
            shown = page.inner_text(".question .facts")
            page.keyboard.press(str(category_of(page.inner_text(".question .text"), lang)))
            expect(page.locator(".question .facts")).not_to_have_text(shown, use_inner_text=True)
        picture = Image.open(io.BytesIO(page.screenshot(full_page=True))).convert("RGB")
    picture.quantize(dither=Image.Dither.NONE).save(output, optimize=True)
    print(f"{output}: {output.stat().st_size:,} bytes")


def main(browser: Browser, lang: str, folder: str) -> None:
    source = Path(folder, FILE_NAMES[lang])
    invented_table(lang).to_excel(source, index=False)
    teach(source, lang)
    command = [sys.executable, "-m", "bushu", "studio", source, "--no-browser", "--port=0"]
    with subprocess.Popen([*command, "--projects", folder], stderr=subprocess.PIPE) as server:
        try:
            address = re.search(rb"http\S+", server.stderr.readline())[0].decode()
            draw_picture(browser, address, lang, ROOT / "docs" / f"studio-{lang}.png")
        finally:
            server.terminate()


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    chromium = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for lang in CATEGORIES:
            with tempfile.TemporaryDirectory() as folder:
                main(browser, lang, folder)
