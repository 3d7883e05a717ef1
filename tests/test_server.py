import asyncio
import csv
import gzip
import http.client
import io
import json
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import unquote

import httpx
import openpyxl
import pandas as pd
import pytest
import xlwt
from conftest import AWKWARD
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info

from bushu import BushuError
from bushu.classify.labelling import Labelling
from bushu.core.progress import Cancelled, Monitor
from bushu.serve import create_app, limits, running, schema
from bushu.serve.jobs import JobQueue

TABLE = "id,评论\n1,太差了，非常失望\n2,非常满意，很好\n"
FRAME = pd.read_csv(io.StringIO(TABLE))
SURVEY = """优点,缺点
房间很干净，服务也好,隔音太差了，非常失望
位置很方便，非常满意,态度不好，不会再来了
"""
JSON = {"Content-Type": "application/json"}


def workbook(table):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for line in table.splitlines():
        book.active.append(line.split(","))
    book.save(file)
    return file.getvalue()


@pytest.fixture(scope="module")
def client(small):
    with TestClient(create_app(small)) as client:
        yield client


def test_predictions_are_the_classifiers_in_the_described_shape(client, small):
    texts = ["", *AWKWARD]
    answers = client.post("/predict", content=json.dumps({"texts": texts}), headers=JSON).json()
    schema.PredictResponse.model_validate(answers, strict=True, extra="forbid")
    for answer, expected, row in zip(
        answers["predictions"], small.predict(texts), small.predict_proba(texts), strict=True
    ):
        assert answer == {
            "label": expected.label,
            "confidence": expected.confidence,
            "flags": list(expected.flags),
            "labels": list(expected.labels),
            "probabilities": {"negative": row[0], "positive": row[1]},
        }


def test_explanations_on_request_and_health(client, small):
    answer = client.post("/predict", json={"texts": ["𠮷太差了"], "explain": True}).json()
    found = schema.PredictResponse.model_validate(answer, extra="forbid").predictions[0].explanation
    assert [vars(span) for span in found.spans] == list(
        map(vars, small.explain(["𠮷太差了"])[0].spans)
    )
    assert found.unseen == {"𠮷": "土口"}
    assert client.get("/health").json()["labels"] == small.labels


VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(st.characters(exclude_categories=())),
    lambda inner: (
        st.lists(inner) | st.dictionaries(st.sampled_from(["texts", "explain", "\ud83d"]), inner)
    ),
    max_leaves=6,
)


@given(st.binary() | VALUES.map(json.dumps), st.sampled_from(["/predict", "/label"]))
def test_no_body_gets_an_undescribed_answer(client, body, route):
    described = client.get("/openapi.json").json()["paths"][route]["post"]["responses"]
    response = client.post(route, content=body, headers=JSON)
    assert str(response.status_code) in described
    assert response.status_code == 200 or schema.Problem(**response.json())


@given(st.binary(), st.sampled_from(["a.csv", "a.xlsx", "../a.jsonl.gz", "a", "é" * 300 + ".txt"]))
def test_no_upload_gets_a_server_error(client, content, name):
    assert client.post("/label", files={"file": (name, content)}).status_code in (200, 422)


@pytest.mark.parametrize("form", [{"encoding": "\0"}, {"text_column": "9" * 5000}])
def test_a_wrong_option_is_refused(client, form):
    assert client.post("/label", files={"file": ("a.csv", TABLE)}, data=form).status_code == 422


def test_json_under_another_content_type_gets_advice(client):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    response = client.post("/predict", content='{"texts": []}', headers=form)
    assert response.status_code == 422 and "application/json" in response.json()["detail"]


def test_a_refusal_names_no_path_on_the_server(client):
    response = client.post("/label", files={"file": ("a.xlsm", TABLE)})
    assert response.json()["detail"].startswith("Cannot write a-labelled.xlsm")


def test_only_the_last_suffix_names_the_format(client):
    response = client.post("/label", files={"file": ("a.xlsx.2024.csv", TABLE)})
    assert response.headers["Content-Disposition"].endswith('"a.xlsx.2024-labelled.csv"')


