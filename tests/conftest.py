import gc
import os
import shutil
import subprocess
import sys
from importlib import resources
from pathlib import Path

import pytest
from hypothesis import settings

import bushu
from bushu.tables.examples import read_examples

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# The tests' models are tiny: more threads only wait on each other, and optimising their compiled
# code takes longer than running it.
for name in ("OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "JAX_DISABLE_MOST_OPTIMIZATIONS"):
    os.environ.setdefault(name, "1")
# Each collection walks the frameworks' millions of objects.
gc.set_threshold(50_000)

ROOT = Path(__file__).parent.parent
FORMAT_1, FORMAT_2 = (ROOT / "tests" / f"format_{number}" for number in (1, 2))
AWKWARD = [
    "房间很干净，服务也好",
    "不",
    "太差了太差了太差了",
    "ありがとう",
    "ｻｲｺｰ ＷｉＦｉ　１２０",
    "𠮷野家的𩸽",
    "好吃😋👩‍🍳",
    "眠い(￣o￣)",
    "良い\0けど最悪",
    "嬉しい\ud83d",
    "not bad at all, really",
    "这家店不好吃，" * 40,
]

HIDING = """
import sys
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in {} else find(name, *rest)
"""


def sample_path(lang):
    return Path(str(resources.files("bushu.datasets") / "data" / f"sample-{lang}.csv"))


def python(code, *arguments, without=(), cwd=None, stdin=None, **environment):
    """Run code in a new process, in which the modules `without` seem not to be installed."""
    hiding = HIDING.format(list(without))
    return subprocess.run(
        [sys.executable, "-c", hiding + code, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        input=stdin,
        env=os.environ | environment,
        check=False,
    )


def topic_rows():
    """The sample's texts, each with the topics whose characters it holds."""
    marks = {"food": "吃味菜", "room": "房", "service": "服态"}
    texts = read_examples(sample_path("zh")).texts
    return texts, [[name for name in marks if set(marks[name]) & set(text)] for text in texts]


def command(*arguments, **options):
    return python("from bushu.cli import main; main()", *arguments, **options)


@pytest.fixture(scope="session")
def sample():
    return read_examples(sample_path("zh"))


@pytest.fixture(scope="session")
def trained(sample):
    return bushu.train(sample.texts[:200], sample.labels[:200], epochs=1, verbose=False)


@pytest.fixture(scope="session")
def keras_file(tmp_path_factory):
    """The default model, trained on the first 200 rows of the sample."""
    path = tmp_path_factory.mktemp("模型 files") / "reviews.keras"
    return shutil.copy(FORMAT_2 / "default.keras", path)


@pytest.fixture(scope="session")
def npz_file(keras_file):
    return shutil.copy(FORMAT_2 / "default.npz", keras_file.with_suffix(".npz"))


@pytest.fixture(scope="session")
def small(npz_file):
    return bushu.load(npz_file)


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while it lives, Playwright holds this thread's event loop."""
    from playwright.sync_api import sync_playwright

    found = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if found is None and not os.environ.get("CI"):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)
