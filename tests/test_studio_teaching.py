"""Teaching: labels, the order of rows, judging, and the model that is taken away."""

import io
import pickle
import random
import sqlite3
from contextlib import closing
from dataclasses import fields, replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from conftest import sample_path
from test_studio import HOSTILE, analysed_file, as_workbook, opened, studio, tab  # noqa: F401

import bushu
from bushu.studio.errors import Conflict, NotFound, StorageError
from bushu.studio.jobs import learning, order
from bushu.studio.jobs.evaluation import CategoryQuality, judge
from bushu.studio.storage import database
from bushu.studio.storage.label_store import LabelStore, label_state
from bushu.studio.storage.row_store import read_texts
from bushu.studio.storage.work_store import WorkStore

# ruff: noqa: F811
TRUTH = pd.read_csv(sample_path("zh")).label.tolist()
IDS = {"negative": 1, "positive": 2}


@pytest.fixture
def store(tab):
    store = LabelStore(tab.workspace.store)
    store.name_categories("甲乙丙")
    return store


def named(tab):
    """As a new reader of the file sees them, which must be what the writer holds in memory."""
    held, read = (
        {row: "".join(each.names[c] for c in sorted(own)) for row, own in answers.items()}
        for each in (tab.work.labels, WorkStore(tab.workspace.project).current().labels)
        for answers in [each.given.answers()]
    )
    assert held == read
    return read


def taught(tab, count, names=("差评", "好评")):
    """Label rows in the studio's order, by the sample's own labels."""
    store, draw_order = LabelStore(tab.workspace.store), tab.workspace.analysis.rows.draw_order
    store.name_categories(names)
    for _ in range(count):
        row = order.next_row(draw_order, tab.work.labels, draw_order[::-1].tolist()).row
        store.label(row, [IDS[TRUTH[row]]])
    return tab.work.labels


def turn(tab, **query):
    return tab.get("teach", **query).all("turn")[0]


# Labels


def test_labels_reach_the_worker_while_another_thread_reads_them(tab):
    held = tab.work.labels
    # So long that pickle writes it out at once, in the middle of the object.
    labels = replace(held, **{fields(held)[0].name: b"a" * 100_000})

    class Pipe(io.BytesIO):
        def write(self, data):
            vars(labels)[f"cached at {self.tell()}"] = None
            return super().write(data)

    pickle.dump(labels, pipe := Pipe(), protocol=5)
    assert vars(pickle.loads(pipe.getvalue())).keys() >= {each.name for each in fields(held)}


def test_label_skip_and_undo(tab, store):
    assert tab.post("label", **turn(tab, row=3)["fields"], category=1) == "Row 5: labelled '甲'"
    store.skip(4)
    tab.post("label", **turn(tab, row=3)["fields"], category=2)
    assert store.skip(3).key is None
    assert (named(tab), tab.rows(label="skipped")) == ({3: "乙"}, [4])
    tab.post("undo", action=tab.key, screen="teach")
    assert named(tab) == {3: "甲"} and tab.answer.json()["location"].endswith("teach?row=3")
    tab.post("label", **turn(tab, row=3)["fields"], remove=1)
    assert named(tab) == {}


def test_renaming_merging_and_deleting_lose_no_label(tab, store):
    for row in range(3):
        store.label(row, [row + 1])
    store.name_categories([], {1: "丁"})
    store.merge(2, into=1)
    assert named(tab) == {0: "丁", 1: "丁", 2: "丙"}
    store.merge(1, into=3)
    store.delete(3)
    assert named(tab) == {}
    for category in (3, 2, 1):
        store.restore(category)
    assert named(tab) == {0: "丁", 1: "乙", 2: "丙"}


