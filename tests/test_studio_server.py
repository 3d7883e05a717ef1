"""The studio over HTTP and as a command: who gets in, its messages, and what outlives a fault."""

import errno
import io
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from urllib.parse import unquote

import httpx
import pandas as pd
import pytest
from conftest import command, sample_path
from fastapi.testclient import TestClient
from test_studio import analysed_file, studio, workspace  # noqa: F401
from test_studio_teaching import taught
from typer.testing import CliRunner

import bushu
from bushu.cli import app
from bushu.serve.running import listen
from bushu.studio import exports, limits, running
from bushu.studio.app import create_app
from bushu.studio.learning import Learner
from bushu.studio.worker import Worker

# ruff: noqa: F811
OWN, P = "http://127.0.0.1:8765", "/api/projects/p"


@pytest.fixture
def client(studio, workspace):
    return TestClient(create_app(studio), base_url=OWN, raise_server_exceptions=False)


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:8765", 200), ("[::1]:1", 200), ("example.com", 400), ("localhost.example", 400)],
)
def test_it_answers_only_under_a_loopback_name(client, host, status):
    for path in ("/", "/api/projects"):
        assert client.get(path, headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://example.com"},
        {"Origin": "http://127.0.0.1:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_origin_may_link_to_the_page_and_do_nothing_else(client, studio, headers):
    before = studio.library.entries()
    refused = [
        client.post(f"{P}/name", json={"name": "x"}, headers=headers),
        client.post("/api/projects", files={"file": ("a.txt", "好")}, headers=headers),
        client.delete(P, headers=headers),
        client.get(f"{P}/download/table", headers=headers),
    ]
    assert [each.status_code for each in refused] == [403] * 4
    assert studio.library.entries() == before
    assert client.get("/", headers=headers).status_code == 200
    assert client.post(f"{P}/name", json={"name": "x"}, headers={"Origin": OWN}).status_code == 200


def test_the_page_loads_nothing_from_elsewhere_and_builds_no_html_from_strings(client):
    page = client.get("/")
    policy = page.headers["Content-Security-Policy"]
    assert set(re.findall(r"[\w'*:/-]+(?=;|$)", policy)) == {"'none'", "'self'"}
    waiting, loaded = set(re.findall(r'"static/(.*?)"', page.text)), {}
    while waiting:
        name = waiting.pop()
        loaded[name] = client.get(f"/static/{name}").raise_for_status().text
        waiting |= set(re.findall(r'from "\./(.*?)"', loaded[name])) - loaded.keys()
    code = "".join([page.text, *loaded.values()]).replace("http://www.w3.org/2000/svg", "")
    assert len(loaded) > 15
    assert not re.search(r"https?:|url\(|(?:inner|outer|Adjacent)HTML|DOMParser", code)
    assert client.get("/static/routes.py").status_code == 404


def test_the_language_is_the_browsers_until_another_is_chosen(client):
    def language(path):
        return re.search('<html lang="(.*?)"', client.get(path, headers=japanese).text)[1]

    japanese = {"Accept-Language": "ja,en;q=0.5"}
    assert list(map(language, ["/", "/?ui_lang=zh", "/"])) == ["ja", "zh-Hans", "zh-Hans"]


@pytest.mark.parametrize("lang", ["zh", "ja"])
def test_every_fault_is_a_sentence_in_the_pages_language(client, lang, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1_000)
    monkeypatch.setattr(exports, "write_training_table", fail)
    monkeypatch.setattr(exports, "write_summary", lambda *_, **__: {}["a bug"])
    cases = [
        (404, "GET", "/api/projects/gone", {}),
        (404, "GET", f"{P}/nothing", {}),
        (422, "POST", "/api/projects", {"files": {"file": ("表", b"")}}),
        (422, "POST", "/api/projects", {"files": {"file": ("表", b"a" * 1_001)}}),
        (413, "POST", "/api/projects", {"files": {"file": ("表", b"a" * 20_000)}}),
        (413, "POST", f"{P}/name", {"json": {"name": "a" * 200_000}}),
        (422, "POST", f"{P}/name", {"content": b"{"}),
        (422, "POST", f"{P}/rows", {"json": {"start": "someday"}}),
        (422, "POST", f"{P}/columns", {"json": {"text": ["评论"], "date": "门店"}}),
        (422, "POST", f"{P}/import", {"json": {"column": "无"}}),
        (409, "POST", f"{P}/label", {"json": {"row": 0, "categories": [1]}}),
        (409, "POST", f"{P}/undo", {"json": {"action": None}}),
        (422, "GET", f"{P}/download/model", {}),
        (507, "GET", f"{P}/download/training", {}),
        (500, "GET", f"{P}/download/summary", {}),
    ]
    for status, method, path, options in cases:
        answer = client.request(method, path, params={"ui_lang": lang}, **options)
        detail = answer.json()["detail"].replace("评论 2025.xlsx", "")
        assert (answer.status_code, re.findall("[a-z_]{3,}", detail)) == (status, []), path


def test_odd_values_are_answered(client):
    odd = "\\ud83d\\u0000%'"
    for path, body in {
        "name": f'{{"name": "{odd}"}}',
        "categories": f'{{"names": ["{odd}"]}}',
        "topics/try": f'{{"words": "{odd}(["}}',
        "topics/delete": f'{{"name": "{odd}"}}',
        "rows": f'{{"search": "{odd}", "group": "{odd}", "topic": "{odd}", "phrase": " "}}',
        "rows?offset=0": f'{{"row": {2**70}}}',
        f"rows?offset={2**70}": f'{{"category": {2**70}, "by": "mistake"}}',
    }.items():  # fmt: skip
        headers = {"Content-Type": "application/json"}
        assert client.post(f"{P}/{path}", content=body, headers=headers).status_code == 200, path


def test_downloads_and_next_months_file(client, workspace):
    taught(workspace, 24)
    answer = client.get(f"{P}/download/table")
    assert unquote(answer.headers["Content-Disposition"]).endswith("''评论 2025-labelled.xlsx")
    assert answer.headers["Bushu-Notes"] == ""

    def apply(header, **options):
        content = f"{header}\n非常满意，很好。,太差了，非常失望。\n很干净，很满意。,很脏，很差。\n"
        return client.post(f"{P}/apply", files={"file": ("四月.csv", content)}, data=options)

    def labels(answer):
        return pd.read_csv(io.BytesIO(answer.content)).prediction.tolist()

    # The project's own heading settles which of two columns of sentences it is.
    assert labels(apply("内容,评论")) == ["差评", "差评"]
    question = apply("甲,乙").json()
    assert (question["option"], question["choices"]) == ("text_column", ["甲", "乙"])
    assert question["detail"].startswith("四月.csv: ")
    assert labels(apply("甲,乙", text_column="甲")) == ["好评", "好评"]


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
        assert CliRunner().invoke(app, [*arguments, "--no-browser"]).exit_code == 0
        assert CliRunner().invoke(app, arguments).exit_code == 0 and has_browsed.wait(30)
        refused = CliRunner().invoke(app, [*arguments, "--port", str(running.USUAL_PORT)])
    (project,) = (tmp_path / "new").iterdir()
    assert browsed == [f"http://127.0.0.1:{listened[1][1]}/#/{project.stem}"]
    assert listened[1][0] == "127.0.0.1" and "Cannot listen" in str(refused.exception)
    assert os.name == "nt" or project.stat().st_mode & 0o077 == 0


@pytest.mark.slow
def test_without_the_extra_it_names_it():
    run = command("studio", without=["fastapi"])
    assert (run.returncode, run.stderr.count("\n")) == (1, 1) and '".[studio]"' in run.stderr


@pytest.mark.slow
def test_a_worker_passes_on_errors_and_starts_again_after_dying():
    with closing(Worker()) as worker:
        with pytest.raises(bushu.BushuError, match="stopped"):
            worker.call(os._exit, 1)
        with pytest.raises(bushu.BushuError, match="no model file") as caught:
            worker.call(bushu.load, "nothing")
        assert str(caught.value.fields["path"]) == "nothing"
        assert worker.call(os.getppid) == os.getpid()


@pytest.mark.slow
def test_a_worker_trains_with_neither_a_framework_nor_pandas(workspace):
    with closing(Worker()) as worker:
        labels = taught(workspace, 12)
        assert worker.call(Learner(workspace.rows).predict, labels).labels == [1, 2]
        loaded = worker.call(eval, "list(__import__('sys').modules)")
    assert "sklearn" in loaded and not {"keras", "tensorflow", "pandas"} & set(loaded)


@contextmanager
def started(folder, port=0):
    """The real command, and its address."""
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
    with started(tmp_path) as (server, address), httpx.Client(base_url=address, timeout=60) as web:

        def label(row):
            answer = web.post(f"{P}/label", json={"row": row, "categories": [1 + row % 2]})
            if answer.status_code == 200:
                answered[row] = 1 + row % 2
            return answer

        web.post(f"{P}/categories", json={"names": ["甲", "乙"]})
        label(0)
        usual = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (1_000, usual[1]))
        for refused in (label(1), web.get(f"{P}/download/training")):
            assert refused.status_code == 507 and "disk is full" in refused.json()["detail"]
        assert web.get(P).json()["state"]["labelled"] == 1
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, usual)
        with pytest.raises(httpx.TransportError):
            for row in range(101, 240):
                if len(answered) == 20:
                    threading.Timer(0.005, server.send_signal, [signal.SIGKILL]).start()
                label(row)
        # The pipe closes only once the worker, which shares it, has ended too.
        assert "Traceback" not in server.stderr.read()
    with closing(sqlite3.connect(path)) as db:
        stored = dict(db.execute("SELECT row, category FROM labels"))
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert answered.items() <= stored.items() and stored.keys() - answered.keys() <= {row}
