"""The counting and the statistics, fed with made-up analyses in place of a model's."""

import math
import pickle
from datetime import date, timedelta

import numpy as np
import pytest

from bushu import BushuError, Prediction
from bushu.analysis import findings, tally
from bushu.analysis.analyser import Clause, TextAnalysis
from bushu.analysis.results import Group, Period, Subset
from bushu.analysis.statistics import log_fisher_p
from bushu.analysis.summary import summarise
from bushu.analysis.tally import Tally
from bushu.report.summary.page import write_summary_page
from bushu.report.summary.sheet import summary_sheet
from bushu.report.summary.wording import opening

RATES = {"food": 0.3, "price": 0.1, "service": 0.03, "waiting": 0.01, "ambience": 0.002}


def row(text="一句话", label="negative", **topics):
    clauses = [Clause(0, len(text), side, 0.9, (topic,)) for topic, side in topics.items()]
    clauses = [clause for clause in clauses if clause.sentiment != "mixed"]
    whole = [] if topics or label is None else [Clause(0, len(text), label, 0.9, ())]
    return text, TextAnalysis(Prediction(label, 0.9, ()), (*clauses, *whole), topics)


def tallied(rows, lang="zh", first=2, **settings):
    """Each of `rows` is a text, its analysis, and perhaps a group and a day."""
    counted = Tally(lang, **settings)
    for number, (text, analysis, *rest) in enumerate(rows, first):
        counted.add(text, analysis, number, **dict(zip(["group", "day"], rest, strict=False)))
    return counted


