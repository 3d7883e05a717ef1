"""The studio's logic, with no HTTP: labels, the order of rows, judging, and what is taken away."""

import io
import pickle
import random
import shutil
import sqlite3
from contextlib import closing
from dataclasses import fields, replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from conftest import ROOT, sample_path
from test_studio import HOSTILE, analysed_file, found, opened, studio, workspace  # noqa: F401

import bushu
from bushu.core.translations import wording
from bushu.studio import database, exports, learning, order, reading, views
from bushu.studio.database import StorageError
from bushu.studio.evaluation import CategoryQuality, judge
from bushu.studio.importing import import_labels
from bushu.studio.label_book import Conflict, LabelBook
from bushu.studio.library import NotFound
from bushu.studio.project import Project

# ruff: noqa: F811
TRUTH = pd.read_csv(sample_path("zh")).label.tolist()
IDS = {"negative": 1, "positive": 2}


@pytest.fixture
def book(workspace):
    workspace.book.add_categories("甲乙丙")
    return workspace.book


def named(book):
    """As a new reader of the file sees them, which must be what the writer holds in memory."""
    held, read = (
        {
            row: "".join(each.names[c] for c in sorted(own))
            for row, own in each.given.answers().items()
        }
        for each in (book.current(), LabelBook(Project(book._path)).current())
    )
    assert held == read
    return read


def undo(book):
    return book.undo(book.current().last_action)


def taught(workspace, count, names=("差评", "好评")):
    """Label rows in the studio's order, by the sample's own labels."""
    workspace.book.add_categories(names)
    workspace.teaching.background.wait()
    for _ in range(count):
        row = workspace.teaching.next_turn(workspace.book.current()).row
        workspace.book.label(row, [IDS[TRUTH[row]]])
    return workspace.book.current()


# Labels


def test_labels_reach_the_worker_while_another_thread_reads_them(book):
    held = book.current()
    # So long that pickle writes it out at once, in the middle of the object.
    labels = replace(held, **{fields(held)[0].name: b"a" * 100_000})

    class Pipe(io.BytesIO):
        def write(self, data):
            vars(labels)[f"cached at {self.tell()}"] = None
            return super().write(data)

    pickle.dump(labels, pipe := Pipe(), protocol=5)
    assert vars(pickle.loads(pipe.getvalue())).keys() >= {each.name for each in fields(held)}


def test_label_skip_and_undo(book):
    book.label(3, [1])
    book.skip(4)
    book.label(3, [2], seen=[1])
    book.skip(3)
    assert (named(book), np.flatnonzero(book.current().skipped).tolist()) == ({3: "乙"}, [4])
    assert (undo(book), named(book)) == (3, {3: "甲"})
    assert (undo(book), book.current().skipped.any()) == (4, False)
    book.label(3, None, seen=[1])
    assert (named(book), undo(book), named(book)) == ({}, 3, {3: "甲"})


def test_renaming_merging_and_deleting_lose_no_label(book):
    for row in range(3):
        book.label(row, [row + 1])
    book.rename(1, "丁")
    book.merge(2, into=1)
    assert named(book) == {0: "丁", 1: "丁", 2: "丙"}
    book.merge(1, into=3)
    book.delete(3)
    assert named(book) == {}
    book.add_categories(["戊"])
    book.label(9, [4])
    book.restore(3)
    assert named(book) == {0: "丙", 1: "丙", 2: "丙", 9: "戊"}
    book.restore(2)
    book.restore(1)
    assert named(book) == {0: "丁", 1: "乙", 2: "丙", 9: "戊"}


def test_several_labels_a_text(book):
    book.label(0, [1])
    book.set_multi_label(True)
    book.label(1, [1, 2])
    book.label(2, [])
    book.delete(2)
    book.label(1, [1, 3], seen=[1])
    assert named(book) == {0: "甲", 1: "甲丙", 2: ""}
    book.restore(2)
    assert named(book)[1] == "甲乙丙"
    with pytest.raises(bushu.BushuError, match="You gave 2 rows several categories or none"):
        book.set_multi_label(False)


