"""The experiments of both papers. The whole takes about six hours on one core.

Finished runs are kept in benchmarks/papers.jsonl, which is committed, so running this again
resumes from there. DATA also holds the CHISE tables, in the folder chise.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from common import Record, parser, print_markdown, read_part

from bushu.api.comparison import run_once
from bushu.classify.experiments.statistics import mean_hits, summarise
from bushu.classify.training.settings import check_settings
from bushu.core.progress import Monitor
from bushu.datasets.text.encoder import TextEncoder
from bushu.datasets.text.radicals import SPLITTING_RULES, is_han, load_table
from bushu.datasets.text.segment import detect_language

# Runs on the region sets take about two minutes or less, so only they get several seeds.
MAX_MINUTES, SEEDS = 20, 3
RADICAL_SETS, REGION_SETS = ("ctrip", "amazon_ja"), ("mr", "waimai")
RADICAL_MODELS = (
    "fasttext", "radical", "char-cnn", "word-lstm", "radical-highway", "hierarchical-attention",
)  # fmt: skip
COMPARATORS = ("ngrams", "ngrams-tfidf", "fasttext-bigram", "d-lstm", "region", "char-crnn")
# 93% of ag_news's rows fit. At their papers' 1,000 characters, these two would spend the time
# limit on padding.
FIXED_LENGTH_COMPARATORS, LENGTH = ("char-convnet", "vdcnn"), 320
# The trial that each part's claims are about, which the others are measured against.
SUBJECTS = defaultdict(lambda: "region", radical="radical", splitting="radical")


@dataclass(frozen=True)
class Trial:
    model: str
    sizes: dict[str, int] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        settings = self.sizes | self.options
        return " ".join([self.model, *(f"{name}={value}" for name, value in settings.items())])


def experiments() -> Iterator[tuple[str, str, list[Trial]]]:
    """Each part's name, its set, and its trials. A trial that two parts share is run once."""
    for name in REGION_SETS:
        steps = map(Trial, ("window-pool", "region-scalar", "region", "region-context-word"))
        yield "units", name, [Trial("fasttext", {"embedding": 10}), *steps]
    shortened = [Trial(model, {"length": LENGTH}) for model in FIXED_LENGTH_COMPARATORS]
    yield "comparators", "ag_news", [*map(Trial, COMPARATORS), *shortened]
    for name in RADICAL_SETS:
        yield "radical", name, list(map(Trial, RADICAL_MODELS))
        yield "splitting", name, [Trial("radical"), Trial("radical", options={"splitting": "fit"})]
    for name in REGION_SETS:
        sizes = [Trial("region", {"region": size}) for size in (1, 3, 5, 9)]
        yield "region-size", name, [*sizes, Trial("region"), Trial("region-multi")]
    for name in REGION_SETS:
        trials = []
        for size in (8, 32, 128):
            trials.append(Trial("region", {} if size == 128 else {"embedding": size}))
            trials.append(Trial("fasttext-bigram", {"embedding": size}))
            trials.append(Trial("char-crnn", {"embedding": size}, {"tokens": "word"}))
        yield "embedding-size", name, trials


def run_trial(data: Path, name: str, trial: Trial, seed: int) -> dict[str, Any]:
    settings = check_settings(
        trial.model, seed=seed, radicals=data / "chise", sizes=trial.sizes,
        max_minutes=MAX_MINUTES, **trial.options,
    )  # fmt: skip
    learnt, test = read_part(data, name, "train"), read_part(data, name, "test")
    return run_once(learnt, test, settings, Monitor(verbose=True))


def count_symbols(data: Path, name: str) -> dict[str, int | str]:
    """The radical paper's Table 1, and how many characters each splitting rule confuses."""
    table = load_table(data / "chise")
    raw = read_part(data, name, "train").texts + read_part(data, name, "test").texts
    encoder = TextEncoder(detect_language(raw), "word", "radicals", radicals=table)
    segmented = [encoder.split(text) for text in encoder.normalise(raw)]
    words = Counter(word for text in segmented for word in text)
    characters = Counter("".join(words.elements()))
    han = [character for character in characters if is_han(character)]
    found: dict[str, int | str] = {
        "radical vocabulary": len(encoder.with_vocabulary(segmented).vocabulary),
        "character vocabulary": len(characters),
        "characters in CHISE's basic file": len(load_table(data / "chise" / "IDS-UCS-Basic.txt")),
        "word vocabulary": len(words),
        "Han characters": sum(characters[character] for character in han),
        "all characters": characters.total(),
        "words": words.total(),
    }
    for rule in SPLITTING_RULES:
        alike = defaultdict(list)
        for character in han:
            alike[table.split(character, rule)].append(character)
        confused = sum(len(group) for group in alike.values() if len(group) > 1)
        found[f"distinct Han characters that share their ids: {rule}"] = (
            f"{confused / len(han):.1%}"
        )
    return found


def difference(runs: list[Any], others: list[Any]) -> str:
    """In points of accuracy, with a 95% interval from the row-by-row differences."""
    points = 100 * (mean_hits(runs) - mean_hits(others))
    return f"{points.mean():+.1f} ± {1.96 * points.std(ddof=1) / len(points) ** 0.5:.1f}"


def print_runs(title: str, runs: dict[str, list[Any]], subject: str) -> None:
    subjects = runs.get(subject)
    rows = [
        [
            row["model"] + (" (stopped)" if row["timed_out"] else ""),
            f"{100 * row['accuracy']:.1f}",
            difference(runs[row["model"]], subjects) if subjects else "",
            f"{row['loss']:.3f}",
            f"{row['parameters']:,}",
            row["seeds"],
        ]
        for row in summarise(runs)
    ]
    header = ["model", "accuracy, %", f"against {subject}", "loss", "parameters", "seeds"]
    print_markdown(title, header, rows)


def main() -> None:
    command = parser(__doc__)
    parts = ["counts", *dict.fromkeys(part for part, _, _ in experiments())]
    command.add_argument("--parts", nargs="+", choices=parts, default=parts)
    command.add_argument("--sets", nargs="+", help="run only these")
    options = command.parse_args()

    def record(part: str, name: str) -> Record:
        wanted = part in options.parts and name in (options.sets or [name])
        return Record(Path(__file__).with_suffix(".jsonl"), options.tables or not wanted)

    counts = [
        record("counts", name).run(f"{name} counts", count_symbols, options.data, name)
        for name in RADICAL_SETS
    ]
    if all(counts):
        rows = [[row, *(each[row] for each in counts)] for row in counts[0]]
        print_markdown("counts", ["", *RADICAL_SETS], rows)

    # Every trial's first seed comes before any second, so that a stop leaves no claim untested.
    finished = defaultdict(lambda: defaultdict(list))
    for seed, (part, name, trials) in product(range(SEEDS), experiments()):
        book = record(part, name)
        for trial in trials:
            if seed == 0 or name in REGION_SETS:
                key = f"{name} {trial} seed={seed}"
                if run := book.run(key, run_trial, options.data, name, trial, seed):
                    finished[part, name][str(trial)].append(run)

    for part, name, trials in experiments():
        runs = finished[part, name]
        print_runs(f"{part}: {name}", runs, SUBJECTS[part])
        if waiting := [str(trial) for trial in trials if str(trial) not in runs]:
            print(f"\nNot run: {', '.join(waiting)}.")


if __name__ == "__main__":
    main()