def test_the_same_labels_are_the_same_lesson_after_an_undo_or_a_restart(tab, store):
    """The check of a taught category's count is stale once its lesson differs."""
    store.label(5, [2])
    store.label(1, [1])
    lesson, later = tab.work.labels.lesson, store.label(2, [3])
    assert tab.work.labels.lesson != lesson
    tab.post("undo", action=later.key)
    reopened = WorkStore(tab.workspace.project).current()
    assert tab.work.labels.lesson == reopened.labels.lesson == lesson


def test_no_label_is_invented(tab, store):
    store.label(0, [3])
    store.delete(3)
    store.set_multi_label(True)
    ticked = turn(tab, row=1)["fields"]
    store.merge(2, into=1)
    tab.post("label", **ticked, category=2)
    assert "merged or deleted" in tab.post("label", 409, **turn(tab, row=2)["fields"], category=3)
    tab.post("label", **turn(tab, row=2)["fields"])
    assert named(tab) == {1: "甲", 2: ""}
    back = pd.read_excel(tab.download("training"), engine="openpyxl")
    assert back.label.tolist() == ["甲", "none"]
    store.label(0, [1])
    store.restore(3)
    assert named(tab)[0] == "甲丙"
    assert "You gave 2 rows several" in tab.post("categories/mode", 422, multi_label=False)


def test_any_run_of_actions_can_be_undone_and_redone_step_by_step(tab, store):
    def snapshot():
        labels = tab.work.labels
        return named(tab), labels.categories, labels.multi_label, labels.sources.tolist()

    draw, keys, states = random.Random(0), [], [snapshot()]
    while len(keys) < 40:
        row, (a, b) = draw.randrange(5), draw.choices(list(tab.work.labels.categories), k=2)
        method, *arguments = draw.choice([
            ("label", row, [a]), ("label", row, [a, b]), ("label", row, None), ("skip", row),
            ("merge", a, b), ("delete", a), ("restore", a), ("set_multi_label", a > b),
            ("name_categories", [f"新{len(keys)}"], {a: f"名{len(keys)}"}),
        ])  # fmt: skip
        try:
            if key := getattr(store, method)(*arguments).key:
                keys.append(key)
                states.append(snapshot())
        except bushu.BushuError:
            assert snapshot() == states[-1]
    for is_undone, steps in (
        (True, zip(keys[::-1], states[-2::-1], strict=True)),
        (False, zip(keys, states[1:], strict=True)),
    ):
        for key, expected in steps:
            tab.workspace.store.set_undone(key, is_undone)
            assert snapshot() == expected


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["丁", "甲\u200b "], "called '甲' already"),
        (["A", "ａ"], "called 'ａ' already"),
        ([" "], "1 to 60"),
        (["#N/A"], "cannot be a category's name"),
        (list(map(str, range(98))), "makes 101 categories"),
    ],
)
def test_names_that_cannot_be(tab, store, names, message):
    with pytest.raises(bushu.BushuError, match=message):
        store.name_categories(names)
    assert list(tab.work.labels.names.values()) == list("甲乙丙")


def test_a_name_is_a_whole_line(tab):
    names = "价格，优惠\r\n\r\n退货、换货"
    assert "cannot be one of several" in tab.post("categories/start", 422, new=names, multi_label=1)
    tab.post("categories/start", new=names)
    assert list(tab.work.labels.names.values()) == ["价格，优惠", "退货、换货"]


def test_a_row_that_is_blank_or_not_there(store):
    for row in (-1, 100, 240, 2**70):
        with pytest.raises(NotFound):
            store.label(row, [1])


def test_a_second_tab_or_studio_overwrites_and_undoes_nothing_that_it_has_not_seen(tab, store):
    other = LabelStore(WorkStore(tab.workspace.project))
    seen = label_state(tab.work.labels, 7, read_texts(tab.workspace.project)[7])
    own, made = store.label(6, [1], None).key, store.name_categories(["丁"]).key
    other.label(7, [4])
    with pytest.raises(Conflict):
        store.label(7, [2], seen)
    with pytest.raises(Conflict):
        tab.workspace.store.set_undone(made, True)
    tab.workspace.store.set_undone(own, True)
    assert named(tab) == {7: "丁"}


