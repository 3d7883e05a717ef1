"""The examples in the README, the docs and the notebooks are run as they stand."""

import re
import shlex
import shutil
import subprocess
import sys

import nbformat
import pytest
from conftest import ROOT, command
from nbclient import NotebookClient

import bushu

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


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, folder):
    script = "\n".join(blocks(page, "sh")).replace("\\\n", "")
    for line in map(str.strip, re.split("\n|&&", script)):
        # The server never returns, and has tests of its own.
        if line.startswith("bushu ") and not line.startswith("bushu serve"):
            run = command(*shlex.split(line, comments=True)[1:], cwd=folder)
            assert run.returncode == 0, (line, run.stderr)
    (folder / "example.py").write_text("\n".join(blocks(page, "python")), "utf-8")
    run = subprocess.run([sys.executable, "example.py"], cwd=folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


@pytest.mark.slow
def test_the_dask_recipe_gives_what_one_process_gives(folder):
    (recipe,) = (code for page in PAGES for code in blocks(page, "python") if "dask" in code)
    (folder / "recipe.py").write_text(recipe, "utf-8")
    subprocess.run([sys.executable, "recipe.py"], cwd=folder, check=True)
    for source in (folder / "inbox").iterdir():
        bushu.load(folder / "reviews.npz").label_file(source, folder / "alone.csv")
        assert (folder / "labelled" / source.name).read_bytes() == (
            folder / "alone.csv"
        ).read_bytes()


def test_the_readme_shows_real_output():
    (shown,) = (text for text in blocks(PAGES[0], "text") if text.startswith("text,prediction"))
    (line,) = (line for line in blocks(PAGES[0], "sh")[0].splitlines() if "--explain" in line)
    assert command(*shlex.split(line, comments=True)[1:]).stdout == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_notebooks(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    assert any(cell.get("outputs") for cell in notebook.cells), "saved with no outputs"
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
