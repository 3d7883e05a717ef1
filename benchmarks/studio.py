"""The speed and memory of `bushu studio` on 100,000 rows, and how well its checks' intervals hold.

It drives the real command over HTTP. The rows are fukui's survey answers or waimai's reviews,
repeated as needed. A simulated person labels them by a few keywords, corrects rows and changes a
topic. Each time is that of the action and of the page that follows it, and stands beside that of a
peer that does the bare job in this process. It needs psutil and the extra `dev`.
"""

import argparse
import html
import re
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import pandas as pd
import psutil
from common import print_markdown

import bushu
from bushu.analysis.codebook.reading import read_codebook
from bushu.core.messages import ignore
from bushu.studio.jobs.checks import SAMPLE_SIZE, CountCheck
from bushu.studio.limits import MAX_ROWS
from bushu.studio.storage.work import StoredCheck

KEYWORDS = {
    "fukui": [
        "バス|電車|駐車",
        "美味|おいし|食",
        "景色|自然|海",
        "案内|看板|情報",
        "接客|対応",
        "",
    ],
    "waimai": ["小时|慢", "没给|少了|送错", "难吃|咸|凉", "量", "好吃|不错", ""],
}
LABELS, ROUNDS, SIMULATED_CHECKS = 100, 7, 200


def table(data: Path, name: str, rows: int) -> pd.DataFrame:
    if name == "fukui":
        found = pd.read_csv(data / "fukui" / "answers.csv.xz")[["date", "area", "text"]]
        return found.iloc[np.arange(rows) % len(found)]
    draw, texts = np.random.default_rng(0), pd.read_csv(data / "waimai" / "train.csv").text
    # Two reviews a row, so that no two rows are the same.
    joined = [f"{a}。{b}" for a, b in draw.choice(texts.to_numpy(), (rows, 2))]
    days = pd.Timestamp("2025-01-01") + pd.to_timedelta(draw.integers(0, 365, rows), "D")
    shops = [f"{number}号店" for number in draw.integers(1, 41, rows)]
    return pd.DataFrame({"date": days, "area": shops, "text": joined})


def timed(action: Callable[[], Any]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def hidden_fields(page: str) -> dict[str, str]:
    """The first of each name."""
    found = re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page)
    return {name: html.unescape(value) for name, value in reversed(found)}


class Session:
    """A studio in its own process, with a file open, and the peak memory of all its processes."""

    def __init__(self, file: Path) -> None:
        command = [sys.executable, "-m", "bushu", "studio", str(file), "--no-browser", "--port=0"]
        self.server = psutil.Popen(
            [*command, "--projects", str(file.parent)], stderr=subprocess.PIPE, text=True
        )
        address = re.search(r"http\S+", self.server.stderr.readline())[0]
        self.web = httpx.Client(base_url=address.partition("?")[0], timeout=None)
        self.web.get(address)
        self.peak = 0
        # For each kind of step: its seconds on the clock, and of the server's CPU.
        self.times: dict[str, list[tuple[float, float]]] = defaultdict(list)
        threading.Thread(target=self._watch_memory, daemon=True).start()

    def get(self, screen: str, **query: Any) -> str:
        return self.web.get(screen, params=query).raise_for_status().text

    def post(self, address: str, **fields: Any) -> Any:
        return self.web.post(address, data=fields).raise_for_status().json()

    def is_busy(self) -> bool:
        return self.web.get("state").json()["is_busy"]

    def wait(self) -> None:
        while self.is_busy():
            time.sleep(0.5)

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        started, used = time.perf_counter(), sum(self.server.cpu_times()[:2])
        yield
        spent = time.perf_counter() - started, sum(self.server.cpu_times()[:2]) - used
        self.times[name].append(spent)

    def _watch_memory(self) -> None:
        while self.server.poll() is None:
            with suppress(psutil.Error):
                processes = [self.server, *self.server.children(True)]
                self.peak = max(self.peak, sum(each.memory_info().rss for each in processes))
            time.sleep(0.1)


