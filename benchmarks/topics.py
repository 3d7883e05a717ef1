"""The built-in topics and their polarity, on public reviews with topics or with a known label."""

import json
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from common import TOPIC_SETS, parser, print_markdown
from opencc import OpenCC

import bushu
from bushu.analysis.codebook.names import BUILT_IN

SETS = (*TOPIC_SETS, "topics/dianping_zh")
# What every summary quotes.
ACCURACY = Path(__file__).parent.parent / "app" / "analysis" / "data" / "accuracy.json"
COMPLAINT = ("negative", "mixed")
SIDES = ("complaints caught", "praise as complaint")
WHOLE_TEXT = [f"whole text: {name}" for name in SIDES]
# No bundled model has met the labels of these rows.
LABELLED = {
    "goods/shampoo_zh.csv": "zh",
    "goods/tablet_zh.csv": "zh",
    "waimai/test.csv": "zh",
    "ctrip/test.csv": "zh",
    "amazon_ja/test.csv": "ja",
}
OF_PLACES = ("food", "location", "facilities", "ambience")


def measured(rows: pd.DataFrame, lang: str, data: Path) -> dict:
    """Each of the set's topics' F1, precision and recall, and how its polarities were taken.

    The baselines match a few words for each topic, and give it the polarity of the whole text.
    """
    analysis = bushu.analyze(rows[["text"]], lang=lang, count_all=True, verbose=False)
    found, topics, sides, plain_f1 = analysis.rows, {}, defaultdict(list), []
    examples = dict(pd.read_csv(data / "topics" / f"example_words_{lang}.csv").to_numpy())
    for name in sorted({name for labels in rows.label for name in labels.split(",")} - {"none"}):
        actual = np.array([name in labels.split(",") for labels in rows.label])
        given = found[f"topic_{name}"].notna().to_numpy()
        hits = (actual & given).sum()
        topics[name] = (
            2 * hits / (actual.sum() + given.sum()),
            hits / max(given.sum(), 1),
            hits / actual.sum(),
        )
        matched = rows.text.str.contains("|".join(re.findall(r"\w+", examples[name]))).to_numpy()
        plain_f1.append(2 * (actual & matched).sum() / (actual.sum() + matched.sum()))
    for at, polarity in enumerate(rows.polarity):
        for name, side in (pair.split(":") for pair in polarity.split(",") if pair):
            if isinstance(taken := found[f"topic_{name}"].iloc[at], str):
                sides[side].append([taken in COMPLAINT, found.sentiment.iloc[at] == "negative"])
    caught, false = (np.mean(sides[side], axis=0) for side in ("negative", "positive"))
    baselines = [np.mean(plain_f1), caught[1], false[1]]
    return {"topics": topics, "caught": caught[0], "false": false[0], "baselines": baselines}


def figures(result: dict) -> list[float]:
    means = np.mean(list(result["topics"].values()), axis=0)
    return [*means, result["caught"], result["false"], *result["baselines"]]


def accuracy(results: dict[str, dict], lang: str) -> dict:
    own = [result for name, result in results.items() if name.endswith(lang)]
    topics = defaultdict(list)
    for result in own:
        for name, scores in result["topics"].items():
            topics[name].append(scores[1:])
    return {
        "sides": round(np.mean([(each["caught"] + 1 - each["false"]) / 2 for each in own]), 3),
        "topics": {
            name: dict(zip(["precision", "recall"], np.mean(scores, axis=0).round(3), strict=True))
            for name, scores in sorted(topics.items())
        },
    }


def on_labelled_reviews(rows: pd.DataFrame, lang: str) -> list[str]:
    analysis = bushu.analyze(
        rows, text_column="text", by="label", lang=lang, count_all=True, verbose=False
    )
    found = analysis.rows
    complaints = {g["name"]: g["complaints"] / g["texts"] for g in analysis.to_dict()["groups"]}
    proportions = [
        ((found.sentiment == "negative") == (rows.label == "negative")).mean(),
        complaints["negative"],
        complaints["positive"],
        found[[f"topic_{name}" for name in OF_PLACES]].notna().any(axis=1).mean(),
    ]
    blank = [name for name in BUILT_IN if found[f"topic_{name}"].isna().all()]
    return [*(f"{100 * each:.1f}" for each in proportions), ", ".join(blank)]


def main() -> None:
    command = parser(__doc__)
    command.add_argument("--part", choices=["train", "test"], default="test")
    command.add_argument("--write", action="store_true", help="renew the summary's figures")
    options = command.parse_args()
    sets = {
        n: pd.read_csv(options.data / n / f"{options.part}.csv", keep_default_na=False)
        for n in SETS
    }
    convert = OpenCC("s2twp").convert
    chinese = {
        n: rows.assign(text=rows.text.map(convert)) for n, rows in sets.items() if "_zh" in n
    }
    trials = {"Built-in topics": sets, "In traditional script, with Taiwan's words": chinese}
    for title, tables in trials.items():
        results = {name: measured(rows, name[-2:], options.data) for name, rows in tables.items()}
        rows = {name: figures(result) for name, result in results.items()}
        rows["mean"] = np.mean(list(rows.values()), axis=0)
        print_markdown(
            f"{title}, %",
            ["set", "macro F1", "precision", "recall", *SIDES, "words: macro F1", *WHOLE_TEXT],
            ([name, *(f"{100 * value:.1f}" for value in row)] for name, row in rows.items()),
        )
        if options.write and tables is sets:
            written = {lang: accuracy(results, lang) for lang in ("zh", "ja")}
            ACCURACY.write_text(json.dumps(written, indent=1) + "\n", "utf-8")
    if options.part == "test":
        header = ["set", "sentiment right", "complaints: of negative", "of positive"]
        print_markdown(
            "Reviews with a known label, %",
            [*header, ", ".join(OF_PLACES), "topics not given"],
            (
                [name, *on_labelled_reviews(pd.read_csv(options.data / name), lang)]
                for name, lang in LABELLED.items()
            ),
        )


if __name__ == "__main__":
    main()
