"""The CPU time and memory of `bushu analyze`, beside an earlier release and beside `predict`.

Each run reads a CSV of real texts with random shops and dates, and writes a workbook and a report.
"""

import argparse
import csv
import lzma
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from datetime import date, timedelta
from itertools import cycle, islice
from pathlib import Path

from common import print_markdown

OWN_TOPICS, WORDS_EACH = 100, 5
BUILT_IN = """price service delivery packaging quality usability food cleanliness location
facilities ambience waiting"""


def read_texts(data: Path, lang: str) -> list[str]:
    path, opener = (data / "waimai" / "train.csv", open)
    if lang == "ja":
        path, opener = data / "fukui" / "answers.csv.xz", lzma.open
    with opener(path, "rt", encoding="utf-8", newline="") as file:
        texts = [row["text"] for row in islice(csv.DictReader(file), 30_000)]
    random.Random(0).shuffle(texts)
    return texts


def write_inputs(folder: Path, texts: list[str], rows: int) -> None:
    """Forty shops, from large to tiny, over two years; and two codebooks."""
    draw, weights = random.Random(0), [1 / rank for rank in range(1, 41)]
    shops = draw.choices([f"shop {number}" for number in range(40)], weights, k=rows)
    days = [date(2024, 1, 1) + timedelta(draw.randrange(730)) for _ in range(rows)]
    with (folder / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "shop", "date"), *zip(cycle(texts), shops, days)])
    pairs = Counter(text[at : at + 2] for text in texts for at in range(len(text) - 1))
    # Common pairs of Han characters, so that each topic catches a good many rows.
    common = [pair for pair, _ in pairs.most_common() if min(pair) >= "一" and max(pair) <= "鿿"]
    words = common[50 : 50 + OWN_TOPICS * WORDS_EACH]
    own = (f"topic {n},{'、'.join(words[n::OWN_TOPICS])}" for n in range(OWN_TOPICS))
    (folder / "own.csv").write_text("\n".join(["topic,words", *own]), "utf-8")
    (folder / "built-in.csv").write_text("\n".join(["topic", *BUILT_IN.split()]), "utf-8")


def measure(python: str, folder: Path, *arguments: str) -> tuple[float, float]:
    """CPU seconds, start-up included, and peak megabytes."""
    command = [python, "-m", "bushu", *arguments, "in.csv", "-o", "out.xlsx"]
    # `analyze` keeps to one thread, and the peer's idle ones would count as CPU time.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    process = subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed.")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 977)
    return usage.ru_utime + usage.ru_stime, megabytes


def costs(texts: list[str], lang: str, rows: int, release: str) -> list[list[str]]:
    analyze = ["analyze", "--by", "shop", "--report", "out.html"]
    found = []
    with tempfile.TemporaryDirectory() as name:
        write_inputs(folder := Path(name), texts, rows)
        plain, _ = measure(sys.executable, folder, "predict", f"{lang}-sentiment")
        old_built_in = measure(release, folder, *analyze)
        runs = {
            "built-in": (["--topics", "built-in.csv"], old_built_in),
            "100 own": (
                ["--topics", "own.csv"],
                measure(release, folder, *analyze, "--topics", "own.csv"),
            ),
            "built-in and found": ([], old_built_in),
        }
        for topics, (options, (old_seconds, old_megabytes)) in runs.items():
            seconds, megabytes = measure(sys.executable, folder, *analyze, *options)
            ratios = f"{seconds / old_seconds:.2f}", f"{seconds / plain:.1f}"
            sizes = f"{megabytes:.0f}", f"{old_megabytes:.0f}"
            found.append([lang, topics, f"{seconds:.1f}", *ratios, *sizes])
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with waimai/ and fukui/")
    parser.add_argument("release", help="the python of an environment that has the earlier release")
    parser.add_argument("--rows", type=int, default=100_000)
    arguments = parser.parse_args()
    print_markdown(
        f"{arguments.rows:,} rows",
        [
            "language",
            "topics",
            "CPU seconds",
            "of the release's",
            "times `predict`",
            "MB",
            "the release's MB",
        ],
        [
            row
            for lang in ("zh", "ja")
            for row in costs(
                read_texts(arguments.data, lang), lang, arguments.rows, arguments.release
            )
        ],
    )
