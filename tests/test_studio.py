"""The studio's logic, with no HTTP: opening a table, its summary, and the rows behind it."""

import io
import re
import shutil
import sqlite3
from contextlib import closing
from datetime import date

import openpyxl
import pandas as pd
import pytest
from conftest import sample_path
from pydantic import TypeAdapter

import bushu
from bushu.core.translations import wording
from bushu.studio import evidence, filters, limits, reading, topics, understanding, views
from bushu.studio.filters import Filter
from bushu.studio.library import Library, NotFound
from bushu.studio.project import Columns
from bushu.studio.summary_view import summary_view
from bushu.studio.workspace import Studio
from bushu.tables.ooxml.sheet_xml import SheetXml

HOSTILE = '=1+1 <img src=x onerror="document.title=1"> 𠮷野家的房间太脏了'


class InlineWorker:
    """In the calling thread, since a process takes a second to start."""

    def call(self, function, *arguments, progress=None):
        return function(*arguments, **({"progress": progress} if progress else {}))

    def close(self):
        pass


def reviews():
    """The model-written sample, with its complaints gathered at one shop and in the autumn."""
    frame = pd.read_csv(sample_path("zh"))
    is_planted = (frame.label == "negative") & (frame.index % 5 > 0)
    others, planted = ["东门店", "ＡＢ店", "ab店"], list(enumerate(is_planted))
    shops = ["西门店" if is_one else others[at % 3] for at, is_one in planted]
    days = [date(2025, 1 + at % 6 + 6 * is_one, 1 + at % 28) for at, is_one in planted]
    table = pd.DataFrame(
        {"单号": range(7000, 7240), "日期": days, "门店": shops, "评论": frame.text}
    )
    table = table.astype(object).assign(类别=frame.label.where(frame.index < 60))
    table.loc[100, "评论"], table.loc[101, "评论"] = " ", HOSTILE
    table.loc[102, "日期"], table.loc[103, "日期"], table.loc[104, "门店"] = None, "昨天", None
    return table


def as_workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, frame in sheets.items():
        sheet = book.create_sheet(name)
        for row in [frame.columns, *frame.astype(object).where(frame.notna(), None).values]:
            sheet.append(list(row))
        for cell in (cell for row in sheet for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    book.save(file)
    return file.getvalue()


def add(studio, content, name="reviews.csv"):
    content = content.encode() if isinstance(content, str) else content
    return studio.library.add(io.BytesIO(content), name)


def opened(studio, content, name="reviews.csv"):
    project = add(studio, content, name)
    studio.read_rows(project.id, reading.preview(project, Columns()).columns)
    workspace = studio.workspace(project.id)
    workspace.analysing.background.wait()
    return workspace


@pytest.fixture
def studio(tmp_path):
    with closing(Studio(Library(tmp_path / "项目 folder"), InlineWorker)) as studio:
        yield studio


@pytest.fixture(scope="session")
def analysed_file(tmp_path_factory):
    with closing(Studio(Library(tmp_path_factory.mktemp("studio")), InlineWorker)) as studio:
        notes = pd.DataFrame({"说明": ["封面"]})
        return opened(
            studio, as_workbook(说明=notes, 评论=reviews()), "评论 2025.xlsx"
        ).project.path


@pytest.fixture
def workspace(studio, analysed_file):
    shutil.copy(analysed_file, studio.library.folder / "p.sqlite")
    return studio.workspace("p")


def found(workspace, **wanted):
    parsed = TypeAdapter(Filter).validate_python(wanted)
    return filters.find(workspace, workspace.book.current(), parsed).tolist()


# Opening


def test_the_columns_are_guessed_and_the_first_rows_shown(workspace):
    preview = reading.preview(workspace.project, Columns())
    assert preview.columns == Columns(["评论"], "日期", "门店", "评论")
    assert preview.sheets == ["评论", "说明"] and preview.question is None
    assert [(number, cells[0]) for number, cells in preview.rows[:2]] == [(2, "7000"), (3, "7001")]
    assert reading.preview(workspace.project, Columns(sheet="说明")).sheets == preview.sheets


def test_of_two_possible_texts_it_asks_and_still_shows_the_rows(studio):
    rows = [
        f"2026-03-0{at},景色が{at}番きれいでした。,バスが{at}本しかないです。" for at in range(1, 9)
    ]
    project = add(studio, "\n".join(["回答日,よかった点,困った点", *rows]), "調査.csv")
    preview = reading.preview(project, Columns())
    assert list(preview.question.fields["choices"]) == ["よかった点", "困った点"]
    assert str(preview.question).startswith("調査.csv: ")
    assert (preview.columns, len(preview.rows)) == (Columns([], "回答日"), 8)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "评论\n房间很干净，我很满意\n\n服务太差了，再也不来\n".encode("gb18030")),
        ("a.txt", "房间很干净，我很满意\n\n服务太差了，再也不来\n"),
        (
            "a.jsonl",
            '{"text": "房间很干净，我很满意"}\n{"text": null}\n{"text": "服务太差了，再也不来"}\n',
        ),
    ],
)
def test_other_formats_open_too(studio, name, content):
    texts = opened(studio, content, name).rows.texts
    assert texts == ["房间很干净，我很满意", "", "服务太差了，再也不来"]