def test_limits(client, monkeypatch):
    assert client.post("/predict", json={"texts": ["好"] * schema.MAX_TEXTS}).status_code == 200
    assert (
        client.post("/predict", json={"texts": ["好"] * (schema.MAX_TEXTS + 1)}).status_code == 422
    )
    assert client.post("/predict", json={"texts": ["a" * schema.MAX_BODY_BYTES]}).status_code == 413
    undeclared = iter([b" " * schema.MAX_BODY_BYTES, b"{}"])
    assert client.post("/predict", content=undeclared, headers=JSON).status_code == 413
    monkeypatch.setattr(limits, "MAX_UPLOAD_BYTES", 1000)
    response = client.post("/label?ui_lang=zh", files={"file": ("a.csv", b"a" * 1001)})
    assert response.status_code == 413
    assert response.json()["detail"].startswith("请求超过 1,000 字节的上限。请拆分文件")


def test_an_upload_at_work_does_not_hold_up_other_requests(client, monkeypatch):
    started, answered, label_file = (
        threading.Event(),
        threading.Event(),
        Labelling.run,
    )

    def waiting(*arguments, **options):
        started.set()
        assert answered.wait(30)
        return label_file(*arguments, **options)

    monkeypatch.setattr(Labelling, "run", waiting)
    with ThreadPoolExecutor() as pool:
        upload = pool.submit(
            client.post, "/label", files={"file": ("a.csv", TABLE.encode("gb18030"))}
        )
        started.wait(30)
        assert client.post("/predict", json={"texts": ["好"]}).status_code == 200
        answered.set()
    assert unquote(upload.result().headers["Bushu-Notes"]).startswith("a.csv: read as GB18030")
    rows = csv.DictReader(io.StringIO(upload.result().content.decode("utf-8-sig")))
    assert [row["prediction"] for row in rows] == ["negative", "positive"]


def test_null_is_an_empty_text(client):
    answers = client.post("/predict", json={"texts": [None, ""], "explain": True}).json()
    null, empty = answers["predictions"]
    assert null == empty and (null["label"], null["flags"]) == (None, ["empty"])


def test_a_question_comes_with_its_choices_and_in_english_whatever_the_browser(client):
    files = {"file": ("问卷.xlsx", workbook(SURVEY))}
    response = client.post("/label", files=files, headers={"Accept-Language": "ja"})
    assert response.json() == {
        "detail": "问卷.xlsx: the text could be in any of '优点', '缺点', with cells such as "
        "'房间很干净，服务也好', '隔音太差了，非常失望'. Choose a column with `text_column`. "
        "This is about the sheet 'Sheet'.",
        "option": "text_column",
        "choices": ["优点", "缺点"],
        "samples": ["房间很干净，服务也好", "隔音太差了，非常失望"],
        "sheet": "Sheet",
    }
    detail = client.post("/label?ui_lang=zh", files=files).json()["detail"]
    assert detail.startswith("问卷.xlsx：“优点”、“缺点”") and "请用“文本列”指定" in detail


def test_a_users_words_are_not_taken_for_the_servers(client):
    table = "upload.csv,--sheet\n1,2\n"
    files, form = {"file": ("{a}\\1.csv", table)}, {"text_column": "{source}"}
    assert client.post("/label", files=files, data=form).json()["detail"] == (
        "1.csv: no column is named '{source}'. Give `text_column` one of 'upload.csv', '--sheet', "
        "or its number."
    )


def test_notes_in_the_language_asked_for(client):
    response = client.post("/label?ui_lang=ja", files={"file": ("a.csv", TABLE)})
    assert unquote(response.headers["Bushu-Notes"]).split("\n")[1] == (
        "a.csv：テキストは「评论」列にあります（例：「太差了，非常失望」）。"
    )


