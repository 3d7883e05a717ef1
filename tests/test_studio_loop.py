"""The studio's loop over HTTP: mend a topic or a row, check a count, and see the count follow."""

import json
import random

import numpy as np
import pandas as pd
import pytest
from test_studio import Tab, analysed_file, as_workbook, opened, studio, tab  # noqa: F401

import bushu
from bushu.analysis.codebook.reading import read_codebook
from bushu.analysis.mentions.matching import find_mentions
from bushu.core.messages import ignore
from bushu.studio.jobs.checks import CountCheck
from bushu.studio.storage.topic_store import TopicStore
from bushu.studio.storage.work import StoredCheck
from bushu.studio.storage.work_store import fingerprint

# ruff: noqa: F811
TEXTS = [
    "隔音太差了", "晚上很吵，睡不着", "隔音不好，而且很吵", "一点也不吵", "停车很方便",
    "车位太少了", "此用户没有填写评价。", "价格太贵了",
]  # fmt: skip
CODEBOOK = "topic,words\n噪声,隔音、吵\n停车,停车、车位\nprice\n"
NOISE, PARKING = "噪声", "停车"


def with_codebook(tab, codebook=CODEBOOK):
    tab.post("topics/codebook", files={"file": ("codebook.csv", codebook)})
    return tab


@pytest.fixture
def small(studio):
    return with_codebook(opened(studio, "\n".join(TEXTS), "a.txt"))


def edit(tab, action, name, status=200, /, **fields):
    topic = tab.work.topic_ids[name]
    seen = fingerprint(tab.work.topics[topic])
    return tab.post(f"topics/{action}", status, **{"topic": topic, "seen": seen} | fields)


def correct(tab, what, row, status=200, **fields):
    page = tab.get("rows", shown=row, edit=row)
    seen = next(each["value"] for each in page.elements if each.get("name") == "seen")
    return tab.post(f"correct/{what}", status, **{"row": row, "seen": seen} | fields)


def undo(tab):
    return tab.post("undo", action=tab.key)


def answer_check(tab, name, wrong):
    """Gives the rows that were asked about. The first `wrong` of them are said to be wrong."""
    asked, topic = [], tab.work.topic_ids[name]
    while turn := tab.get("check", topic=topic).all("turn"):
        tab.post("check", **turn[0]["fields"], is_right=len(asked) >= wrong)
        asked.append(int(turn[0]["data-row"]))
    return asked


# Topics


def test_each_word_shows_its_rows_and_can_be_dropped_or_excluded(small):
    chips = small.get("topics", topic=small.work.topic_ids[NOISE]).all("word-chip")
    assert [chip["text"].strip() for chip in chips] == ["吵3", "隔音2"]
    assert edit(small, "extend", NOISE, words="不吵", exclude=1) == "“噪声”: excluded '不吵'"
    assert small.rows(topic=NOISE) == [0, 1, 2]
    edit(small, "drop", NOISE, word="隔音")
    assert small.rows(topic=NOISE) == [1, 2]
    assert "at least one word" in edit(small, "drop", NOISE, 422, word="吵")
    edit(small, "drop", NOISE, exception="不吵")
    assert small.rows(topic=NOISE) == [1, 2, 3]


def test_a_previews_count_is_the_saved_one(small):
    correct(small, "topic", 0, topic=small.work.topic_ids[NOISE], polarity="none")
    for name, fields, expected in [
        (NOISE, {"words": "睡不着、方便"}, 4),
        (NOISE, {"words": "不吵", "exclude": 1}, 3),
        ("price", {"words": "太少"}, 2),
    ]:
        preview = small.get("topics/preview", topic=small.work.topic_ids[name], **fields)
        edit(small, "extend", name, **fields)
        assert preview.all("preview-count")[0]["data-count"] == str(expected)
        assert small.topic(name).mentions == expected
    assert "It would count 2 texts" in small.get("topics/preview", words="车+很、车位").html