def test_text_that_sqlite_cannot_hold_as_it_is(studio):
    content = r'{"text": "嬉しい\ud83d", "店": "\ud83d"}' + "\n" + r'{"text": "良い\u0000けど最悪"}'
    project = add(studio, content, "a.jsonl")
    studio.read_rows(project.id, Columns(["text"], group="店"))
    assert studio.workspace(project.id).rows.texts == ["嬉しい\ufffd", "良い\0けど最悪"]


@pytest.mark.parametrize(
    ("content", "message"), [(b"\x89PNG\r\n", "图.csv is a picture"), (b"", "图.csv is empty")]
)
def test_what_is_no_table_makes_no_project(studio, content, message):
    with pytest.raises(bushu.BushuError, match=message):
        add(studio, content, "../图.csv")
    assert list(studio.library.folder.iterdir()) == []


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize("rows", [21, 1_100])
def test_too_many_rows_are_refused_before_there_is_a_project(studio, monkeypatch, name, rows):
    def content(count):
        frame = pd.DataFrame({"text": ["房间很干净"] * count})
        return frame.to_csv(index=False) if name == "a.csv" else as_workbook(a=frame)

    monkeypatch.setattr(limits, "MAX_ROWS", 20)
    with pytest.raises(bushu.BushuError, match="limit of 20 rows"):
        add(studio, content(rows), name)
    assert studio.library.entries() == []
    add(studio, content(20), name)


def test_a_sheets_rows_are_bounded_without_its_cells():
    rows = [b"<x:c><x:v>1</x:v></x:c>", b'<x:c s="1"/>', b"<x:c><x:f>A1</x:f><x:v></x:v></x:c>"]
    xml = b"<x:sheetData>%b</x:sheetData>" % b"".join(b"<x:row>%b</x:row>" % row for row in rows)
    assert SheetXml(xml).row_bounds() == (1, 3)


def test_a_column_with_no_dates_is_refused_and_nothing_changes(studio, workspace):
    with pytest.raises(bushu.BushuError, match="评论 2025.xlsx: the column '门店' holds no dates"):
        studio.read_rows("p", Columns(["评论"], date="门店"))
    assert studio.workspace("p") is workspace


def test_with_labels_the_group_may_change_and_the_text_may_not(studio, workspace):
    workspace.book.add_categories(["甲", "乙"])
    workspace.book.label(5, [2])
    with pytest.raises(bushu.BushuError, match="labels belong to the texts"):
        studio.read_rows("p", Columns(["门店"]))
    studio.read_rows("p", Columns(["评论"], group="类别"))
    again = studio.workspace("p")
    again.analysing.background.wait()
    assert (again.analysing.result.summary.by, again.analysing.result.summary.trend) == ("类别", [])
    assert again.book.current().given.answers() == {5: {2}}
    assert again.rows.draw_order.tolist() == workspace.rows.draw_order.tolist()


