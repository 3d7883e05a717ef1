"""The CPU time and memory of `bushu analyze` beside `bushu predict`, and its false findings.

The texts are real and the shops and dates are drawn at random, so every finding is false.
"""

import argparse
import csv
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from itertools import cycle, islice
from pathlib import Path

from common import print_markdown, read_part

from bushu.analysis.analyser import Analyser
from bushu.analysis.summary import summarise
from bushu.analysis.tally import Tally
from bushu.core.messages import ignore
from bushu.tables import ReadOptions
from bushu.tables.read.reading import open_table

SHUFFLED_ROWS = 2_000


def read_texts(data: Path, lang: str) -> list[str]:
    if lang == "zh":
        texts = list(read_part(data, "waimai", "train").texts)
    else:
        with open_table(data / "fukui" / "answers.csv.xz", ReadOptions(), ignore) as (table, _):
            texts = [table.text(row) for row in islice(table.rows, 30_000)]
    random.Random(0).shuffle(texts)
    return texts


def shops_and_days(seed: int) -> Iterator[tuple[str, date]]:
    """Forty shops, from large to tiny, over two years."""
    draw, shops = random.Random(seed), [f"shop {number}" for number in range(40)]
    weights = [1 / rank for rank in range(1, 41)]
    while True:
        yield draw.choices(shops, weights)[0], date(2024, 1, 1) + timedelta(draw.randrange(730))


def measure(folder: str, *arguments: str) -> tuple[float, float]:
    """CPU seconds, start-up included, and peak megabytes."""
    command = [sys.executable, "-m", "bushu", *arguments, "in.csv", "-o", "out.xlsx"]
    # `analyze` keeps to one thread, and the peer's idle ones would count as CPU time.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    process = subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (
        1e6 if sys.platform == "darwin" else 977
    )


def cost(texts: list[str], lang: str, rows: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "in.csv").open("w", encoding="utf-8", newline="") as file:
            records = zip(islice(cycle(texts), rows), shops_and_days(0), strict=False)
            csv.writer(file).writerows(
                [("text", "shop", "date"), *((t, *rest) for t, rest in records)]
            )
        peer, _ = measure(folder, "predict", f"{lang}-sentiment")
        seconds, megabytes = measure(folder, "analyze", "--by", "shop", "--report", "out.html")
    return [lang, f"{rows:,}", f"{seconds:.0f}", f"{seconds / peer:.1f}", f"{megabytes:.0f}"]


def false_findings(texts: list[str], lang: str, runs: int) -> list[str]:
    # Clauses serve only for quotations.
    analyses = [replace(each, clauses=()) for each in Analyser(lang).read(texts[:SHUFFLED_ROWS])]
    found = 0
    for seed in range(runs):
        tally = Tally(lang, by="shop", date_column="date")
        for row, (each, (shop, day)) in enumerate(
            zip(analyses, shops_and_days(seed), strict=False)
        ):
            tally.add("", each, row, group=shop, day=day)
        found += bool(summarise(tally).findings)
    return [lang, f"{runs:,}", f"{found / runs:.1%}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with waimai/ and fukui/")
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=300, help="of shuffled shops and dates")
    arguments = parser.parse_args()
    sets = {lang: read_texts(arguments.data, lang) for lang in ("zh", "ja")}
    sizes = (arguments.rows // 4, arguments.rows)
    print_markdown(
        "Cost",
        ["language", "rows", "CPU seconds", "times `predict`", "MB"],
        (cost(texts, lang, rows) for lang, texts in sets.items() for rows in sizes),
    )
    print_markdown(
        "Shuffled data",
        ["language", "runs", "with a finding"],
        (false_findings(texts, lang, arguments.runs) for lang, texts in sets.items()),
    )
