"""Learning from 100 and 300 labels: the backbones, a teacher, pretraining and fine-tuning.

    pip install ".[benchmarks,teacher]"
    python benchmarks/few_labels.py DATA

Run it again to resume.
"""

import time
import unicodedata
from pathlib import Path
from typing import Any

import numpy as np
from common import (
    FIVE,
    RESULTS,
    THREE_WAY,
    TOPIC_SETS,
    Record,
    accuracy,
    mean,
    parser,
    print_markdown,
    read_part,
)
from rivals import NbLr, Svm

import bushu
from bushu.classify.tasks import task_for
from bushu.classify.training.baseline import svm_probabilities, tfidf
from bushu.tables.examples import Examples

COUNTS, DRAWS = (100, 300), range(5)
BERT, CEILING_SETS = "google-bert/bert-base-chinese", ("waimai", "thucnews")
SYSTEMS = {"bushu": {}, "linear": {"model": "linear"}, "no backbone": {"backbone": "none"}}


def drawn(pool: Examples, count: int, draw: int) -> tuple[Examples, Examples]:
    """The labelled rows, and the others."""
    order = np.random.default_rng(draw).permutation(len(pool.texts))
    return pool.take(order[:count]), pool.take(order[count:])


def score(rows: Examples, test: Examples, **options: Any) -> float:
    """Accuracy, or with several labels macro F1."""
    classifier = bushu.train(
        rows.texts, rows.labels, multi_label=rows.multi_label, verbose=False, **options
    )
    result = classifier.evaluate(test.texts, test.labels, verbose=False)
    return result.macro_f1 if rows.multi_label else result.accuracy


def peers(rows: Examples, test: Examples) -> dict[str, float]:
    if rows.multi_label:
        task = task_for(rows)
        found = svm_probabilities(
            task, nfkc(rows.texts), task.targets(rows.labels), nfkc(test.texts)
        )
        return {"SVM": task.evaluate(found, test.labels).macro_f1}
    models = {
        "SVM": Svm().fit(rows.texts, rows.labels),
        "NB-LR": NbLr().fit(rows.texts, rows.labels),
    }
    return {
        name: accuracy(model.predict(test.texts), test.labels) for name, model in models.items()
    }


def nfkc(texts: list[str]) -> list[str]:
    return [unicodedata.normalize("NFKC", text) for text in texts]


def run_draws(data: Path, name: str, count: int) -> list[dict[str, float]]:
    pool, test, results = read_part(data, name, "train"), read_part(data, name, "test"), []
    for draw in DRAWS:
        rows, _ = drawn(pool, count, draw)
        ours = {system: score(rows, test, seed=draw, **own) for system, own in SYSTEMS.items()}
        results.append(ours | peers(rows, test))
    return results


def run_ceiling(data: Path, name: str) -> dict[str, float]:
    """An SVM on TF-IDF and frozen BERT."""
    from scipy import sparse
    from sklearn.preprocessing import normalize
    from sklearn.svm import LinearSVC

    from bushu.classify.training.teachers.encoder import FrozenEncoder

    pool, test, bert = (
        read_part(data, name, "train"),
        read_part(data, name, "test"),
        FrozenEncoder(BERT),
    )
    test_vectors, scores = bert.embed(nfkc(test.texts), lambda _: None), {}
    for count in COUNTS:
        found = []
        for rows, _ in (drawn(pool, count, draw) for draw in DRAWS):
            vectors, ngrams = (
                bert.embed(nfkc(rows.texts), lambda _: None),
                tfidf(1).fit(nfkc(rows.texts)),
            )
            training, testing = (
                sparse.hstack(
                    [ngrams.transform(nfkc(part.texts)), normalize(own - vectors.mean(0))]
                )
                for part, own in ((rows, vectors), (test, test_vectors))
            )
            found.append(
                accuracy(LinearSVC().fit(training, rows.labels).predict(testing), test.labels)
            )
        scores[str(count)] = float(np.mean(found))
    return scores


def run_teacher(data: Path, draw: int) -> dict[str, float]:
    """The time is that of an empty cache only on the first draw."""
    rows, others = drawn(read_part(data, "thucnews", "train"), 300, draw)
    test, output, started = (
        read_part(data, "thucnews", "test"),
        RESULTS / "student.npz",
        time.time(),
    )
    bushu.train(
        rows.texts, rows.labels, teacher=BERT, unlabelled=others.texts, seed=draw, output=output
    )
    minutes = (time.time() - started) / 60
    return {
        "accuracy": bushu.load(output).evaluate(test.texts, test.labels).accuracy,
        "minutes": minutes,
    }


