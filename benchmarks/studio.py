"""The speed and memory of `bushu studio` on 100,000 rows, through its HTTP routes.

The rows are fukui's survey answers and waimai's reviews, repeated as needed. A simulated person
labels them by a few keywords. Each time stands beside that of a peer that does the bare job in this
process, so that the ratio means something on another machine. It needs psutil and the extra `dev`.
"""

import argparse
import http.client
import json
import re
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil
from common import print_markdown

from bushu.studio.limits import MAX_ROWS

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
LABELS, PAUSED_ROUNDS = 300, 5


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


class Session:
    """A studio in its own process, with a file open, and the peak memory of all its processes."""

    def __init__(self, file: Path) -> None:
        command = [sys.executable, "-m", "bushu", "studio", str(file), "--no-browser", "--port=0"]
        self.server = subprocess.Popen(
            [*command, "--projects", str(file.parent)], stderr=subprocess.PIPE, text=True
        )
        self.host, self.project = re.search(
            r"//(.*?)/#(\S+)", self.server.stderr.readline()
        ).groups()
        self.peak = 0
        threading.Thread(target=self._watch_memory, daemon=True).start()

    def ask(self, path: str = "", body: Any = None) -> Any:
        with closing(http.client.HTTPConnection(self.host)) as connection:
            connection.request(
                "GET" if body is None else "POST", f"/api/projects{self.project}{path}",
                None if body is None else json.dumps(body), {"Content-Type": "application/json"},
            )  # fmt: skip
            response = connection.getresponse()
            answer = response.read()
        if response.status != 200:
            raise SystemExit(f"The studio answered {response.status}: {answer!r}")
        return answer if "download" in path else json.loads(answer)

    def wait(self, is_done: Callable[[dict[str, Any]], bool]) -> None:
        while not is_done(state := self.ask()["state"]):
            if problem := state["learning"]["problem"]:
                raise SystemExit(problem)
            time.sleep(0.1)

    def _watch_memory(self) -> None:
        while self.server.poll() is None:
            with suppress(psutil.Error):
                root = psutil.Process(self.server.pid)
                used = sum(each.memory_info().rss for each in [root, *root.children(True)])
                self.peak = max(self.peak, used)
            time.sleep(0.05)


class Person:
    def __init__(self, session: Session, keywords: list[str]) -> None:
        self.session, self.keywords, self.answers = session, keywords, {}
        session.ask("/categories", {"names": [words or "other" for words in keywords]})
        self.turn = session.ask("/turn")["turn"]
        # For each label: how long the next row took, and when its revision was stored.
        self.waits: list[float] = []
        self.stored: dict[int, float] = {}
        self.lags: list[float] = []

    def label(self) -> None:
        text = "".join(piece for piece, _ in self.turn["pieces"])
        category = next(at for at, words in enumerate(self.keywords, 1) if re.search(words, text))
        started = time.perf_counter()
        answer = self.session.ask("/label", {"row": self.turn["id"], "categories": [category]})
        self.waits.append(time.perf_counter() - started)
        self.turn, self.answers[text] = answer["turn"], category
        self.stored[answer["state"]["revision"]] = started
        self.has_caught_up(answer["state"])

    def has_caught_up(self, state: dict[str, Any]) -> bool:
        for revision in [r for r in self.stored if r <= state["learning"]["suggested_at"]]:
            self.lags.append(time.perf_counter() - self.stored.pop(revision))
        return not self.stored


def measure(frame: pd.DataFrame, keywords: list[str], folder: Path) -> list[list[str]]:
    frame.to_csv(folder / "rows.csv", index=False)
    session = Session(folder / "rows.csv")
    try:
        columns = session.ask("/preview", {})["columns"]
        reading = timed(lambda: session.ask("/columns", columns))
        started, person = time.perf_counter(), Person(session, keywords)
        # While the analysis runs, and then while only the model retrains.
        while session.ask()["state"]["analysis"]["is_behind"]:
            if len(person.waits) < LABELS // 2:
                person.label()
            time.sleep(0.2)
        analysing = time.perf_counter() - started
        session.wait(person.has_caught_up)
        person.lags.clear()
        while len(person.waits) < LABELS:
            person.label()
            time.sleep(0.2)
        session.wait(person.has_caught_up)
        busy_lags, person.lags = person.lags, []
        for _ in range(PAUSED_ROUNDS):
            session.wait(lambda state: not state["learning"]["is_behind"])
            person.label()
            session.wait(person.has_caught_up)
        session.wait(lambda state: not state["learning"]["is_behind"])
        paused_lags = person.lags[:]
        filters = [
            timed(lambda f=f: session.ask("/rows", f)) for f in every_filter(frame, keywords)
        ]
        trying = add_topic(session, person, keywords[0].replace("|", "、"))
        download = timed(lambda: session.ask("/download/table"))
    finally:
        session.server.terminate()
        session.server.wait()
    commit, retraining, search = peers(frame, person.answers, keywords, folder)
    reading_peer = timed(lambda: pd.read_csv(folder / "rows.csv", parse_dates=["date"]))
    return [
        row("next row, median", np.median(person.waits), commit),
        row("next row, 99th percentile", np.percentile(person.waits, 99), commit),
        row("next row, slowest", max(person.waits), commit),
        row("new suggestions after a pause, slowest", max(paused_lags), retraining),
        row("the same at five labels a second, slowest", max(busy_lags), retraining),
        row("a filter, median", np.median(filters), search),
        row("a filter, slowest", max(filters), search),
        ["trying a topic's words", f"{1000 * trying:,.0f} ms", ""],
        row("reading the rows", reading, reading_peer),
        ["the summary, while labelling", f"{1000 * analysing:,.0f} ms", ""],
        ["the labelled table", f"{1000 * download:,.0f} ms", ""],
        ["peak memory of all processes", f"{session.peak / 1e6:,.0f} MB", ""],
    ]


