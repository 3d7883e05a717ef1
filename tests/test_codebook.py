"""Codebooks as people write them, and what their rules catch."""

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bushu import BushuError
from bushu.analysis.clauses.reading import read_clauses
from bushu.analysis.codebook.reading import read_codebook
from bushu.analysis.codebook.topics import Topic
from bushu.analysis.codebook.writing import HEADER, codebook_rows
from bushu.analysis.mentions.coded import CodedTexts
from bushu.analysis.mentions.matching import word_spans
from bushu.analysis.records.record import Records
from bushu.analysis.summary.filters import Filter, select
from bushu.analysis.word_index import Joined, WordIndex
from bushu.core.messages import ignore
from bushu.tables import write_rows

TOPICS = {"电池": ["续航", "充电", "耗电"], "闪退": ["崩溃", "not responding"], "price": []}
SPELLINGS = [
    'topic,examples\n电池,"续航,充电,耗电"\n闪退,"崩溃, not responding"\nprice,\n',
    "```csv\ntopic,words\n电池,续航、充电、耗电\n闪退,崩溃、not responding\nprice,\n```\n",
    "电池,续航,充电,耗电\n闪退,崩溃,not responding\nPRICE\n",
    "主题,关键词（用顿号分隔）\n电池,续航、充电、耗电\n闪退,崩溃；not responding\n价格,\n",
    "トピック\t例1\t例2\t例3\r\n电池\t续航\t充电\t耗电\r\n"
    "闪退\t崩溃\tnot responding\t\r\n価格\t\t\t\r\n",
    "电池;续航,充电,耗电\n闪退;崩溃,not responding\n價格;\n",
    "电池：续航 充电　耗电\n\n闪退: 崩溃/not responding\n Price \n",
    "电池 续航 充电 耗电\n闪退，崩溃，not responding\nｐｒｉｃｅ\n",
    "方面,怎么说\n电池,续航\n电池,充电\n,耗电\n闪退,崩溃\n闪退,not responding\nprice,\n",
    "我的主题表,,,\n,,,\n序号,名称,示例,备注\n1,电池,续航|充电|耗电,重要\n"
    "2,闪退,崩溃|not responding,\n3,price,,内置\n",
    'examples,topic\n"续航,充电,耗电",电池\n"崩溃,not responding",闪退\n,price\n',
    "words,topic\n续航・充电・耗电,电池\n崩溃・not responding,闪退\n,price\n",
    ",0,1\n0,电池,\"['续航', '充电', '耗电']\"\n"
    "1,闪退,\"['崩溃', 'not responding']\"\n2,price,[]\n",
]


def read_topics(given):
    return {topic.name: list(topic.words) for topic in read_codebook(given, ignore)}


def caught(topics, texts, lang="zh"):
    """The texts that each topic catches."""
    records = Records.of_texts(texts, lang)
    coded = CodedTexts.of(records, read_clauses(records), read_codebook(topics, ignore))
    return {
        name: [texts[at] for at in select(coded, Filter(topic=name)).nonzero()[0]]
        for name in coded.codebook.places
    }


@pytest.mark.parametrize("suffix", [".csv", ".txt"])
@pytest.mark.parametrize("content", SPELLINGS, ids=range(len(SPELLINGS)))
def test_one_list_of_topics_in_every_layout(content, suffix, tmp_path):
    (path := tmp_path / f"topics{suffix}").write_bytes(content.encode("utf-8-sig"))
    assert read_topics(path) == TOPICS


def test_a_workbook_with_a_margin_and_a_merged_name(tmp_path):
    book = openpyxl.Workbook()
    for row in [
        [],
        ["电池", "续航\n充电"],
        [None, "耗电"],
        ["闪退", "崩溃", "not responding"],
        ["价格"],
    ]:
        book.active.append([None, *row])
    book.active.merge_cells("B2:B3")
    book.save(tmp_path / "topics.xlsx")
    assert read_topics(tmp_path / "topics.xlsx") == TOPICS


def test_a_first_topic_is_not_taken_for_a_header(tmp_path):
    (path := tmp_path / "topics.csv").write_text("分类,找不到、太乱\n搜索,关键词\n", "utf-8")
    assert read_topics(path) == {"分类": ["找不到", "太乱"], "搜索": ["关键词"]}


def test_topics_in_python():
    given = {"电池": "续航、充电、耗电", "闪退": ("崩溃", "not responding", "\u200b"), "价格": None}
    assert read_topics(given) == TOPICS
    assert read_topics(["接客・対応", "Waiting time"]) == {"service": [], "waiting": []}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"电池": {"word": "续航"}}, "It may have words, except and parent"),
        ({"": ["续航"]}, "needs a name"),
        ({}, "give 1 to 200 topics"),
        ({f"主题{number}": ["词"] for number in range(201)}, "give 1 to 200 topics"),
        ("topics.json", "not from JSON"),
        ("absent.csv", "Cannot read absent.csv"),
        (7, "Expected topics but got int"),
    ],
)
def test_topics_that_cannot_be_used(given, message):
    with pytest.raises(BushuError, match=message):
        read_topics(given)


