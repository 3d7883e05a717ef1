"""The studio over HTTP: opening a table, its summary, and the rows behind it.

The other studio tests take their fixtures from here.
"""

import io
import json
import re
import secrets
import shutil
import sqlite3
from contextlib import closing
from datetime import date
from html import unescape
from html.parser import HTMLParser
from urllib.parse import parse_qsl, unquote, urlsplit

import openpyxl
import pandas as pd
import pytest
from conftest import sample_path
from fastapi.testclient import TestClient
from typer.testing import CliRunner

import bushu
from bushu.cli import app
from bushu.report.summary.plain import summary_dict
from bushu.studio import limits
from bushu.studio.errors import NotFound
from bushu.studio.jobs import analysis, batches, exports, packed_clauses, rows
from bushu.studio.jobs.background import Background
from bushu.studio.jobs.columns import preview
from bushu.studio.jobs.workspace import Studio
from bushu.studio.storage.folder import ProjectFolder
from bushu.studio.storage.project import Columns
from bushu.studio.web.access import Tokens
from bushu.studio.web.app import create_app
from bushu.studio.web.highlights import Highlight, pieces
from bushu.tables.ooxml.sheet_xml import SheetXml

HOSTILE = '=1+1 <img src=x onerror="document.title=1"> 𠮷野家的房间太脏了'
OWN = "http://127.0.0.1:8765"


class InlineWorker:
    """In the calling thread, since a process takes a second to start."""

    def call(self, function, *arguments):
        return function(*arguments)

    def unload_for(self, rows):
        pass

    def close(self):
        pass


def reviews():
    """The model-written sample, with its complaints gathered at one shop and in the autumn."""
    frame = pd.read_csv(sample_path("zh"))
    is_planted = (frame.label == "negative") & (frame.index % 5 > 0)
    others, planted = ["东门店", "ＡＢ店", "ab店"], list(enumerate(is_planted))
    shops = ["西门店" if is_one else others[at % 3] for at, is_one in planted]
    days = [date(2025, 1 + at % 6 + 6 * is_one, 1 + at % 28) for at, is_one in planted]
    orders = [f"SO-{number}" for number in range(7000, 7240)]
    table = pd.DataFrame({"单号": orders, "日期": days, "门店": shops, "评论": frame.text})
    table = table.astype(object).assign(类别=frame.label.where(frame.index < 60))
    table.loc[100, "评论"], table.loc[101, "评论"] = " ", HOSTILE
    table.loc[102, "日期"], table.loc[103, "日期"], table.loc[104, "门店"] = None, "昨天", None
    table.loc[105, "评论"] = "此用户没有填写评价。"
    table.loc[106, "评论"] = "菜非常好吃，但是服务员态度太差了"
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


class Page(HTMLParser):
    """Each element's attributes, with its `tag`, its `text`, and the `fields` of its form."""

    def __init__(self, html):
        super().__init__()
        self.html, self.elements, self._open, self._fields = html, [], [], {}
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self._fields = {} if tag == "form" else self._fields
        element = dict(attributes) | {"tag": tag, "text": "", "fields": self._fields}
        self.elements.append(element)
        if tag != "input":
            self._open.append(element)
        elif "name" in element and (element.get("type") == "hidden" or "checked" in element):
            self._fields.setdefault(element["name"], []).append(element["value"])

    def handle_endtag(self, tag):
        while self._open and self._open.pop()["tag"] != tag:
            pass

    def handle_data(self, data):
        for element in self._open:
            element["text"] += data

    def __getitem__(self, id):
        return next(each for each in self.elements if each.get("id") == id)

    def all(self, kind):
        return [each for each in self.elements if kind in each.get("class", "").split()]

    @property
    def text(self):
        return self["screen"]["text"]


