"""What is beyond chance: drawn counts go straight into a tally."""

import math
from datetime import date

import numpy as np
import pytest
from made_up import coded, month, tallied

from bushu.analysis.codebook.topics import Codebook
from bushu.analysis.records.reader import ColumnNames
from bushu.analysis.summary.counts import Cells
from bushu.analysis.summary.statistics import log_fisher_p
from bushu.analysis.summary.summarise import summarise
from bushu.analysis.summary.tally import Tally
from bushu.report.summary.opening import opening

RATES = {"food": 0.3, "price": 0.1, "service": 0.03, "waiting": 0.01, "ambience": 0.002}


def drawn(random, sizes, price=RATES["price"]):
    """A summary. `sizes` and the rate of complaints of price go by group and by month."""
    sizes = np.atleast_2d(sizes)
    tally = Tally(Codebook.built_in(RATES), ColumnNames("日期"))
    tally.by["店"].numbers([f"g{at}" for at in range(len(sizes))])
    cells = []
    for (group, period), size in np.ndenumerate(sizes):
        rates = RATES | {"price": np.broadcast_to(price, sizes.shape)[group, period]}
        hits = random.random((size, len(rates))) < list(rates.values())
        counts = [size, hits.any(axis=1).sum(), 0, *hits.sum(axis=0).repeat(2)]
        cells += [
            (group, month(period).toordinal(), 0, *each) for each in enumerate(counts) if each[1]
        ]
    cells = Cells(*np.array(cells).T)
    tally.by["店"].add(cells)
    tally.whole.add(cells._replace(group=0 * cells.group))
    return summarise(tally)


def test_the_exact_test():
    assert math.exp(log_fisher_p(4, 4, 0, 4)) == pytest.approx(1 / 70)
    assert math.exp(log_fisher_p(3, 4, 1, 4)) == pytest.approx(17 / 70)
    assert log_fisher_p(1, 4, 3, 4) == 0
    tail = sum(math.comb(300, k) * math.comb(2000, 140 - k) for k in range(40, 141))
    assert math.exp(log_fisher_p(40, 300, 100, 2000)) == pytest.approx(tail / math.comb(2300, 140))
    assert -1e6 < log_fisher_p(90_000, 100_000, 10_000, 100_000) < -1000


@pytest.mark.parametrize(
    "sizes",
    [[400] * 12, [[3], [5], [8], [40], [2000]], [[60] * 4] * 3],
    ids=["time", "groups", "both"],
)
def test_chance_alone_seldom_yields_a_finding(sizes):
    random = np.random.default_rng(0)
    assert sum(bool(drawn(random, sizes).findings) for _ in range(100)) <= 7


@pytest.mark.parametrize(
    ("rates", "expected"),
    [
        ([[0.1]] * 11 + [[0.22]], "group"),
        ([[0.06] * 8 + [0.14] * 4], "rise"),
        ([np.linspace(0.05, 0.15, 12)], "rise"),
        ([[0.1] * 11 + [0.22]], "rise"),
        ([np.linspace(0.15, 0.05, 12)], "fall"),
        ([[0.1] * 5 + [0.25] + [0.1] * 6], "peak"),
    ],
)
def test_a_planted_difference_is_found(rates, expected):
    random = np.random.default_rng(0)
    runs = [drawn(random, np.full(np.shape(rates), 400), rates).findings for _ in range(10)]
    assert sum(("price", expected) in [(f.topic, f.kind) for f in run] for run in runs) >= 9


def test_a_slow_drift_is_not_drowned_by_the_questions_about_many_groups():
    random, rates = np.random.default_rng(0), np.linspace(0.2, 0.03, 16)
    runs = [drawn(random, np.full((40, 16), 8), rates).findings for _ in range(5)]
    assert all((None, "fall", None) in [(f.topic, f.kind, f.group) for f in run] for run in runs)


def test_a_rise_that_ended_is_told_with_the_fall_after_it():
    summary = drawn(np.random.default_rng(0), [400] * 12, [0.05] * 4 + [0.4] * 6 + [0.05] * 2)
    rise, fall = (each for each in summary.findings if each.topic == "price")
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


def test_a_group_that_rises_while_the_whole_falls_is_told_and_each_sentence_has_its_scope():
    rates = [[0.1] * 3 + [0.5] * 3, *[[0.5] * 3 + [0.1] * 3] * 3]
    summary = drawn(np.random.default_rng(0), np.full((4, 6), 200), rates)
    *_, whole, own = map(str, opening(summary))
    assert whole.startswith("Across all texts, complaints of any kind fell from ")
    assert own.startswith("Within 'g0' alone, complaints of any kind rose from ")