@pytest.mark.parametrize(
    "header",
    [
        "topic,words,except,parent,texts,example,suggested",
        "主题,关键词,排除词,上级主题,条数,示例,建议词",
        "トピック,キーワード,除外語,親トピック,件数,例,候補語",
    ],
)
def test_exceptions_and_parents_and_the_columns_that_are_only_for_the_reader(header, tmp_path):
    rows = [
        "慢,快递 + 慢、迟迟,,配送,9,太慢了,拖延 (3)",
        "卡\u200b顿,卡,内存卡、卡槽,系统",
        "delivery",
        "闪退",
    ]
    (path := tmp_path / "t.csv").write_text("\n".join([header, *rows]), "utf-8")
    codebook = read_codebook(path, ignore)
    assert list(codebook) == [
        Topic("慢", "own", ("快递+慢", "迟迟"), (), "delivery"),
        Topic("卡顿", "own", ("卡",), ("内存卡", "卡槽"), "系统"),
        Topic("delivery", "built_in"),
        Topic("闪退", "own", ("闪退",)),
        Topic("系统"),
    ]
    write_rows(path, HEADER, codebook_rows(codebook), 0)
    assert read_codebook(path, ignore) == codebook == read_codebook(pd.read_csv(path), ignore)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("甲,一,,乙\n乙,二,,甲", "row 2: the topic '甲' would be under itself"),
        ("甲,一,,\n乙,二,,乙", "row 3: the topic '乙' would be under itself"),
        ("甲,一,,丙\n甲,二,,丁", "row 3: the topic '甲' is put under both '丙', '丁'"),
        ("甲,一,,\n\n乙,+慢,,", r"row 4: '\+慢' has nothing before its plus"),
        ("甲,卡,卡,", "row 2: '卡' is among both the words and the exceptions"),
    ],
)
def test_a_bad_rule_is_told_with_its_row(rows, message, tmp_path):
    (path := tmp_path / "t.csv").write_text(f"topic,words,except,parent\n{rows}", "utf-8")
    with pytest.raises(BushuError, match=message):
        read_codebook(path, ignore)


@pytest.mark.parametrize(
    ("lang", "rule", "texts", "others"),
    [
        ("zh", "筷子", ["没给筷子", "沒給筷子"], ["没给勺子"]),
        ("zh", "質量", ["质量差"], []),
        ("zh", "RAM", ["ｒａｍ太小", "8g的ram"], ["program崩了"]),
        ("zh", "4G", ["4g信号差"], ["64g的"]),
        ("zh", "快递+慢", ["快递太慢", "慢吞吞的快递"], ["快递不错，出餐慢", "快递"]),
        ("zh", "快递＋快", ["快递很快"], ["快递很慢"]),
        ("zh", "C++", ["学c++用的"], ["维生素c很好"]),
        ("zh", "C++开发", ["c++开发"], ["开发c+"]),
        ("zh", {"words": "卡", "except": "内存卡"}, ["很卡", "送了内存卡，还是卡"], ["内存卡坏了"]),
        ("ja", "Yahoo!ショッピング", ["Yahoo!ショッピングで買った"], ["ショッピング"]),
        ("ja", "静かだ", ["静かでした", "静かな宿"], ["静岡"]),
        ("ja", "からだ", ["からだに良い"], ["駅から近い"]),
        ("ja", "高い", ["高かった", "高くて", "高すぎる"], ["高速道路", "最高"]),
        ("ja", "壊れる", ["すぐ壊れた", "壊れました"], ["破壊"]),
        ("ja", "待つ", ["待たされた", "待って", "待ちました"], ["期待した"]),
        ("ja", "混む", ["混んでいた", "混みます"], ["混ぜる"]),
        ("ja", "故障する", ["故障した"], []),
        ("ja", "使えない", ["使えません", "使えなかった"], ["使えます"]),
        ("ja", "バス+少ない", ["バスが少なくて"], ["バスは便利。電車が少ない"]),
        ("ja", "くつ", ["くつが小さい"], ["高くて", "近くって"]),
        ("ja", "机", ["机が狭い"], ["飛行機"]),
    ],
)
def test_what_a_rule_catches(lang, rule, texts, others):
    assert caught({"t": rule}, [*texts, *others], lang) == {"t": texts}


def test_a_topic_changes_no_count_but_its_parents():
    texts = ["头屑多，头皮痒", "头皮屑", "很痒", "头皮不错"]
    alone = caught({"头皮": ["头皮"]}, texts)
    children = {"屑": ["头屑", "头皮屑"], "痒": ["痒"]}
    nested = {name: {"words": words, "parent": "问题"} for name, words in children.items()}
    assert caught({"头皮": ["头皮"], **nested}, texts) == alone | {
        "屑": texts[:2], "痒": [texts[0], texts[2]], "问题": texts[:3],
    }  # fmt: skip


def test_where_a_word_stands_in_the_text_as_written():
    assert word_spans(" ㈱の値段が高かった", "値段+高い", "ja") == [(3, 5), (6, 9)]


@given(
    st.lists(st.text("甲乙丙", min_size=1, max_size=3), unique=True, max_size=5),
    st.text("甲乙丙丁", max_size=12),
)
def test_the_index_finds_what_a_plain_search_finds(words, text):
    found = WordIndex(words).find(joined := Joined.of([text]))

    def pairs(occurrences):
        starts = (occurrences.starts - joined.starts[0]).tolist()
        return [(at, words[word]) for at, word in zip(starts, occurrences.words, strict=True)]

    by_length = sorted(words, key=len, reverse=True)
    every = [(at, w) for at in range(len(text)) for w in by_length if text.startswith(w, at)]
    assert pairs(found) == every
    read = []
    for at, word in every:
        if not read or at >= read[-1][0] + len(read[-1][1]):
            read.append((at, word))
    assert pairs(found.leftmost_longest()) == read
