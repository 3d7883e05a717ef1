"""Draw docs/summary-zh.png and docs/summary-ja.png: parts of a summary's page.

The reviews are model-written, and their shops and dates are invented. It needs the extra `dev`,
and Chromium on the PATH.
"""

import argparse
import io
import random
import shutil
import tempfile
from datetime import date, timedelta
from pathlib import Path

import pandas as pd
from PIL import Image
from playwright.sync_api import Browser, sync_playwright

import bushu

ROOT = Path(__file__).parent.parent
WRITTEN = ROOT / "scripts" / "weights" / "written"
SETTINGS = {
    "zh": {
        "reviews": "zh-restaurants.tsv",
        "columns": ["日期", "门店", "评论"],
        "shops": ["江湾店", "南站店", "大学城店", "老街店"],
    },
    "ja": {
        "reviews": "ja-stays.tsv",
        "columns": ["日付", "施設", "口コミ"],
        "shops": ["駅前館", "海辺館", "本館", "山の手館"],
    },
}
CROP = """
.masthead, .topic:nth-child(n + 4), #topics > .row, #missed, #groups, #notes, details,
#trend > :is(.findings, .muted), .charts > .overall, .charts > :nth-child(n + 5) { display: none }
main { padding-block: 1.2rem }
"""


def invented_table(lang: str) -> pd.DataFrame:
    """The commonest complaint gathers in the last quarter, and the next at the first shop."""
    settings, draw, rows = SETTINGS[lang], random.Random(0), []
    lines = (WRITTEN / settings["reviews"]).read_text("utf-8").splitlines()
    texts = pd.DataFrame({"text": [line.split("\t")[1] for line in lines]})
    analysis = bushu.analyze(texts, verbose=False)
    recent, local = (analysis.rows[f"topic_{t}"] == "negative" for t in analysis.summary.topic[:2])
    for text, is_recent, is_local in zip(texts.text, recent, local, strict=True):
        shop, day = draw.choice(settings["shops"]), draw.randrange(365)
        if is_local and draw.random() < 0.6:
            shop = settings["shops"][0]
        if is_recent and draw.random() < 0.35:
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
