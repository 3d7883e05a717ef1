"""Classifiers from categories' names alone, and with three examples each, beside two peers.

Each method may read every text, and no label but the examples'. It is scored on the other labelled
rows. MiniLM gives a text the nearest of the categories' mean vectors, over a name and its
examples. The SVM is scikit-learn's on TF-IDF, trained on the names and examples. The settings were
tried on intents, trades and a part of thucnews's `train`; its `test` chose nothing.
"""

import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import RESULTS, Record, mean, parser, print_markdown
from numpy.typing import NDArray
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.svm import LinearSVC

import bushu
from bushu.classify.training.baseline import tfidf
from bushu.datasets.text.normalise import normalise_all

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SETS = {
    "intents": "themes/intents_zh.csv",
    "trades": "themes/trades_ja.csv",
    "thucnews": "thucnews/test.csv",
}
# The set's own Chinese names for its sections.
SECTIONS = {
    "sports": "体育", "stocks": "股票", "realty": "房产", "society": "社会", "science": "科技",
    "game": "游戏", "finance": "财经", "education": "教育", "politics": "时政",
    "entertainment": "娱乐",
}  # fmt: skip
EXAMPLES, QUARTERS, LABELS, LABEL_DRAWS = 3, 4, (50, 300), 2

# From the texts, and each name's examples by position, to scores and each text's confidence.
Method = Callable[[list[str], dict[str, list[int]]], tuple[NDArray, NDArray]]


def by_bushu(texts: list[str], examples: dict[str, list[int]]) -> tuple[NDArray, NDArray]:
    categories = {name: [texts[at] for at in own] for name, own in examples.items()}
    scores = bushu.train(texts, categories=categories, verbose=False).predict_proba(texts)
    return scores, scores.max(axis=1)


def by_svm(texts: list[str], examples: dict[str, list[int]]) -> tuple[NDArray, NDArray]:
    features = tfidf(min_df=1).fit_transform(normalise_all([*texts, *examples]))
    groups = [[len(texts) + number, *own] for number, own in enumerate(examples.values())]
    classes = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    with warnings.catch_warnings(action="ignore"):  # It takes one row a class for a regression.
        svm = LinearSVC(random_state=0).fit(features[np.concatenate(groups)], classes)
    scores = svm.decision_function(features[: len(texts)])
    return scores, scores.max(axis=1)


def by_minilm(texts: list[str], examples: dict[str, list[int]]) -> tuple[NDArray, NDArray]:
    vectors, names = minilm_vectors(texts), minilm_vectors(list(examples))
    sums = names + np.array([vectors[own].sum(axis=0) for own in examples.values()])
    scores = vectors @ (sums / np.linalg.norm(sums, axis=1, keepdims=True)).T
    return scores, scores.max(axis=1)


METHODS: dict[str, Method] = {"bushu": by_bushu, "MiniLM": by_minilm, "SVM": by_svm}


def minilm_vectors(texts: Sequence[str]) -> NDArray:
    """Of length 1. They are kept between runs."""
    path = RESULTS / "minilm.npz"
    known = {}
    if path.exists():
        with np.load(path) as file:
            known = dict(zip(file["texts"].tolist(), file["vectors"], strict=True))
    if missing := sorted(set(texts).difference(known), key=len):
        import torch
        from transformers import AutoModel, AutoTokenizer

        tokenizer, model = AutoTokenizer.from_pretrained(MINILM), AutoModel.from_pretrained(MINILM)
        for start in range(0, len(missing), 64):
            batch = missing[start : start + 64]
            tokens = tokenizer(
                batch, padding=True, truncation=True, max_length=128, return_tensors="pt"
            )
            with torch.inference_mode():
                sums = (
                    model(**tokens).last_hidden_state * tokens["attention_mask"][..., None]
                ).sum(1)
            known |= dict(zip(batch, torch.nn.functional.normalize(sums).numpy(), strict=True))
        np.savez(path, texts=list(known), vectors=list(known.values()))
    return np.array([known[text] for text in texts])


