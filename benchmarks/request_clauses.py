"""Finding requests, on real clauses drawn at random and model-labelled."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
from common import parser, print_markdown

from bushu.analysis.clauses.models import fold
from bushu.analysis.clauses.requests import are_requests

SOURCES = {
    "zh": ("ctrip/test.csv", "waimai/test.csv", "goods/tablet_zh.csv", "goods/shampoo_zh.csv"),
    "ja": ("fukui/answers.csv.xz", "amazon_ja/test.csv"),
}


def labelled(data: Path, lang: str) -> pd.DataFrame:
    """The labels know each text by its hash, and each clause by its span."""
    texts = {
        hashlib.sha256(text.encode()).hexdigest()[:10]: text
        for source in SOURCES[lang]
        for text in pd.read_csv(data / source, keep_default_na=False).text.str.strip()
    }
    file = Path(__file__).parent / "everyday" / f"{lang}-requests.tsv"
    rows = pd.read_csv(file, sep="\t", dtype={"text": str})
    spans = zip(rows.text, rows.start, rows.end, strict=True)
    return rows.assign(clause=[texts[key][start:end] for key, start, end in spans])


def main() -> None:
    data, table = parser(__doc__).parse_args().data, []
    for lang in SOURCES:
        for draw, rows in labelled(data, lang).groupby("draw"):
            actual = rows.request.to_numpy(bool)
            folded = fold(list(rows.clause), lang)
            words = {"zh": "希望|建议|能不能", "ja": "ほしい|欲しい|があれば"}[lang]
            methods = are_requests(folded, lang), pd.Series(folded).str.contains(words).to_numpy()
            scores = [
                f"{100 * (actual & given).sum() / np.sum(whole):.1f}"
                for given in methods
                for whole in (given, actual)
            ]
            table.append([lang, draw, len(rows), actual.sum(), *scores])
    header = ["language", "draw", "clauses", "requests", "precision", "recall"]
    print_markdown("Requests, %", [*header, "three words: precision", "recall"], table)


if __name__ == "__main__":
    main()