def read_and_teach(session: Session, keywords: list[str]) -> None:
    """The person labels while the analysis runs, which is when memory peaks."""
    page = session.get("columns")
    roles = dict(re.findall(r'name="(role-\d+)" value="(\w+)" checked', page))
    names = re.findall(r'name="name" value="(.*?)"', page)
    with session.timing("reading the rows"):
        session.post("columns", **hidden_fields(page) | roles | {"name": names})
    session.post("categories/start", new="\n".join(words or "other" for words in keywords))
    with session.timing("the first summary, while labelling"):
        while 'data-row="' not in (page := session.get("teach")):
            time.sleep(0.5)
        for _ in range(LABELS):
            text = re.sub("<.*?>", "", re.search("(?s)data-focus>(.*?)</p>", page)[1])
            category = next(at for at, words in enumerate(keywords, 1) if re.search(words, text))
            with session.timing("the next row"):
                session.post("label", **hidden_fields(page), category=category)
                page = session.get("teach")
            time.sleep(0.2)
        while 'id="opening"' not in session.get("summary"):
            time.sleep(1)
    session.wait()


def mend(session: Session, frame: pd.DataFrame, keywords: list[str]) -> None:
    words, group = "|".join(keywords).split("|"), frame.area.iloc[0]
    topic = session.post("topics/add", name="own", words=words[0])["location"].rpartition("=")[2]
    for word in words[1 : ROUNDS + 1]:
        with session.timing("a word's preview"):
            session.get("topics/preview", topic=topic, words=word)
        with session.timing("a changed topic, to the summary"):
            session.post("topics/extend", topic=topic, words=word)
            session.get("summary")
    for at in range(ROUNDS):
        fields = hidden_fields(session.get("rows", topic="own", offset=100 * at))
        change = {"polarity": "none"} if at % 2 else {"sentiment": "neutral"}
        with session.timing("a correction, to the summary"):
            session.post(f"correct/{'topic' if at % 2 else 'sentiment'}", **fields, **change)
            session.get("summary")
    for query in [
        {},
        {"search": words[0]},
        {"mark": "complaint"},
        {"topic": "own", "mark": "complaint"},
        {"g0": group, "from": "2025-03-01", "to": "2025-09-30"},
        {"category": 2, "least_sure": 1},
        {"search": words[0], "mark": "negative", "category": 1},
    ]:
        with session.timing("a filter"):
            session.get("rows", **query)
    for name, screen, query in [
        ("a narrowed summary", "summary", {"g0": group}),
        ("suggested words", "topics/suggestions", {"topic": topic}),
        ("proposed topics", "topics/proposals", {}),
        ("the labelled table", "download/table", {}),
    ]:
        with session.timing(name):
            session.web.get(screen, params=query).raise_for_status()


def measure(frame: pd.DataFrame, keywords: list[str], folder: Path) -> list[list[str]]:
    frame.to_csv(folder / "rows.csv", index=False)
    session = Session(folder / "rows.csv")
    try:
        read_and_teach(session, keywords)
        mend(session, frame, keywords)
    finally:
        session.server.terminate()
        session.server.wait()
    commit, search = peers(frame, keywords, folder)
    reading = timed(lambda: pd.read_csv(folder / "rows.csv", parse_dates=["date"]))
    peer_of = defaultdict(lambda: search, {"the next row": commit, "reading the rows": reading})
    rows = []
    for name, times in session.times.items():
        (median, used), slowest = np.median(times, axis=0), max(times)[0]
        figures = (f"{1000 * seconds:,.0f} ms" for seconds in (median, slowest, used))
        rows.append([name, *figures, f"{median / peer_of[name]:,.0f}"])
    return [*rows, ["peak memory of all processes", f"{session.peak / 1e6:,.0f} MB", "", "", ""]]


