"""Topics and their sides with no labels, on the public sets of reviews with topics."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from common import TOPIC_SETS, parser, print_markdown
from opencc import OpenCC

from bushu.analysis.analyser import Analyser

SETS = (*TOPIC_SETS, "topics/dianping_zh")
# Under these names, bushu cannot take the example words for its own topics.
PREFIX = "my "


def scores(analyser: Analyser, rows: pd.DataFrame) -> list[float]:
    """Macro F1, precision and recall over the set's topics, and the recall of each side."""
    analyses = analyser.read(rows.text.tolist())
    found = [{n.removeprefix(PREFIX): side for n, side in each.topics.items()} for each in analyses]
    names = sorted({name for labels in rows.label for name in labels.split(",")} - {"none"})
    actual = np.array([[name in labels.split(",") for name in names] for labels in rows.label])
    given = np.array([[name in topics for name in names] for topics in found])
    hits, sides = (actual & given).sum(axis=0), defaultdict(list)
    for topics, polarity in zip(found, rows.polarity, strict=True):
        for name, side in (pair.split(":") for pair in polarity.split(",") if pair):
            if name in topics:
                sides[side].append(topics[name] == side)
    by_topic = [
        2 * hits / (actual.sum(0) + given.sum(0)),
        hits / given.sum(0).clip(1),
        hits / actual.sum(0),
    ]
    recalls = [np.mean(sides[side]) for side in ("positive", "negative")]
    return [*np.mean(by_topic, axis=1), np.mean(recalls), *recalls]


def own_topics(data: Path, lang: str) -> dict[str, list[str]]:
    rows = pd.read_csv(data / "topics" / f"example_words_{lang}.csv")
    return {PREFIX + row.topic: row.examples.split(",") for row in rows.itertuples()}


def main() -> None:
    command = parser(__doc__)
    command.add_argument("--part", choices=["train", "test"], default="test")
    options = command.parse_args()
    sets = {
        n: pd.read_csv(options.data / n / f"{options.part}.csv", keep_default_na=False)
        for n in SETS
    }
    convert = OpenCC("s2twp").convert
    chinese = {name: rows for name, rows in sets.items() if name.endswith("zh")}
    trials = {
        "Built-in topics": (sets, False),
        "The same in traditional script, with Taiwan's words": (
            {name: rows.assign(text=rows.text.map(convert)) for name, rows in chinese.items()},
            False,
        ),
        "From the example words": (sets, True),
    }
    for title, (tables, own) in trials.items():
        analysers = {
            lang: Analyser(lang, own_topics(options.data, lang) if own else None)
            for lang in ("zh", "ja")
        }
        rows = {name: scores(analysers[name[-2:]], table) for name, table in tables.items()}
        for ending in ("zh", "ja", ""):
            if chosen := [rows[name] for name in tables if name.endswith(ending)]:
                rows[f"mean {ending}"] = np.mean(chosen, axis=0)
        print_markdown(
            f"{title}, %",
            ["set", "macro F1", "precision", "recall", "sides", "positive", "negative"],
            ([name, *(f"{100 * value:.1f}" for value in row)] for name, row in rows.items()),
        )


if __name__ == "__main__":
    main()
