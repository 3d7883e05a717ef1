"""What `analyze` leaves out of real reviews and answers, and what making records costs.

Every row that is left out, cut or read in the other language is printed with --rows, to be read.
The languages are checked on a shuffled table of two sets, and the time is set against that of
Python's csv module reading the same file.
"""

import csv
import random
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from itertools import chain, cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from common import parser, print_markdown

from bushu.analysis.records.reader import RecordOptions
from bushu.analysis.records.record import LEFT_OUT, Record
from bushu.analysis.records.sources import Source, preview_records
from bushu.core.messages import ignore
from bushu.tables import ReadOptions
from bushu.tables.table import batches

SETS = {
    "waimai": ["waimai/train.csv", "waimai/test.csv"],
    "ctrip": ["ctrip/train.csv", "ctrip/test.csv"],
    "goods": ["goods/shampoo_zh.csv", "goods/tablet_zh.csv"],
    "fukui": ["fukui/answers.csv.xz"],
    "amazon_ja": ["amazon_ja/train.csv", "amazon_ja/test.csv"],
}
TIMED_ROWS = 100_000


def records_of(paths: list[Path]) -> list[Record]:
    sources = [Source(path, path.name, ReadOptions()) for path in paths]
    return [each for batch in preview_records(sources, RecordOptions()) for each in batch.items]


def cells_of(paths: list[Path]) -> list[str]:
    cells: list[str] = []
    for path in paths:
        with Source(path, "", ReadOptions()).preview() as table:
            cells += (row.text(table.text_columns[0]) for row in table.rows)
    return cells


def written(path: Path, header: list[str], rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(chain([header], rows))
    return path


def dropped(name: str, paths: list[Path], shows_rows: bool) -> list[object]:
    records = records_of(paths)
    usual = Counter(record.lang for record in records).most_common(1)[0][0]
    counts: Counter[str] = Counter()
    for record, cell in zip(records, cells_of(paths), strict=True):
        is_cut, is_other = record.text != cell, record.lang != usual
        if kind := record.left_out or "cut" * is_cut or "other" * is_other:
            counts[kind] += 1
            if shows_rows:
                shown = cell[len(record.text) :] if kind == "cut" else record.text
                print(name, kind, repr(shown[:100]), sep="\t")
    copies = sum(record.is_copy for record in records)
    return [name, len(records), *(counts[kind] for kind in (*LEFT_OUT, "cut", "other")), copies]


def mixed(chinese: list[str], japanese: list[str], path: Path) -> list[object]:
    rows = [[text, lang] for lang, own in (("zh", chinese), ("ja", japanese)) for text in own]
    random.Random(0).shuffle(rows)
    records = records_of([written(path, ["text", "label"], rows)])
    right = Counter(row[1] for row, own in zip(rows, records, strict=True) if own.lang == row[1])
    return [
        len(chinese),
        f"{right['zh'] / len(chinese):.2%}",
        len(japanese),
        f"{right['ja'] / len(japanese):.2%}",
    ]


def timed(name: str, texts: list[str], path: Path) -> list[object]:
    start = datetime(2025, 1, 1)
    rows = (
        [f"R{n}", start + timedelta(seconds=311 * n), f"店{n % 20}", n % 5 + 1, text]
        for n, text in zip(range(TIMED_ROWS), cycle(texts))
    )
    header = ["id", "date", "shop", "rating", "text"]
    source = Source(written(path, header, rows), "", ReadOptions())
    began = time.process_time()
    with path.open(encoding="utf-8", newline="") as file:
        sum(1 for _ in csv.reader(file))
    plain, own = time.process_time() - began, 0.0
    with source.preview() as table:
        reader = source.reader(table, RecordOptions(by=("shop",)), ignore, None)
        for batch in batches(table.rows, 2_000):
            began = time.process_time()
            reader.read(batch)
            own += time.process_time() - began
    return [name, f"{own:.2f}", f"{plain:.2f}", f"{own / plain:.1f}"]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--rows", action="store_true", help="print each row that is changed")
    arguments = options.parse_args()
    paths = {name: [arguments.data / each for each in own] for name, own in SETS.items()}
    counts = [dropped(name, own, arguments.rows) for name, own in paths.items()]
    print_markdown(
        "Left out", ["set", "rows", *LEFT_OUT, "reply cut", "other language", "copies"], counts
    )
    chinese, japanese = cells_of(paths["waimai"]), cells_of(paths["fukui"])
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        sizes = [(10_000, 2_000), (2_000, 10_000)]
        shares = [mixed(chinese[-zh:], japanese[-ja:], path) for zh, ja in sizes]
        print_markdown(
            "Languages", ["waimai rows", "read as zh", "fukui rows", "read as ja"], shares
        )
        times = [timed("waimai", chinese, path), timed("fukui", japanese, path)]
        print_markdown("CPU seconds for 100,000 rows", ["texts", "records", "csv", "ratio"], times)


if __name__ == "__main__":
    main()