def peers(frame: pd.DataFrame, keywords: list[str], folder: Path) -> tuple[float, float]:
    """One SQLite commit, and one search by pandas."""
    with closing(sqlite3.connect(folder / "peer.db", isolation_level=None)) as db:
        db.execute("CREATE TABLE labels (row)")
        commits = [timed(lambda: db.execute("INSERT INTO labels VALUES (1)")) for _ in range(50)]
    texts, word = frame.text.fillna("").astype(object), keywords[0].split("|")[0]
    searches = [timed(lambda: frame[texts.str.contains(word, regex=False)]) for _ in range(5)]
    return float(np.median(commits)), float(np.median(searches))


def refusal(frame: pd.DataFrame, path: Path) -> list[str]:
    """From the command's start to its exit, with twice the rows that are allowed."""
    too_long = frame.iloc[np.arange(2 * MAX_ROWS) % len(frame)]
    (too_long.to_csv if path.suffix == ".csv" else too_long.to_excel)(path, index=False)
    command = [sys.executable, "-m", "bushu", "studio", path, "--port=0", "--projects", path.parent]
    seconds = timed(lambda: subprocess.run([*command, "--no-browser"], capture_output=True))
    return [
        f"refusing {len(too_long):,} rows of {path.suffix}",
        f"{1000 * seconds:,.0f} ms",
        "",
        "",
        "",
    ]


def simulate_checks(data: Path, name: str) -> list[list[bool]]:
    """For each topic of a set of themes, whether each check's interval held its right rows.

    The known labels answer. A topic that one check reads whole is left out, since it always holds.
    """
    frame = pd.read_csv(data / "themes" / f"{name}.csv", keep_default_na=False)
    labels = [cell.split("|") for cell in frame.label]
    codebook = read_codebook(data / "themes" / f"words_{name[-2:]}.csv", ignore)
    topics = {t.name: t.words for t in codebook if any(t.name in own for own in labels)}
    rows = bushu.analyze(frame[["text"]], topics=topics, measure="mentions", verbose=False).rows
    held = []
    for topic in topics:
        caught = np.flatnonzero(rows[f"topic_{topic}"] == 1)
        if len(caught) > SAMPLE_SIZE:
            right = sum(topic in labels[row] for row in caught)
            held.append([])
            for rule in (f"{len(held):x}{seed:04x}" for seed in range(SIMULATED_CHECKS)):
                sample = CountCheck(rule, caught, StoredCheck()).sample
                stored = StoredCheck(rule, tuple((row, topic in labels[row]) for row in sample))
                low, high = CountCheck(rule, caught, stored).estimate(len(caught), 0).interval
                held[-1].append(low <= right <= high)
    return held


def print_checks(data: Path) -> None:
    names = [f"{kind}_{lang}" for kind in ("laptop", "phone") for lang in ("zh", "ja")]
    held = {name: simulate_checks(data, name) for name in names}
    held["all"] = [topic for own in held.values() for topic in own]
    rows = [
        [name, len(own), f"{np.mean(own):.1%}", f"{np.mean(own, axis=1).min():.1%}"]
        for name, own in held.items()
    ]
    title = "95% intervals that hold the true count of right rows"
    print_markdown(title, ["set", "topics", "held", "in the worst topic"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with fukui/, waimai/ and themes/")
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--sets", nargs="*", choices=KEYWORDS, default=list(KEYWORDS))
    parser.add_argument("--refusals", action="store_true", help="also time files that are too long")
    parser.add_argument("--checks", action="store_true", help="only simulate checks of counts")
    options = parser.parse_args()
    if options.checks:
        print_checks(options.data)
    for name in [] if options.checks else options.sets:
        frame = table(options.data, name, options.rows)
        with tempfile.TemporaryDirectory() as folder:
            rows = measure(frame, KEYWORDS[name], Path(folder))
            if options.refusals:
                rows += [refusal(frame, Path(folder, f"long.{end}")) for end in ("csv", "xlsx")]
        title = f"{name}: {len(frame):,} rows of {frame.text.str.len().mean():.0f} characters"
        header = ["what", "median", "slowest", "the server's CPU", "times the peer's"]
        print_markdown(title, header, rows)