def test_any_run_of_actions_can_be_undone_step_by_step(book):
    def snapshot():
        labels = book.current()
        return named(book), labels.categories, labels.multi_label, labels.sources.tolist()

    draw, history = random.Random(0), [snapshot()]
    while len(history) < 60:
        row, (a, b) = draw.randrange(5), draw.choices(list(book.current().categories), k=2)
        seen, revision = book.current().given[row], book.current().revision
        action, *arguments = draw.choice([
            ("label", row, [a]), ("label", row, [a, b]), ("label", row, None), ("skip", row),
            ("merge", a, b), ("delete", a), ("restore", a), ("rename", a, f"名{len(history)}"),
            ("set_multi_label", a > b), ("add_categories", [f"新{len(history)}"]),
        ])  # fmt: skip
        try:
            getattr(book, action)(*arguments, **({"seen": seen} if action == "label" else {}))
        except bushu.BushuError:
            assert snapshot() == history[-1]
        if book.current().revision > revision:
            history.append(snapshot())
    for expected in reversed(history[:-1]):
        undo(book)
        assert snapshot() == expected


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["丁", "甲 "], "called '甲' already"),
        (["A", "ａ"], "called 'ａ' already"),
        ([" "], "1 to 60"),
        (["#N/A"], "cannot be a category's name"),
        (list(map(str, range(98))), "makes 101 categories"),
    ],
)
def test_names_that_cannot_be(book, names, message):
    with pytest.raises(bushu.BushuError, match=message):
        book.add_categories(names)
    assert list(book.current().names.values()) == list("甲乙丙")


def test_a_name_with_a_comma_cannot_be_one_of_several(book):
    book.rename(1, "价格，优惠")
    with pytest.raises(bushu.BushuError, match="cannot be one of several"):
        book.set_multi_label(True)


@pytest.mark.parametrize("row", [-1, 100, 240, 2**70])
def test_a_row_that_is_blank_or_not_there(book, row):
    with pytest.raises(NotFound):
        book.label(row, [1])


def test_a_second_tab_or_studio_overwrites_nothing_that_it_has_not_seen(workspace, book):
    other, seen = LabelBook(workspace.project), book.current().last_action
    other.label(7, [1])
    with pytest.raises(Conflict):
        book.label(7, [2])
    with pytest.raises(Conflict):
        book.undo(seen)
    book.label(7, [1])
    other.delete(3)
    with pytest.raises(Conflict):
        book.label(8, [3])
    other.add_categories(["丁"])
    undo(other)
    other.add_categories(["戊"])
    with pytest.raises(Conflict):
        book.label(8, [4])
    assert named(book) == {7: "甲"}


def test_on_a_full_disk_a_change_is_refused_whole(workspace, book, monkeypatch):
    def connect(path, plain=database.connect):
        db = plain(path)
        db.execute(f"PRAGMA max_page_count = {pages}")
        return db

    with closing(sqlite3.connect(workspace.project.path)) as db:
        (pages,) = db.execute("PRAGMA page_count").fetchone()
    with monkeypatch.context() as patch, pytest.raises(StorageError, match="disk is full"):
        patch.setattr(database, "connect", connect)
        for row in range(101, 240):
            book.label(row, [1])
    assert list(named(book)) == list(range(101, row))
    book.label(row, [2])
    assert undo(book) == row


def test_a_partly_filled_column(workspace, book):
    assert reading.label_columns(workspace.project)[0][0] == "类别"
    book.label(0, [3])
    assert import_labels(workspace.project, workspace.rows, book, "类别") == 59
    assert named(book) == {0: "丙"} | dict(enumerate(TRUTH[1:60], 1))
    assert (undo(book), named(book), len(book.current().names)) == (None, {0: "丙"}, 3)
    with pytest.raises(bushu.BushuError, match="does not look like labels"):
        import_labels(workspace.project, workspace.rows, book, "单号")