class Tab:
    """A browser's tab on one project, without the script."""

    def __init__(self, studio, project="p"):
        tokens = Tokens(studio.folder.path)
        self.studio, self.project = studio, project
        self.client = TestClient(
            create_app(studio, tokens), f"{OWN}/projects/{project}/", raise_server_exceptions=False
        )
        self.client.cookies.set(tokens.cookie, tokens.lasting)

    @property
    def workspace(self):
        return self.studio.workspace(self.studio.folder.open(self.project))

    @property
    def work(self):
        return self.workspace.store.current()

    def ready(self):
        self.workspace.analysis.background.wait()
        return self

    def get(self, screen, **query):
        answer = self.client.get(screen, params=query or None)
        assert answer.status_code == 200, answer.text
        return Page(answer.text)

    def post(self, address, status=200, key=None, files=None, **fields):
        """Gives the notice's text. `key` is then that of the action."""
        self.key = key or secrets.token_hex(8)
        headers = {"Bushu-Action": self.key}
        self.answer = self.client.post(address, data=fields, files=files, headers=headers)
        assert self.answer.status_code == status, self.answer.text
        return self.notice(self.answer)

    def notice(self, answer):
        html = answer.headers.get("Bushu-Notice")
        html = answer.json()["notice"] if html is None else unquote(html)
        return " ".join(unescape(re.sub("<.*?>", " ", html)).split())

    def download(self, kind, **query):
        answer = self.client.get(f"download/{kind}", params=query)
        assert answer.status_code == 200, answer.text
        return io.BytesIO(answer.content)

    def count(self, **query):
        html = self.client.get("rows", params=query | {"offset": 10**6}).text
        return int(re.search(r"<h1.*?>([\d,]+)", html)[1].replace(",", ""))

    def rows(self, **query):
        """The ids on the first page."""
        return [int(each["id"][4:]) for each in self.get("rows", **query).all("text-row")]

    def summary(self):
        return exports.settled_analysis(self.workspace).summary()

    def topic(self, name):
        return next(each for each in self.summary().topics if each.topic == name)

    def join(self, content, name):
        """Add a file, and take the guessed columns."""
        self.post("files", files={"file": (name, content)})
        return self.confirm()

    def confirm(self, **changes):
        self.post("columns", **self.get("columns")["columns"]["fields"] | changes)
        return self.ready()


def added(studio, content, name="reviews.csv"):
    content = content.encode() if isinstance(content, str) else content
    return Tab(studio, studio.add(io.BytesIO(content), name).id)


def opened(studio, content, name="reviews.csv"):
    return added(studio, content, name).confirm()


@pytest.fixture
def studio(tmp_path, monkeypatch):
    """Nothing is trained in the background, unless a test waits for it."""
    wake = Background.wake

    def wait(background):
        wake(background)
        background.linger(None)
        assert not background.problem, background.problem

    # A small table goes in several batches, as a large one does.
    monkeypatch.setattr(analysis, "_CHARACTERS_AT_ONCE", 3_000)
    monkeypatch.setattr(batches, "_CHARACTERS_MATCHED", 2_000)
    monkeypatch.setattr(batches, "_CHARACTERS_COUNTED", 4_000)
    monkeypatch.setattr(Background, "wait", wait)
    monkeypatch.setattr(Background, "wake", lambda own: "Training" in repr(own._step) or wake(own))
    with closing(Studio(ProjectFolder(tmp_path / "项目 #1%"), InlineWorker())) as studio:
        yield studio


_analysed = []


@pytest.fixture
def analysed_file(tmp_path_factory):
    """It is made once, whichever module asks first."""
    if not _analysed:
        folder = ProjectFolder(tmp_path_factory.mktemp("studio"))
        with closing(Studio(folder, InlineWorker())) as studio:
            content = as_workbook(说明=pd.DataFrame({"说明": ["封面"]}), 评论=reviews())
            _analysed.append(opened(studio, content, "评论 2025.xlsx").workspace.project.path)
    return _analysed[0]


@pytest.fixture
def tab(analysed_file, studio):
    shutil.copy(analysed_file, studio.folder.path / "p.sqlite")
    return Tab(studio).ready()


# Opening


def test_the_columns_are_guessed_and_their_first_cells_shown(tab):
    project = tab.workspace.project
    (file,) = project.files()
    assert file.columns == Columns(("评论",), "日期", ("门店",), sheet="评论")
    found = preview(project, file, Columns(sheet="说明"))
    assert (found.sheets, found.cells) == (["评论", "说明"], {"说明": ("说明", ["封面"])})
    assert "SO-7001" in tab.get("columns").text


