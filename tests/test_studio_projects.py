"""Projects that earlier releases saved. The files are never regenerated, and are model-written."""

import shutil
import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from conftest import ROOT
from test_studio import Tab, studio  # noqa: F401
from test_studio_teaching import named

from bushu.analysis.codebook.names import BUILT_IN
from bushu.analysis.summary.results import Check
from bushu.studio.errors import StorageError
from bushu.studio.storage import database, migration
from bushu.studio.storage.label_store import LabelStore

# ruff: noqa: F811


def copied(studio, schema):
    fixture = ROOT / "tests" / f"studio_{schema}" / "project.sqlite"
    return shutil.copyfile(fixture, studio.folder.path / "p.sqlite")


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        return [*db.iterdump(), *db.execute("PRAGMA user_version")]


@pytest.mark.slow
def test_a_project_of_schema_1_opens_with_all_its_work(studio):
    before = dump(path := copied(studio, 1))
    assert [(e.name, e.rows, e.labelled) for e in studio.folder.entries()] == [
        ("二〇二五年", 12, 9)
    ]
    assert dump(path) == before

    tab = Tab(studio).ready()
    rows, store = tab.workspace.analysis.rows, LabelStore(tab.workspace.store)
    assert list(tab.work.topic_ids) == [*BUILT_IN, "噪声"] and tab.rows(topic="噪声") == [4]
    assert (rows.record(9).text, str(rows.record(9).day)) == ("𠮷野家就在楼下", "2025-10-05")
    assert rows.draw_order.tolist() == [5, 11, 4, 6, 0, 7, 1, 2, 10, 9, 8]
    assert tab.rows(label="skipped", g0="东门店", undated="unread") == [8]
    given = {0: "卫生", 1: "服务", 2: "价格", 5: "服务价格", 6: "", 7: "卫生", 9: "", 10: "服务"}
    assert named(tab) == given | {11: "价格"}
    back = pd.read_excel(tab.download("table"), "评论", engine="openpyxl")
    assert back.label[5] == "服务,价格" and back["topic_噪声"].notna()[4]

    restored = [store.restore(category).key for category in (4, 5)]
    assert named(tab) == given | {6: "早餐", 10: "等候", 11: "价格"}
    keys = [each.key for each in tab.workspace.store.history()]
    assert keys[:2] == restored[::-1] and len(keys) == 14
    notices = [tab.post("undo", action=key) for key in keys]
    assert notices[2] == "Undone: Row 13: labelled or skipped"
    assert (named(tab), tab.work.labels.categories, tab.work.labels.multi_label) == ({}, {}, False)
    for key in keys[:1:-1]:
        tab.post("redo", action=key)
    assert named(tab) == given | {11: "价格"}
    store.name_categories(["新"])
    assert tab.work.labels.names[6] == "新"


@pytest.mark.slow
def test_a_project_of_schema_2_opens_with_all_its_work(studio):
    copied(studio, 2)
    (entry,) = studio.folder.entries()
    assert (entry.name, entry.rows, entry.labelled) == ("二〇二六年", 13, 5)
    tab = Tab(studio).ready()
    rows, summary = tab.workspace.analysis.rows, tab.summary()
    assert rows.draw_order.tolist() == [1, 0, 3, 11, 10, 9, 5, 4, 2, 12, 7, 8]
    assert (summary.sources, summary.texts, summary.measure) == (
        ["三月.xlsx", "四月.csv"],
        13,
        "mentions",
    )
    assert tab.rows(search="so-201", g0="东门店", **{"from": "2026-04-01"}) == [10]
    assert (rows.record(8).text[:3], rows.record(8).rating) == ("𠮷野家", 4)

    assert [each[:5] for each in tab.work.codebook] == [
        ("price", "built_in", (), (), None),
        ("噪声", "own", ("隔音", "吵"), ("不吵",), "住宿"),
        ("停车", "own", ("停车", "车位"), (), "住宿"),
        ("住宿", "own", (), (), None),
        ("前台", "own", ("前台+差",), (), None),
    ]
    assert (tab.rows(topic="噪声"), tab.rows(topic="停车", mark="mixed")) == ([0, 1, 2, 10], [3])
    assert tab.rows(mark="corrected") == [3, 6, 7, 8] and 7 in tab.rows(mark="neutral")
    assert tab.topic("噪声").check == Check(4, 5, 4, (4, 4))
    given = {0: "客房", 4: "设施", 7: "", 9: "客房服务"}
    assert (named(tab), tab.rows(label="skipped")) == (given, [8])
    back = pd.read_excel(tab.download("table", file=1), "评论", engine="openpyxl")
    assert (back.label[9], back.labelled_by[9], back.sentiment[7]) == (
        "客房,服务",
        "person",
        "neutral",
    )

    # Whatever was merged, deleted or undone can come back.
    undone, *done = tab.workspace.store.history()
    assert tab.post("redo", action=undone.key) == "Redone: Row 2: sentiment set to “Positive”"
    notices = [tab.post("undo", action=each.key) for each in [undone, *done[:3]]]
    assert notices[-1] == "Undone: Merged the category '声音' into '客房'"
    assert named(tab) == given | {0: "声音", 11: "餐饮"}
    for each in done[3:]:
        tab.post("undo", action=each.key)
        if each.description.kind == "delete_topic":
            assert tab.rows(topic="早餐") == [4, 11]
    assert (len(done), named(tab), tab.work.corrections, tab.work.checks) == (24, {}, {}, {})


def test_a_label_of_schema_1_whose_one_category_was_deleted_does_not_become_none(studio):
    with closing(sqlite3.connect(copied(studio, 1), isolation_level=None)) as db:
        db.execute("UPDATE categories SET is_deleted = 1 WHERE name = '卫生'")
    # The first was labelled with one category per text, and the second with several.
    assert (named(Tab(studio)).get(0), named(Tab(studio))[7]) == (None, "")


@pytest.mark.parametrize("fault", ["full disk", "crash"])
def test_a_migration_is_whole_or_not_at_all(studio, monkeypatch, fault):
    def connect(path, plain=database.connect):
        db = plain(path)
        db.execute("PRAGMA max_page_count = 31")
        return db

    before = dump(path := copied(studio, 1))
    with monkeypatch.context() as patch, pytest.raises((StorageError, ZeroDivisionError)):
        if fault == "crash":
            patch.setattr(migration, "_description", lambda *_: 1 / 0)
        else:
            patch.setattr(database, "connect", connect)
        studio.folder.open("p")
    assert dump(path) == before
    studio.folder.open("p")
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
        assert (
            db.execute(
                "SELECT name FROM sqlite_master WHERE sql LIKE '%old_%' AND name != 'rows'"
            ).fetchall()
            == []
        )


def test_sqlite_gets_a_plain_path_and_syncs_fully(studio, monkeypatch):
    """A network share's URI has an authority, which SQLite refuses."""
    calls, connect, path = [], sqlite3.connect, copied(studio, 1)
    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: calls.append(a) or connect(*a, **k))
    with database.transaction(path) as db:
        assert (calls, db.execute("PRAGMA fullfsync").fetchone()) == ([(path,)], (1,))
    path.unlink()
    with pytest.raises(StorageError, match="is gone"):
        database.connect(path)
    assert not path.exists()
