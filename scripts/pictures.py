"""Draw docs/summary-zh.png and docs/summary-ja.png: parts of a summary's page.

The reviews are model-written, and their shops and dates are invented. It needs the extra `dev`,
and Chromium on the PATH.
"""

import argparse
import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, sync_playwright

import bushu

ROOT = Path(__file__).parent.parent
SHOP_COLUMNS = {"zh": "门店", "ja": "店舗"}
CROP = """
.masthead, .summary > :not(#opening, #topics, #group-trends), .topic:nth-child(n + 4), .stats,
#group-trends .findings > :nth-child(n + 2), details { display: none }
main { padding-block: 1.2rem }
"""


def draw_picture(browser: Browser, lang: str, output: Path) -> None:
    page = browser.new_page(viewport={"width": 1000, "height": 600})
    with tempfile.TemporaryDirectory() as folder:
        source, report = ROOT / "datasets" / "data" / f"reviews-{lang}.csv", Path(folder, "s.html")
        bushu.analyze(source, by=SHOP_COLUMNS[lang], report=report, verbose=False)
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
        for lang in SHOP_COLUMNS:
            draw_picture(browser, lang, ROOT / "docs" / f"summary-{lang}.png")