def test_two_questions_are_both_read_and_either_can_be_summarised_alone(studio):
    lines = [f"景色が{at}番きれいでした。,バスが{at}本しかなくて不便でした。" for at in range(1, 9)]
    tab = opened(
        studio, "\n".join(["よかった点,困った点", *lines, "海がきれいでした。,"]), "調査.csv"
    )
    assert tab.summary().texts == 9
    assert "Of 8 texts, 8 (100.0%)" in tab.get("summary", asked="困った点").text
    assert "Of 9 texts, 0 (0.0%)" in tab.get("summary", asked="よかった点").text
    shown = tab.get("rows", row=2).all("text")[0]["text"]
    assert shown.split() == [
        "よかった点景色が1番きれいでした。",
        "困った点バスが1本しかなくて不便でした。",
    ]


def test_a_column_of_questions_is_named_and_each_answer_is_shown_under_its_own(studio):
    lines = [f"よかった点,景色が{n}番でした。\n困った点,駐車場が{n}台分でした。" for n in range(9)]
    tab = opened(studio, "\n".join(["設問,自由記述", *lines]))
    assert (
        tab.get("columns").all("column")[0]["text"].strip().startswith("設問 Read as the question")
    )
    tab.post("categories/start", new="景色\n交通")
    assert [each["text"] for each in tab.get("teach", row=1).all("asked")] == ["困った点"]
    assert tab.get("rows", row=3).all("text-row")[0]["text"].count("困った点") == 1


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "评论\n房间很干净，我很满意\n\n服务太差了，再也不来\n".encode("gb18030")),
        (
            "a.jsonl",
            '{"text": "房间很干净，我很满意"}\n{"text": null}\n{"text": "服务太差了，再也不来"}\n',
        ),
    ],
)
def test_other_formats_open_too(studio, name, content):
    texts = opened(studio, content, name).workspace.analysis.rows.records.texts
    assert texts == ["房间很干净，我很满意", "", "服务太差了，再也不来"]


def test_text_that_sqlite_cannot_hold_as_it_is(studio):
    content = r'{"text": "嬉しい\ud83d", "店": "\ud83d"}' + "\n" + r'{"text": "良い\u0000けど最悪"}'
    tab = added(studio, content, "a.jsonl").confirm(**{"role-1": "group"})
    assert tab.workspace.analysis.rows.records.texts == ["嬉しい\ufffd", "良い\0けど最悪"]
    assert tab.rows(search="最悪") == [1]


@pytest.mark.parametrize(
    ("content", "message"), [(b"\x89PNG\r\n", "图.csv is a picture"), (b"", "图.csv is empty")]
)
def test_what_is_no_table_makes_no_project(studio, content, message):
    with pytest.raises(bushu.BushuError, match=message):
        added(studio, content, "../图.csv")
    assert list(studio.folder.path.iterdir()) == []


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize("size", [21, 1_100])
def test_too_many_rows_are_refused_before_there_is_a_project(studio, monkeypatch, name, size):
    def content(count):
        frame = pd.DataFrame({"text": ["房间很干净"] * count})
        return frame.to_csv(index=False) if name == "a.csv" else as_workbook(a=frame)

    monkeypatch.setattr(limits, "MAX_ROWS", 20)
    with pytest.raises(bushu.BushuError, match="limit of 20 rows"):
        added(studio, content(size), name)
    assert studio.folder.entries() == []
    added(studio, content(20), name)


def test_a_sheets_rows_are_bounded_without_its_cells():
    cells = [b"<x:c><x:v>1</x:v></x:c>", b'<x:c s="1"/>', b"<x:c><x:f>A1</x:f><x:v></x:v></x:c>"]
    xml = b"<x:sheetData>%b</x:sheetData>" % b"".join(b"<x:row>%b</x:row>" % row for row in cells)
    assert SheetXml(xml).row_bounds() == (1, 3)


def test_wrong_columns_are_refused_and_nothing_changes(tab):
    before, fields = tab.workspace, tab.get("columns")["columns"]["fields"]
    for roles, message in [
        ({"role-1": "", "role-2": "date"}, "评论 2025.xlsx: the column '门店' holds no dates"),
        ({"role-2": "date"}, "only one column for the date"),
        ({"role-3": ""}, "Which column holds the text"),
    ]:
        assert message in tab.post("columns", 422, **fields | roles)
    assert tab.workspace is before


