"""Topics found with no labels beside BERTopic's, a user's own words, suggested words, and cost.

    pip install bertopic
    python benchmarks/discovery.py DATA [--only PART] [--release PYTHON]

DATA holds themes/, and for the cost waimai/ and fukui/. BERTopic's run is recorded, so it is made
once. `--release` names the Python of another installed bushu, whose `analyze` is the cost's peer.
"""

import csv
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd
from common import RESULTS, Record, parser, print_markdown, read_part

import bushu
from bushu.analysis.clauses.models import fold

SETS = ("laptop_zh", "laptop_ja", "phone_zh", "phone_ja", "intents_zh", "trades_ja")
# These have three words for each category.
WORDED_SETS = SETS[:4]
MERGED_TOPICS, COST_ROWS = 50, 100_000
Rows = set[int]


class Labelled:
    """A set's texts, and the rows of each category. A text of none has the blank one."""

    def __init__(self, data: Path, name: str) -> None:
        table = pd.read_csv(data / "themes" / f"{name}.csv", keep_default_na=False)
        self.name, self.lang, self.frame = name, name[-2:], table[["text"]]
        self.labels = [label.split("|") for label in table.label]
        self.truth: dict[str, Rows] = defaultdict(set)
        for row, labels in enumerate(self.labels):
            for label in filter(None, labels):
                self.truth[label].add(row)

    def rows(self, codebook: Any) -> dict[str, Rows]:
        """Those that `analyze` gives each topic."""
        rows = bushu.analyze(self.frame, topics=codebook, count_all=True, verbose=False).rows
        return {
            column.removeprefix("topic_"): set(rows.index[rows[column].fillna("") != ""])
            for column in rows
            if column.startswith("topic_")
        }

    def merged_f1(self, topics: Iterable[Rows]) -> float:
        """Each of the largest topics stands for the label that is commonest among its rows."""
        answers: dict[str, Rows] = defaultdict(set)
        for rows in sorted(filter(None, topics), key=len, reverse=True)[:MERGED_TOPICS]:
            labels = Counter(label for row in sorted(rows) for label in self.labels[row])
            answers[labels.most_common(1)[0][0]] |= rows
        return fmean(f1(answers[label], truth) for label, truth in self.truth.items())

    def words(self, data: Path) -> dict[str, list[str]]:
        table = pd.read_csv(data / "themes" / f"words_{self.lang}.csv")
        return {name: words.split("、") for name, words in table.values if name in self.truth}


def f1(found: Rows, truth: Rows) -> float:
    return 200 * len(found & truth) / (len(found) + len(truth))


def precision(found: Rows, truth: Rows) -> float:
    return 100 * len(found & truth) / max(len(found), 1)


def figures(name: str, values: Sequence[float]) -> list[str]:
    return [name, *(f"{value:.1f}" for value in [*values, fmean(values)])]


def run_bertopic(data: Path) -> dict[str, Any]:
    """Each text's topic and the CPU seconds, without those of importing, loading and compiling."""
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")

    def fit(texts: list[str]) -> list[int]:
        model = BERTopic(language="multilingual", embedding_model=encoder)
        model.umap_model.random_state = 0
        return list(map(int, model.fit_transform(texts)[0]))

    fit(list(Labelled(data, "intents_zh").frame.text[:300]))
    results = {}
    for name in SETS:
        texts, started = list(Labelled(data, name).frame.text), time.process_time()
        results[name] = {"topics": fit(texts), "seconds": time.process_time() - started}
    return results


def found_topics(data: Path, record: Record) -> None:
    sets, scores, seconds = [Labelled(data, name) for name in SETS], defaultdict(list), []
    # As for BERTopic, loading is not timed.
    for each in sets[:2]:
        bushu.find_topics(each.frame[:300], verbose=False)
    for each in sets:
        for count in (MERGED_TOPICS, 30):
            started = time.process_time()
            codebook = bushu.find_topics(each.frame, count=count, verbose=False)
            seconds += [time.process_time() - started] * (count == MERGED_TOPICS)
            rows = each.rows(codebook)
            scores[count].append(each.merged_f1(rows[name] for name in codebook.topic))
    table = [figures(f"bushu, {count} topics", own) for count, own in scores.items()]
    if peer := record.run("bertopic", run_bertopic, data):
        clusters = (pd.Series(peer[name]["topics"]) for name in SETS)
        merged = [
            each.merged_f1(set(own.index[own == topic]) for topic in range(own.max() + 1))
            for each, own in zip(sets, clusters, strict=True)
        ]
        times = [peer[name]["seconds"] / own for name, own in zip(SETS, seconds, strict=True)]
        table += [figures("BERTopic", merged), figures("its CPU time, over bushu's", times)]
    print_markdown("Merged F1", ["", *SETS, "mean"], [*table, figures("bushu's seconds", seconds)])


