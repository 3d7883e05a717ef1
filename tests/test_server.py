import csv
import io
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

import openpyxl
import pytest
from conftest import AWKWARD
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

from bushu.labelling import Labelling
from bushu.serve import create_app, limits, schema

TABLE = "id,评论\n1,太差了，非常失望\n2,非常满意，很好\n"
JSON = {"Content-Type": "application/json"}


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
    assert client.post("/label", files={"file": ("a.csv", b"a" * 1001)}).status_code == 413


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


@pytest.mark.slow
def test_the_page_in_a_browser(npz_file, browser, tmp_path):
    from playwright.sync_api import expect

    book = openpyxl.Workbook()
    for line in TABLE.splitlines():
        book.active.append(line.split(","))
    book.save(tmp_path / "评论.xlsx")
    arguments = [sys.executable, "-m", "bushu", "serve", npz_file, "--port", "0"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = server.stderr.readline().split()[-1]
            assert address.startswith("http://127.0.0.1:")
            page, text = browser.new_page(), "😋<b>房间太脏了，非常失望</b>"
            page.goto(address)
            page.fill("#text", text)
            expect(page.locator("#label")).to_have_text("negative", timeout=30_000)
            assert page.inner_text("#evidence") == text and page.locator("#evidence .for").count()
            with page.expect_download() as download:
                page.set_input_files("#file", tmp_path / "评论.xlsx")
            assert download.value.suggested_filename == "评论-labelled.xlsx"
            download.value.save_as(tmp_path / "out.xlsx")
            page.fill("#sheet", "十二月")
            page.set_input_files("#file", tmp_path / "评论.xlsx")
            expect(page.locator("#status.error")).to_contain_text("十二月", timeout=30_000)
            assert "--" not in page.inner_text("#status")
        finally:
            server.terminate()
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["C3"].value == "positive"
