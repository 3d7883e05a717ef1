"""Draw docs/studio-zh.png, a topic of the codebook, and docs/studio-ja.png, a row's correction.

The reviews are model-written, and their shops and dates are invented. It needs the extra `dev`,
and Chromium on the PATH.
"""

import argparse
import io
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parent.parent
SCREEN = {"viewport": {"width": 1200, "height": 900}, "device_scale_factor": 1.25}


@contextmanager
def summary_page(browser: Browser, lang: str) -> Iterator[Page]:
    """The real command, on the bundled reviews of that language."""
    source = ROOT / "datasets" / "data" / f"reviews-{lang}.csv"
    command = [sys.executable, "-m", "bushu", "studio", source, "--no-browser", "--port=0"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([*command, "--projects", folder], stderr=subprocess.PIPE) as server,
        closing(browser.new_page(locale=lang, **SCREEN)) as page,
    ):
        try:
            page.set_default_timeout(120_000)
            page.goto(re.search(rb"http\S+", server.stderr.readline())[0].decode())
            page.click("#read")
            page.wait_for_selector(".opening")
            yield page
        finally:
            server.terminate()


def open_topic(page: Page) -> None:
    """The first at the top level that has words."""
    page.click("#to-topics")
    page.click(".topic-list a[style='--depth:0']:not(:has(small))")
    page.wait_for_selector("#suggestions :is(form, .empty)")


def open_row(page: Page) -> None:
    open_topic(page)
    page.click("#topic-head a[href*=complaint]")
    page.click(".text-row a[aria-expanded] >> nth=1")
    page.wait_for_selector(".row-editor")


def save_picture(page: Page, output: Path) -> None:
    page.mouse.move(0, 0)
    page.evaluate("document.activeElement.blur(), scrollTo(0, 0)")
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    picture.quantize(dither=Image.Dither.NONE).save(output, optimize=True)
    print(f"{output}: {output.stat().st_size:,} bytes")


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    chromium = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for lang, open_screen in {"zh": open_topic, "ja": open_row}.items():
            with summary_page(browser, lang) as page:
                open_screen(page)
                save_picture(page, ROOT / "docs" / f"studio-{lang}.png")