def test_the_groups_are_not_offered_as_labels(studio):
    rows = [f"第{n}条评论写得很长。,{'东西'[n % 2]}门店,{'贵' * (n < 2)}" for n in range(12)]
    workspace = opened(studio, "\n".join(["评论,门店,问题", *rows]))
    assert reading.label_columns(workspace.project) == [("问题", ["贵"])]


def test_a_column_of_lists_allows_several_labels(studio):
    cells = ["物流、Price", "price", "", "无", "#N/A", "物流;price "]
    workspace = opened(
        studio, "text,tags\n" + "".join(f"第{n}条评论,{c}\n" for n, c in enumerate(cells))
    )
    import_labels(workspace.project, workspace.rows, workspace.book, "tags")
    assert named(workspace.book) == {0: "物流price", 1: "price", 3: "", 5: "物流price"}


def test_a_project_of_schema_1_opens_with_all_its_work(studio, tmp_path):
    """The file is never regenerated. Its texts are model-written."""
    shutil.copy(ROOT / "tests" / "studio_1" / "project.sqlite", studio.library.folder)
    workspace = studio.workspace("project")
    book, rows = workspace.book, workspace.rows
    assert [(entry.name, entry.rows) for entry in studio.library.entries()] == [("二〇二五年", 12)]
    assert workspace.project.topics() == {"噪声": ["隔音", "吵"]}
    assert (rows.texts[9], str(rows.day(9))) == ("𠮷野家就在楼下", "2025-10-05")
    assert rows.draw_order.tolist() == [5, 11, 4, 6, 0, 7, 1, 2, 10, 9, 8]
    assert found(workspace, by="skipped", group="东门店", undated="unread") == [8]
    given = {0: "卫生", 1: "服务", 2: "价格", 5: "服务价格", 6: "", 7: "卫生", 9: "", 10: "服务"}
    assert named(book) == given | {11: "价格"}

    assert undo(book) == 11
    book.restore(4)
    book.restore(5)
    assert named(book) == given | {6: "早餐", 10: "等候"}
    output = exports.write_workbook(workspace, tmp_path, "zh")
    back = pd.read_excel(output, "评论", engine="calamine")
    assert back.label[5] == "服务,价格" and back["topic_噪声"].notna()[4]


# The order of rows, and judging


def test_every_fourth_row_is_the_next_of_the_draw_and_the_rest_are_suggested(workspace, book):
    draw_order, turns = workspace.rows.draw_order, []
    suggested = draw_order[::-1].tolist()
    for _ in range(12):
        turns.append(order.next_turn(draw_order, book.current(), suggested))
        book.label(turns[-1].row, [1])
    assert [turn.is_check for turn in turns] == [False, False, False, True] * 3
    assert [turn.row for turn in turns if turn.is_check] == draw_order[:3].tolist()
    assert [turn.row for turn in turns if not turn.is_check] == suggested[:9]
    assert order.next_turn(draw_order, book.current(), suggested, True) == (draw_order[3], True)


@pytest.mark.parametrize("seed", [0, 42])
def test_the_draw_does_not_undo_a_users_own_shuffle(studio, seed):
    ranks = np.random.default_rng(seed).permutation(100)
    workspace = opened(studio, "\n".join(f"this is review {rank}" for rank in ranks), "a.txt")
    assert 30 < ranks[order.reserved(workspace.rows.draw_order)].mean() < 70


def test_a_row_that_was_picked_out_is_no_check_until_the_draw_reaches_it(workspace, book):
    draw_order = workspace.rows.draw_order
    first, second, third = draw_order[:3].tolist()
    for row in (first, third, int(draw_order[-1])):
        book.label(row, [1])
    assert order.checks(draw_order, book.current()).tolist() == [first]
    book.skip(second)
    assert order.checks(draw_order, book.current()).tolist() == [first, third]
    assert not set(learning.Learner(workspace.rows).choose(book.current())) & set(draw_order[:59])


