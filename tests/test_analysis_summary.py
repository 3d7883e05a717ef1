"""The counting, fed with made-up polarities in place of a model's."""

import pickle
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest
from made_up import TOPICS, coded, month, tallied

from bushu import BushuError
from bushu.analysis.codebook.topics import Codebook, Topic
from bushu.analysis.mentions.coded import CodedTexts, Correction
from bushu.analysis.mentions.columns import added_cells
from bushu.analysis.records.record import Answer
from bushu.analysis.summary import storing, tally
from bushu.analysis.summary.adding import added, recount
from bushu.analysis.summary.checks import checked_count
from bushu.analysis.summary.filters import Filter, select
from bushu.analysis.summary.masking import masked
from bushu.analysis.summary.summarise import summarise
from bushu.report.summary.opening import opening
from bushu.report.summary.plain import summary_dict


def summary_of(rows, *arguments, **options):
    return summarise(tallied(coded(rows, *arguments, **options)))


def by_name(summary):
    return {topic.topic: topic for topic in summary.topics}


def test_counts_shares_and_ranking():
    rows = ["菜差"] * 12 + ["价差，价好，菜好"] * 18 + ["太差", "点了菜", ""] * 6 + ["好"] * 18
    summary = summary_of(rows)
    assert (summary.texts, summary.empty, summary.complaints) == (60, 6, 36)
    assert (summary.unexplained, summary.uncoded) == (6, 24)
    assert summary.sentiment == {"positive": 36, "neutral": 6, "negative": 18}
    price, food = summary.topics
    assert (price.topic, price.complaints, price.mixed, price.share) == ("价", 18, 18, 0.3)
    assert price.interval == pytest.approx((0.199, 0.425), abs=1e-3)
    assert (food.complaints, food.mentions, food.positive, food.neutral) == (12, 36, 18, 6)
    assert food.words == {"菜": 36, "饭": 0} and summary.accuracy == {}
    assert list(map(str, opening(summary))) == [
        "Of 60 texts, 36 (60.0%) hold a complaint, by a model's estimate.",
        "The commonest complaints are about 价 (18, 30.0%), 菜 (12, 20.0%).",
        "菜 is praised most often, in 18 texts.",
    ]


def test_an_unsure_clause_is_no_complaint_and_a_handful_is_not_named():
    summary = summary_of(["菜也许差，好"] * 9 + ["价差"] * 3)
    assert (summary.complaints, by_name(summary)["菜"].complaints) == (3, 0)
    assert len(opening(summary)) == 1


def test_a_parent_counts_a_text_once_and_ranks_after_the_concrete_topics():
    topics = {name: {"words": words, "parent": "吃"} for name, words in TOPICS.items()}
    summary = summary_of(["菜差，价差"] * 6 + ["菜差，价好"] * 2, topics)
    assert [(t.topic, t.complaints, t.mixed) for t in summary.topics] == [
        ("菜", 8, 0), ("价", 6, 0), ("吃", 8, 2),
    ]  # fmt: skip
    assert summary.topics[2].quotations and summary.topics[0].parent == "吃"


