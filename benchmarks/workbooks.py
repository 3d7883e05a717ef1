"""The cost of labelling a workbook, leaving out the model, and of writing a new one."""

import argparse
import datetime
import io
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import xlsxwriter

from bushu.datasets import sample
from bushu.tables.write.new_workbook import write_new_workbook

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


def by_bushu(rows: list[list[str | None]]) -> None:
    write_new_workbook(io.BytesIO(), rows, None, print)


def by_xlsxwriter(rows: list[list[str | None]]) -> None:
    with xlsxwriter.Workbook(io.BytesIO(), {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                if cell:
                    sheet.write_string(row, column, cell)


def compare_writers(count: int, topics: int) -> None:
    """On rows such as an analysis gives: a column for each topic, nearly all of them blank."""
    rows = [
        [f"A{row:09}", f"商品{row % 50}", f"{text}{row}", "negative"]
        + ["negative" if (row + topic) % topics < 2 else None for topic in range(topics)]
        for row, text in enumerate(islice(cycle(sample("zh").text), count))
    ]
    for write in (by_bushu, by_xlsxwriter):
        started = time.process_time()
        write(rows)
        print(f"{topics} topics, {write.__name__}: {time.process_time() - started:.1f} s of CPU.")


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
    for topics in (15, 115):
        compare_writers(arguments.rows, topics)
