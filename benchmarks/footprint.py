"""What `bushu predict` costs from a cold start, and how its memory grows with the rows."""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from bushu.datasets import sample


def measure(*arguments: object) -> tuple[float, float]:
    """Seconds and peak megabytes of a new Python process."""
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, *map(str, arguments)], **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed.")
    return time.perf_counter() - started, usage.ru_maxrss / (
        1e6 if sys.platform == "darwin" else 977
    )


def write_table(path: Path, rows: int) -> None:
    texts = list(sample("zh").text)
    records = enumerate(islice(cycle(texts), rows))
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerow(["id", "text"])
            csv.writer(file).writerows(records)
        else:
            file.writelines(json.dumps({"id": at, "text": text}) + "\n" for at, text in records)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="zh-sentiment")
    predict = ("-m", "bushu", "predict", parser.parse_args().model)
    bare, _ = min(measure("-c", "import numpy") for _ in range(5))
    seconds, megabytes = min(measure(*predict, "--text", "房间很干净") for _ in range(5))
    ratio = seconds / bare
    print(f"Cold start: {seconds:.2f} s, {ratio:.1f} times `import numpy`; {megabytes:.0f} MB.")
    with tempfile.TemporaryDirectory() as folder:
        for table in (Path(folder, "in.csv"), Path(folder, "in.jsonl")):
            peaks = []
            for rows in (100_000, 1_000_000):
                write_table(table, rows)
                peaks.append(measure(*predict, table, "-o", table.with_stem("out"))[1])
            few, many = peaks
            print(f"A million rows of {table.suffix}: {many:.0f} MB, {many / few:.2f} of 100,000.")