def test_quotations_are_typical_distinct_and_surely_on_their_side():
    cold = [f"送到的时候饭{word}凉了真差" for word in ("已经", "都", "早就", "全")]
    salty = ["菜做得实在太咸了点真差", "菜做得太咸了根本没法吃真差"]
    rows = ["饭也许差，太差", *cold, *salty, ("这菜是抄来的差", {"is_copy": True})]
    first, second, *rest = summary_of(rows).topics[0].quotations
    assert "凉了" in first.text and "太咸" in second.text and rows[first.row - 2] == first.text
    assert {each.text for each in rest} <= {*cold, *salty}


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("打13812345678没人接", "打***********没人接"),
        ("電話090-1234-5678です", "電話***-****-****です"),
        ("+86 138 1234 5678", "+** *** **** ****"),
        ("（０７７６）２０－１２３４へ", "（****）**－****へ"),
        ("写到a.b+c@example.co.jp也没用", "写到*.*+*@*******.**.**也没用"),
        ("身份证11010119900307123X", "身份证******************"),
        ("订单JD2026030512345丢了", "订单***************丢了"),
        ("注文番号：AB-1234", "注文番号：**-****"),
        ("加微信abc_123", "加微信***_***"),
        ("138\xa01234  5678", "***\xa0****  ****"),
        ("090ｰ1234―5678か138/1234/5678", "***ｰ****―****か***/****/****"),
        ("打一三八一二三四五六七八", "打***********"),
        ("zhang.san＠example。", "*****.***＠*******。"),
        ("66660000或2300-1200", "********或****-****"),
        ("张三@example.com，taro(at)example。com", "张三@*******.***，****(**)*******。***"),
        ("微信號：zhangsan，LINE: tarou，加微li_4si", "微信號：********，LINE: *****，加微**_***"),
        ("注文番号「AB12345」と予約No.AB12345", "注文番号「*******」と予約No.*******"),
        ("iPhone15 128GB 256GB，1920x1080，2026.3.5-2026.3.8，2026/03/05 14:30", None),
        ("用微信scan付款，Online store很好，十一二个，三三两两", None),
        ("2026-03-05 花了1299.50元买iPhone15，1000000円，100-2000", None),
    ],
)
def test_what_identifies_someone_is_masked(text, shown):
    assert masked(text) == (shown or text)


def test_no_part_of_a_summary_has_a_phone_number():
    texts = [f"{'很' * 112}菜差13812345678", "差评13812345678", "希望菜打13812345678"] * 4
    rows = [*texts, ("联系13812345678", {"left_out": "staff"})]
    plain = summary_dict(summary_of(rows), "en")
    assert "13812" not in str(plain) and plain["left_out_examples"]["staff"]["row"] == 14


@pytest.mark.parametrize(
    ("lang", "missed", "vague", "praise", "expected"),
    [
        ("zh", ["软件老是闪退", "又闪退了", "閃退太频繁", "软件一直在闪退", "底下漏水"],
         ["真的太失望了", "软件是垃圾"], "软件很好", [("闪退", 16), ("底下漏水", 4)]),
        ("ja", ["製品から水漏れします", "すぐ水漏れした", "水漏れがひどい", "製品がフリーズする"],
         ["本当に残念でした", "製品は最悪です"], "製品が好き", [("水漏れ", 12), ("フリーズ", 4)]),
    ],
)  # fmt: skip
def test_phrases_that_the_topics_miss(lang, missed, vague, praise, expected):
    ending = "很差" if lang == "zh" else "(最悪)"
    texts = coded([t + ending for t in missed * 4 + vague * 10] + [praise] * 60, lang=lang)
    phrases = summarise(tallied(texts)).phrases
    assert [(each.phrase, each.texts) for each in phrases] == expected
    assert [select(texts, each.filter).sum() for each in phrases] == [n for _, n in expected]


def test_spellings_of_a_group_are_one_and_a_blank_is_none():
    names = ["Ａ店", "A店", "a店 ", "\u202aA\u200b店\u202c", "7", "7.0", "007", " \u200e"]
    (table,) = summary_of([("差", {"groups": (name,)}) for name in names]).cross_tables
    assert [(g.name, g.texts) for g in table.groups] == [("A店", 4), ("7.0", 2), ("007", 1)]
    assert table.ungrouped == 1


def test_too_many_groups_are_refused(monkeypatch):
    monkeypatch.setattr(tally, "MAX_GROUPS", 3)
    with pytest.raises(BushuError, match="'店' has over 3 different values"):
        summary_of([("差", {"groups": (name,)}) for name in "abcd"])


