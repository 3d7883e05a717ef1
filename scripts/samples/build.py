"""Compose the bundled sample reviews from model-written clauses, with invented shops and dates.

One shop has more of the last fault all year, and another has more of the first from July on.
"""

import csv
import random
from datetime import date, timedelta
from pathlib import Path

HERE = Path(__file__).parent
ROWS = 1_200
HEADERS = {"zh": ["日期", "门店", "评分", "评论"], "ja": ["日付", "店舗", "評価", "レビュー"]}
SHOPS = {
    "zh": ["人民路店", "大学城店", "火车站店", "江滨店"],
    "ja": ["駅前店", "港町店", "城下店", "空港店"],
}


def review(
    draw: random.Random, banks: dict[str, list[str]], shop: int, day: date
) -> tuple[int, list[str]]:
    """A rating, and the clauses of its text."""
    faults = list(banks)[: list(banks).index("praise")]
    rates = [0.065 - 0.004 * at for at in range(len(faults))]
    rates[0] += 0.4 * (shop == 1 and day.month >= 7)
    rates[-1] += 0.17 * (shop == 2)
    found = [at for at, rate in enumerate(rates) if draw.random() < rate]
    praise = draw.sample(banks["praise"], draw.choice([0, 0, 1] if found else [1, 2, 2, 3]))
    clauses = [*praise, *(draw.choice(banks[faults[at]]) for at in found)]
    clauses[:0] = draw.sample(banks["before"], draw.random() < 0.45)
    clauses += draw.sample(banks["request"], draw.random() < 0.1)
    clauses += draw.sample(banks["after_bad" if found else "after_good"], draw.random() < 0.3)
    lost = sum(2.4 if at in (0, len(faults) - 1) else 1.4 for at in found)
    return min(max(round(draw.gauss(4.7 - lost, 0.5)), 1), 5), clauses


def build(lang: str) -> None:
    lines = (HERE / f"clauses-{lang}.tsv").read_text("utf-8").splitlines()
    banks = {name: own.split("|") for name, own in (line.split("\t") for line in lines)}
    draw, rows = random.Random(0), {}
    while len(rows) < ROWS:
        shop, day = draw.randrange(4), date(2026, 1, 1) + timedelta(draw.randrange(365))
        rating, clauses = review(draw, banks, shop, day)
        text = "，".join(clauses) if lang == "zh" else "。".join(clauses) + "。"
        rows.setdefault(text, [day, SHOPS[lang][shop], rating, text])
    path = HERE.parent.parent / "datasets" / "data" / f"reviews-{lang}.csv"
    # With a byte order mark, so that Excel opens it.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([HEADERS[lang], *sorted(rows.values())])


if __name__ == "__main__":
    build("zh")
    build("ja")
