"""Clauses, their topics and each topic's side."""

import pandas as pd
import pytest
from conftest import ROOT

from bushu.analysis.analyser import Analyser
from bushu.analysis.clauses import split_clauses
from bushu.analysis.keywords import Keywords


@pytest.mark.parametrize(
    ("lang", "clauses"),
    [
        ("zh", ["花了1,200.5元，", "还行", "但是太吵了😭！ 😭"]),
        ("zh", ["送得快", "味道一般"]),
        ("ja", ["部屋は、綺麗でしたが", "値段が高く、", "残念。"]),
        ("ja", ["量が、少ない…", "駅から近いけど", "狭い"]),
    ],
)
def test_clauses(lang, clauses):
    text = (" " if clauses[0] == "送得快" else "").join(clauses)
    assert [text[start:end] for start, end in split_clauses(text, lang)] == clauses


def test_the_longest_word_wins_and_a_latin_word_is_whole():
    keywords = Keywords({"贵": [0], "贵州": [], "app": [1]}, 2)
    found = keywords.find(["贵州菜", "贵州菜贵", "happy", "这app好"])
    assert found.astype(int).tolist() == [[0, 0], [1, 0], [0, 0], [0, 1]]


@pytest.mark.parametrize(
    ("lang", "text", "topics"),
    [
        ("zh", "味道很好，价格有点贵", {"food": "positive", "price": "negative"}),
        ("zh", "味道很好，價格有點貴", {"food": "positive", "price": "negative"}),
        ("zh", "等了一个小时", {"waiting": "negative"}),
        ("zh", "牛肉特别好吃，米饭太难吃了", {"food": "mixed"}),
        ("zh", "服务很好//@某人:价格太贵，味道也差", {"service": "positive"}),
        ("zh", "请问停车场在哪里？", {"location": "neutral"}),
        ("ja", "料理は美味しいけど、値段が高い。", {"food": "positive", "price": "negative"}),
        ("ja", "", {}),
    ],
)
def test_each_topic_gets_its_own_side(lang, text, topics):
    assert Analyser(lang).read([text])[0].topics == topics


@pytest.mark.parametrize("lang", ["zh", "ja"])
def test_the_everyday_mixed_reviews(lang):
    rows = pd.read_csv(ROOT / "benchmarks" / "everyday" / f"{lang}-mixed.csv")
    right = [
        analysis.topics.get(topic) == side
        for analysis, polarity in zip(
            Analyser(lang).read(list(rows.text)), rows.polarity, strict=True
        )
        for topic, side in (pair.split(":") for pair in polarity.split(","))
    ]
    assert sum(right) >= 0.8 * len(right)


def test_a_users_words_are_widened_by_their_neighbours_and_no_further():
    analyser = Analyser(
        "zh", {"饮品": ["咖啡", "奶茶", "可乐", "啤酒"], "电池": ["电池"], "price": []}
    )
    texts = ["果汁很好喝", "电池不耐用，还贵", "房间很大", "米饭太硬"]
    assert [list(each.topics) for each in analyser.read(texts)] == [
        ["饮品"],
        ["电池", "price"],
        [],
        [],
    ]
