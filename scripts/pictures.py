"""Draw docs/summary-zh.png and docs/summary-ja.png: parts of a summary's page.

The reviews are model-written, and their shops and dates are invented. It needs the extra `dev`,
and Chromium on the PATH.
"""

import argparse
import io
import random
import re
import shutil
import tempfile
from datetime import date, timedelta
from pathlib import Path

import pandas as pd
from PIL import Image
from playwright.sync_api import Browser, sync_playwright

import bushu

ROOT = Path(__file__).parent.parent
WRITTEN = ROOT / "scripts" / "sentiment" / "written"
# Complaints that match `local` gather at the first shop, and those that match `recent` in the
# last quarter, so that there is something to find.
SETTINGS = {
    "zh": {
        "reviews": "zh-restaurants.tsv",
        "columns": ["日期", "门店", "评论"],
        "shops": ["江湾店", "南站店", "大学城店", "老街店"],
        "local": "服务|态度|老板|店员",
        "recent": "菜|肉|汤|饭|鱼|咸|油|味",
    },
    "ja": {
        "reviews": "ja-stays.tsv",
        "columns": ["日付", "施設", "口コミ"],
        "shops": ["駅前館", "海辺館", "本館", "山の手館"],
        "local": "部屋|室|風呂|浴|湯|ベッド|シャワー|エアコン|トイレ",
        "recent": "食|料理|味|ご飯",
    },
}
CROP = """
.masthead, .topic:nth-child(n + 4), #topics > .row, #missed, #groups, #notes, details,
#trend > :is(.findings, .muted), .charts > .overall, .charts > :nth-child(n + 5) { display: none }
main { padding-block: 1.2rem }
"""


def invented_table(lang: str) -> pd.DataFrame:
    settings, draw, rows = SETTINGS[lang], random.Random(0), []
    for line in (WRITTEN / settings["reviews"]).read_text("utf-8").splitlines():
        side, text = line.split("\t")[:2]
        shop, day = draw.choice(settings["shops"]), draw.randrange(365)
        if side == "-" and re.search(settings["local"], text) and draw.random() < 0.8:
            shop = settings["shops"][0]
        if side == "-" and re.search(settings["recent"], text) and draw.random() < 0.8:
            day = draw.randrange(273, 365)
        rows.append((date(2025, 1, 1) + timedelta(day), shop, text))
    return pd.DataFrame(sorted(rows), columns=settings["columns"])


def draw_picture(browser: Browser, lang: str, output: Path) -> None:
    page = browser.new_page(viewport={"width": 1000, "height": 600})
    with tempfile.TemporaryDirectory() as folder:
        source, report = Path(folder, "reviews.xlsx"), Path(folder, "summary.html")
        invented_table(lang).to_excel(source, index=False)
        bushu.analyze(source, by=SETTINGS[lang]["columns"][1], report=report, verbose=False)
        page.goto(report.as_uri())
    page.add_style_tag(content=CROP)
    picture = Image.open(io.BytesIO(page.screenshot(full_page=True))).convert("RGB")
    picture.quantize(dither=Image.Dither.NONE).save(output, optimize=True)
    print(f"{output}: {output.stat().st_size:,} bytes")


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    chromium = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for lang in SETTINGS:
            draw_picture(browser, lang, ROOT / "docs" / f"summary-{lang}.png")