def run(path: Path, method: str, count: int, seed: int, quarter: int | None) -> dict[str, float]:
    """With a `quarter`, every fourth category is left out, and its texts stay in the file."""
    table = pd.read_csv(path, keep_default_na=False)
    texts, truth = table.text.tolist(), table.label.replace(SECTIONS).to_numpy(str)
    names = [n for at, n in enumerate(sorted(set(truth) - {""})) if at % QUARTERS != quarter]
    rng = np.random.default_rng(seed)
    examples = {n: rng.permutation(np.flatnonzero(truth == n))[:count].tolist() for n in names}
    started = time.process_time()
    scores, confidence = METHODS[method](texts, examples)
    seconds = time.process_time() - started

    scored = truth != ""
    scored[[at for own in examples.values() for at in own]] = False
    truth, confidence = truth[scored], confidence[scored]
    guessed = np.array(names)[scores[scored].argmax(axis=1)]
    if quarter is None:
        return {"f1": f1_score(truth, guessed, average="macro"), "seconds": seconds}
    is_right = (guessed == truth)[np.argsort(-confidence, kind="stable")]
    running = np.cumsum(is_right) / np.arange(1, len(truth) + 1)
    routed = np.flatnonzero(running >= 0.9).max(initial=-1) + 1
    return {"auc": roc_auc_score(np.isin(truth, names), confidence), "routed": routed / len(truth)}


def runs(
    path: Path, method: str, cases: list[tuple[int, int, int | None]]
) -> list[dict[str, float]]:
    return [run(path, method, *case) for case in cases]


def with_labels(path: Path, count: int, draws: int) -> list[dict[str, float]]:
    """Macro F1 on the other rows, after labelling so many at random: with the names and without."""
    table = pd.read_csv(path, keep_default_na=False).replace({"label": SECTIONS})
    table, found = table[table.label != ""], []
    for seed in range(draws):
        rows = table.sample(frac=1, random_state=seed)
        labels = [*rows.label[:count], *[None] * (len(rows) - count)]
        models = {
            "names": bushu.train(
                rows.text, labels, categories=sorted(set(rows.label)), verbose=False
            ),
            "plain": bushu.train(rows[:count], model="linear", verbose=False),
        }
        found.append(
            {k: m.evaluate(rows[count:], verbose=False).macro_f1 for k, m in models.items()}
        )
    return found


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--draws", type=int, default=5, help="random choices of the examples")
    arguments.add_argument("--methods", nargs="+", default=list(METHODS), choices=METHODS)
    options = arguments.parse_args()
    record, draws = Record(RESULTS / "categories.jsonl", options.tables), range(options.draws)
    trials: dict[str, list[tuple[int, int, int | None]]] = {
        "names": [(0, 0, None)],
        "examples": [(EXAMPLES, seed, None) for seed in draws],
        "passing": [(EXAMPLES, seed, seed % QUARTERS) for seed in range(2 * QUARTERS)],
    }

    def figure(method: str, name: str, trial: str, column: str) -> Any:
        path = options.data / SETS[name]
        found = record.run(f"{method} {name} {trial}", runs, path, method, trials[trial])
        return mean(found, column) if found else np.nan

    table = [
        [method, *(f"{100 * figure(method, name, trial, 'f1'):.1f}" for name in SETS)]
        for trial in ("names", "examples")
        for method in options.methods
    ]
    half = len(options.methods)
    print_markdown("From names alone: macro F1, %", ["method", *SETS], table[:half])
    print_markdown("With three examples each: macro F1, %", ["method", *SETS], table[half:])
    table = [
        [method, *(f"{figure(method, 'intents', 'passing', c):.3f}" for c in ("auc", "routed"))]
        for method in options.methods
    ]
    print_markdown("A quarter of the intents left out", ["method", "AUC", "routed at 90%"], table)
    table = []
    for count in LABELS:
        found = [
            record.run(f"{name} {count}", with_labels, options.data / file, count, LABEL_DRAWS)
            for name, file in SETS.items()
        ]
        for title, column in (("with the names", "names"), ("without", "plain")):
            figures = (f"{100 * mean(own, column):.1f}" if own else "" for own in found)
            table.append([f"{count} labels, {title}", *figures])
    print_markdown("Partly labelled: macro F1, %", ["", *SETS], table)
    seconds = figure("bushu", "trades", "examples", "seconds")
    print(f"\nbushu took {seconds:.1f} s of CPU on trades, training and labelling.")


if __name__ == "__main__":
    main()
