"""The CPU time and memory of labelling a workbook, leaving out the model."""

import argparse
import datetime
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import xlsxwriter

from bushu.datasets import sample

# Prints CPU seconds, imports included, and peak megabytes. Every row gets the same label.
JOB = """
import resource, sys
from bushu.tables import extend_table
label = lambda texts: [("positive", 0.9876, "")] * len(texts)
extend_table(sys.argv[1], sys.argv[2], ["prediction", "confidence", "flags"], label)
usage = resource.getrusage(resource.RUSAGE_SELF)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 977))
"""


def write_workbook(path: Path, rows: int) -> None:
    """Six columns with shared strings and dates, as Excel saves a shop's export."""
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["订单号", "日期", "商品", "评分", "金额", "评论"])
        for row, text in enumerate(islice(cycle(sample("zh").text), rows), 1):
            moment = datetime.datetime(2024, 1, 1) + datetime.timedelta(minutes=row)
            cells = [f"A{row:09}", moment, f"商品{row % 50}", row % 5 + 1, row % 997 / 10]
            sheet.write_row(row, 0, [*cells, f"{text}{row}"])
        sheet.autofilter(0, 0, rows, 5)


def measure(python: str, source: Path) -> tuple[float, ...]:
    command = [python, "-c", JOB, str(source), str(source.with_stem("out"))]
    return tuple(map(float, subprocess.check_output(command, cwd=source.parent).split()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", nargs="?", help="the python of an environment with another bushu")
    parser.add_argument("--rows", type=int, default=100_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "in.xlsx")
        # In a process of its own, or each job would inherit its peak memory.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_workbook, source, arguments.rows).result()
        for python in filter(None, [sys.executable, arguments.peer]):
            seconds, megabytes = min(measure(python, source) for _ in range(3))
            print(f"{python}: {seconds:.1f} s of CPU, {megabytes:.0f} MB.")
