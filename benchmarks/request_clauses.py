"""Finding requests, in real texts drawn at random whose clauses were model-labelled.

The patterns were not tuned on these texts. Whoever learns from their mistakes must draw afresh.
"""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
from common import parser, print_markdown

from bushu.analysis.clauses.reading import read_clauses
from bushu.analysis.records.record import Records
from bushu.classify.tasks.metrics import wilson_interval

SOURCES = {
    "zh": (
        "ctrip/train.csv",
        "waimai/train.csv",
        "goods/tablet_zh.csv",
        "goods/shampoo_zh.csv",
        "topics/dianping_zh/train.csv",
    ),
    "ja": ("fukui/answers.csv.xz", "amazon_ja/test.csv"),
}
PLAIN_WORDS = {"zh": "希望|建议|能不能", "ja": "ほしい|欲しい|があれば"}


def labelled(data: Path, lang: str) -> dict[str, list[range]]:
    """Each drawn text, with the spans of its requests. The labels know a text by its hash."""
    texts = {
        hashlib.sha256(text.encode()).hexdigest()[:10]: text
        for source in SOURCES[lang]
        for text in pd.read_csv(data / source, keep_default_na=False).text.str.strip()
    }
    rows = pd.read_csv(Path(__file__).parent / f"everyday/{lang}-requests.tsv", sep="\t", dtype=str)
    return {
        texts[key]: [range(*map(int, span.split("-"))) for span in spans.split() if span != "none"]
        for key, spans in rows.to_numpy()
    }


def percentage(count: int, total: int) -> str:
    low, high = wilson_interval(count / total, total)
    return f"{100 * count / total:.1f} ({100 * low:.0f}–{100 * high:.0f})"


def main() -> None:
    data, table = parser(__doc__).parse_args().data, []
    for lang in SOURCES:
        drawn = labelled(data, lang)
        clauses, spans = read_clauses(Records.of_texts(list(drawn), lang)), list(drawn.values())
        middles = zip(clauses.record, (clauses.start + clauses.end) // 2, strict=True)
        actual = np.array([any(at in span for span in spans[text]) for text, at in middles])
        plain = pd.Series(clauses.folded).str.contains(PLAIN_WORDS[lang]).to_numpy()
        scores = [
            percentage((actual & given).sum(), whole.sum())
            for given in (clauses.is_request, plain)
            for whole in (given, actual)
        ]
        table.append([lang, len(clauses), actual.sum(), *scores])
    header = ["language", "clauses", "requests", "precision", "recall"]
    print_markdown(
        "Requests, % (95% interval)", [*header, "three words: precision", "recall"], table
    )


if __name__ == "__main__":
    main()