def test_projects_are_listed_renamed_and_deleted(studio, workspace, tmp_path):
    library = studio.library
    workspace.project.rename(" 三月\n<b> ")
    (entry,) = library.entries()
    assert (entry.name, entry.file_name, entry.rows) == ("三月 <b>", "评论 2025.xlsx", 240)
    with pytest.raises(bushu.BushuError, match="1 to 60 characters"):
        workspace.project.rename(" ")
    shutil.copy(workspace.project.path, tmp_path / "outside.sqlite")
    with pytest.raises(NotFound):
        library.open("../outside")
    studio.delete("p")
    assert list(library.folder.iterdir()) == []


def test_the_same_file_named_again_reopens_its_project(studio):
    first, second = (studio.library.add_or_reopen(sample_path("zh")) for _ in range(2))
    assert first.id == second.id != studio.library.add_or_reopen(sample_path("ja")).id


def test_a_damaged_foreign_or_newer_file_is_listed_with_its_fault(studio, workspace):
    folder = studio.library.folder
    (folder / "cut.sqlite").write_bytes(workspace.project.path.read_bytes()[:5000])
    (folder / "foreign.sqlite").write_text("not a database, whatever its name says")
    shutil.copy(workspace.project.path, folder / "newer.sqlite")
    with closing(sqlite3.connect(folder / "newer.sqlite")) as db:
        db.execute("PRAGMA user_version = 2")
    assert {
        e.id: e.problem and str(e.problem).split(" ", 1)[1] for e in studio.library.entries()
    } == {
        "p": None,
        "cut": "is damaged, or is not a bushu project.",
        "foreign": "is damaged, or is not a bushu project.",
        "newer": "was saved by a newer bushu. Update bushu to open it.",
    }


# Understanding


def test_the_summary_is_that_of_analyze(workspace):
    with workspace.project.upload() as (path, _):
        expected = bushu.analyze(path, by="门店", verbose=False)._facts
    summary = workspace.analysing.result.summary
    # Quotations name their file, and phrases are counted in full.
    counts = ("texts", "empty", "sentiment", "complaints", "unread_dates", "comparisons")
    for name in (*counts, "groups", "trend"):
        assert getattr(summary, name) == getattr(expected, name)
    own, analyzes = (
        [(t.topic, t.complaints, t.mentions, [q.row for q in t.quotations]) for t in each.topics]
        for each in (summary, expected)
    )
    assert own == analyzes


@pytest.mark.parametrize("lang", ["zh", "ja", "en"])
def test_every_number_in_a_sentence_leads_to_that_many_rows(workspace, lang):
    view = summary_view(workspace.analysing.result.summary, wording(lang))
    findings = view["group_findings"] + view["changes"]
    assert {each["kind"] for each in findings} >= {"group", "rise"}
    sentences = [*view["opening"], *view["notes"], *(each["sentence"] for each in findings)]
    links = [part for sentence in sentences for part in sentence if not isinstance(part, str)]
    for text, wanted in links:
        rows = len(found(workspace, **wanted))
        if text.endswith("%"):
            whole = len(found(workspace, **wanted | {"topic": None, "mark": None}))
            assert rows / whole == pytest.approx(float(text[:-1]) / 100, abs=0.001)
        else:
            assert rows == int(text.split()[0])
    for wanted in ({"mark": "empty"}, {"group": ""}, {"undated": "blank"}, {"undated": "unread"}):
        assert ("1", wanted) in links
    plain = "".join(part for s in view["opening"] for part in s if isinstance(part, str))
    assert not re.search(r"\d", re.sub(r"2025(-\d\d|年\d+月)", "", plain))


def test_every_number_in_a_table_leads_to_that_many_rows(workspace):
    view = summary_view(workspace.analysing.result.summary, wording("en"))
    for each in view["topics"]:
        marks = {"complaints": "complaint", "mentions": None} | {s: s for s in understanding.SIDES}
        for name, mark in marks.items():
            assert len(found(workspace, topic=each["topic"], mark=mark)) == each[name]
    assert len(view["groups"]) == 3
    for each in view["groups"] + view["trend"]:
        assert len(found(workspace, **each["rows"])) == each["texts"]
        for topic, count in each["topics"].items():
            assert len(found(workspace, **each["rows"], topic=topic, mark="complaint")) == count
    for mark, count in view["sentiment"].items():
        assert len(found(workspace, mark=mark)) == count