@pytest.mark.parametrize(
    ("days", "unit", "first"),
    [
        (range(200), "month", (date(2026, 3, 1), date(2026, 3, 31), 27)),
        (range(60), "week", (date(2026, 3, 2), date(2026, 3, 8), 4)),
        ([*range(60)] * 3 + [3650], "week", (date(2026, 3, 2), date(2026, 3, 8), 12)),
        ([-4, 27], "month", (date(2026, 3, 1), date(2026, 3, 31), 1)),
        (range(0, 1500, 10), "quarter", (date(2026, 1, 1), date(2026, 3, 31), 3)),
        (range(0, 5000, 100), "year", (date(2026, 1, 1), date(2026, 12, 31), 4)),
    ],
)
def test_the_periods_suit_the_span(days, unit, first):
    start = date(2026, 3, 5)
    summary = summary_of([("差", {"day": start + timedelta(n), "groups": ("甲",)}) for n in days])
    period = summary.trend[0]
    assert (summary.period, (period.start, period.end, period.texts)) == (unit, first)
    own = summary.cross_tables[0].groups[0].trend
    assert [(p.start, p.texts) for p in own] == [(p.start, p.texts) for p in summary.trend]


def test_each_question_is_counted_apart():
    answers = Answer("优点", 0, 2), Answer("缺点", 3, 5)
    rows = [("菜好\n价差", {"answers": answers})] * 3 + [
        ("菜差", {"answers": (Answer("缺点", 0, 2),)})
    ]
    bad, good = summary_of(rows).questions
    assert (bad.name, bad.texts, bad.complaints, bad.topics) == ("缺点", 4, 4, {"菜": 1, "价": 3})
    assert (good.texts, good.complaints, good.mentions) == (3, 0, {"菜": 3, "价": 0})


def varied(count=300):
    texts = ["菜差", "第{}份饭差，希望价低", "价好", "第{}回真差", "菜好，价差", "", "饭好"]
    return [
        (
            texts[n % 7].format(n),
            {"groups": (f"店{n % 4}",), "day": month(n % 5), "rating": n % 5 + 1}
            | ({"left_out": "duplicate"} if n % 28 == 0 else {}),
        )
        for n in range(count)
    ]


def test_tallies_add_up_to_that_of_all_the_rows_even_past_their_samples(monkeypatch):
    monkeypatch.setattr(tally, "SAMPLE_SIZES", dict.fromkeys(tally.SAMPLE_SIZES, 20))
    rows = varied()
    batches = [coded(rows[n : n + 100], first=n + 2) for n in (0, 100, 200)]
    a, b, c = map(tallied, batches)
    whole = summarise(tallied(coded(rows)))
    stored = pickle.dumps(storing.to_plain(added(c, a)))
    assert b"bushu" not in stored and b"numpy" not in stored
    both = added(added(storing.from_plain(pickle.loads(stored)), tallied(coded([], ["price"]))), b)
    assert summarise(both) == whole == summarise(tallied(*batches))
    assert whole.phrases_sampled and whole.rating.costs


def test_only_topics_with_one_rule_are_added_and_a_parent_keeps_its_own():
    rows = ["菜差", "汤差", "价差"]
    first = {"菜": ["菜"], "价": ["价"], "汤": {"words": "汤", "parent": "菜"}, "饭": ["饭"]}
    second = {"菜": ["菜"], "价": ["价", "贵"], "饭": ["饭"]}
    a, b = (tallied(coded(rows, topics)) for topics in (first, second))
    assert by_name(summarise(a))["菜"].complaints == 2
    summary = summarise(added(a, b))
    assert {t.topic: t.complaints for t in summary.topics} == {"菜": 2, "饭": 0}
    assert summary.dropped_topics == ["价", "汤"] and summary.uncoded is None
    assert "the same rule for them: 价, 汤." in str(opening(summary)[-1])
    assert by_name(summarise(added(a, a)))["菜"].complaints == 4


def test_a_complaints_cost_holds_the_other_topics_equal():
    """Price is complained of mostly beside the food, which is what takes the stars off."""
    random, rows = np.random.default_rng(0), []
    for text, mean, count in [
        ("好", 4.5, 200),
        ("菜差", 2.5, 60),
        ("菜差，价差", 2.5, 100),
        ("价差", 4.5, 30),
    ]:
        rows += [(text, {"rating": round(mean + random.normal(0, 0.3), 1)}) for _ in range(count)]
    food, price = summary_of(rows).rating.costs
    assert food.topic == "菜" and food.interval[0] < 2 < food.interval[1] < 2.3
    assert price.interval[0] < 0 < price.interval[1] < 0.3


