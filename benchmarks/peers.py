"""bushu's default model beside the SVM, NB-LR and fastText.

Run it again to resume. Delete benchmarks/results to start afresh.
"""

import pickle
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from common import (
    FIVE,
    RESULTS,
    Record,
    accuracy,
    mean,
    parser,
    peak_megabytes,
    print_markdown,
    read_part,
)
from opencc import OpenCC
from rivals import RIVALS, load_rival
from threadpoolctl import threadpool_limits

import bushu
from bushu.classify.runtime.kernel_scorer import KernelScorer, compiled_kernel
from bushu.classify.runtime.loading import open_model
from bushu.classify.runtime.numpy_scorer import NumpyScorer
from bushu.classify.tasks.metrics import calibration_error, wilson_interval
from bushu.classify.training.run import fit
from bushu.classify.training.settings import check_settings
from bushu.core.progress import Monitor
from bushu.tables.examples import Examples

CHINESE = FIVE[:3]
SEVEN = (*FIVE, "mr", "ag_news")
LARGE = "economy_watchers"
SEEDS = range(3)


def traditional(examples: Examples) -> Examples:
    return replace(examples, texts=list(map(OpenCC("s2tw").convert, examples.texts)))


def branch_accuracies(model: Any, test: Examples) -> dict[str, float]:
    assert isinstance(model, NumpyScorer)
    texts = model.manifest.encoder.normalise(test.texts)
    both = model.logits(texts)
    ngram = NumpyScorer(model.manifest, replace(model.weights, region=None)).logits(texts)
    logits = {"accuracy": both, "region": both - ngram, "ngram": ngram}
    labels = np.array(model.manifest.labels)
    return {name: accuracy(labels[z.argmax(axis=1)], test.labels) for name, z in logits.items()}


def run_bushu(data: Path, name: str, seed: int, in_traditional: bool = False) -> dict[str, Any]:
    train, test = read_part(data, name, "train"), read_part(data, name, "test")
    train = traditional(train) if in_traditional else train
    # The Japanese backbone learnt polarity from some of the large set's training rows.
    backbone = "none" if name == LARGE else "auto"
    started = time.perf_counter()
    outcome = fit(train, check_settings(seed=seed, backbone=backbone), Monitor(verbose=True))
    if outcome.interrupted:
        raise KeyboardInterrupt
    cost = {"seconds": time.perf_counter() - started, "megabytes": peak_megabytes()}
    classifier = bushu.Classifier(outcome.scorer)
    path = RESULTS / f"{name}-{'traditional' if in_traditional else seed}.npz"
    classifier.export(path)
    full, small = (each.predict(test.texts) for each in (classifier, bushu.load(path)))
    result = cost | branch_accuracies(outcome.scorer, test)
    if name in CHINESE:
        result["traditional"] = branch_accuracies(outcome.scorer, traditional(test))["accuracy"]
    return result | {
        "bytes": path.stat().st_size,
        "exported": accuracy((p.label for p in small), test.labels),
        "agreement": accuracy((p.label for p in small), [str(p.label) for p in full]),
        "shares": outcome.member_weights,
        "confidence": [round(p.confidence, 3) for p in full],
        "correct": [int(p.label == label) for p, label in zip(full, test.labels, strict=True)],
    }


def run_rival(data: Path, name: str, rival: str) -> dict[str, Any]:
    train, test = read_part(data, name, "train"), read_part(data, name, "test")
    started = time.perf_counter()
    model = RIVALS[rival]().fit(train.texts, train.labels)
    result = {"seconds": time.perf_counter() - started, "megabytes": peak_megabytes()}
    result["bytes"] = (RESULTS / f"{name}-{rival}.pickle").write_bytes(pickle.dumps(model))
    if name in CHINESE:
        result["traditional"] = accuracy(model.predict(traditional(test).texts), test.labels)
    return result | {"accuracy": accuracy(model.predict(test.texts), test.labels)}


def run_speeds(data: Path, name: str) -> dict[str, float]:
    """Texts a second on one thread: the best of nine turns each, taken in rotation."""
    texts = read_part(data, name, "test").texts[:4000]
    models = {rival: load_rival(RESULTS / f"{name}-{rival}.pickle") for rival in RIVALS}
    models["bushu"] = bushu.load(RESULTS / f"{name}-0.npz")
    scorer = open_model(RESULTS / f"{name}-0.npz")
    if compiled_kernel() and "AVX2" in compiled_kernel().instructions():
        models["AVX2"] = bushu.Classifier(
            KernelScorer(scorer.manifest, scorer.weights, None, "AVX2")
        )
    speeds = dict.fromkeys(models, 0.0)
    with threadpool_limits(1):
        for system in [*models] * 9:
            started = time.perf_counter()
            models[system].predict(texts)
            speeds[system] = max(speeds[system], len(texts) / (time.perf_counter() - started))
    return speeds


def percent(share: float) -> str:
    return f"{100 * share:.2f}"