def old_workbook():
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("评论")
    for row, line in enumerate(TABLE.splitlines()):
        for column, cell in enumerate(line.split(",")):
            sheet.write(row, column, cell)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "form", "suffix"),
    [
        ("a.xls", old_workbook, {}, "xlsx"),
        ("a.xls", TABLE.encode, {}, "csv"),
        ("a.parquet", FRAME.to_parquet, {}, "parquet"),
        ("a.json", lambda: FRAME.to_json(orient="records"), {}, "csv"),
        ("a.csv.gz", lambda: gzip.compress(TABLE.encode()), {"output_format": "xlsx"}, "xlsx"),
    ],
)
def test_each_format_comes_back_labelled(client, name, content, form, suffix):
    if suffix == "parquet":
        pytest.importorskip("pyarrow")
    response = client.post("/label", files={"file": (name, content())}, data=form)
    assert response.headers["Content-Disposition"].endswith(f'"a-labelled.{suffix}"')
    excel = partial(pd.read_excel, engine="openpyxl")
    read = {"xlsx": excel, "csv": pd.read_csv, "parquet": pd.read_parquet}[suffix]
    assert list(read(io.BytesIO(response.content)).prediction) == ["negative", "positive"]


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n\0\0", b'<svg width="1"></svg>'])
def test_a_picture_is_called_one(client, content):
    problem = client.post("/label", files={"file": ("图.csv", content)}).json()
    assert list(problem) == ["detail"] and problem["detail"].startswith("图.csv is a picture")


def test_a_bug_is_logged_and_not_shown(client, monkeypatch, caplog):
    monkeypatch.setattr(Labelling, "run", lambda *_: {}["inner"])
    response = client.post("/label", files={"file": ("a.csv", TABLE)})
    assert response.status_code == 500
    assert response.json() == {"detail": "The server failed on this file. Its log says why."}
    assert "KeyError: 'inner'" in caplog.text


def test_an_upload_has_one_blas_thread(client, monkeypatch):
    counts, cells = set(), Labelling.cells

    def counting(*arguments):
        counts.update(x["num_threads"] for x in threadpool_info() if x["user_api"] == "blas")
        return cells(*arguments)

    monkeypatch.setattr(Labelling, "cells", counting)
    client.post("/label", files={"file": ("a.csv", TABLE)})
    assert counts == {1}