def test_on_a_full_disk_a_change_is_refused_whole(tab, store, monkeypatch):
    def connect(path, plain=database.connect):
        db = plain(path)
        db.execute(f"PRAGMA max_page_count = {pages}")
        return db

    with closing(sqlite3.connect(tab.workspace.project.path)) as db:
        db.execute("VACUUM")
        (pages,) = db.execute("PRAGMA page_count").fetchone()
    with monkeypatch.context() as patch, pytest.raises(StorageError, match="disk is full"):
        patch.setattr(database, "connect", connect)
        for row in range(101, 240):
            store.label(row, [1])
    assert list(named(tab)) == list(range(101, row))


def test_a_partly_filled_column(tab, store):
    assert tab.get("categories/columns").elements[3]["value"] == "类别"
    store.label(0, [3])
    assert tab.post("categories/import", column="类别") == "Took the labels of 59 rows from '类别'"
    assert named(tab) == {0: "丙"} | dict(enumerate(TRUTH[1:60], 1))
    assert tab.post("undo", action=tab.key).startswith("Undone: Took the labels of 59 rows")
    assert (named(tab), len(tab.work.labels.names)) == ({0: "丙"}, 3)
    assert "does not look like labels" in tab.post("categories/import", 422, column="单号")


def test_cells_are_lists_only_if_the_person_says_so(studio):
    cells = ["物流、Price", "price", "", "无", "#N/A", "物流;price "]
    tab = opened(studio, "text,tags\n" + "".join(f"第{n}条评论,{c}\n" for n, c in enumerate(cells)))
    assert "Each cell lists several" in tab.get("categories/columns").html
    tab.post("categories/import", column="tags")
    assert named(tab)[0] == "物流、Price" and not tab.work.labels.multi_label
    tab.post("undo", action=tab.key)
    assert "and allowed several" in tab.post("categories/import", column="tags", as_lists=1)
    assert named(tab) == {0: "物流price", 1: "price", 3: "", 5: "物流price"}
    tab.post("undo", action=tab.key)
    assert not tab.work.labels.multi_label


# The order of rows, and judging


def test_every_fourth_row_is_the_next_of_the_draw_and_the_rest_are_suggested(tab, store):
    draw_order, turns = tab.workspace.analysis.rows.draw_order, []
    suggested = draw_order[::-1].tolist()
    for _ in range(12):
        turns.append(order.next_row(draw_order, tab.work.labels, suggested))
        store.label(turns[-1].row, [1])
    assert [each.is_check for each in turns] == [False, False, False, True] * 3
    assert [each.row for each in turns if each.is_check] == draw_order[:3].tolist()
    assert [each.row for each in turns if not each.is_check] == suggested[:9]
    assert order.next_row(draw_order, tab.work.labels, suggested, True) == (draw_order[3], True)

    # A new file keeps the checks that are done, and has its part in those to come.
    tab.join("评论\n" + "".join(f"第{n}条新评论\n" for n in range(200)), "四月.csv")
    later = tab.workspace.analysis.rows.draw_order
    assert order.checks(later, tab.work.labels).tolist() == draw_order[:3].tolist()
    assert 0.25 < (order.reserved(later) >= 240).mean() < 0.7


@pytest.mark.parametrize("seed", [0, 42])
def test_the_draw_does_not_undo_a_users_own_shuffle(studio, seed):
    ranks = np.random.default_rng(seed).permutation(100)
    tab = opened(studio, "\n".join(f"this is review {rank}" for rank in ranks), "a.txt")
    assert 30 < ranks[order.reserved(tab.workspace.analysis.rows.draw_order)].mean() < 70