def test_every_row_comes_once_and_then_there_is_none(studio):
    workspace = opened(studio, "好\n好\n\n好\n差\n差\n", "a.txt")
    workspace.book.add_categories("甲乙")
    seen = []
    while turn := workspace.teaching.next_turn(workspace.book.current()):
        seen.append(turn.row)
        workspace.book.label(turn.row, [1]) if len(seen) % 2 else workspace.book.skip(turn.row)
    assert sorted(seen) == [0, 1, 3, 4, 5]


def test_scores_and_their_intervals():
    pairs = [({1}, {1})] * 6 + [({1}, {2})] * 2 + [({2}, {2})] + [({1, 2}, {1})]
    truth, guessed = ({at: frozenset(p[side]) for at, p in enumerate(pairs)} for side in (0, 1))
    quality = judge(truth | {99: frozenset({3})}, guessed, [1, 2, 3])
    assert list(vars(quality.accuracy).values()) == pytest.approx([0.7, 0.3968, 0.8922], abs=1e-4)
    assert list(quality.categories.values()) == [
        CategoryQuality(7, 2, 0), CategoryQuality(1, 1, 2), CategoryQuality(0, 0, 0)
    ]  # fmt: skip
    # Wilson's interval for 7 of 9 is 0.4526 to 0.9368.
    f1 = quality.categories[1].f1
    assert [f1.value, f1.low, f1.high] == pytest.approx([14 / 16, 0.6231, 0.9674], abs=1e-4)
    assert [each.verdict for each in quality.categories.values()] == ["open", "weak", "scant"]
    assert CategoryQuality(40, 2, 2).verdict == "good"
    assert judge(truth, dict(list(guessed.items())[:9]), [1]) is None


def test_no_check_is_answered_by_a_model_that_learnt_its_text(studio, monkeypatch):
    texts = [f"{word}{at}" for word in ("ｇｏｏｄ好", "GOOD好") for at in range(20)]
    workspace, lessons = opened(studio, "\n".join(texts), "a.txt"), []
    workspace.book.fill({row: ["甲乙"[row % 2]] for row in range(40)}, False)

    def train(given, *labels, **options):
        lessons.append({texts.index(text) % 20 for text in given})
        return bushu.train(given, *labels, **options)

    monkeypatch.setattr(learning, "train", train)
    learner, labels = learning.Learner(workspace.rows), workspace.book.current()
    folds = [learner.hold_out(labels, fold) for fold in range(learning.FOLDS)]
    assert sorted(row for fold in folds for row in fold) == sorted(workspace.rows.draw_order[:10])
    for fold, lesson in zip(folds, lessons, strict=True):
        assert lesson == set(range(20)) - {row % 20 for row in fold}
    learner.predict(labels)
    assert lessons[-1] == set(range(20))


def test_the_model_follows_the_labels_and_a_correction_overrides_it(workspace):
    labels, teaching = taught(workspace, 48), workspace.teaching
    teaching.background.wait()
    state = views.state_view(workspace, wording("en"))
    assert state["quality"]["rows"] == len(found(workspace, by="check")) == state["checks"]["done"]
    assert len(found(workspace, by="mistake")) == round(
        (1 - state["quality"]["accuracy"]["value"]) * state["quality"]["rows"]
    )
    for each in state["categories"]:
        assert len(found(workspace, category=each["id"])) == each["total"]
        assert len(found(workspace, category=each["id"], by="person")) == each["labelled"]
    guesses = teaching.outcome(labels).answers(found(workspace, by="model"))
    assert np.mean([own == {IDS[TRUTH[row]]} for row, own in guesses.items()]) > 0.7
    assert views.turn_view(workspace, False)["guess"]["categories"] in ([1], [2])
    assert views.turn_view(workspace, True)["guess"] is None

    surest = found(workspace, category=1, by="model", least_sure_first=True)[-1]
    workspace.book.label(surest, [2])
    assert surest in found(workspace, category=2)
    workspace.book.merge(2, into=1)
    teaching.background.wait()
    assert (len(found(workspace, category=1)), found(workspace, category=2)) == (49, [])