def test_numbers_are_refused_and_english_is_said_to_have_no_summary(studio):
    tab = added(studio, "id,text\n" + "".join(f"{n},the soup {n} was cold\n" for n in range(9)))
    fields = tab.get("columns")["columns"]["fields"] | {"role-0": "text", "role-1": ""}
    assert "'id' holds numbers" in tab.post("columns", 422, **fields)
    assert "Only Chinese and Japanese texts have a summary" in tab.confirm().get("").text
    assert (tab.rows(search="SOUP 3"), tab.count()) == ([3], 9)


def test_with_a_correction_the_group_may_change_and_the_text_may_not(tab):
    seen = tab.get("rows", row=7, edit=5)["sentiment-neutral"]["fields"]
    tab.post("correct/sentiment", **seen, sentiment="neutral")
    order, fields = tab.workspace.analysis.rows.draw_order, tab.get("columns")["columns"]["fields"]
    texts = fields | {"role-2": "text", "role-3": ""}
    assert "labels belong to the texts" in tab.post("columns", 422, **texts)
    summary = tab.confirm(**{"role-1": "", "role-4": "group"}).summary()
    assert ([table.by for table in summary.cross_tables], summary.trend) == (["门店", "类别"], [])
    assert tab.rows(mark="corrected") == [5]
    assert tab.workspace.analysis.rows.draw_order.tolist() == order.tolist()


def test_projects_are_listed_renamed_and_deleted(studio, tab, tmp_path):
    tab.post("name", name=" 三月\n<b>\u202e ")
    (entry,) = studio.folder.entries()
    assert (entry.name, entry.files[0][0], entry.rows) == ("三月 <b>", "评论 2025.xlsx", 240)
    assert "三月 <b>" in tab.get(f"{OWN}/").text
    assert "1 to 60 characters" in tab.post("name", 422, name=" ")
    shutil.copy(tab.workspace.project.path, tmp_path / "outside.sqlite")
    with pytest.raises(NotFound):
        studio.folder.open("../outside")
    tab.post("delete")
    assert [path.name for path in studio.folder.path.iterdir()] == [".token"]


def test_the_same_file_named_again_reopens_its_project(studio):
    first, second = (studio.add_or_reopen(sample_path("zh")) for _ in range(2))
    assert first.id == second.id != studio.add_or_reopen(sample_path("ja")).id


def test_a_damaged_foreign_or_newer_file_is_listed_with_its_fault(studio, analysed_file):
    folder = studio.folder.path
    (folder / "cut.sqlite").write_bytes(analysed_file.read_bytes()[:5000])
    (folder / "foreign.sqlite").write_text("not a database, whatever its name says")
    with closing(sqlite3.connect(shutil.copy(analysed_file, folder / "newer.sqlite"))) as db:
        db.execute("PRAGMA user_version = 3")
    assert {e.id: str(e.problem).split(" ", 1)[1] for e in studio.folder.entries()} == {
        "cut": "is damaged, or is not a bushu project.",
        "foreign": "is damaged, or is not a bushu project.",
        "newer": "was saved by a newer bushu. Update bushu to open it.",
    }


def test_the_models_run_again_only_for_a_damaged_cache_or_another_bushu(studio, tab, monkeypatch):
    expected, calls, read_clauses = tab.summary(), [], packed_clauses.read_clauses

    def reopened():
        with closing(Studio(studio.folder, InlineWorker())) as other:
            return Tab(other).ready().summary() == expected, len(calls)

    monkeypatch.setattr(analysis, "_CHARACTERS_AT_ONCE", 10**6)
    monkeypatch.setattr(
        packed_clauses, "read_clauses", lambda own: calls.append(1) or read_clauses(own)
    )
    assert reopened() == (True, 0)
    with closing(sqlite3.connect(tab.workspace.project.path, isolation_level=None)) as db:
        db.execute("UPDATE caches SET content = substr(content, 1, 500)")
    assert reopened() == (True, 1)
    monkeypatch.setattr(rows.metadata, "version", lambda _: "9.0")
    rows.build_key.cache_clear()
    try:
        assert [reopened(), reopened()] == [(True, 2)] * 2
    finally:
        rows.build_key.cache_clear()