def test_a_row_that_was_picked_out_is_no_check_until_the_draw_reaches_it(tab, store):
    draw_order = tab.workspace.analysis.rows.draw_order
    first, second, third = draw_order[:3].tolist()
    for row in (first, third, int(draw_order[-1])):
        store.label(row, [1])
    assert order.checks(draw_order, tab.work.labels).tolist() == [first]
    store.skip(second)
    assert order.checks(draw_order, tab.work.labels).tolist() == [first, third]


def test_every_row_comes_once_and_then_there_is_none(studio):
    tab = opened(studio, "好\n好\n\n好\n差\n差\n", "a.txt")
    tab.post("categories/start", new="甲\n乙")
    tab.post("skip", row=0)
    seen = [0]
    while shown := tab.get("teach").all("turn"):
        seen.append(int(shown[0]["data-row"]))
        tab.post("label", **shown[0]["fields"], category=1)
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
    tab, lessons = opened(studio, "\n".join(texts), "a.txt"), []
    LabelStore(tab.workspace.store).fill({row: ["甲乙"[row % 2]] for row in range(40)}, "", False)
    draw_order = tab.workspace.analysis.rows.draw_order
    monkeypatch.setattr(learning.Learner, "train", lambda *given: lessons.append(given[-1]))
    for part in range(learning.FOLDS):
        learning.Learner(texts, "zh").hold_out(tab.work.labels, draw_order, part)
        held = draw_order[:10][part :: learning.FOLDS] % 20
        assert {row % 20 for row in lessons[-1]} == set(range(20)) - set(held.tolist())


def test_suggestions_come_first_but_do_not_starve_the_estimate(tab, monkeypatch):
    def call(_, source, method, *arguments):
        steps.append(method.__name__)
        return None if method.__name__ == "predict" else {}

    steps, store = [], LabelStore(tab.workspace.store)
    taught(tab, 40)
    monkeypatch.setattr(tab.studio.worker, "call", call)
    for row in range(6):
        store.label(row, [3 - IDS[TRUTH[row]]])
        tab.workspace.training._step()
    assert steps == ["suggest", "suggest", "predict", "suggest", "suggest", "hold_out"]


# The model


@pytest.mark.slow
def test_the_first_row_has_a_guess_from_the_names_and_no_category_is_left_out(tab):
    tab.post("categories/start", new="房间卫生\n服务态度\n菜品口味")
    assert "Learning from the names" in tab.get("teach").text
    tab.workspace.training.background.wait()
    assert "The model suggests" in turn(tab)["text"]
    assert "suggests" not in turn(tab, only_checks=1)["text"]
    texts, guessed = read_texts(tab.workspace.project), set(tab.rows(category=2))
    assert np.mean([row in guessed for row in range(240) if "态度" in texts[row]][:5]) > 0.6
    assert "join the summary once" in tab.get("summary").text

    for row, category in enumerate([1, 1, 2, 2, 3]):
        LabelStore(tab.workspace.store).label(row, [category])
    assert "knows '菜品口味' by little more" in tab.get("teach").text
    assert "has not been checked" not in tab.get("teach").text