def test_renaming_merging_splitting_nesting_and_deleting_keep_the_corrections(small):
    ids = dict(small.work.topic_ids)
    correct(small, "topic", 3, topic=ids[NOISE], polarity="none")
    correct(small, "topic", 7, topic=ids[NOISE], polarity="negative")
    correct(small, "topic", 4, topic=ids[NOISE], polarity="none")
    edit(small, "rename", NOISE, name="声音")
    assert small.rows(topic="声音") == [0, 1, 2, 7]
    edit(small, "split", "声音", words=["吵"], name="吵闹")
    assert (small.rows(topic="声音"), small.rows(topic="吵闹")) == ([0, 2, 7], [1, 2])
    edit(small, "merge", "声音", into=ids[PARKING])
    assert small.rows(topic=PARKING) == [0, 2, 4, 5, 7]
    assert undo(small) == "Undone: Merged “声音” into “停车”"
    edit(small, "nest", "声音", heading="住宿")
    edit(small, "nest", "吵闹", parent=small.work.topic_ids["住宿"])
    assert small.rows(topic="住宿") == [0, 1, 2, 7]
    edit(small, "delete", "声音")
    edit(small, "delete", "吵闹")
    assert set(small.work.topic_ids) == {PARKING, "price"}
    with_codebook(small, "topic,words\n声音,隔音、吵\n")
    assert small.rows(topic="声音") == [0, 1, 2, 7]


def test_a_corrected_polarity_goes_with_the_words_that_are_split_off(small):
    for row in (0, 1, 2):
        correct(small, "topic", row, topic=small.work.topic_ids[NOISE], polarity="positive")
    edit(small, "split", NOISE, words=["吵"], name="吵闹")
    assert small.rows(topic=NOISE) == small.rows(topic=NOISE, mark="positive") == [0, 2]
    assert small.rows(topic="吵闹", mark="corrected") == [1, 2]
    assert small.topic("吵闹").complaints == 0


def test_bracketed_names_and_a_lone_loanword_read_back_from_the_download(small):
    small.post("topics/add", name="[至急]返品", words="ハード ドライブ、ディスク")
    edit(small, "drop", "[至急]返品", word="ディスク")
    edit(small, "rename", NOISE, name="「音」")
    before = small.work.topics
    assert [topic.name for topic in before.values()].count("音") == 1
    small.post("topics/codebook", files={"file": ("own.xlsx", small.download("codebook").read())})
    assert small.work.topics == before
    assert small.work.codebook["[至急]返品"].words == ("ハード ドライブ",)


def test_an_uploaded_workbook_says_which_sheet_was_read(small):
    book = as_workbook(
        **{name: pd.DataFrame({"topic": [name], "words": ["吵"]}) for name in "甲乙"}
    )
    said = small.post("topics/codebook", files={"file": ("own.xlsx", book)})
    assert "Only the sheet '甲' was read, not '乙'." in said


def test_the_last_topic_can_be_deleted_too(small):
    for name in list(small.work.topic_ids):
        edit(small, "delete", name)
    assert (small.summary().topics, small.count(uncovered=1)) == ([], 7)
    assert "7 texts" in small.get("summary").text and small.get("topics").all("uncovered")
    for suffix in ("html", "xlsx"):
        assert small.download("summary", suffix=suffix).read()
    assert len(pd.read_csv(small.download("table"))) == 8
    small.post("topics/add", words="吵")
    undo(small)
    assert not small.work.topics


def test_what_a_codebook_cannot_hold_is_refused(small):
    before, ids = small.work.codebook, small.work.topic_ids
    assert "called '价格' already" in edit(small, "rename", NOISE, 422, name="价格")
    assert "called '价格' already" in small.post("topics/add", 422, name="价格")
    assert "called '停车' already" in small.post("topics/add", 422, name="停车", words="车")
    assert "Topics: '+吵' has nothing" in edit(small, "extend", NOISE, 422, words="+吵")
    assert "under itself" in edit(small, "nest", NOISE, 422, parent=ids[NOISE])
    assert "changed since" in edit(small, "delete", NOISE, 409, seen="older")
    bad = {"file": ("表.csv", "topic,words,except\n甲,吵,吵\n")}
    assert "表.csv, row 2: " in small.post("topics/codebook", 422, files=bad)
    assert small.work.codebook == before