# The summary and its rows


def test_the_studio_python_and_the_command_give_one_summary(tab, tmp_path):
    tab.post("topics/add", name="吵闹", words="隔音、吵、声音+大")
    own = tab.work.topic_ids["吵闹"]
    tab.post("topics/extend", topic=own, words="不吵", exclude=1)
    tab.post(
        "topics/nest", **tab.get("topics", topic=own)[f"nest-stack-{own}"]["fields"], heading="住"
    )
    (tmp_path / "codebook.xlsx").write_bytes(tab.download("codebook").read())
    project = tab.workspace.project
    with project.upload(project.files()[0]) as (path, _):
        source = shutil.copy(path, tmp_path / "评论 2025.xlsx")
    for measure in ("complaints", "mentions"):
        tab.post("measure", measure=measure)
        expected = bushu.analyze(
            source, topics=tmp_path / "codebook.xlsx", by="门店", measure=measure, ui_lang="en",
            verbose=False,
        )  # fmt: skip
        assert summary_dict(tab.summary(), "en") == expected.to_dict()
    flags = f"--by 门店 --measure {measure} --ui-lang en --json --topics".split()
    run = CliRunner().invoke(app, ["analyze", str(source), *flags, str(tmp_path / "codebook.xlsx")])
    assert json.loads(run.stdout) == expected.to_dict()
    expected.write_report(tmp_path / "report.html")
    assert tab.download("summary").read() == (tmp_path / "report.html").read_bytes()
    found = set(bushu.analyze(source, verbose=False).summary.topic)
    assert found == tab.work.topic_ids.keys() - {"吵闹", "住"}


@pytest.mark.parametrize(
    "narrowing", [{}, {"g0": "AB店", "from": "2025-02-10", "to": "2025-10-15"}]
)
def test_every_count_leads_to_that_many_rows(tab, narrowing):
    links = [
        each for each in tab.get("summary", **narrowing).all("rows") if "%" not in each["text"]
    ]
    counts = {each["href"]: re.match(r"\d+(?= |$)", each["text"]) for each in links}
    # A few of each kind, since each takes a request.
    kinds = {}
    for address, count in counts.items():
        query = dict(parse_qsl(urlsplit(address).query, keep_blank_values=True))
        assert narrowing.items() <= query.items()
        kinds.setdefault((*query, query.get("mark")), []).append((query, count and int(count[0])))
    for query, count in (each for own in kinds.values() for each in own[:3]):
        assert tab.count(**query) == (1 if "row" in query else count), query
    assert len(kinds) > (8 if narrowing else 14)


def test_a_narrowed_summary_is_that_of_those_rows_and_says_so(tab):
    frame = reviews()
    expected = bushu.analyze(frame[frame["门店"] == "东门店"], topics=["price"], verbose=False)
    page = tab.get("summary", g0="东门店")
    counts = expected.to_dict()
    assert f"Of {counts['texts']} texts, {counts['complaints']} (" in page.text
    assert page["chips"]["text"].strip() == "门店: 东门店"
    assert "[门店: 东门店] 评论 2025.xlsx" in tab.download("summary", g0="东门店").read().decode()
    assert "There is no text" in tab.get("summary", g0="没有的店").text


def test_a_search_minds_no_width_case_or_script_and_marks_the_text_as_written(studio):
    tab = opened(studio, "ｶﾞ😋 房間的ＷｉＦｉ很慢\n房间很大\nwifi 不错\n100%_好\n", "a.txt")
    assert (tab.rows(search="房間"), tab.rows(search="%_")) == ([0, 1], [3])
    marks = tab.get("rows", search="WIFI  房间").all("match")
    assert [each["text"] for each in marks] == ["房間", "ＷｉＦｉ"]


def test_a_review_is_traced_to_its_order_even_if_it_is_left_out(tab):
    (row,) = tab.get("rows", search="so-7105").all("text-row")
    assert all(
        part in row["text"] for part in ("此用户没有", "单号 SO-7105", "Left out", "row 107")
    )