@pytest.mark.slow
def test_what_is_taught_is_judged_counted_and_taken_away(tab, tmp_path):
    labels, training = taught(tab, 48, ["=差评", "好评"]), tab.workspace.training
    training.background.wait()
    quality = training.quality(labels)
    assert quality.rows == tab.count(label="check") == 12
    assert tab.count(label="mistake") == round((1 - quality.accuracy.value) * 12)
    guesses = training.predictions(labels).categories.answers(range(100))
    assert np.mean([own == {IDS[TRUTH[row]]} for row, own in guesses.items()]) > 0.7
    assert tab.topic("好评").kind == "taught"
    assert tab.topic("好评").mentions == tab.count(topic="好评", category=2) > 50
    assert "好评" in tab.get("check", topic=-2)["screen"]["text"] and tab.count(uncovered=1)

    surest = tab.rows(category=1, label="model", least_sure=1)[-1]
    LabelStore(tab.workspace.store).label(surest, [2])
    assert surest in tab.rows(topic="好评", row=surest + 2)

    book = openpyxl.load_workbook(tab.download("table"))
    header, *rows = book["评论"].values
    assert book.sheetnames == ["说明", "评论", "Summary"] and rows[101][3] == HOSTILE
    assert header[5:9] == ("label", "labelled_by", "confidence", "sentiment")
    assert {at: row[5] for at, row in enumerate(rows) if row[6] == "person"} == named(tab)
    assert {cell.data_type for row in book["评论"] for cell in row} <= {"s", "n", "d"}

    # The download is the very model that labelled the rows, and that labels another file.
    (tmp_path / "model.npz").write_bytes(tab.download("model").read())
    model, left = bushu.load(tmp_path / "model.npz"), [row for row in rows if row[6] == "model"]
    predicted = [(p.label, round(p.confidence, 4)) for p in model.predict([r[3] for r in left])]
    assert predicted == [(row[5], row[7]) for row in left]

    def apply(name, content, status=200, **options):
        return tab.post("apply", status, files={"file": (name, content)}, **options)

    frame = pd.DataFrame({"回复": "感谢您的光临，欢迎再来。", "评论": [row[3] for row in left[:9]]})
    notice = apply("四月.xlsx", as_workbook(甲=frame, 乙=frame[:4], 丙=frame[:2][["回复"]]))
    assert "Sheet '甲': Labelled 9 rows from the column '评论'. Sheet '乙': Labelled 4" in notice
    assert "These sheets were not labelled: '丙'." in notice and "unsure" not in notice
    back = pd.read_excel(io.BytesIO(tab.answer.content), "乙", engine="openpyxl")
    assert list(zip(back.prediction, back.confidence, strict=True)) == predicted[:4]
    two = "甲,乙\n非常满意，很好。,太差了，非常失望。\n很干净，很满意。,很脏，很差。\n"
    assert apply("五月.csv", two, 422).startswith("五月.csv: ")
    assert "Labelled 2 rows from the column '乙'" in apply("五月.csv", two, text_column="乙")

    tab.join(frame.to_csv(index=False), "六月.csv")
    assert pd.read_csv(tab.download("table", file=2)).labelled_by.tolist() == ["model"] * 9
    assert "好评" in tab.summary().cross_tables[0].groups[0].mentions


@pytest.mark.slow
def test_several_labels_come_back_as_lists(studio, tmp_path):
    texts = ["the soup was cold", "parcel was late", "cold soup, late parcel", "hello there"]
    frame = pd.DataFrame({"text": [f"{t} {n}" for n in range(21) for t in texts]})
    frame["label"] = ["-food", "delivery", "-food,delivery", "none"] * 20 + [None] * 4
    tab = opened(studio, frame.to_csv(index=False))
    tab.post("categories/import", column="label", as_lists=1)
    back = pd.read_csv(tab.download("table"))
    assert list(back.columns) == ["text", "label", "label_2", "labelled_by", "confidence"]
    # Excel would take a leading "-" for a formula.
    assert back.label_2.tolist() == ["'-food", "delivery", "'-food,delivery", "none"] * 21
    (tmp_path / "training.xlsx").write_bytes(tab.download("training").read())
    model = bushu.train(tmp_path / "training.xlsx", model="linear", multi_label=True, verbose=False)
    assert set(model.labels) == {"-food", "delivery"}


def test_a_category_is_told_apart_from_a_built_in_topic_that_is_shown_by_its_name(tab):
    tab.post("topics/codebook", files={"file": ("codebook.csv", "topic,words\nservice\n")})
    labels = taught(tab, 12, ["服务", "好评"])
    tab.workspace.training.settled(labels)
    assert {each.topic for each in tab.summary().topics} == {"service", "服务_2", "好评"}