def test_sentiment_that_disagrees_with_the_ratings_is_told_in_the_opening():
    def rated(*cells):
        return summary_of([(t, {"rating": r}) for t, r, count in cells for _ in range(count)])

    good = rated(("好", 5, 90), ("差", 1, 9), ("差", 5, 1), ("差", 3, 5), ("来了", 5, 5))
    assert (good.rating.agreement, good.rating.compared, good.rating.is_poor) == (0.99, 100, False)
    # It agrees often, but only since nearly all is praise.
    poor = rated(("好", 5, 180), ("好", 1, 18), ("差", 1, 2))
    assert poor.rating.is_poor and "agrees poorly" in str(opening(poor)[1])


def test_corrections_reach_the_counts_and_the_cells():
    texts = coded(["菜差", "菜差", "价差，好", "好", ("价差", {"left_out": "staff"})])
    corrections = {
        0: Correction(sentiment="positive"),
        1: Correction(topics={"菜": None, "gone": "negative"}),
        2: Correction(topics={"价": "positive"}),
        3: Correction(topics={"菜": "negative"}),
        4: Correction(is_counted=True),
    }
    corrected = replace(texts, corrections=corrections)
    assert corrected.is_complaint.tolist() == [False, True, False, True, True]
    assert [
        [row[0], *row[2:5]] for row in added_cells(corrected, ["菜", "价"], "complaints", False)
    ] == [
        ["positive", "corrected", "positive", None],
        ["negative", "corrected", None, None],
        ["positive", "corrected", None, "positive"],
        ["positive", "corrected", "negative", None],
        ["negative", "corrected", None, "negative"],
    ]
    summary = summarise(tallied(corrected))
    assert (summary.texts, summary.corrected, summary.left_out["staff"]) == (5, 5, 0)
    assert [each.origin for each in corrected.evidence(3)] == ["person"]


def test_recounting_the_corrected_rows_gives_the_tally_of_them_all(monkeypatch):
    monkeypatch.setattr(tally, "SAMPLE_SIZES", dict.fromkeys(tally.SAMPLE_SIZES, 10))
    rows = [(f"第{n}行{text}" if text else "", own) for n, (text, own) in enumerate(varied())]
    before = coded(rows, {name: {"words": words, "parent": "吃"} for name, words in TOPICS.items()})
    counted = tallied(before)
    quoted = by_name(summarise(counted))["菜"].quotations[0].row - 2
    steps = [
        {quoted: Correction(sentiment="positive"), 0: Correction(is_counted=True)},
        {2: Correction(topics={"价": None, "菜": "mixed"}), 3: Correction(sentiment="neutral")},
        {},
        {},
    ]
    for corrections in steps:
        recount(counted, before, after := replace(before, corrections=corrections))
        assert summarise(counted) == summarise(tallied(before := after))


def test_a_check_corrects_a_count_and_a_failed_one_leaves_the_opening():
    assert checked_count(27, 30, 30).interval == (27, 27)
    check = checked_count(27, 30, 1000)
    assert check.count == 900 and 740 < check.interval[0] < 760 < 960 < check.interval[1] < 970
    counted = tallied(coded(["菜差"] * 40 + ["价差"] * 10))
    assert "菜" not in str(opening(summarise(counted, checks={"菜": (14, 30)}))[1])


def test_the_filter_of_a_row_finds_it_even_if_it_is_left_out():
    texts = coded(["好", ("差", {"left_out": "staff"})])
    assert select(texts, Filter(row=3)).tolist() == [False, True]


def test_a_taught_catch_all_does_not_lead():
    batch = coded(["差"] * 20)
    taught = {"その他": np.arange(20) < 12, "騒音": np.arange(20) >= 12}
    codebook = Codebook(tuple(Topic(name, "taught") for name in taught))
    summary = summarise(tallied(CodedTexts.of(batch.records, batch.clauses, codebook, taught)))
    assert [(each.topic, each.complaints) for each in summary.topics] == [
        ("騒音", 8),
        ("その他", 12),
    ]
