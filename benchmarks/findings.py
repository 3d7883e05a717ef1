"""How often a summary has a false finding, and how often it finds a change that was planted.

The texts are 5,000 real ones. Their shops and dates are drawn at random, so that any finding is
false, or with a lean that gives the complaint rates named. The plain baseline is one two-sided
z-test of the first half of the time against the second, which asks a single question.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np
from analysis_cost import read_texts
from common import print_markdown

from bushu.analysis.clauses.reading import read_clauses
from bushu.analysis.mentions.coded import CodedTexts
from bushu.analysis.records.reader import ColumnNames
from bushu.analysis.records.record import Records
from bushu.analysis.starting import starting_codebook
from bushu.analysis.summary.results import Finding
from bushu.analysis.summary.statistics import z_scores
from bushu.analysis.summary.summarise import summarise
from bushu.analysis.summary.tally import Tally
from bushu.core.messages import ignore

ROWS, SHOPS, DAYS = 5_000, 40, 1_461
TIME = np.linspace(0, 1, DAYS)
SHOP = np.arange(SHOPS)[:, None]
# Each has the change in the rate of complaints, by shop and by day, and the finding that tells it.
TRIALS: dict[str, tuple[np.ndarray, Callable[[Finding], bool]]] = {
    "nothing (any finding is false)": (0 * TIME, lambda _: True),
    "a drift of 10 points over four years": (
        0.1 * (0.5 - TIME),
        lambda f: (f.kind, f.group) == ("fall", None),
    ),
    "a step of 7 points, halfway": (
        0.07 * ((TIME > 0.5) - 0.5),
        lambda f: (f.kind, f.group) == ("rise", None),
    ),
    "a peak of 15 points in one quarter": (
        0.15 * (abs(TIME - 0.531) < 0.031),
        lambda f: (f.kind, f.group) == ("peak", None),
    ),
    "15 points more in a shop with 5% of the texts": (
        0.15 * (SHOP == 4) + 0 * TIME,
        lambda f: (f.kind, f.group) == ("group", "4"),
    ),
    "a step of 20 points in a shop with 12%": (
        0.2 * (SHOP == 1) * ((TIME > 0.5) - 0.5),
        lambda f: (f.kind, f.group) == ("rise", "1"),
    ),
}


def run(coded: CodedTexts, change: np.ndarray, seed: int) -> tuple[list[Finding], bool]:
    """The findings, and whether the baseline saw a change."""
    random, is_complaint = np.random.default_rng(seed), coded.is_complaint
    rates = np.broadcast_to(is_complaint.mean() + change, (SHOPS, DAYS))
    cells = np.zeros(len(coded), int)
    for chosen, lean in ((is_complaint, rates), (~is_complaint, 1 - rates)):
        odds = (lean / (SHOP + 1)).ravel()
        cells[chosen] = random.choice(len(odds), chosen.sum(), p=odds / odds.sum())
    items = [
        record._replace(groups=(str(cell // DAYS),), day=date(2022, 1, 1) + timedelta(cell % DAYS))
        for record, cell in zip(coded.records.items, cells.tolist(), strict=True)
    ]
    tally = Tally(coded.codebook, ColumnNames("date"))
    tally.add(replace(coded, records=Records(items, ["shop"])))
    is_late = cells % DAYS >= DAYS / 2
    z = z_scores(is_complaint[is_late].sum(), is_late.sum(), is_complaint.sum(), len(coded))
    return summarise(tally).findings, bool(abs(z) > 1.96)


def rates(coded: CodedTexts, trial: str, runs: int) -> list[str]:
    change, is_wanted = TRIALS[trial]
    results = [run(coded, change, seed) for seed in range(runs)]
    found = np.mean([any(map(is_wanted, findings)) for findings, _ in results])
    return [f"{found:.1%}", f"{np.mean([plain for _, plain in results]):.1%}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with waimai/ and fukui/")
    parser.add_argument("--runs", type=int, default=300, help="with nothing planted")
    arguments, sets = parser.parse_args(), []
    for lang in ("zh", "ja"):
        records = Records.of_texts(read_texts(arguments.data, lang)[:ROWS], lang)
        clauses = read_clauses(records)
        sets.append(CodedTexts.of(records, clauses, starting_codebook(records, clauses, ignore)))
    print_markdown(
        "Runs with the finding",
        ["planted", "zh", "baseline", "ja", "baseline"],
        (
            [trial, *(cell for coded in sets for cell in rates(coded, trial, runs))]
            for at, trial in enumerate(TRIALS)
            for runs in [arguments.runs // 3 if at else arguments.runs]
        ),
    )
