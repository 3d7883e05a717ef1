"""The studio as a server and a command: who gets in, its messages, and what outlives a fault."""

import errno
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager

import httpx
import pytest
from conftest import command, sample_path
from fastapi.testclient import TestClient
from test_studio import OWN, Page, Tab, analysed_file, studio, tab  # noqa: F401
from test_studio_teaching import taught
from typer.testing import CliRunner

import bushu
from bushu.cli import app
from bushu.serve.running import listen
from bushu.studio import limits, running
from bushu.studio.jobs import exports
from bushu.studio.jobs.learning import Learner
from bushu.studio.jobs.worker import Worker
from bushu.studio.web.access import Tokens
from bushu.studio.web.app import create_app

# ruff: noqa: F811


def test_only_the_token_gets_in_and_its_cookie_outlives_a_restart(studio, tab):
    tokens = Tokens(studio.folder.path)
    first, second = (TestClient(create_app(studio, tokens), OWN) for _ in range(2))
    for path in ("/", "/projects/p/rows", "/projects/p/download/table", "/?token=0", "/?token=中"):
        refused = first.get(path, headers={"Accept-Language": "ja"})
        assert (
            refused.status_code == 403
            and "ターミナル" in refused.text
            and "评论" not in refused.text
        )
    assert first.post("/projects/p/delete").status_code == 403

    once = tokens.for_one_use()
    assert first.get(f"/projects/p/rows?row=3&token={once}").url == f"{OWN}/projects/p/rows?row=3"
    assert second.get(f"/?token={once}").status_code == 403
    cookie = second.get(f"/?token={tokens.lasting}").history[0].headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie
    restarted = TestClient(
        create_app(studio, Tokens(studio.folder.path)), OWN, cookies=first.cookies
    )
    assert restarted.get("/projects/p/rows").status_code == 200
    assert os.name == "nt" or (studio.folder.path / ".token").stat().st_mode & 0o077 == 0