def test_only_the_origins_named_may_read_answers(client, small):
    def allowed(response):
        return response.headers.get("Access-Control-Allow-Origin")

    own, other = ({"Origin": f"https://{name}.example"} for name in ("app", "other"))
    opened = TestClient(create_app(small, allow_origin="https://App.example:443/"))
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "accept"}
    assert allowed(opened.options("/predict", headers=own | asking)) == own["Origin"]
    response = opened.post("/label", files={"file": ("a.csv", TABLE)}, headers=own)
    assert (
        response.headers["Access-Control-Expose-Headers"]
        == "Content-Disposition, Bushu-Notes, Bushu-Warning"
    )
    assert allowed(opened.get("/health", headers=other)) is None
    assert allowed(client.get("/health", headers=own)) is None


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "http://testserver"}, 200),
        ({"Origin": "https://proxy.example", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://testserver:3000", "Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_a_post_from_another_sites_page_is_refused(client, headers, status):
    upload = client.post("/label", files={"file": ("a.csv", TABLE)}, headers=headers)
    texts = client.post("/predict", json={"texts": []}, headers=headers)
    assert (upload.status_code, texts.status_code) == (status, status)


def test_on_loopback_only_loopback_names_are_served(small, monkeypatch):
    apps = []
    monkeypatch.setattr(running, "serve_until_interrupted", lambda app, _: apps.append(app))
    running.run(small, port=0)
    running.run(small, port=0, allow_host="other.example")
    hosts = ["localhost:8000", "127.0.0.1", "[::1]:8000", "other.example"]
    assert [
        [TestClient(app).get("/health", headers={"Host": host}).status_code for host in hosts]
        for app in apps
    ] == [[200, 200, 200, 400], [400, 400, 400, 200]]


def test_a_least_confidence_holds_for_texts_and_files(small):
    client = TestClient(create_app(small, min_confidence=1, fallback="人工"))
    (answer,) = client.post("/predict", json={"texts": ["还行"]}).json()["predictions"]
    assert (answer["label"], answer["labels"], answer["flags"]) == ("人工", ["人工"], ["unsure"])
    assert "还行,人工," in client.post("/label", files={"file": ("a.txt", "还行")}).text
    assert client.get("/health").json()["fallback"] == "人工"


def test_repeated_text_columns_of_a_form_are_joined(client):
    form = {"text_column": ["优点", "缺点"]}
    response = client.post("/label", files={"file": ("a.csv", SURVEY)}, data=form)
    assert "the text is in '优点', '缺点'" in unquote(response.headers["Bushu-Notes"])
    assert "Bushu-Warning" not in response.headers


def test_only_the_hosts_named_are_served(client, small):
    narrow = TestClient(create_app(small, allow_host=["Bushu.example:80", "*.shop.example", "::1"]))
    served = ["bushu.example", "BUSHU.example:8000", "a.shop.example", "[::1]:80"]
    refused = ["other.example", "bushu.example.other.example", "myshop.example", "*", ""]
    statuses = [narrow.get("/health", headers={"Host": h}).status_code for h in served + refused]
    assert statuses == [200] * 4 + [400] * 5
    assert client.get("/health", headers={"Host": "other.example"}).status_code == 200


@pytest.mark.parametrize(
    "option", [{"allow_origin": ["app.example"]}, {"allow_host": ["https://app.example"]}]
)
def test_a_name_that_could_never_match_is_refused(small, option):
    with pytest.raises(BushuError, match="Write it like"):
        create_app(small, **option)


def test_a_job_is_cancelled_when_its_client_leaves_whether_it_waits_or_runs():
    async def scenario():
        queue, loop = JobQueue(), asyncio.get_running_loop()
        started, ran = asyncio.Event(), []
        clients = {name: asyncio.Queue() for name in ("running", "waiting", "last")}

        def job(name, cancel):
            ran.append(name)
            if name == "running":
                loop.call_soon_threadsafe(started.set)
                cancel.wait(30)
                Monitor(cancel=cancel).check()

        tasks = {
            name: asyncio.create_task(queue.run(partial(job, name), client.get))
            for name, client in clients.items()
        }
        await started.wait()
        for name in ("waiting", "running"):
            clients[name].put_nowait({"type": "http.disconnect"})
            with pytest.raises(Cancelled):
                await tasks[name]
        await tasks["last"]
        return ran

    assert asyncio.run(scenario()) == ["running", "last"]


# The real command, in which a file with the text "endless" takes until it is cancelled.
ENDLESS = """
import sys, time
from bushu.cli import main
from bushu.classify.labelling import Labelling
cells = Labelling._cancellable_cells
def endless(self, texts, monitor):
    print("working", file=sys.stderr, flush=True)
    while texts == ["endless"]:
        monitor.check()
        time.sleep(0.01)
    return cells(self, texts, monitor)
Labelling._cancellable_cells = endless
main()
"""


@pytest.mark.slow
def test_an_upload_ends_when_it_is_abandoned_and_at_ctrl_c(npz_file, tmp_path):
    def upload(text):
        request = httpx.Request("POST", f"http://{address}", files={"file": ("a.txt", text)})
        connection = http.client.HTTPConnection(address, timeout=30)
        connection.request("POST", "/label", request.read(), request.headers)
        return connection

    flags = ["--port", "0", "--allow-host", "127.0.0.1", "--allow-origin", "https://app.example"]
    with subprocess.Popen(
        [sys.executable, "-c", ENDLESS, "serve", npz_file, *flags],
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"TMPDIR": str(tmp_path)},
    ) as server:
        try:
            address = server.stderr.readline().strip().removeprefix("Serving on http://")
            abandoned = upload("endless")
            assert server.stderr.readline() == "working\n"
            abandoned.close()
            assert upload("很好").getresponse().status == 200
            interrupted = upload("endless")
            assert [server.stderr.readline() for _ in range(2)] == ["working\n"] * 2
            server.send_signal(signal.SIGINT)
            assert interrupted.getresponse().status == 503
            assert "Traceback" not in server.communicate(timeout=30)[1]
        finally:
            server.kill()
    assert list(tmp_path.iterdir()) == []


def test_explaining_is_cancelled_within_a_batch(small, tmp_path, monkeypatch):
    cancel, sizes, cells = threading.Event(), [], Labelling.cells

    def cancelling(job, texts):
        cancel.set()
        sizes.append(len(texts))
        return cells(job, texts)

    (tmp_path / "a.txt").write_text("房间很干净\n" * 600, "utf-8")
    monkeypatch.setattr(Labelling, "cells", cancelling)
    with pytest.raises(Cancelled):
        small.label_file(tmp_path / "a.txt", tmp_path / "a.csv", explain=True, cancel=cancel)
    assert sizes == [250]