def print_accuracy(ours: dict[str, list[Any]], theirs: dict[str, dict[str, Any]]) -> None:
    rows, leads = [], {}
    for name, runs in ours.items():
        share, peers = mean(runs, "accuracy"), theirs[name]
        low, high = wilson_interval(share, len(runs[0]["correct"]))
        leads[name] = share - max(peers[rival]["accuracy"] for rival in ("SVM", "NB-LR"))
        rows.append(
            [name, f"{percent(share)} ({100 * low:.1f}–{100 * high:.1f})"]
            + [percent(peers[rival]["accuracy"]) for rival in RIVALS]
            + [f"{100 * leads[name]:+.2f}"]
        )
    print_markdown("Accuracy, %", ["set", "bushu (95% interval)", *RIVALS, "lead"], rows)
    if set(SEVEN) <= set(ours):
        five, seven = (100 * np.mean([leads[name] for name in sets]) for sets in (FIVE, SEVEN))
        pooled = (
            np.concatenate([run[column] for name in SEVEN for run in ours[name]])
            for column in ("confidence", "correct")
        )
        print(f"\nMean lead: {five:+.2f} over the first five sets, {seven:+.2f} over seven.")
        print(f"Pooled calibration error: {calibration_error(*pooled):.3f}.")


def print_branches(ours: dict[str, list[Any]]) -> None:
    rows = []
    for name, runs in ours.items():
        shares = [run["shares"] for run in runs]
        rows.append(
            [name]
            + [percent(mean(runs, column)) for column in ("region", "ngram", "accuracy")]
            + [" / ".join(f"{100 * mean(shares, part):.0f}" for part in shares[0])]
            + [percent(mean(runs, "exported")), percent(min(run["agreement"] for run in runs))]
        )
    header = ["set", "region", "n-grams", "both", "shares, %", "exported", "least agreement"]
    print_markdown("Branches and export", header, rows)


def print_costs(ours: dict[str, list[Any]], theirs: dict[str, Any], speeds: dict[str, Any]) -> None:
    rows = []
    for name in filter(speeds.get, ours):
        systems = {"bushu": ours[name]} | {rival: [run] for rival, run in theirs[name].items()}

        def each(column: str, unit: float, spec: str, systems: Any = systems) -> str:
            return " / ".join(format(mean(runs, column) / unit, spec) for runs in systems.values())

        ratios = [f"{speeds[name]['bushu'] / speeds[name][rival]:.2f}" for rival in RIVALS]
        costs = [
            each("seconds", 1, ".0f"),
            each("megabytes", 1e3, ".1f"),
            each("bytes", 1e6, ".2f"),
        ]
        rows.append(
            [
                name,
                *costs,
                f"{speeds[name]['bushu']:,.0f}",
                " / ".join(ratios),
                f"{speeds[name].get('AVX2', np.nan) / speeds[name]['fastText']:.2f}",
            ]
        )
    header = [
        "set",
        "training, s",
        "peak memory, GB",
        "file, MB",
        "bushu's texts/s",
        "times theirs",
        "with AVX2, times fastText's",
    ]
    print_markdown(f"Costs: bushu / {' / '.join(RIVALS)}", header, rows)


def main() -> None:
    command = parser(__doc__)
    parts = ("accuracy", "large", "speed", "scripts")
    command.add_argument("--parts", nargs="+", choices=parts, default=parts)
    options = command.parse_args()
    data = options.data

    def record(part: str) -> Record:
        return Record(RESULTS / f"{part}.jsonl", options.tables or part not in options.parts)

    ours, theirs = {}, {}
    for name in (*SEVEN, LARGE):
        book, seeds = (record("large"), [0]) if name == LARGE else (record("accuracy"), SEEDS)
        runs = [book.run(f"{name} bushu {seed}", run_bushu, data, name, seed) for seed in seeds]
        peers = {
            rival: book.run(f"{name} {rival}", run_rival, data, name, rival) for rival in RIVALS
        }
        if all(runs) and all(peers.values()):
            ours[name], theirs[name] = runs, peers
    speeds = {name: record("speed").run(name, run_speeds, data, name) for name in ours}
    print_accuracy(ours, theirs)
    print_branches(ours)
    print_costs(ours, theirs, speeds)

    rows = []
    for name in filter(ours.get, CHINESE):
        if reverse := record("scripts").run(name, run_bushu, data, name, 0, True):
            pairs = [
                (ours[name], "accuracy", "traditional"),
                ([reverse], "traditional", "accuracy"),
            ]
            pairs.append(([theirs[name]["SVM"]], "accuracy", "traditional"))
            rows.append([name] + [f"{100 * (mean(r, b) - mean(r, a)):+.2f}" for r, a, b in pairs])
    header = ["set", "simplified to traditional", "the reverse", "SVM, simplified to traditional"]
    print_markdown("Points gained or lost on the other script", header, rows)


if __name__ == "__main__":
    main()
