"""The whole of `bushu predict` on a large CSV, beside scoring alone and fastText's command.

It needs Linux, an otherwise idle machine, and `fasttext` on the PATH. The first run trains the
models, and later ones reuse them.
"""

import csv
import os
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from common import FIVE, RESULTS, parser, print_markdown, read_part

# Prints the seconds that `Classifier.predict` takes, with the model open and the texts in memory.
SCORING = """
import csv, sys, time, bushu
with open(sys.argv[2], encoding="utf-8", newline="") as file:
    texts = [row["text"] for row in csv.DictReader(file)]
classifier = bushu.load(sys.argv[1])
classifier.predict(texts[:1])
started = time.process_time()
for start in range(0, len(texts), 2000):
    classifier.predict(texts[start : start + 2000])
print(time.process_time() - started)
"""
# What fastText needs before it can read the CSV: a text a line, with spaces between its characters.
SPACING = """
import csv, sys, unicodedata
sys.stdout.reconfigure(encoding="utf-8")
with open(sys.argv[1], encoding="utf-8", newline="") as file:
    for _, text in list(csv.reader(file))[1:]:
        print(" ".join("".join(unicodedata.normalize("NFKC", text).lower().split())))
"""


def seconds(cores: int, output: Path, *command: object) -> float:
    """With its stdout in `output`. On one core it is CPU time, which other work disturbs less."""
    chosen = sorted(os.sched_getaffinity(0))[:cores]
    with output.open("wb") as file:
        before = os.times()
        subprocess.run(
            list(map(str, command)),
            stdout=file,
            stderr=subprocess.PIPE,
            check=True,
            preexec_fn=lambda: os.sched_setaffinity(0, chosen),
        )
    _, _, user, system, wall = (now - then for now, then in zip(os.times(), before, strict=True))
    return user + system if cores == 1 else wall


def trained_models(data: Path, name: str, folder: Path) -> tuple[Path, Path]:
    ours, theirs = folder / f"{name}.npz", folder / f"{name}.ftz"
    if not ours.exists():
        command = ["-m", "bushu", "train", data / name / "train.csv", "-o", ours]
        subprocess.run([sys.executable, *command], check=True)
    if not theirs.exists():
        from rivals import FastText

        train = read_part(data, name, "train")
        FastText().fit(train.texts, train.labels).model.save_model(str(theirs))
    return ours, theirs


def measure(ours: Path, theirs: Path, table: Path) -> dict[str, float]:
    log, spaced = table.with_name("log.txt"), table.with_name("spaced.txt")
    predict = (sys.executable, "-m", "bushu", "predict", ours, table, "-o", table.with_stem("out"))
    seconds(1, log, sys.executable, "-c", SCORING, ours, table)
    return {
        "scoring": float(log.read_text()),
        "one": seconds(1, log, *predict),
        "two": seconds(2, log, *predict),
        "spacing": seconds(1, spaced, sys.executable, "-c", SPACING, table),
        "fastText": seconds(1, log, "fasttext", "predict-prob", theirs, spaced),
    }


def main() -> None:
    command = parser(__doc__)
    command.add_argument("--sets", nargs="+", default=FIVE)
    command.add_argument("--rows", type=int, default=300_000)
    command.add_argument("--runs", type=int, default=3, help="the quickest of them counts")
    command.add_argument("--models", type=Path, default=RESULTS, help="the folder that keeps them")
    options = command.parse_args()
    options.models.mkdir(exist_ok=True)
    rows = []
    for name in options.sets:
        models = trained_models(options.data, name, options.models)
        texts = islice(cycle(read_part(options.data, name, "test").texts), options.rows)
        with tempfile.TemporaryDirectory() as folder:
            table = Path(folder, "in.csv")
            with table.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([["id", "text"], *enumerate(texts)])
            runs = [measure(*models, table) for _ in range(options.runs)]
        best = {part: min(run[part] for run in runs) for part in runs[0]}
        scoring, one, two, _, fasttext = best.values()
        figures = [*best.values(), one / scoring, one / two, fasttext / one, fasttext / two]
        rows.append([name, *(f"{figure:.2f}" for figure in figures)])
    header = ["set", "scoring, s", "one core", "two", "spacing", "fastText", "over scoring"]
    header += ["two over one", "times fastText's rate, one core", "two"]
    print_markdown(f"bushu predict on {options.rows:,} rows of CSV", header, rows)


if __name__ == "__main__":
    main()