@pytest.mark.parametrize(("rates", "mix_of"), [([[0.6], [0.05]], "店"), ([[0.1, 0.6]], None)])
def test_a_change_that_is_only_of_the_mix_of_groups_is_called_that(rates, mix_of):
    summary = drawn(np.random.default_rng(0), [[200, 800], [800, 200]], rates)
    (rise,) = (f for f in summary.findings if (f.topic, f.kind, f.group) == (None, "rise", None))
    assert rise.mix_of == mix_of
    assert any("changed mix of '店'" in str(each) for each in opening(summary)) == bool(mix_of)


def test_a_change_that_goes_the_other_way_within_the_groups_is_called_that():
    summary = drawn(np.random.default_rng(0), [[200, 1800], [1800, 200]], [[0.8, 0.6], [0.2, 0]])
    (rise,) = (f for f in summary.findings if (f.topic, f.kind, f.group) == ("price", "rise", None))
    assert rise.is_reversed_within and rise.mix_of == "店"
    assert any("within them, it went the other way" in str(each) for each in opening(summary))


def in_files(cells):
    """Each cell is a file, a shop, a month, and the numbers of complaints and of other texts."""
    by = ("店",) if cells[0][1] else ()
    rows = [
        (text, {"source": file, "groups": (shop,) * len(by), "day": number and month(number)})
        for file, shop, number, complaints, others in cells
        for text in ["菜差"] * complaints + ["好"] * others
    ]
    return summarise(tallied(coded(rows, by=by)))


def test_files_of_the_same_months_are_groups_and_no_change():
    summary = in_files([(f, "", m, n, 50) for f, n in (("京", 5), ("沪", 50)) for m in range(1, 7)])
    assert summary.comparison is None
    assert "'沪' has more complaints of any kind" in " ".join(map(str, opening(summary)))


@pytest.mark.parametrize(
    ("names", "latest"),
    [("10月 11月 9月", "11月"), ("11月 12月 1月", "1月"), ("9月 8月", "8月"), ("p13 p9", "p13")],
)
def test_undated_files_in_a_shells_order_follow_their_numbers(names, latest):
    assert in_files([(name, "", None, 1, 1) for name in names.split()]).comparison.latest == latest


def test_a_comparison_of_files_names_a_changed_mix():
    earlier = [("a", "甲", 1, 40, 10), ("a", "乙", 1, 20, 180)]
    (_, rose) = in_files([*earlier, ("b", "甲", 2, 160, 40), ("b", "乙", 2, 5, 45)]).comparison.rose
    assert rose.mix_of == "店"


def test_a_span_names_only_days_that_have_texts():
    days = [date(2026, 3, 1), date(2026, 4, 28)]
    rows = [(text, {"day": day}) for day in days for text in ("菜差", "好")]
    assert "(2026-03-01 to 2026-04-28)" in str(opening(summarise(tallied(coded(rows))))[-1])


def test_the_opening_hides_no_larger_topic():
    def said(topics):
        rows = ["菜差"] * 20 + ["饭差"] * 8 + ["价差"] * 7
        return " ".join(map(str, opening(summarise(tallied(coded(rows, topics))))))

    rice = {"words": ["饭"], "parent": "菜"}
    assert "complaints are about 菜 (28" in said({"菜": ["菜"], "饭": rice})
    both = said({"饭": rice, "价": {"words": ["价"], "parent": "菜"}})
    assert "specific complaints are about 饭 (8" in both and "broad topics are 菜 (15" in both


def test_copies_are_counted_but_make_no_finding():
    def found(is_copy):
        rows = [
            (text, {"groups": (shop,)}) for text in ("菜差", "好", "好") * 20 for shop in "甲乙"
        ]
        rows += [("菜差", {"groups": ("甲",), "is_copy": is_copy})] * 80
        summary = summarise(tallied(coded(rows)))
        return summary.complaints, bool(summary.findings)

    assert (found(False), found(True)) == ((120, True), (120, False))


def test_with_mentions_a_cell_below_the_rest_is_a_finding_too():
    rows = [
        ("菜" if n % 2 and shop != "丙" else "无", {"groups": (shop,)})
        for n in range(60)
        for shop in "甲乙丙"
    ]
    summary = summarise(tallied(coded(rows)), "mentions")
    assert (summary.findings[0].group, summary.findings[0].complaints) == ("丙", 0)
    assert "'丙' has fewer mentions of 菜 than the rest: 0.0% of 60 texts, against 50.0%." in map(
        str, opening(summary)
    )