def test_it_answers_only_under_a_loopback_name_and_to_its_own_pages(tab):
    hosts = {"localhost:8765": 200, "[::1]:1": 200, "example.com": 400, "localhost.example": 400}
    assert {h: tab.client.get("state", headers={"Host": h}).status_code for h in hosts} == hosts
    before = tab.studio.folder.entries()
    for headers in [
        {"Origin": "https://example.com"},
        {"Origin": "http://127.0.0.1:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ]:
        refused = [
            tab.client.post("name", data={"name": "x"}, headers=headers),
            tab.client.post("delete", headers=headers | {"Sec-Fetch-Dest": "document"}),
            tab.client.get("download/table", headers=headers),
        ]
        assert [each.status_code for each in refused] == [403] * 3
    assert tab.studio.folder.entries() == before
    linked = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert tab.client.get("summary", headers=linked).status_code == 200


def test_the_page_loads_nothing_from_elsewhere(tab):
    page = tab.client.get("teach")
    policy = page.headers["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self';" in policy
    waiting, loaded = set(re.findall(r'"/static/(.*?)"', page.text)), {}
    while waiting:
        name = waiting.pop()
        loaded[name] = tab.client.get(f"{OWN}/static/{name}").raise_for_status().text
        waiting |= set(re.findall(r'"\./(.*?)"', loaded[name])) - loaded.keys()
    code = "".join([page.text, *loaded.values()]).replace("http://www.w3.org/2000/svg", "")
    assert "drafts.js" in loaded and not re.search(r"https?:|url\(", code)
    assert tab.client.get(f"{OWN}/static/app.py").status_code == 404


def test_the_language_is_the_browsers_until_another_is_chosen(tab):
    def language(path):
        return re.search('<html lang="(.*?)"', tab.client.get(path, headers=japanese).text)[1]

    japanese = {"Accept-Language": "ja,en;q=0.5"}
    assert list(map(language, ["rows", "rows?ui_lang=zh", "rows"])) == ["ja", "zh-Hans", "zh-Hans"]


@pytest.mark.parametrize("lang", ["zh", "ja"])
def test_every_fault_is_a_sentence_in_the_pages_language(tab, lang, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1_000)
    monkeypatch.setattr(exports, "write_training_table", fail)
    monkeypatch.setattr(exports, "write_codebook", lambda *_: {}["a bug"])
    for status, address, options in [
        (404, f"{OWN}/projects/gone/summary", None),
        (404, "nothing", None),
        (422, "files", {"files": {"file": ("表", b"")}}),
        (422, "files", {"files": {"file": ("表", b"a" * 1_001)}}),
        (413, f"{OWN}/projects", {"files": {"file": ("表", b"a" * 20_000)}}),
        (413, "name", {"data": {"name": "a" * 300_000}}),
        (422, "rows?from=someday", None),
        (422, "rows?mark=nothing", None),
        (422, "topics/accept", {"data": {"proposed": "{"}}),
        (422, "categories/import", {"data": {"column": "无"}}),
        (409, "label", {"data": {"row": 0, "seen": "x", "category": 1}}),
        (409, "undo", {"data": {"action": "x"}}),
        (409, "check?topic=999", None),
        (422, "download/model", None),
        (507, "download/training", None),
        (500, "download/codebook", None),
    ]:
        headers = {"Accept-Language": lang, "Bushu-Action": "key"}
        method = "GET" if options is None else "POST"
        answer = tab.client.request(method, address, headers=headers, **options or {})
        english = re.findall("[a-z_]{3,}", tab.notice(answer))
        assert (answer.status_code, english) == (status, []), address


def test_odd_values_are_answered(tab):
    odd, huge = "\0%'([<", 2**70
    for screen, query in [
        ("rows", dict.fromkeys(["search", "group", "by", "topic", "phrase", "g0", "asked"], odd)),
        ("rows", {"row": huge, "offset": huge, "category": huge, "edit": huge, "shown": "999"}),
        ("summary", {"file": odd, "from": "0001-01-01", "to": "9999-12-31"}),
        ("topics", {"topic": huge}),
        ("topics/preview", {"words": odd}),
        ("teach", {"row": huge}),
        ("columns", {"file": huge, "reread": 1, "sheet": odd}),
    ]:
        tab.get(screen, **query)


# The command


def test_it_opens_the_browser_on_the_file_and_takes_another_port_if_need_be(tmp_path, monkeypatch):
    browsed, listened = [], []
    has_browsed = threading.Event()
    monkeypatch.setattr("webbrowser.open", lambda url: (browsed.append(url), has_browsed.set()))
    monkeypatch.setattr(
        running, "serve_until_interrupted", lambda _, socket: listened.append(socket.getsockname())
    )
    arguments = ["studio", str(sample_path("ja")), "--projects", str(tmp_path / "new")]
    with listen("127.0.0.1", 0) as taken:
        monkeypatch.setattr(running, "USUAL_PORT", taken.getsockname()[1])
        printed = CliRunner().invoke(app, [*arguments, "--no-browser"]).output
        assert CliRunner().invoke(app, arguments).exit_code == 0 and has_browsed.wait(30)
        refused = CliRunner().invoke(app, [*arguments, "--port", str(running.USUAL_PORT)])
    (project,), token = (tmp_path / "new").glob("*.sqlite"), Tokens(tmp_path / "new").lasting
    assert browsed[0].startswith(
        f"http://127.0.0.1:{listened[1][1]}/projects/{project.stem}/?token="
    )
    assert f"?token={token}\n" in printed and token not in browsed[0]
    assert listened[1][0] == "127.0.0.1" and "Cannot listen" in str(refused.exception)
    assert os.name == "nt" or project.stat().st_mode & 0o077 == 0


@pytest.mark.slow
def test_without_the_extra_it_names_it():
    run = command("studio", without=["fastapi"])
    assert (run.returncode, run.stderr.count("\n")) == (1, 1) and '".[studio]"' in run.stderr


@pytest.mark.slow
def test_a_worker_starts_again_after_dying_and_trains_with_no_framework_or_pandas(tab):
    with closing(Worker()) as worker:
        with pytest.raises(bushu.BushuError, match="stopped"):
            worker.call(os._exit, 1)
        with pytest.raises(bushu.BushuError, match="no model file") as caught:
            worker.call(bushu.load, "nothing")
        assert str(caught.value.fields["path"]) == "nothing"
        first = worker.call(os.getpid)
        for rows, is_same in ((100, True), (100_000, False)):
            worker.unload_for(rows)
            assert (worker.call(os.getpid) == first) == is_same
        rows = tab.workspace.analysis.rows
        learner = Learner(rows.records.texts, "zh")
        assert worker.call(learner.predict, taught(tab, 12), rows.draw_order).ids["好评"] == 2
        loaded = worker.call(eval, "list(__import__('sys').modules)")
    assert "scipy" in loaded and not {"keras", "tensorflow", "pandas"} & set(loaded)
    with pytest.raises(bushu.BushuError, match="stopped"):
        worker.call(os.getpid)


@contextmanager
def started(folder, port=0):
    """The real command, and its address with the token."""
    arguments = ["studio", "--no-browser", "--port", str(port), "--projects", folder]
    # With -B, a full disk cannot leave half a .pyc behind for other tests.
    with subprocess.Popen(
        [sys.executable, "-B", "-m", "bushu", *arguments], stderr=subprocess.PIPE, encoding="utf-8"
    ) as server:
        try:
            yield server, re.search(r"http\S+", server.stderr.readline())[0]
        finally:
            server.kill()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="It limits another process's files.")
def test_no_label_that_was_answered_is_lost_to_a_full_disk_or_a_kill(analysed_file, tmp_path):
    import resource

    path, answered = shutil.copy(analysed_file, tmp_path / "p.sqlite"), {}
    with started(tmp_path) as (server, address), httpx.Client(timeout=60) as web:
        web.get(address)
        web.base_url = address.partition("?")[0] + "projects/p/"

        def label(row):
            while not (turn := Page(web.get("teach", params={"row": row}).text).all("turn")):
                pass
            answer = web.post("label", data=turn[0]["fields"] | {"category": 1 + row % 2})
            if answer.status_code == 200:
                answered[row] = f"[{1 + row % 2}]"
            return answer

        web.post("categories/start", data={"new": "甲\n乙"})
        label(0)
        usual = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (1_000, usual[1]))
        for refused in (label(1), web.get("download/training")):
            assert refused.status_code == 507 and "disk is full" in refused.text
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, usual)
        with pytest.raises(httpx.TransportError):
            for row in range(101, 240):
                if len(answered) == 20:
                    threading.Timer(0.02, server.send_signal, [signal.SIGKILL]).start()
                label(row)
        # The pipe closes only once the workers, which share it, have ended too.
        server.communicate(timeout=60)
    with closing(sqlite3.connect(path)) as db:
        stored = dict(db.execute("SELECT id, categories FROM answers"))
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert answered.items() <= stored.items() and stored.keys() - answered.keys() <= {row}