def add_topic(session: Session, person: Person, words: str) -> float:
    """Memory peaks here, with every model loaded and all three processes at work."""
    trying = timed(lambda: session.ask("/topics/try", {"words": words}))
    session.ask("/topics", {"name": "own", "words": words, "is_new": True})
    while session.ask()["state"]["analysis"]["is_behind"]:
        person.label()
        time.sleep(1)
    return trying


def row(name: str, seconds: float, peer: float) -> list[str]:
    return [name, f"{1000 * seconds:,.0f} ms", f"{seconds / peer:.1f}"]


def every_filter(frame: pd.DataFrame, keywords: list[str]) -> list[dict[str, Any]]:
    word, group = keywords[0].split("|")[0], frame.area.iloc[0]
    return [
        {},
        {"search": word},
        {"search": "の 的"},
        {"mark": "complaint"},
        {"topic": "food", "mark": "complaint"},
        {"group": group, "start": "2025-03-01", "end": "2025-09-30"},
        {"category": 2, "least_sure_first": True},
        {"by": "mistake"},
        {"search": word, "not_group": group, "mark": "negative", "category": 1},
    ]


def peers(
    frame: pd.DataFrame, answers: dict[str, int], keywords: list[str], folder: Path
) -> tuple[float, float, float]:
    """One SQLite commit, an SVM that retrains and scores every row, and a search by pandas."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    with closing(sqlite3.connect(folder / "peer.db", isolation_level=None)) as db:
        db.execute("CREATE TABLE labels (row)")
        commits = [timed(lambda: db.execute("INSERT INTO labels VALUES (1)")) for _ in range(50)]
    svm = make_pipeline(TfidfVectorizer(analyzer="char", ngram_range=(1, 3)), LinearSVC())
    texts, word = frame.text.fillna("").astype(object), keywords[0].split("|")[0]
    retraining = timed(lambda: svm.fit(list(answers), list(answers.values())).predict(texts))
    searches = [timed(lambda: frame[texts.str.contains(word, regex=False)]) for _ in range(5)]
    return float(np.median(commits)), retraining, float(np.median(searches))


def refusal(frame: pd.DataFrame, path: Path) -> list[str]:
    """From the command's start to its exit, with twice the rows that are allowed."""
    too_long = frame.iloc[np.arange(2 * MAX_ROWS) % len(frame)]
    (too_long.to_csv if path.suffix == ".csv" else too_long.to_excel)(path, index=False)
    command = [sys.executable, "-m", "bushu", "studio", path, "--port=0", "--projects", path.parent]
    seconds = timed(lambda: subprocess.run([*command, "--no-browser"], capture_output=True))
    return [f"refusing {len(too_long):,} rows of {path.suffix}", f"{1000 * seconds:,.0f} ms", ""]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with fukui/ and waimai/")
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--sets", nargs="+", choices=KEYWORDS, default=list(KEYWORDS))
    parser.add_argument("--refusals", action="store_true", help="also time files that are too long")
    options = parser.parse_args()
    for name in options.sets:
        frame = table(options.data, name, options.rows)
        with tempfile.TemporaryDirectory() as folder:
            rows = measure(frame, KEYWORDS[name], Path(folder))
            if options.refusals:
                rows += [refusal(frame, Path(folder, f"long.{end}")) for end in ("csv", "xlsx")]
        title = f"{name}: {len(frame):,} rows of {frame.text.str.len().mean():.0f} characters"
        print_markdown(title, ["what", "studio", "times the peer's"], rows)
