"""Several labels a text: bushu beside a balanced SVM for each label, on the M-ABSA sets."""

import unicodedata
from pathlib import Path

import numpy as np
from common import RESULTS, TOPIC_SETS, Record, mean, parser, print_markdown, read_part

import bushu
from bushu.classify.tasks import task_for
from bushu.classify.training.baseline import svm_probabilities

SEEDS = range(3)


def run_bushu(data: Path, name: str, seed: int) -> dict[str, float]:
    train, test = (read_part(data, name, part) for part in ("train", "test"))
    classifier = bushu.train(train.texts, train.labels, multi_label=True, seed=seed)
    result = classifier.evaluate(test.texts, test.labels)
    return {name: getattr(result, name) for name in ("macro_f1", "micro_f1", "calibration_error")}


def run_svm(data: Path, name: str) -> float:
    train, test = (read_part(data, name, part) for part in ("train", "test"))
    texts = ([unicodedata.normalize("NFKC", text) for text in part.texts] for part in (train, test))
    task = task_for(train)
    probabilities = svm_probabilities(task, next(texts), task.targets(train.labels), next(texts))
    return task.evaluate(probabilities, test.labels).macro_f1


def main() -> None:
    options = parser(__doc__).parse_args()
    record, rows = Record(RESULTS / "multi-label.jsonl", options.tables), {}
    for name in TOPIC_SETS:
        runs = [record.run(f"{name} {seed}", run_bushu, options.data, name, seed) for seed in SEEDS]
        svm = record.run(f"{name} SVM", run_svm, options.data, name)
        if all(runs) and svm:
            ours = mean(runs, "macro_f1")
            others = (mean(runs, column) for column in ("micro_f1", "calibration_error"))
            rows[name] = 100 * np.array([ours, svm, ours - svm, *others])
    rows["mean"] = np.mean(list(rows.values()), axis=0)
    print_markdown(
        "Several labels, %",
        ["set", "macro F1", "SVM's", "lead", "micro F1", "calibration error"],
        ([name, *(f"{value:.1f}" for value in row)] for name, row in rows.items()),
    )


if __name__ == "__main__":
    main()