def test_a_phrase_leads_to_the_complaints_that_hold_it(studio):
    texts = [f"积分被扣光了{end}" for end in ("太气人", "非常失望", "真糟糕", "太差劲", "很恶心")]
    workspace = opened(studio, "\n".join([*texts, *["很满意，非常喜欢"] * 20]), "a.txt")
    phrase = workspace.analysing.result.summary.phrases[0]
    rows = found(workspace, phrase=phrase.phrase)
    assert len(rows) == phrase.texts and all(phrase.phrase in texts[row] for row in rows)


def test_a_search_minds_no_width_case_or_script_and_marks_the_text_as_written(studio):
    workspace = opened(studio, "ｶﾞ😋 房間的ＷｉＦｉ很慢\n房间很大\nwifi 不错\n100%_好\n", "a.txt")
    assert found(workspace, search="WIFI  房间") == [0]
    assert (found(workspace, search="房間"), found(workspace, search="%_")) == ([0, 1], [3])
    (row,) = views.rows_view(workspace, Filter(search="wifi 房间"), 0, wording("en"))["rows"]
    marked = [("ｶﾞ😋 ", ""), ("房間", "match"), ("的", ""), ("ＷｉＦｉ", "match"), ("很慢", "")]
    assert row["pieces"] == marked


def test_a_topics_evidence_is_its_clause(studio):
    workspace = opened(studio, "菜非常好吃，但是服务员态度太差了\n", "a.txt")
    wanted = Filter(topic="service", mark="complaint")
    (row,) = views.rows_view(workspace, wanted, 0, wording("en"))["rows"]
    assert (
        "".join(text for text, kinds in row["pieces"] if "negative" in kinds)
        == "但是服务员态度太差了"
    )
    assert any(kinds == "for negative" for _, kinds in row["pieces"])


def test_pieces_overlap_and_stop_where_a_model_does():
    assert evidence.pieces("abcd", [(0, 3, "negative"), (2, 4, "for")]) == [
        ("ab", "negative"), ("c", "for negative"), ("d", "for")
    ]  # fmt: skip
    assert evidence.pieces("a" * 10_001, []) == [("a" * 10_000, ""), ("…", "")]


def test_a_topic_of_ones_own_is_tried_and_then_counted(workspace):
    words = topics.check_words("隔音、 吵,噪音")
    catch = topics.try_topic(workspace.rows, words, InlineWorker())
    workspace.project.store_topic(topics.check_new_name("{噪声}", {}), words)
    assert workspace.analysing.is_behind
    workspace.analysing.background.wait()
    rows = found(workspace, topic="{噪声}")
    assert (words, catch.tried, catch.caught) == (["隔音", "吵", "噪音"], 239, len(rows))
    assert set() < set(found(workspace, search="隔音")) <= set(rows) >= catch.examples.keys()
    for name in ("价格", "PRICE", "{噪声}"):
        with pytest.raises(bushu.BushuError, match="already"):
            topics.check_new_name(name, workspace.project.topics())
    with pytest.raises(bushu.BushuError, match="words or phrases"):
        topics.check_words(" 、，")


def test_a_stored_analysis_is_reused_unless_it_is_damaged_or_another_bushus(
    studio, workspace, monkeypatch
):
    expected, calls, understand = workspace.analysing.result.summary, [], understanding.understand

    def reopened():
        with closing(Studio(studio.library, InlineWorker)) as other:
            analysing = other.workspace("p").analysing
            analysing.background.wait()
            return analysing.result.summary == expected, len(calls)

    monkeypatch.setattr(
        understanding, "understand", lambda *given, **_: calls.append(1) or understand(*given)
    )
    assert reopened() == (True, 0)
    workspace.project.store_cache("analysis", workspace.analysing.key, b"PK\x03\x04 cut off")
    assert reopened() == (True, 1)
    monkeypatch.setattr(understanding, "_versions", lambda: {"bushu": "9.0"})
    assert [reopened(), reopened()] == [(True, 2)] * 2


def test_english_has_no_summary_and_can_still_be_searched(studio):
    workspace = opened(studio, sample_path("en").read_bytes())
    assert workspace.analysing.result is None and not workspace.analysing.is_behind
    assert found(workspace, search="THE") and not found(workspace, mark="complaint")