def test_a_topics_evidence_is_its_clause_and_its_word(tab):
    page = tab.get("rows", topic="service", mark="complaint", row=108)
    marks = [each for each in page.all("negative") if each["tag"] == "mark"]
    assert "".join(each["text"] for each in marks) == "但是服务员态度太差了"
    assert "态度" in [each["text"] for each in marks if "data-word" in each]


def test_pieces_overlap_and_stop_where_a_model_does():
    found = pieces("abcd", [Highlight(0, 3, "negative"), Highlight(2, 4, "for")])
    assert [each[:2] for each in found] == [("ab", "negative"), ("c", "for negative"), ("d", "for")]
    assert [each.text for each in pieces("a" * 10_001, [])] == ["a" * 10_000, "…"]


# Next month


def test_a_new_file_gets_the_codebook_and_is_compared_as_analyze_compares(tab, tmp_path):
    april = reviews()[:40].assign(
        日期="2026-04-01", 评论=[f"第{n}次了，隔音太差" for n in range(40)]
    )
    april.assign(单号=range(40)).to_csv(tmp_path / "四月.csv", index=False)
    tab.post("topics/add", name="吵闹", words="隔音")
    before = tab.topic("吵闹").mentions
    tab.join((tmp_path / "四月.csv").read_bytes(), "四月.csv")
    assert tab.topic("吵闹").mentions == before + 40 == before + tab.count(file="四月.csv")
    assert "吵闹" in [each.topic for each in tab.summary().comparison.rose]

    (tmp_path / "codebook.xlsx").write_bytes(tab.download("codebook").read())
    project = tab.workspace.project
    with project.upload(project.files()[0]) as (path, _):
        files = [shutil.copy(path, tmp_path / "评论 2025.xlsx"), tmp_path / "四月.csv"]
    options = {"topics": tmp_path / "codebook.xlsx", "by": "门店", "ui_lang": "en"}
    expected = bushu.analyze(files, **options, verbose=False)
    assert summary_dict(tab.summary(), "en") == expected.to_dict()
    assert pd.read_csv(tab.download("table", file=2))["topic_吵闹"].notna().all()

    again = {"file": ("again.csv", (tmp_path / "四月.csv").read_bytes())}
    assert "has that file already" in tab.post("files", files=again)
    tab.post("files/remove", file=1)
    assert (tab.ready().count(), tab.topic("吵闹").mentions) == (40, 40)
    assert "only file" in tab.post("files/remove", 422, file=2)


def test_files_of_one_name_with_other_headings_or_no_room(studio, monkeypatch):
    tab = opened(studio, "门店,评论\n" + "东店,房间很干净\n西店,服务太差了\n" * 3)
    tab.join("店铺,内容\n" + "东店,早餐很好吃\n西店,价格太贵了\n" * 3, "reviews.csv")
    tab.join("评论\n停车很方便\n", "reviews.csv")
    assert tab.summary().sources == ["reviews (2).csv", "reviews (3).csv", "reviews.csv"]
    assert (tab.count(g0="东店"), tab.count(by="门店", group="")) == (6, 1)
    monkeypatch.setattr(limits, "MAX_ROWS", 14)
    tab.post("files", files={"file": ("多.csv", "评论\n很好吃\n很难吃\n")})
    fields = tab.get("columns")["columns"]["fields"]
    assert "Remove an older file" in tab.post("columns", 422, **fields)
    assert "多.csv is not counted" in tab.get("summary").text and tab.count() == 13


def test_sheets_with_one_header_are_read_together_and_each_comes_back_extended(studio):
    sheets = {"三月": reviews()[:6], "四月": reviews()[6:10]}
    tab = opened(studio, as_workbook(**sheets), "月.xlsx")
    assert tab.summary().sources == ["三月", "四月"]
    back = pd.read_excel(tab.download("table"), None, engine="openpyxl")
    assert [int(back[name].sentiment.count()) for name in sheets] == [6, 4] and "Summary" in back
    tab.post("columns", **tab.get("columns", reread=1, sheet="四月")["columns"]["fields"])
    assert tab.ready().count() == 4