def test_any_run_of_edits_reads_back_from_its_download_and_can_be_undone(small, tmp_path):
    draw, store, steps = random.Random(0), small.workspace.store, []
    edits, words = TopicStore(store), ["吵", "车", "贵", "物流", "price", "隔音+差"]
    while len(steps) < 60:
        work, word = store.current(), draw.choice(words)
        (a, b), name = draw.choices(list(work.topics), k=2), draw.choice([word, f"名{len(steps)}"])
        method, *arguments = draw.choice([
            ("add", name, [word]), ("add", word, []), ("extend", a, [word], a > b),
            ("drop", a, word), ("rename", a, name), ("nest", a, b), ("nest", a, name),
            ("nest", a, None), ("merge", a, b, []), ("split", a, [word], name, {}), ("delete", a),
        ])  # fmt: skip
        try:
            key = getattr(edits, method)(*arguments).key
        except bushu.BushuError:
            assert store.current() is work
            continue
        steps += [(key, work.codebook)] * bool(key)
        # Only the changed topics are matched again.
        coded = small.workspace.analysis.index.matched(store.current().codebook)
        anew = find_mentions(coded.records, coded.clauses, coded.codebook)
        np.testing.assert_array_equal(coded.mentions, anew)
        if len(steps) % 6 == 0:
            (tmp_path / "own.xlsx").write_bytes(small.download("codebook").read())
            read = read_codebook(tmp_path / "own.xlsx", ignore)
            assert set(read) == set(store.current().codebook)
    for key, codebook in reversed(steps):
        store.set_undone(key, True)
        assert store.current().codebook == codebook


def test_suggested_words_and_proposed_topics_add_what_they_say(tab):
    topic = with_codebook(tab, "topic,words\n房间,房间\n服务,服务、态度\n").work.topic_ids["服务"]
    boxes = tab.get("topics/suggestions", topic=topic).elements
    box = next(each for each in boxes if each.get("type") == "checkbox")
    added = int(next(each for each in boxes if each.get("class") == "where")["text"].split()[0])
    before = tab.topic("服务").mentions
    edit(tab, "extend", "服务", words=[box["value"]])
    assert tab.topic("服务").mentions == before + added > before

    uncovered, page = tab.count(uncovered=1), tab.get("topics/proposals")
    assert uncovered == tab.summary().uncoded
    proposed = next(each["value"] for each in page.elements if each.get("name") == "proposed")
    tab.post("topics/accept", proposed=[proposed])
    assert tab.topic(json.loads(proposed)[0]).mentions == int(
        page.all("where")[0]["text"].split()[0]
    )
    assert tab.count(uncovered=1) < uncovered


# Corrections


def test_the_summary_and_every_download_follow_a_correction_and_say_whose_it_is(small):
    ids, before = small.work.topic_ids, small.summary()
    assert (before.texts, before.left_out["placeholder"], small.topic(NOISE).complaints) == (
        7,
        1,
        3,
    )
    correct(small, "sentiment", 7, sentiment="positive")
    correct(small, "topic", 0, topic=ids[NOISE], polarity="positive")
    correct(small, "topic", 1, topic=ids[NOISE], polarity="none")
    correct(small, "topic", 1, topic=ids[PARKING], polarity="neutral")
    assert correct(small, "count", 6) == "Row 7: counted again"

    after = small.summary()
    assert (after.texts, after.corrected, small.topic(NOISE).complaints) == (8, 4, 1)
    assert (small.topic("price").positive, small.topic(PARKING).mentions) == (1, 3)
    assert "Rows that a person corrected: 4." in small.download("summary").read().decode()
    back = pd.read_csv(small.download("table"), keep_default_na=False)
    assert back.index[back["flags"].str.contains("corrected")].tolist() == [0, 1, 6, 7]
    assert (back.sentiment[7], back["topic_噪声"][:2].tolist()) == ("positive", ["positive", ""])
    assert back.evidence[1] == "停车: 晚上很吵，睡不着 [person]"
    for row in (0, 1, 6, 7):
        correct(small, "clear", row)
    assert small.summary() == before


def test_a_corrected_row_stays_in_its_place_and_the_next_page_skips_none(tab):
    first, second = tab.rows(mark="negative"), tab.rows(mark="negative", offset=50)
    count = tab.count(mark="negative")
    correct(tab, "sentiment", first[1], sentiment="positive")
    page = tab.get("rows", mark="negative", shown="-".join(map(str, first)))
    assert [each["id"] for each in page.all("unfit")] == [f"row-{first[1]}"]
    assert page["count"]["text"].split()[0] == str(count - 1)
    following = next(each["href"] for each in page.elements if each.get("rel") == "next")
    assert following.endswith("offset=49") and tab.rows(mark="negative", offset=49) == second


