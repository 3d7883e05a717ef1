"""`bushu analyze` and `bushu.analyze`, on sentences that any model reads rightly."""

import json
import os
import pickle
import threading
from datetime import datetime

import openpyxl
import pandas as pd
import pytest
from conftest import command
from typer.testing import CliRunner

import bushu
from bushu.analysis import job
from bushu.analysis.codebook.names import BUILT_IN
from bushu.cli import app

RUDE, TASTY = "服务员态度非常差", "菜很好吃，非常满意"


@pytest.fixture
def reviews():
    days = [f"2026年{month}月5日" for month in (1, 3, 6)] + ["上周", "", "2026/6/6"]
    return pd.DataFrame(
        {"门店": list("甲甲乙乙乙乙"), "日期": days, "评论": [RUDE] * 2 + [TASTY] * 3 + [""]}
    )


@pytest.fixture
def table(reviews, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reviews.to_csv("reviews.csv", index=False)
    return "reviews.csv"


def analyze(source, *arguments, **options):
    """The analysis, and all its notes as one text."""
    events = []
    analysis = bushu.analyze(source, *arguments, verbose=False, on_event=events.append, **options)
    return analysis, "\n".join(str(event) for event in events if event.kind == "note")


def run(*words, **options):
    return CliRunner().invoke(app, ["analyze", *words], catch_exceptions=False, **options)


def test_rows_summary_groups_and_trend(reviews):
    analysis, notes = analyze(reviews.set_axis(list("abcdef")), by="门店")
    rows = analysis.rows.fillna("")
    topics = [f"topic_{name}" for name in BUILT_IN]
    assert list(rows)[3:] == ["sentiment", "confidence", "flags", *topics, "request"]
    assert rows.sentiment.tolist() == ["negative"] * 2 + ["positive"] * 3 + [""]
    assert (rows.topic_service["a"], rows.topic_food["c"], rows["flags"]["f"]) == (
        "negative",
        "positive",
        "empty",
    )
    first = analysis.summary.iloc[0]
    assert first[["topic", "name", "complaints", "share", "quotation"]].tolist() == [
        "service",
        "服务",
        2,
        0.4,
        RUDE,
    ]
    assert analysis.groups[["group", "texts", "topic_service"]].values.tolist() == [
        ["乙", 3, 0],
        ["甲", 2, 2],
    ]
    assert [day.month for day in analysis.trend.start] == [1, 3, 6]
    assert (analysis.to_dict()["blank_dates"], analysis.to_dict()["unread_dates"]) == (1, 1)
    assert "the date is in '日期'" in notes and "such as '上周' in row 4" in notes
    assert str(analysis).startswith("据模型估计，5 条反馈中有 2 条（40.0%）含有不满。\n")


def test_japanese_is_told_from_the_text_and_several_columns_are_one_text():
    survey = pd.DataFrame(
        {"良い点": ["料理がとても美味しかったです"], "悪い点": ["接客が最悪でした"]}
    )
    analysis, _ = analyze(survey, text_column=["良い点", "悪い点"])
    assert analysis.rows.loc[0, ["topic_food", "topic_service"]].tolist() == [
        "positive",
        "negative",
    ]
    assert analysis.summary.name[0] == "接客・対応"


def test_a_file_gives_what_its_frame_gives_and_polars_comes_back(reviews, table):
    import polars

    expected = analyze(reviews)[0]
    pd.testing.assert_frame_equal(analyze(table)[0].rows, expected.rows)
    rows = analyze(polars.DataFrame(reviews.to_dict("list")))[0].rows
    assert rows["topic_service"].to_list()[:3] == ["negative", "negative", None]


def test_a_workbook_gains_a_summary_whose_rows_are_the_sheets(tmp_path):
    book, day = openpyxl.Workbook(), datetime(2026, 3, 5)
    rows = [["三月评价"], ["门店", "日期", "评论"], ["=甲", day, TASTY], [], ["乙", day, TASTY]]
    for row in [*rows, [None, None, RUDE], ["合计", 3]]:
        book.active.append(row)
    book.active["A3"].data_type = "s"
    for merged in ("A5:A6", "B5:B6"):
        book.active.merge_cells(merged)
    book.save(tmp_path / "in.xlsx")
    analysis, _ = analyze(tmp_path / "in.xlsx", tmp_path / "out.xlsx", by="门店", ui_lang="en")
    data, summary = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert [cell.value for cell in data["D"]][2:] == [
        "positive",
        None,
        "positive",
        "negative",
        None,
    ]
    assert summary.title == "Summary"
    assert ("Service", "row 6", RUDE) in [row[:3] for row in summary.values]
    assert [(row[0].value, row[0].data_type, row[1].value) for row in summary.rows][-2:] == [
        ("乙", "s", 2), ("=甲", "s", 1),
    ]  # fmt: skip
    assert analysis.trend.texts.tolist() == [3]
    with pytest.raises(bushu.BushuError, match="rows are held only"):
        _ = analysis.rows
    assert len(analyze(tmp_path / "out.xlsx", sheet="1")[0].rows.sentiment_2) == 3


@pytest.mark.parametrize("name", ["in.txt", "in.jsonl", "frame"])
def test_row_numbers_allow_for_the_header_that_the_output_gains(name, tmp_path):
    (tmp_path / "in.txt").write_text(f"{TASTY}\n\n{RUDE}\n", "utf-8")
    (tmp_path / "in.jsonl").write_text(f'{{"text": "{TASTY}"}}\n\n{{"text": "{RUDE}"}}\n', "utf-8")
    source = pd.DataFrame({"text": [TASTY, RUDE]}) if name == "frame" else tmp_path / name
    (quotation,) = analyze(source, tmp_path / "out.xlsx")[0].to_dict()["topics"][0]["quotations"]
    data, _ = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert data.cell(quotation["row"], 1).value == RUDE


def test_the_command_with_own_topics_a_report_and_json(table, tmp_path):
    (tmp_path / "topics.csv").write_text("主题,关键词\n待客,服务员、态度\n餐饮,\n", "utf-8")
    result = run(table, "--topics", "topics.csv", "--report", "r.html", "--json", "--ui-lang", "ja")
    summary = json.loads(result.stdout)
    assert [(t["topic"], t["name"], t["complaints"]) for t in summary["topics"]] == [
        ("待客", "待客", 2), ("food", "食事", 0),
    ]  # fmt: skip
    assert summary["trend"][0]["start"] == "2026-01-01" and summary["sources"] == [table]
    assert summary["sentences"][0] in (tmp_path / "r.html").read_text("utf-8")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["r.html", table, "topics.csv"]


def test_stdin_to_stdout():
    header, row = run(input=RUDE).stdout.splitlines()
    assert header.startswith("text,sentiment,confidence,flags,topic_price,topic_service,")
    assert row.startswith(f"{RUDE},negative,")


def test_the_order_of_day_and_month_may_be_settled_far_down(tmp_path):
    days = ["3/5/2026"] * 1200 + ["25/5/2026"]
    pd.DataFrame({"date": days, "text": [""] * 1199 + [RUDE] * 2}).to_csv(tmp_path / "in.csv")
    analysis, _ = analyze(tmp_path / "in.csv", os.devnull)
    assert [str(day) for day in analysis.trend.start] == ["2026-04-27", "2026-05-25"]


@pytest.mark.parametrize("before", [0, 1200])
def test_ambiguous_dates_get_a_message_and_no_trend(before):
    days = ["2026-01-01"] * before + ["3/5/2026"]
    frame = pd.DataFrame({"date": days, "text": [RUDE] + [""] * before})
    analysis, notes = analyze(frame)
    assert analysis.trend.empty and "could be 2026-03-05 or 2026-05-03" in notes
    with pytest.raises(bushu.BushuError, match="could be 2026-03-05 or 2026-05-03"):
        analyze(frame, date_column="date")


def test_no_text_at_first_or_at_all(tmp_path):
    late, _ = analyze(pd.DataFrame({"text": [None] * 2500 + ["接客が最悪でした"]}))
    empty, _ = analyze(pd.DataFrame({"text": []}), tmp_path / "a.xlsx", report=tmp_path / "a.html")
    assert str(empty) == "There is no text to analyse."
    assert [sum([empty, late]).to_dict()[key] for key in ("lang", "texts", "empty")] == [
        "ja",
        1,
        2500,
    ]


def test_analyses_pickle_and_add_up(table, reviews):
    reviews.to_csv("more.csv", index=False)
    parts = [
        pickle.loads(pickle.dumps(analyze(name, by="门店")[0])) for name in (table, "more.csv")
    ]
    assert sum(parts).groups.texts.tolist() == [6, 4]
    assert sum(parts).to_dict() == sum(reversed(parts)).to_dict()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"output": "absent/out.csv"}, "there is no folder absent"),
        ({"output": "out.pdf"}, "its name gives no format"),
        ({"output": "reviews.csv"}, "also uses it"),
        ({"report": "absent/r.html"}, "there is no folder absent"),
        ({"report": "o.xlsx", "output": "o.xlsx"}, "also uses it"),
        ({"output": "t.csv", "topics": "t.csv"}, "also uses it"),
        ({"by": "商品"}, "no column is named '商品'. Give `by` one of '门店'"),
        ({"date_column": "门店"}, "'门店' holds no dates that can be read"),
        ({"lang": "en"}, "Give `lang` one of 'zh', 'ja', not 'en'"),
        ({"ui_lang": "fr"}, "Give `ui_lang` one of"),
        ({"source": [RUDE]}, "In Python, put texts in a DataFrame"),
        ({"source": 7}, "Expected a DataFrame or a file's path, not a int"),
        ({"source": ["reviews.csv", "./reviews.csv"]}, "named twice"),
        ({"report": "r.csv"}, "its ending chooses the format"),
        ({"measure": "stars"}, "Give `measure` one of 'complaints', 'mentions'"),
        ({"rating_column": "门店"}, "holds no ratings"),
        ({"source": bushu.datasets.sample("en")}, "neither Chinese nor Japanese"),
        ({"source": pd.DataFrame({"text": ["정말 맛있어요"]})}, "neither Chinese nor Japanese"),
    ],
)
def test_faults_are_told_before_a_model_is_opened(options, message, table, monkeypatch, tmp_path):
    monkeypatch.setattr(job, "read_clauses", None)
    with pytest.raises(bushu.BushuError, match=message):
        analyze(**{"source": table, "output": "out.csv"} | options)
    assert [path.name for path in tmp_path.iterdir()] == [table]


