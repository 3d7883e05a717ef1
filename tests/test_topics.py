"""Clauses: their polarity, their built-in topics, and whether they ask for something."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

import bushu
from bushu.analysis.clauses.models import fold
from bushu.analysis.clauses.polarity import SURE
from bushu.analysis.clauses.questions import question_sign
from bushu.analysis.clauses.reading import read_clauses
from bushu.analysis.clauses.requests import are_requests
from bushu.analysis.clauses.splitting import split_clauses
from bushu.analysis.clauses.table import POLARITIES
from bushu.analysis.codebook.names import BUILT_IN
from bushu.analysis.codebook.topics import Codebook, Topic
from bushu.analysis.mentions.coded import CodedTexts
from bushu.analysis.mentions.suitable import suitable_topics
from bushu.analysis.records.record import Answer, Record, Records


def coded(records, codebook=None):
    return CodedTexts.of(records, read_clauses(records), codebook or Codebook.built_in(BUILT_IN))


def topics_of(texts):
    found = [{} for _ in range(len(texts))]
    for record, topic, polarity in zip(*texts.codes[:2], texts.codes.polarity, strict=True):
        found[record][texts.codebook.topics[topic].name] = POLARITIES[polarity]
    return found


def sentiments(texts):
    return [POLARITIES[each] for each in texts.clauses.text_polarity]


def answering(question, texts, lang):
    return Records([Record("", 1, t, lang, answers=(Answer(question, 0, len(t)),)) for t in texts])


def everyday(name):
    return pd.read_csv(ROOT / "benchmarks" / "everyday" / f"{name}.csv")


@pytest.mark.parametrize(
    ("lang", "clauses"),
    [
        ("zh", ["花了1,200.5元，", "还行", "但是太吵了😭！ 😭"]),
        ("zh", ["送得快", "味道一般"]),
        ("zh", ["不但便宜还好看", "但有点小"]),
        ("ja", ["部屋は、綺麗でしたが", "値段が高く、", "残念。"]),
        ("ja", ["量が、少ない…", "駅から近いけど", "狭い"]),
    ],
)
def test_clauses(lang, clauses):
    text = (" " if clauses[0] == "送得快" else "").join(clauses)
    assert [text[start:end] for _, start, end in split_clauses([text], lang)] == clauses


@pytest.mark.parametrize(
    ("lang", "text", "topics"),
    [
        ("zh", "味道很好，价格有点贵", {"food": "positive", "price": "negative"}),
        ("zh", "味道很好，價格有點貴", {"food": "positive", "price": "negative"}),
        ("zh", "等了一个小时", {"waiting": "negative"}),
        ("zh", "牛肉特别好吃，米饭太难吃了", {"food": "mixed"}),
        ("zh", "服务很好//@某人:价格太贵，味道也差", {"service": "positive"}),
        ("zh", "请问停车场在哪里？", {"location": "neutral"}),
        ("zh", "我是贵州人", {}),
        ("ja", "料理は美味しいけど、値段が高い。", {"food": "positive", "price": "negative"}),
        ("ja", "", {}),
    ],
)
def test_each_topic_gets_its_own_polarity(lang, text, topics):
    assert topics_of(coded(Records.of_texts([text], lang))) == [topics]


@pytest.mark.parametrize("lang", ["zh", "ja"])
def test_the_everyday_mixed_reviews(lang):
    rows = everyday(f"{lang}-mixed")
    found = topics_of(coded(Records.of_texts(rows.text, lang)))
    right = [
        topics.get(topic) == polarity
        for topics, pairs in zip(found, rows.polarity, strict=True)
        for topic, polarity in (pair.split(":") for pair in pairs.split(","))
    ]
    assert sum(right) >= 0.8 * len(right)


@pytest.mark.parametrize("lang", ["zh", "ja"])
def test_absent_faults_cures_wishes_and_bare_nouns(lang):
    rows = everyday(f"{lang}-kinds")
    texts = coded(Records.of_texts(rows.text, lang))
    right = (texts.is_complaint == (rows.label == "negative")).groupby(rows.kind).mean()
    assert right.min() >= 0.8, right
    assert right.mean() >= 0.93, right


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("zh", "物品没有损坏"),
        ("zh", "嗓子疼了好几天，咳得睡不着，喝了两包就好了"),
        ("ja", "混雑していなかったから"),
        ("ja", "待ち時間はなかった"),
    ],
)
def test_an_absent_or_cured_trouble_is_praise(lang, text):
    texts = coded(Records.of_texts([text], lang))
    assert (sentiments(texts), list(texts.is_complaint)) == (["positive"], [False])


@pytest.mark.parametrize(
    ("lang", "praise", "complaints"),
    [
        ("zh", ["虾很新鲜", "虾一点都不腥"], ["虾一点不新鲜", "虾很腥"]),
        ("ja", ["浴室が広かった", "浴室は狭くなかった"], ["浴室は広くなかった", "浴室が狭かった"]),
    ],
)
def test_a_denial_turns_either_side(lang, praise, complaints):
    texts = coded(Records.of_texts(praise + complaints, lang))
    assert list(texts.is_complaint) == [False, False, True, True]


@pytest.mark.parametrize(
    ("confidence", "own", "parent"),
    [(SURE - 0.1, "neutral", "positive"), (0.93, "negative", "mixed")],
)
def test_amid_praise_only_a_sure_clause_makes_a_word_a_complaint(confidence, own, parent):
    records = Records.of_texts(["味道非常好，汤有点咸"], "zh")
    clauses = replace(
        read_clauses(records),
        text_polarity=np.uint8([POLARITIES.index("positive")]),
        confidence=np.float32([0.99, confidence]),
    )
    codebook = Codebook((*Codebook.built_in(["food"]), Topic("汤", "own", ("汤",), parent="food")))
    assert topics_of(CodedTexts.of(records, clauses, codebook)) == [{"food": parent, "汤": own}]


def test_a_cure_does_not_excuse_the_delivery():
    texts = coded(Records.of_texts(["快递太慢了，用了这款以后头皮不痒了"], "zh"))
    assert topics_of(texts)[0]["delivery"] == "negative"


def test_a_topic_that_names_a_fault_is_no_complaint_where_it_is_denied():
    records = Records.of_texts(["苹果很新鲜，没有一个坏果", "一箱里有五个坏果"], "zh")
    found = topics_of(coded(records, Codebook((Topic("坏果", "own", ("坏果",)),))))
    assert found == [{"坏果": "positive"}, {"坏果": "negative"}]


@pytest.mark.parametrize(
    ("question", "sign"),
    [
        *(
            (each, 1)
            for each in ["良かった点", "Q3. 気に入ったところは？", "您最滿意的地方", "Pros"]
        ),
        *(
            (each, -1)
            for each in ["不便さの内容", "デメリット", "不满意的地方", "What didn't you like?"]
        ),
        *(
            (each, 0)
            for each in ["満足度の理由", "良かった点・悪かった点", "优缺点", "意见和建议", ""]
        ),
    ],
)
def test_a_questions_sign(question, sign):
    assert question_sign(question) == sign


@pytest.mark.parametrize(
    ("lang", "nouns", "good", "bad"),
    [
        (
            "ja",
            ["駐車場", "待ち時間", "値段", "料金とスタッフの対応"],
            "良かった点",
            "不便さの内容",
        ),
        ("zh", ["停车", "排队时间", "价格", "物流和客服"], "最满意的方面", "需要改进的地方"),
    ],
)
def test_a_bare_noun_takes_the_side_of_its_question(lang, nouns, good, bad):
    for question, sentiment in {good: "positive", bad: "negative", "": "neutral"}.items():
        texts = coded(answering(question, nouns, lang))
        assert sentiments(texts) == [sentiment] * len(nouns)
        assert list(texts.is_complaint) == [sentiment == "negative"] * len(nouns)
        assert {each for own in topics_of(texts) for each in own.values()} == {sentiment}


def test_a_question_overrules_neither_a_verdict_nor_a_non_answer():
    assert sentiments(coded(answering("良かった点", ["部屋が汚くて最悪でした"], "ja"))) == [
        "negative"
    ]
    declined = coded(answering("不便さの内容", ["特になし", "不便は感じませんでした"], "ja"))
    assert not declined.is_complaint.any()


def test_each_answer_of_a_record_has_its_own_question():
    answers = Answer("良かった点", 0, 2), Answer("改善点", 3, 6)
    texts = coded(Records([Record("", 1, "接客\n駐車場", "ja", answers=answers)]))
    assert topics_of(texts) == [{"service": "positive", "location": "negative"}]


def test_a_text_is_judged_alike_in_any_company():
    texts = ["以前总是失眠，", "换了这个枕头就好了", "但是", "没有色差", "", "价格"]
    together = read_clauses(Records.of_texts(texts, "zh"))
    alone = [read_clauses(Records.of_texts([text], "zh")) for text in texts]
    assert list(together.text_polarity) == [each.text_polarity[0] for each in alone]
    assert list(together.confidence) == pytest.approx([c for e in alone for c in e.confidence])


@pytest.mark.parametrize(
    ("lang", "requests", "others"),
    [
        (
            "zh",
            [
                "希望能增加几个窗口",
                "能不能快點發貨",
                "要是有大号的就好了",
                "隔音有待改进",
                "请给个解释",
                "建议酒店加装双层玻璃",
                "包装还有改进的空间",
            ],
            [
                "希望好用",
                "建议大家别买",
                "不建议入住",
                "应该是正品",
                "请问几点开门",
                "重启一下就好了",
                "建议早点下单",
                "能给负分吗",
            ],
        ),
        (
            "ja",
            [
                "ベンチを増やしてほしい",
                "日陰があれば嬉しいです",
                "案内を見直していただきたい",
                "休憩所が出来たら嬉しい",
                "地図があると探しやすい",
                "送料は何とかならないでしょうか",
                "除雪を頑張ってほしい",
                "駅前に薬局が欲しいと思った",
                "材質を明記しておくべきです",
                "ネットでも買えると嬉しい",
            ],
            [
                "欲しい物が買えた",
                "ぜひ行ってみてください",
                "よろしくお願いします",
                "また来たいです",
                "大きい方を選べばよかった",
                "サイズを確認した方がいいです",
                "音が気になる方は別の機種にした方がいい",
                "欲しい色が売り切れだった",
                "値段を考えれば良いと思う",
                "「再起動してください」と表示される",
                "参考になれば幸いです",
                "また行けたらいいな",
            ],
        ),
    ],
)
def test_requests(lang, requests, others):
    found = are_requests(fold(requests + others, lang), lang)
    assert list(found) == [True] * len(requests) + [False] * len(others)


@pytest.mark.parametrize(
    ("lang", "texts", "suited", "foreign"),
    [
        (
            "zh",
            ["洗发水味道很好闻", "用完头皮很痒", "是正品", "快递很快", "还送了吹风机"],
            "delivery quality",
            "food cleanliness location facilities ambience",
        ),
        (
            "zh",
            ["房间很干净", "早餐味道不错", "离地铁近", "毛巾送来得快", "前台很热情"],
            "food cleanliness location facilities ambience",
            "delivery packaging quality usability",
        ),
        (
            "ja",
            ["テレビにすぐ接続できた", "音楽を聴くのに使っています", "充電が遅い"],
            "quality usability",
            "food facilities ambience",
        ),
        ("zh", ["这款饼干很好吃", "是正品", "商品不错"], "food quality", "location"),
        ("zh", ["味道很好，价格有点贵"], " ".join(BUILT_IN), ""),
        ("zh", [], " ".join(BUILT_IN), ""),
    ],
)
@pytest.mark.parametrize("copies", [1, 40])
def test_a_foreign_topic_is_not_given(lang, texts, suited, foreign, copies):
    records = Records.of_texts(texts * copies, lang)
    found = set(suitable_topics(records, read_clauses(records)))
    assert found >= {"price", "service", *suited.split()}
    assert not found & set(foreign.split())


def test_a_stray_row_does_not_bring_a_foreign_topic_back():
    records = Records.of_texts(["这款洗发水很好用"] * 60 + ["送的饼干很好吃"], "zh")
    assert "food" not in suitable_topics(records, read_clauses(records))


def test_a_foreign_topic_stays_blank_unless_a_codebook_names_it():
    texts = pd.DataFrame({"text": ["这款洗发水味道很好", "用完头皮很痒", "是正品"] * 3})
    default = bushu.analyze(texts, lang="zh", verbose=False)
    assert default.rows.topic_food.isna().all()
    assert "food" not in {topic["name"] for topic in default.to_dict()["topics"]}
    named = bushu.analyze(texts, lang="zh", topics={"food": []}, verbose=False)
    assert named.rows.topic_food[0] == "positive"