def run_pretraining(data: Path, name: str) -> dict[str, float]:
    pool, test = read_part(data, name, "train"), read_part(data, name, "test")
    path = RESULTS / f"{name}-pretrained.keras"
    masked = bushu.pretrain(pool.texts, path)
    scores = [score(drawn(pool, 300, d)[0], test, seed=d, start_from=path) for d in DRAWS]
    return vars(masked) | {"tuned": float(np.mean(scores))}


def run_added_class(data: Path) -> dict[str, list[float]]:
    """Macro F1 and the recall of complaints, when ja-sentiment learns a neutral class."""
    from sklearn.metrics import f1_score, recall_score

    pool, test = (read_part(data, "three_way/hotel_ja", part) for part in ("train", "test"))

    def figures(labels: list[Any]) -> list[float]:
        recall = recall_score(test.labels, labels, labels=["negative"], average="macro")
        return [f1_score(test.labels, labels, average="macro"), recall]

    untuned = bushu.load("ja-sentiment").predict(test.texts)
    tuned = []
    for draw in DRAWS:
        rows, _ = drawn(pool, 150, draw)
        model = bushu.train(rows.texts, rows.labels, start_from="ja-sentiment", seed=draw)
        tuned.append(figures([each.label for each in model.predict(test.texts)]))
    return {
        "untuned": figures(["neutral" if "unsure" in p.flags else p.label for p in untuned]),
        "tuned": np.mean(tuned, axis=0).tolist(),
    }


def print_draws(title: str, runs: dict[str, Any], count: int, ceilings: dict[str, Any]) -> None:
    rows, columns = {}, [*SYSTEMS, "SVM", "NB-LR"]
    for name, draws in runs.items():
        means = {system: 100 * mean(draws, system) for system in draws[0]}
        lead = means["bushu"] - max(means.get(peer, 0) for peer in ("SVM", "NB-LR"))
        ceiling = 100 * (ceilings.get(name) or {}).get(str(count), np.nan)
        rows[name] = [*(means.get(column, np.nan) for column in columns), lead, ceiling]
    if rows:
        rows["mean"] = np.mean(list(rows.values()), axis=0)
        cells = (
            [name, *("" if np.isnan(v) else f"{v:.1f}" for v in row)] for name, row in rows.items()
        )
        print_markdown(
            f"{title}, {count} labels, %", ["set", *columns, "lead", "frozen BERT"], cells
        )


def main() -> None:
    command = parser(__doc__)
    parts = ("five", "unseen", "teacher", "ceiling", "pretraining", "added-class")
    command.add_argument("--parts", nargs="+", choices=parts, default=parts)
    options = command.parse_args()
    data = options.data
    book = {
        part: Record(RESULTS / f"few-{part}.jsonl", options.tables or part not in options.parts)
        for part in parts
    }
    for draw in range(3):
        if found := book["teacher"].run(str(draw), run_teacher, data, draw):
            print(f"Teacher, draw {draw}: {found['accuracy']:.1%} in {found['minutes']:.1f} min.")
    ceilings = {name: book["ceiling"].run(name, run_ceiling, data, name) for name in CEILING_SETS}
    groups = [
        ("Accuracy", "five", FIVE),
        ("Accuracy", "unseen", THREE_WAY),
        ("Macro F1", "unseen", TOPIC_SETS),
    ]
    for title, part, names in groups:
        for count in COUNTS:
            runs = {
                name: book[part].run(f"{name} {count}", run_draws, data, name, count)
                for name in names
            }
            print_draws(title, {name: each for name, each in runs.items() if each}, count, ceilings)
    for name in ("thucnews", "waimai"):
        if found := book["pretraining"].run(name, run_pretraining, data, name):
            print(
                f"\nPretraining on {name}:", {key: round(value, 3) for key, value in found.items()}
            )
    if found := book["added-class"].run("hotel_ja", run_added_class, data):
        print(
            "\nMacro F1 and recall of complaints:",
            {k: np.round(v, 3).tolist() for k, v in found.items()},
        )


if __name__ == "__main__":
    main()