def month(number):
    return date(2025 + number // 12, number % 12 + 1, 1)


def drawn(random, sizes, rates=None):
    """Counts for subsets of these sizes. `rates` has each one's rate of complaints of price."""
    subsets = []
    for at, size in enumerate(sizes):
        own = RATES if rates is None else RATES | {"price": rates[at]}
        hits = random.random((size, len(own))) < list(own.values())
        topics = dict(zip(own, hits.sum(axis=0).tolist(), strict=True))
        subsets.append((int(size), int(hits.any(axis=1).sum()), 0.0, (0.0, 1.0), topics))
    return subsets


def found_in(subsets, kind):
    sums = [sum(each[at] for each in subsets) for at in (0, 1)]
    total = Subset(*sums, 0, (0, 1), {t: sum(each[4][t] for each in subsets) for t in RATES})
    groups = [Group(*each, f"g{at}") for at, each in enumerate(subsets)]
    periods = [Period(*s, month(n), month(n + 1) - timedelta(1)) for n, s in enumerate(subsets)]
    return findings.find(total, groups * (kind != "time"), periods * (kind != "groups"))[0]


def test_counts_shares_and_ranking():
    rows = [row(food="negative")] * 2 + [row(label="positive", food="positive", price="mixed")] * 3
    rows += [row(), row(label="neutral", food="neutral"), row("", None)]
    rows += [row(label="positive")] * 3
    summary = summarise(tallied(rows))
    assert (summary.texts, summary.empty, summary.complaints, summary.unexplained) == (10, 1, 6, 1)
    assert summary.sentiment == {"positive": 6, "neutral": 1, "negative": 3}
    price, food, *_ = summary.topics
    assert (price.topic, price.complaints, price.mixed, price.share) == ("price", 3, 3, 0.3)
    assert price.interval == pytest.approx((0.1078, 0.6032), abs=1e-4)
    assert (food.complaints, food.mentions, food.positive, food.neutral) == (2, 6, 3, 1)
    assert list(map(str, opening(summary)))[:3] == [
        "Of 10 texts, 6 (60.0%) hold a complaint, by a model's estimate.",
        "The commonest complaints are about Price (3, 30.0%), Food (2, 20.0%).",
        "Food is praised most often, in 3 texts.",
    ]


def test_quotations_are_typical_and_distinct():
    cold = ["送到的时候饭已经凉了，", "送到的时候饭都凉了", "送到的时候已经凉了"] * 4
    salty = ["菜做得实在太咸了点", "菜做得太咸了根本没法吃"] * 3
    texts = ["史上最恶心绝无仅有的垃圾", *cold, *salty]
    first, second, third = (
        summarise(tallied(row(t, food="negative") for t in texts)).topics[0].quotations
    )
    assert "凉了" in first.text and "太咸" in second.text and third.row == 2
    assert texts[first.row - 2].rstrip("，") == first.text


@pytest.mark.parametrize(
    ("lang", "missed", "vague", "praise", "expected"),
    [
        ("zh", ["软件老是闪退", "又闪退了", "閃退太频繁", "软件一直在闪退", "底下漏水"],
         ["真的太失望了", "软件是垃圾", "差评！"], "软件很好", [("闪退", 16), ("底下漏水", 4)]),
        ("ja", ["製品から水漏れします", "すぐ水漏れした", "水漏れがひどい", "製品がフリーズする"],
         ["本当に残念でした", "製品は最悪です"], "製品が好き", [("水漏れ", 12), ("フリーズ", 4)]),
    ],
)  # fmt: skip
def test_phrases_that_the_topics_miss(lang, missed, vague, praise, expected):
    rows = [row(text) for text in missed * 4 + vague * 10] + [row(praise, "positive")] * 60
    rows += [row("味道很奇怪", food="negative")] * 20
    phrases = summarise(tallied(rows, lang)).phrases
    assert [(each.phrase, each.texts) for each in phrases] == expected
    assert rows[phrases[0].quotation.row - 2][0] == phrases[0].quotation.text


def test_spellings_of_a_group_are_one_and_a_blank_is_none():
    names = ["Ａ店", "A店", "a店 ", "A店", "7", "7.0", "007", " "]
    summary = summarise(tallied(((*row(), name) for name in names), by="店"))
    assert [(g.name, g.texts) for g in summary.groups] == [("A店", 4), ("7.0", 2), ("007", 1)]
    assert summary.ungrouped == 1


def test_too_many_groups_are_refused(monkeypatch):
    monkeypatch.setattr(tally, "MAX_GROUPS", 3)
    with pytest.raises(BushuError, match="'订单号' has over 3 different values"):
        tallied(((*row(), name) for name in "abcd"), by="订单号")


@pytest.mark.parametrize(
    ("days", "unit", "first"),
    [
        (range(200), "month", (date(2026, 3, 1), date(2026, 3, 31), 27)),
        (range(60), "week", (date(2026, 3, 2), date(2026, 3, 8), 4)),
        ([*range(60)] * 3 + [3650], "week", (date(2026, 3, 2), date(2026, 3, 8), 12)),
        ([-4, 27], "month", (date(2026, 3, 1), date(2026, 3, 31), 1)),
    ],
)
def test_months_or_weeks(days, unit, first):
    summary = summarise(tallied((*row(), "", date(2026, 3, 5) + timedelta(n)) for n in days))
    period = summary.trend[0]
    assert (summary.period, (period.start, period.end, period.texts)) == (unit, first)


def test_tallies_add_up_to_that_of_all_the_rows_even_past_their_samples(monkeypatch):
    for size in ("QUOTABLE_CLAUSES", "UNEXPLAINED_CLAUSES", "BACKGROUND_CLAUSES"):
        monkeypatch.setattr(tally, size, 20)
    rows = [
        (
            *row(f"第{n}份的味道不对", **{"food": "negative"} if n % 3 else {}),
            f"店{n % 4}",
            month(n % 7),
        )
        for n in range(300)
    ]
    a, b, c = (tallied(rows[n : n + 100], first=n + 2, by="店") for n in (0, 100, 200))
    whole = tallied(rows, by="店")
    assert summarise(pickle.loads(pickle.dumps(c + a)) + Tally(None) + b) == summarise(whole)
    assert summarise(a).texts == 100 and len(whole.background._clauses) < 40
    with pytest.raises(BushuError, match="language and topics are the same"):
        a + Tally("ja")


def test_the_exact_test():
    assert math.exp(log_fisher_p(4, 4, 0, 4)) == pytest.approx(1 / 70)
    assert math.exp(log_fisher_p(3, 4, 1, 4)) == pytest.approx(17 / 70)
    assert log_fisher_p(1, 4, 3, 4) == 0
    tail = sum(math.comb(300, k) * math.comb(2000, 140 - k) for k in range(40, 141))
    assert math.exp(log_fisher_p(40, 300, 100, 2000)) == pytest.approx(tail / math.comb(2300, 140))
    assert -1e6 < log_fisher_p(90_000, 100_000, 10_000, 100_000) < -1000


@pytest.mark.parametrize("kind", ["groups", "time", "both"])
@pytest.mark.parametrize(
    "sizes", [[400] * 12, [3, 5, 5, 6, 8, 12, 20, 40, 2000] * 3, [60, 60]], ids=len
)
def test_chance_alone_seldom_yields_a_finding(kind, sizes):
    random = np.random.default_rng(0)
    assert sum(bool(found_in(drawn(random, sizes), kind)) for _ in range(100)) <= 10


@pytest.mark.parametrize(
    ("kind", "rates", "expected"),
    [
        ("groups", [0.1] * 11 + [0.22], "group"),
        ("time", [0.06] * 8 + [0.14] * 4, "rise"),
        ("time", np.linspace(0.05, 0.15, 12), "rise"),
        ("time", [0.1] * 11 + [0.22], "rise"),
        ("time", np.linspace(0.15, 0.05, 12), "fall"),
        ("time", [0.1] * 5 + [0.25] + [0.1] * 6, "peak"),
    ],
)
def test_a_planted_difference_is_found(kind, rates, expected):
    random = np.random.default_rng(0)
    runs = [found_in(drawn(random, [400] * 12, rates), kind) for _ in range(20)]
    assert sum(("price", expected) in [(f.topic, f.kind) for f in run] for run in runs) >= 18


def test_a_rise_that_ended_is_told_with_the_fall_after_it():
    rates = [0.05] * 4 + [0.4] * 6 + [0.05] * 2
    found = found_in(drawn(np.random.default_rng(0), [400] * 12, rates), "time")
    rise, fall = (each for each in found if each.topic == "price")
    assert (rise.kind, rise.start, rise.end, rise.texts) == (
        "rise",
        month(4),
        date(2025, 10, 31),
        2400,
    )
    assert (fall.kind, fall.other_start, fall.start, fall.texts) == (
        "fall",
        month(4),
        month(10),
        800,
    )


@pytest.fixture(scope="module")
def eventful():
    """From July on, everyone at one shop complains of a topic. The names look like markup."""
    rows = []
    for n in range(600):
        shop, day = ["<b>甲店</b>", "=1+1", "丙" * 90][n % 3], month(n // 50)
        topics = {"<i>{漏水}": "negative"} if n % 3 == 0 and n >= 300 else {"price": "positive"}
        rows.append((*row("<script>天花板</script>在漏水\0", "neutral", **topics), shop, day))
    topics = {"<i>{漏水}": ["漏水"], "price": [], "food": []}
    return summarise(tallied(rows, topics=topics, by="<u>店", date_column="日期"))


def test_findings_in_words(eventful):
    assert list(map(str, opening(eventful)))[3:] == [
        "'<b>甲店</b>' draws more complaints of any kind than the rest: 50.0% of 200 texts, "
        "against 0.0%.",
        "'<b>甲店</b>' draws more complaints about <i>{漏水} than the rest: 50.0% of 200 texts, "
        "against 0.0%.",
        "As a share of texts, complaints of any kind rose from 0.0% (2025-01 to 2025-06) "
        "to 33.3% (2025-07 to 2025-12).",
        "As a share of texts, complaints about <i>{漏水} rose from 0.0% (2025-01 to 2025-06) "
        "to 33.3% (2025-07 to 2025-12).",
    ]
    assert eventful.comparisons == 2 * (3 + 11 * 2 + 10)
    assert list(eventful.accuracy) == ["built_in", "own"]


def test_the_sheet_is_in_the_language_of_the_text(eventful):
    sheet = summary_sheet(eventful, None)
    rows = [[getattr(cell, "value", cell) for cell in cells] for cells in sheet.rows]
    assert sheet.name == "汇总" and summary_sheet(eventful, "ja").name == "集計"
    assert next(cells for cells in rows if cells[:1] == ["价格"])[5:] == [500, 500, 0, 0, 0]
    assert next(cells for cells in rows if cells[:1] == ["2025年7月"])[:4] == [
        "2025年7月",
        50,
        17,
        0.34,
    ]


@pytest.mark.slow
@pytest.mark.parametrize("ui_lang", ["zh", "ja", "en"])
def test_the_page_fits_a_phone_loads_nothing_and_keeps_text_as_text(
    eventful, ui_lang, browser, tmp_path
):
    write_summary_page(tmp_path / "summary.html", eventful, ui_lang)
    page, requests = browser.new_page(viewport={"width": 375, "height": 700}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "summary.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 375 and len(requests) == 1
    assert page.locator("script, main i, main u, #groups b").count() == 0
    assert "<script>天花板</script>在漏水" in page.inner_text("#topics")
    assert page.locator("#groups .found").count() == 2
    assert page.locator("#trend .overall circle").count() == 12
