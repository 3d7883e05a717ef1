"""What the benchmarks share: the data folder, a record of finished runs, and tables."""

import argparse
import json
import multiprocessing
import resource
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from bushu.tables.examples import Examples, read_examples

RESULTS = Path(__file__).parent / "results"
FIVE = ("ctrip", "waimai", "thucnews", "amazon_ja", "chabsa")
THREE_WAY = ("three_way/weibo_zh", "three_way/hotel_ja")
TOPIC_SETS = tuple(
    f"topics/{domain}_{lang}"
    for domain in ("hotel", "restaurant", "phone")
    for lang in ("zh", "ja")
)


def parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder with SET/train.csv and SET/test.csv")
    parser.add_argument("--tables", action="store_true", help="run nothing; print what is finished")
    return parser


def read_part(data: Path, name: str, part: str) -> Examples:
    if name in THREE_WAY:
        # One file, whose first half stands for `train`.
        whole = read_examples(data / f"{name}.csv")
        return whole.take(np.array_split(range(len(whole.texts)), 2)[part == "test"])
    plain = data / name / f"{part}.csv"
    path = plain if plain.exists() else plain.with_suffix(".csv.xz")
    return read_examples(path, multi_label=name.startswith("topics/"))


def accuracy(guessed: Iterable[Any], truth: Sequence[str]) -> float:
    return float(np.mean(np.array(list(guessed)) == np.array(truth)))


class Record:
    """Finished runs, a line of JSON each, so that a benchmark resumes."""

    def __init__(self, path: Path, read_only: bool = False) -> None:
        self.path, self.read_only = path, read_only
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()

    def get(self, key: str) -> Any:
        # What follows the last line feed is a line cut short by a kill, or nothing.
        lines = self.path.read_text(encoding="utf-8").split("\n")[:-1]
        return next((json.loads(line)[1] for line in lines if line.startswith(f'["{key}",')), None)

    def run(self, key: str, job: Callable[..., Any], *arguments: Any) -> Any:
        """The job's result. It runs in a new process, whose peak memory is then its own."""
        if self.get(key) is None and not self.read_only:
            print(f"--- {key}", file=sys.stderr, flush=True)
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                line = json.dumps([key, pool.submit(job, *arguments).result()])
            with self.path.open("rb+") as file:
                file.truncate(file.read().rfind(b"\n") + 1)
            with self.path.open("a", encoding="utf-8") as file:
                file.write(line + "\n")
        return self.get(key)


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def mean(runs: Sequence[dict[str, Any]], name: str) -> float:
    return float(np.mean([run[name] for run in runs]))


def print_markdown(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |")