def test_a_report_that_fails_does_not_hide_that_the_rows_were_written(table, monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("pathlib.Path.write_text", full)
    with pytest.raises(bushu.BushuError, match="r.html: No space.*rows were written to out.csv"):
        analyze(table, "out.csv", report="r.html")


def test_evidence_requests_and_a_rate_that_the_codebook_does_not_move():
    texts = ["快递太慢了，希望能换一家快递", "菜很好吃，就是服务员态度非常差", TASTY]
    frame = pd.DataFrame({"text": texts})
    own, _ = analyze(frame, topics={"慢": ["快递+慢"], "快递": ["快递"]}, explain=True)
    rows = own.rows.fillna("")
    assert rows.evidence[0].startswith("慢: 快递太慢了 [快递+慢] | 快递: 快递太慢了 [快递] | ")
    assert rows.request.tolist() == ["希望能换一家快递", "", ""] and not rows.evidence[1]
    assert {t["topic"]: t["requests"] for t in own.to_dict()["topics"]} == {"慢": 0, "快递": 1}
    assert own.to_dict()["complaints"] == analyze(frame)[0].to_dict()["complaints"] == 2


def test_mentions_are_ones_and_zeros(reviews):
    analysis, _ = analyze(reviews, topics={"菜": ["菜"]}, measure="mentions", by=["门店", "日期"])
    assert analysis.rows.topic_菜.fillna(-1).tolist() == [0, 0, 1, 1, 1, -1]
    assert analysis.groups[["by", "group", "topic_菜"]].values.tolist()[:2] == [
        ["门店", "乙", 3], ["门店", "甲", 0],
    ]  # fmt: skip
    assert [table["by"] for table in analysis.to_dict()["cross_tables"]] == ["门店", "日期"]
    assert str(analysis).startswith("5 条反馈中，有 2 条（40.0%）不属于任何主题。")
    assert "不满" not in str(analysis)


def test_a_classifiers_labels_become_topics(reviews, small):
    analysis, _ = analyze(reviews, topics=["price"], model=small)
    labels = [each.label for each in small.predict(reviews.评论)]
    assert analysis.rows.topic_negative.notna().tolist() == [x == "negative" for x in labels]
    taught = {
        t["topic"]: t["mentions"] for t in analysis.to_dict()["topics"] if t["kind"] == "taught"
    }
    assert taught == {label: labels.count(label) for label in small.labels}


@pytest.fixture
def months(tmp_path, monkeypatch):
    """From one month to the next, rudeness gives way to leaks."""
    monkeypatch.chdir(tmp_path)
    leak = "瓶子漏了，太差了"
    texts = {"九月": [RUDE] * 30 + [TASTY] * 30, "十月": [RUDE] * 5 + [TASTY] * 35 + [leak] * 20}
    frames = {name: pd.DataFrame({"评论": own}) for name, own in texts.items()}
    with pd.ExcelWriter("both.xlsx") as book:
        for name, frame in frames.items():
            frame.to_csv(f"{name}.csv", index=False)
            frame.to_excel(book, sheet_name=name, index=False)
    return {"topics": {"态度": ["态度"], "漏": ["漏"]}, "ui_lang": "en"}


def test_several_files_are_compared_and_written_to_a_folder(months, tmp_path):
    analysis, _ = analyze(["九月.csv", "十月.csv"], "out", **months)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["九月.csv", "十月.csv"]
    assert pd.read_csv("out/十月.csv").topic_漏.count() == 20
    assert analysis.groups[["group", "texts"]].values.tolist() == [
        ["九月.csv", 60],
        ["十月.csv", 60],
    ]
    assert "against '九月.csv', complaints fell in share: 态度 (50.0% → 8.3%)." in str(analysis)
    assert "New in '十月.csv': 漏 (0.0% → 33.3%)." in str(analysis)
    parts = [analyze(name, **months)[0] for name in ("九月.csv", "十月.csv")]
    assert sum(parts).to_dict() == analysis.to_dict()
    with pytest.raises(bushu.BushuError, match="names a folder"):
        analyze(["九月.csv", "十月.csv"], "out.xlsx", **months)
    with pytest.raises(bushu.BushuError, match="also uses it"):
        analyze(["九月.csv", "十月.csv"], ".", **months)


def test_sheets_with_one_header_are_all_read_and_all_written(months):
    analysis, notes = analyze("both.xlsx", "out.xlsx", **months)
    assert "the sheets '九月', '十月' have the same header" in notes
    sheets = pd.read_excel("out.xlsx", sheet_name=None, engine="openpyxl")
    assert list(sheets) == ["九月", "十月", "Summary"]
    assert [sheets[name].topic_态度.count() for name in ("九月", "十月")] == [30, 5]
    assert analysis.to_dict()["comparison"]["latest"] == "十月"
    analyze("both.xlsx", "out.csv", **months)
    for rows in (pd.read_csv("out.csv"), analyze("both.xlsx", **months)[0].rows):
        assert rows.source.tolist() == ["九月"] * 60 + ["十月"] * 60
    assert analyze("both.xlsx", sheet="十月", **months)[0].to_dict()["texts"] == 60


@pytest.mark.parametrize("output", [None, "out.xlsx"])
def test_cancelling_writes_nothing(output, table, tmp_path):
    cancel = threading.Event()

    def stop(event):
        if "language" in event.fields:
            cancel.set()

    with pytest.raises(bushu.BushuError, match="cancelled"):
        bushu.analyze(table, output, report="r.html", verbose=False, on_event=stop, cancel=cancel)
    assert [path.name for path in tmp_path.iterdir()] == [table]


@pytest.mark.slow
def test_the_command_needs_only_the_base_install_and_imports_no_pandas(table, tmp_path):
    absent = ["pandas", "scipy", "sklearn", "keras", "opencc", "jieba", "fugashi", "matplotlib"]
    words = ["analyze", table, "-o", "out.xlsx", "--by", "门店", "--report", "r.html", "--json"]
    result = command(*words, without=absent, cwd=tmp_path)
    assert json.loads(result.stdout)["complaints"] == 2, result.stderr
    assert "--date-column picks another" in result.stderr


@pytest.mark.parametrize(("heading", "agreement"), [("推荐度(0-10)", 1), ("满意度（1-4）", 0)])
def test_a_heading_may_state_the_scale_of_its_ratings(heading, agreement):
    frame = pd.DataFrame({heading: [3, 4] * 10, "评论": "客服态度很差，太失望了"})
    rating = analyze(frame, topics=["客服"], rating_column=heading)[0].to_dict()["rating"]
    assert (rating["compared"], rating["agreement"]) == (20, agreement)


def test_the_explained_rows_add_up_to_the_complaints():
    analysis, _ = analyze(bushu.datasets.sample("zh", "reviews")[:200], topics=["洒"], explain=True)
    assert analysis.rows.complaint.sum() == analysis.to_dict()["complaints"] > 0


def test_a_model_of_another_language_is_warned_of():
    frame = pd.DataFrame({"text": ["部屋がとても狭かったです"] * 3})
    said = [analyze(frame, topics=["部屋"], model=f"{lang}-sentiment")[1] for lang in ("zh", "ja")]
    assert ["another language than" in each for each in said] == [True, False]


def test_a_built_in_topics_evidence_has_the_usual_spelling():
    frame = pd.DataFrame({"text": ["房间很干净"]})
    assert (
        analyze(frame, topics=["cleanliness"], explain=True)[0].rows.evidence[0].endswith("[干净]")
    )
