"""Every sentence that a page can show is there in Chinese and Japanese."""

import ast
import re
from functools import cache
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po
from conftest import ROOT

from bushu.core.messages import Counted, Listed, Message, Option, Wording
from bushu.core.translations import catalogue, wording
from bushu.tables.examples import read_examples

# The folders and files whose sentences are translated.
TRANSLATED = ["datasets", "app/core", "app/tables", "app/analysis", "app/report", "app/serve"]
TRANSLATED += ["app/studio", "app/classify/labelling.py", "app/classify/suggestions"]
TRANSLATED += ["app/classify/diagnostics.py", "app/cli/studio.py"]
TRANSLATED += ["app/api/analysis.py", "app/api/analysis_result.py", "app/api/arguments.py"]
EXTRACTORS = {".py": "python", ".html": "jinja2.ext:babel_extract", ".js": "javascript"}
ERRORS = ["BushuError", "Cancelled", "Conflict", "NotFound", "StorageError"]
KEYWORDS = dict.fromkeys(["Message", "_", *ERRORS]) | {"require": (2,)}


def files_under(names):
    for name in names:
        yield from filter(Path.is_file, [ROOT / name, *sorted((ROOT / name).rglob("*"))])


@cache
def templates():
    """In the order of the source. `scripts/update_translations.py` uses this too."""
    found = (
        template
        for path in files_under(TRANSLATED)
        if path.suffix in EXTRACTORS
        for _, template, *_ in extract_from_file(EXTRACTORS[path.suffix], path, KEYWORDS)
    )
    return list(dict.fromkeys(found))


def fields(template):
    return {name for _, name, *_ in Formatter().parse(template) if name}


@pytest.mark.parametrize("lang", ["zh", "ja"])
def test_no_translation_is_missing_or_left_over_or_has_other_fields(lang):
    translations = catalogue(lang)
    assert sorted(translations.keys() ^ templates()) == []
    assert [
        english for english, own in translations.items() if fields(own) != fields(english)
    ] == []


@pytest.mark.parametrize("lang", ["zh", "ja"])
def test_catalogues_that_share_a_sentence_agree_on_it(lang):
    for path in (ROOT / "app" / "core" / "translations" / lang).glob("*.po"):
        with path.open("rb") as file:
            own = {entry.id: entry.string for entry in read_po(file) if entry.id}
        assert own == {english: catalogue(lang).get(english) for english in own}


@pytest.mark.parametrize(
    ("lang", "expected"),
    [
        ("zh", "已跳过 1 行：没有标签（首次出现在第 2 行）。"),
        ("ja", "ラベルがない 1 行をスキップしました（最初は 2 行目）。"),
    ],
)
def test_a_message_inside_another_is_translated_too(lang, expected):
    (skipped,) = read_examples(list("好差坏佳劣"), ["a", "", "b", "a", "b"]).skipped
    assert wording(lang).render(skipped) == expected


def test_no_sentence_is_built_before_it_can_be_translated():
    built = [
        f"{path.name}:{node.lineno}"
        for path in files_under(TRANSLATED)
        if path.suffix == ".py"
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in KEYWORDS and node.args
        if isinstance(node.args[0], ast.JoinedStr | ast.BinOp)
    ]
    assert built == []


def test_the_extractors_miss_no_sentence():
    sources = [path for path in files_under(TRANSLATED) if path.suffix in EXTRACTORS]
    code = "\n".join(path.read_text("utf-8") for path in sources if path.suffix == ".py")
    assert set(re.findall(rf"class (\w+)\((?:{'|'.join(ERRORS)})\)", code)) <= set(ERRORS)
    scripts = "\n".join(path.read_text("utf-8") for path in sources if path.suffix == ".js")
    assert re.findall(r'(?<!function )\b_\([^"]', scripts) == []
    assert set(re.findall(r'\b_\("(.*?)"[,)]', scripts)) <= set(templates())


def test_a_front_words_a_message_in_its_own_way():
    template = "Skipped {rows} of {labels}. Use {option}."
    message = Message(
        template, rows=Counted(1200, "row"), labels=Listed("abc", 2), option=Option("text_column")
    )
    assert str(message) == "Skipped 1,200 rows of 'a', 'b' and 1 more. Use `text_column`."
    chinese = {
        template: "跳过{labels}的 {rows} 行。请用{option}。",
        "{shown} and {more:,} more": "{shown} 等",
    }
    assert (
        Wording(str.upper, chinese.get).render(message)
        == "跳过'a', 'b' 等的 1,200 行。请用TEXT_COLUMN。"
    )
    assert (
        str(Message("Text with {braces} stays as it is.")) == "Text with {braces} stays as it is."
    )