def as_cells(words: dict[str, list[str]]) -> dict[str, str]:
    return {name: "、".join(own) for name, own in words.items()}


def own_topics(data: Path) -> None:
    scores, worst = defaultdict(list), defaultdict(list)
    for each in (Labelled(data, name) for name in WORDED_SETS):
        words, texts = each.words(data), fold(list(each.frame.text), each.lang)
        plain = {
            name: {row for row, text in enumerate(texts) if any(word in text for word in own)}
            for name, own in words.items()
        }
        methods = {"plain matching": plain, "bushu": each.rows(as_cells(words))}
        methods["bushu, suggestions ticked"] = ticked(each, words, methods["bushu"])
        for method, rows in methods.items():
            for measure, score in (("precision", precision), ("macro F1", f1)):
                values = {name: score(rows[name], each.truth[name]) for name in words}
                scores[f"{measure}: {method}"].append(fmean(values.values()))
            worst[method] += [(value, f"{each.name}, {name}") for name, value in values.items()]
    table = (figures(name, scores[name]) for name in sorted(scores, key=lambda name: name[0]))
    print_markdown("Three words for each topic", ["", *WORDED_SETS, "mean"], table)
    lowest = ([method, min(own)[1], f"{min(own)[0]:.1f}"] for method, own in worst.items())
    print_markdown("The worst topic", ["", "topic", "F1"], lowest)


def ticked(each: Labelled, words: dict[str, list[str]], rows: dict[str, Rows]) -> dict[str, Rows]:
    """The labels stand in for a person: in the order shown, a word is kept if it raises F1."""
    codebook = bushu.find_topics(each.frame, count=0, topics=as_cells(words), verbose=False)
    suggested = {
        name: re.findall(r"([^、]+) \(\d+\)", cell)
        for name, cell in zip(codebook.topic, codebook.suggested, strict=True)
    }
    distinct = sorted({word for own in suggested.values() for word in own})
    caught: dict[str, Rows] = {}
    for first in range(0, len(distinct), 200):
        caught |= each.rows({f"={word}": [word] for word in distinct[first : first + 200]})
    kept = dict(rows)
    for name, own in suggested.items():
        for more in (caught[f"={word}"] for word in own):
            if f1(kept[name] | more, each.truth[name]) > f1(kept[name], each.truth[name]):
                kept[name] = kept[name] | more
    return kept


def run_command(python: str, folder: str, *arguments: str) -> tuple[float, float]:
    """CPU seconds, start-up included, and peak megabytes."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    process = subprocess.Popen(
        [python, "-m", "bushu", *arguments],
        cwd=folder,
        env=environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"bushu {' '.join(arguments)} failed.")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 977)
    return usage.ru_utime + usage.ru_stime, megabytes


def costs(data: Path, release: str | None) -> Iterator[list[str]]:
    sets = {
        "zh": read_part(data, "waimai", "train").texts,
        "ja": pd.read_csv(data / "fukui" / "answers.csv.xz", keep_default_na=False).text,
    }
    for lang, texts in sets.items():
        with tempfile.TemporaryDirectory() as folder:
            with Path(folder, "in.csv").open("w", encoding="utf-8", newline="") as file:
                # A number keeps a repeated text from being passed over as a copy.
                rows = enumerate(islice(cycle(texts), COST_ROWS))
                csv.writer(file).writerows(
                    [["text"], *([f"{text} {at // len(texts) or ''}"] for at, text in rows)]
                )
            analyze = ["analyze", "in.csv", "-o", "out.csv"]
            peer = run_command(release, folder, *analyze)[0] if release else None
            for arguments in (analyze, ["topics", "in.csv", "-o", "codebook.csv"]):
                seconds, megabytes = run_command(sys.executable, folder, *arguments)
                ratio = f"{seconds / peer:.2f}" if peer else ""
                yield [lang, arguments[0], f"{seconds:.1f}", ratio, f"{megabytes:.0f}"]


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--only", choices=["found", "own", "cost"])
    options.add_argument("--release", help="the Python of the bushu to compare the cost with")
    given = options.parse_args()
    if given.only in (None, "found"):
        found_topics(given.data, Record(RESULTS / "discovery.jsonl", given.tables))
    if given.only in (None, "own"):
        own_topics(given.data)
    if given.only in (None, "cost") and not given.tables:
        header = ["language", "command", "CPU seconds", "over the release's `analyze`", "MB"]
        print_markdown(f"{COST_ROWS:,} rows", header, costs(given.data, given.release))
