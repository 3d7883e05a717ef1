"""The examples in the README, the docs and the notebooks are run as they stand."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module

import nbformat
import pytest
from conftest import ROOT, command
from nbclient import NotebookClient
from typer.testing import CliRunner

import bushu
from bushu.cli import app

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.M)


@pytest.fixture
def folder(keras_file, npz_file, tmp_path):
    """The files that the examples name."""
    reviews = bushu.datasets.sample("zh")
    reviews.to_excel(tmp_path / "reviews.xlsx", index=False)
    reviews[["text"]].to_excel(tmp_path / "new.xlsx", index=False)
    (tmp_path / "inbox").mkdir()
    for part in range(3):
        reviews[part::3].to_csv(tmp_path / "inbox" / f"{part}.csv", index=False)
    for file in (keras_file, npz_file):
        shutil.copy(file, tmp_path)
    shutil.copytree(ROOT / "datasets" / "data", tmp_path / "datasets" / "data")
    return tmp_path


def commands(page):
    script = "\n".join(blocks(page, "sh")).replace("\\\n", "")
    lines = (shlex.split(line, comments=True) for line in re.split("\n|&&", script))
    return [words for words in lines if words]


def bushu_commands(page):
    """Less the servers, which never return and have tests of their own."""
    own = [words[1:] for words in commands(page) if words[0] == "bushu"]
    return [words for words in own if words[0] not in ("serve", "studio")]


def python_example(page):
    """Less the Dask recipe, which starts processes and has a test of its own."""
    return "\n".join(code for code in blocks(page, "python") if "dask" not in code)


def scripts(page):
    named = re.findall(
        r"python ((?:benchmarks|scripts)/\S+\.py)([^`\n#]*)", page.read_text("utf-8")
    )
    return [(script, tuple(re.findall(r"--[a-z-]+", rest))) for script, rest in named]


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [p for p in PAGES if bushu_commands(p) or python_example(p)], ids=lambda page: page.name
)
def test_examples(page, folder, monkeypatch):
    """In this process, so that Keras starts once for all of them."""
    monkeypatch.chdir(folder)
    for words in bushu_commands(page):
        run = CliRunner().invoke(app, words)
        assert run.exit_code == 0, (words, run.exception)
    exec(compile(python_example(page), str(page), "exec"), {"__name__": "__main__"})


@pytest.mark.slow
@pytest.mark.parametrize("script", sorted({script for p in PAGES for script, _ in scripts(p)}))
def test_a_script_that_a_page_names_starts_and_has_those_flags(script):
    run = subprocess.run([sys.executable, ROOT / script, "--help"], capture_output=True, text=True)
    assert run.returncode == 0 and "usage:" in run.stdout, run.stderr
    flags = {flag for p in PAGES for name, own in scripts(p) if name == script for flag in own}
    assert [flag for flag in flags if flag not in run.stdout] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_page_has_something_that_is_run(page):
    assert bushu_commands(page) or python_example(page) or scripts(page)


@pytest.mark.slow
def test_the_examples_in_docstrings(folder, monkeypatch):
    import keras

    monkeypatch.chdir(folder)
    modules = (bushu, bushu.datasets, *map(import_module, ["bushu.layers", "bushu.sklearn"]))
    public = [getattr(module, name) for module in modules for name in module.__all__]
    names = {"bushu": bushu, "keras": keras, "reviews": bushu.datasets.sample("zh")}
    names["classifier"], runner = bushu.load("zh-sentiment"), doctest.DocTestRunner()
    for each in filter(callable, public):
        found = doctest.DocTestFinder().find(each, globs=names | {each.__name__: each})
        assert any(test.examples for test in found), f"{each.__name__} has no example"
        assert sum(runner.run(test).failed for test in found) == 0


@pytest.mark.slow
def test_the_dask_recipe_gives_what_one_process_gives(folder):
    for recipe in (code for page in PAGES for code in blocks(page, "python") if "dask" in code):
        (folder / "recipe.py").write_text(recipe, "utf-8")
        subprocess.run([sys.executable, "recipe.py"], cwd=folder, check=True)
    sources = sorted((folder / "inbox").iterdir())
    total = bushu.analyze(sources, topics=bushu.find_topics(sources))
    total.write_report(folder / "alone.html")
    assert (folder / "summary.html").read_bytes() == (folder / "alone.html").read_bytes()
    assert (
        total.to_dict()["complaints"]
        == bushu.analyze(folder / "reviews.xlsx").to_dict()["complaints"]
    )
    for source in (folder / "inbox").iterdir():
        bushu.load(folder / "reviews.npz").label_file(source, folder / "alone.csv")
        assert (folder / "labelled" / source.name).read_bytes() == (
            folder / "alone.csv"
        ).read_bytes()


@pytest.mark.parametrize(("name", "header"), [("topics", "topic,words"), ("predict", "text,pred")])
def test_the_readme_shows_real_output(name, header):
    (shown,) = (text for text in blocks(PAGES[0], "text") if text.startswith(header))
    words = next(w for w in bushu_commands(PAGES[0]) if w[0] == name and "reviews.keras" not in w)
    assert command(*words, cwd=ROOT).stdout == shown


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_notebooks(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    assert any(cell.get("outputs") for cell in notebook.cells), "saved with no outputs"
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