def test_suggestions_come_first_but_do_not_starve_the_estimate(workspace, monkeypatch):
    def call(_, path, version, method, *arguments):
        steps.append(method.__name__)
        return None if method.__name__ == "predict" else {}

    steps = []
    workspace.book.add_categories("甲乙")
    monkeypatch.setattr(workspace.teaching._worker, "call", call)
    for row in range(6):
        workspace.book.label(row, [1])
        workspace.teaching._step()
    assert steps == ["suggest", "suggest", "predict", "suggest", "suggest", "hold_out"]


# Finishing


def test_what_is_taken_away(workspace, tmp_path):
    taught(workspace, 30)
    workspace.book.label(101, [1], seen=workspace.book.current().given[101])
    workspace.book.rename(1, "=差评")
    given, ids = named(workspace.book), range(240)

    book = openpyxl.load_workbook(exports.write_workbook(workspace, tmp_path, "zh"))
    assert book.sheetnames == ["说明", "评论", "汇总"]
    header, *rows = book["评论"].values
    assert header[4:10] == (
        "类别",
        "label",
        "labelled_by",
        "confidence",
        "sentiment",
        "topic_price",
    )
    assert {row: rows[row][5] for row in ids if rows[row][6] == "person"} == given
    assert [row for row in ids if rows[row][6] is None] == [100]
    assert {cell.data_type for cell in book["评论"][103][3:6:2]} == {"s"} and rows[101][
        3
    ] == HOSTILE
    assert [row for row in ids if rows[row][8] == "negative"] == found(workspace, mark="negative")

    model = bushu.load(exports.write_model(workspace, tmp_path))
    left = [row for row in ids if rows[row][6] == "model"]
    predicted = model.predict([rows[row][3] for row in left])
    assert np.mean([p.label == rows[row][5] for p, row in zip(predicted, left, strict=True)]) > 0.97

    table = exports.write_training_table(workspace, tmp_path)
    assert bushu.train(table, model="linear", verbose=False).labels == ["=差评", "好评"]
    assert HOSTILE in pd.read_excel(table, engine="calamine").text.tolist()
    page = exports.write_summary(workspace, tmp_path, "ja").read_text("utf-8")
    assert '<html lang="ja">' in page and "<img" not in page


def test_several_labels_come_back_as_lists(studio, tmp_path):
    texts = ["the soup was cold", "parcel was late", "cold soup, late parcel", "hello there"]
    cells = ["-food", "delivery", "-food,delivery", "none"]
    frame = pd.DataFrame({"text": [f"{t} {n}" for n in range(6) for t in texts]})
    frame["label"] = cells * 5 + [None] * 4
    workspace = opened(studio, frame.to_csv(index=False))
    import_labels(workspace.project, workspace.rows, workspace.book, "label")
    back = pd.read_csv(exports.write_workbook(workspace, tmp_path, "en"))
    assert list(back.columns) == ["text", "label", "label_2", "labelled_by", "confidence"]
    # Excel would take a leading "-" for a formula.
    assert back.label_2.tolist() == ["'-food", "delivery", "'-food,delivery", "none"] * 6
    assert exports.write_workbook(workspace, tmp_path, "en", as_excel=True).suffix == ".xlsx"
    table = exports.write_training_table(workspace, tmp_path)
    model = bushu.train(table, model="linear", multi_label=True, verbose=False)
    assert set(model.labels) == set(exports.model(workspace).labels) == {"-food", "delivery"}


def test_labels_can_be_taken_away_with_no_model_and_no_analysis(
    workspace, book, tmp_path, monkeypatch
):
    for write in (exports.write_model, exports.write_training_table):
        with pytest.raises(bushu.BushuError, match="no model yet|no labels yet"):
            write(workspace, tmp_path)
    book.label(0, [1])
    workspace.project.store_topic("新", ["词"])
    monkeypatch.setattr("bushu.analysis.tally.MAX_GROUPS", 1)
    notes = []
    back = pd.read_excel(
        exports.write_workbook(workspace, tmp_path, "en", notify=notes.append),
        "评论",
        engine="calamine",
    )
    assert back.label.dropna().to_dict() == {0: "甲"} and "too many to compare" in str(notes[0])