def test_an_action_is_done_once_and_only_on_the_state_that_was_seen(studio, small):
    form = small.get("rows", edit=0)["sentiment-neutral"]["fields"]
    done = small.post("correct/sentiment", key="one", **form, sentiment="neutral")
    # As after a crash between saving and answering.
    again = Tab(studio, small.project)
    assert again.post("correct/sentiment", key="one", **form, sentiment="neutral") == done
    assert "changed since" in again.post("correct/sentiment", 409, **form, sentiment="positive")
    assert [each.key for each in small.workspace.store.history()][:-1] == ["one"]


def test_undo_takes_back_that_very_action_and_says_which(small):
    correct(small, "sentiment", 0, sentiment="neutral")
    first = small.key
    correct(small, "sentiment", 1, sentiment="neutral")
    for _ in range(2):
        assert small.post("undo", action=first) == "Undone: Row 1: sentiment set to “Neutral”"
    assert list(small.work.corrections) == [1]
    assert small.post("redo", action=first).startswith("Redone: Row 1")
    correct(small, "sentiment", 0, sentiment="positive")
    assert "A later step" in small.post("undo", 409, action=first)
    assert "Row 2: sentiment set to “Neutral”" in small.get("history").text


# Checks


def test_a_check_corrects_the_count_until_the_rule_changes(tab):
    with_codebook(tab, "topic,words\n很,很\n")
    count, picked = tab.topic("很").mentions, tab.rows(topic="很")[0]
    asked = answer_check(tab, "很", wrong=3)
    check = tab.topic("很").check
    assert (len(set(asked)), check.right, check.count) == (30, 27, round(0.9 * count))
    assert asked != sorted(asked) and "27 of 30 right" in tab.get("summary").text

    # Taking out wrong rows leaves as many right ones, and does not flatter the sample.
    assert "Took 3 rows out" in tab.post("check/remove", topic=tab.work.topic_ids["很"])
    correct(tab, "topic", picked, topic=tab.work.topic_ids["很"], polarity="none")
    edit(tab, "rename", "很", name="非常")
    after = tab.topic("非常")
    assert after.mentions <= count - 3 and (after.check.right, after.check.count) == (
        27,
        check.count,
    )

    form = {"topic": tab.work.topic_ids["非常"], "rule": tab.work.checks.copy().popitem()[1].rule}
    edit(tab, "extend", "非常", words="太")
    changed = tab.key
    assert tab.topic("非常").check is None and "Changed since its check" in tab.get("summary").text
    assert "has changed" in tab.post("check", 409, **form, row=asked[0], is_right=True)
    tab.post("undo", action=changed)
    assert tab.topic("非常").check.right == 27


def test_a_topic_that_fails_its_check_leaves_the_opening_of_any_part(tab):
    with_codebook(tab, "topic,words\n甲乙,差\nprice\n")
    assert "甲乙" in tab.get("summary")["opening"]["text"]
    answer_check(tab, "甲乙", wrong=20)
    for narrowing in ({}, {"g0": "西门店"}):
        assert "甲乙" not in tab.get("summary", **narrowing)["opening"]["text"]


def test_a_failed_check_stands_when_a_file_joins_until_it_is_finished(small):
    answer_check(small, NOISE, wrong=3)
    small.join("\n".join(f"{floor}楼隔音太差了" for floor in range(1, 9)), "b.txt")
    page = small.get("summary")
    assert NOISE not in page["opening"]["text"] and "Finish the check (4 of 12)" in page.text
    answer_check(small, NOISE, wrong=0)
    assert NOISE in small.get("summary")["opening"]["text"]


def test_the_intervals_hold_the_true_count_and_a_new_file_reopens_the_check():
    is_right, held = np.arange(400) % 10 < 7, []
    for seed in range(200):
        sample = CountCheck(f"{seed:x}", np.arange(400), StoredCheck()).sample
        stored = StoredCheck(f"{seed:x}", tuple((row, is_right[row]) for row in sample))
        low, high = CountCheck(f"{seed:x}", np.arange(400), stored).estimate(400, 0).interval
        held.append(low <= 280 <= high)
    assert np.mean(held) >= 0.9
    longer = CountCheck(stored.rule, np.arange(800), stored)
    assert not longer.is_done and longer.verdicts.keys() == {r for r in longer.sample if r < 400}
