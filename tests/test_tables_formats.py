"""JSON documents, web pages, Parquet and Polars; and files that hold no table."""

import datetime
import decimal
import gzip
import io
import json
import random
import zipfile

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import python

from bushu.core.errors import BushuError
from bushu.tables import ReadOptions, as_texts, extend_frame, extend_table, limits
from bushu.tables.examples import read_examples, read_texts

TEXTS = ["房间很干净，服务也好", "隔音太差，一夜没睡"]
RECORDS = [{"id": 1, "content": TEXTS[0]}, {"content": TEXTS[1], "tags": ["a"]}]


@pytest.fixture
def saved(tmp_path):
    def save(content, name):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


def length(texts):
    return [(len(text),) for text in texts]


def extend(source, name):
    extend_table(source, source.with_name(name), ["n"], length)
    return source.with_name(name)


@pytest.mark.parametrize("name", ["a.json", "a"])
@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "document",
    [RECORDS, TEXTS, {"texts": TEXTS}, {"message": "ok", "data": {"total": 2, "list": RECORDS}}],
)
def test_a_json_list_is_read(saved, document, indent, name):
    assert read_texts(saved(json.dumps(document, indent=indent), name)) == TEXTS


def test_a_json_list_keeps_each_records_keys(saved):
    output = extend(saved(json.dumps(RECORDS), "a.json"), "out.jsonl")
    back = list(map(json.loads, output.read_bytes().splitlines()))
    assert back == [RECORDS[0] | {"n": 10}, RECORDS[1] | {"n": 9}]


@pytest.mark.parametrize("extra", [{}, {"tags": ["a", "b"]}, {"pictures": [{"text": "图"}]}])
@pytest.mark.parametrize("indent", [None, 2])
def test_one_record_is_not_taken_for_a_wrapper(saved, extra, indent):
    assert read_texts(saved(json.dumps(RECORDS[0] | extra, indent=indent), "a.json")) == TEXTS[:1]


def test_of_several_lists_the_user_chooses(saved):
    path = saved(json.dumps({"hot": RECORDS[:1], "all": RECORDS}), "a.json")
    with pytest.raises(BushuError, match="any of the lists 'hot', 'all'.*`sheet`"):
        read_texts(path)
    assert read_texts(path, ReadOptions(sheet="all")) == TEXTS


def test_a_json_list_on_one_line_has_its_own_limit(saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROW_CHARACTERS", 1_000)
    path = saved(json.dumps(TEXTS * 100), "a.json")
    assert read_texts(path) == TEXTS * 100
    monkeypatch.setattr(limits, "MAX_JSON_CHARACTERS", 5_000)
    with pytest.raises(BushuError, match="limit of 5,000 characters.*JSON Lines"):
        read_texts(path)


TABLE = f"<table><tr><th>id<th>评论<tr><td>007<td>{TEXTS[0]}<tr><td>8<td>{TEXTS[1]}</table>"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("start", ["", "<style>td{}</style>", "\n<!-- export -->\n<DIV>"])
@pytest.mark.parametrize("name", ["a.xls", "a.csv"])
def test_a_web_pages_table_is_read(saved, start, encoding, name):
    assert read_texts(saved((start + TABLE).encode(encoding), name)) == TEXTS


def test_a_web_pages_cells_keep_their_columns(saved):
    page = """<table><tr><td colspan=3>三月</td></tr>
        <tr><td>id</td><td>店</td><td>评论</td></tr>
        <tr><td>007</td><td rowspan="2">东</td><td> <b>好</b>吃&amp;快<br>
            再来&nbsp;</td></tr>
        <tr><td>8</td><td>咸<script>x()</script></td></tr></table>"""
    back = extend(saved(page, "a.xls"), "out.csv").read_text("utf-8-sig")
    assert back == '三月\nid,店,评论,n\n007,东,"好吃&快\n再来",7\n8,,咸,1\n'


@pytest.mark.parametrize("first", ["<br>好吃", "[赞]好吃", '["好"]吃', "BM的衣服不错", "GIF很好笑"])
def test_a_text_may_start_like_another_format(saved, first):
    assert read_texts(saved(f"{first}\n太咸了\n", "a.txt")) == [first, "太咸了"]


def zipped(name):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(name), "x")
    return file.getvalue()


REFUSALS = {
    "a.png": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is a picture"),
    "a.jpg": (b"\xff\xd8\xff\xe0\0\x10JFIF", "is a picture"),
    "a.gif": (b"GIF89a\x01\0\x01\0", "is a picture"),
    "a.webp": (b"RIFF\n\0\0\0WEBPVP8 ", "is a picture"),
    "a.svg": ('<svg xmlns="http://www.w3.org/2000/svg"><text>好</text></svg>', "is a picture"),
    "drawing": ('<?xml version="1.0"?>\n<!-- a -->\n<svg/>', "is a picture"),
    "a.pdf": (b"%PDF-1.7\n", "is a PDF"),
    "a.bin": (random.Random(0).randbytes(3_000), "is a binary file"),
    "a.docx": (zipped("word/document.xml"), "is a word processor's document"),
    "a.ods": (zipped("content.xml"), "is an OpenDocument file"),
    "a.zip": (zipped("a.csv"), "is an archive"),
    "a.xml": ('<?xml version="1.0"?><Workbook><Table/></Workbook>', "is an XML document"),
    "a.html": ("<p>好吃</p>", "is a web page"),
    "two.xls": (TABLE * 2, "is a web page"),
    "cut.xls": (TABLE[:-8], "is a web page"),
    "cut.json": ('[\n{"text": "好"},\n{"te', "line 3: this is not valid JSON"),
    "numbers.json": ("[1, 2]", "no list of records"),
    "columns.json": ('{"text": {"0": "好", "1": "差"}}', "no list of records"),
    "nested.json": ('[{"id": 1, "content": {"message": "很好，再来"}}]', "looks like the text"),
    "a.parquet": (b"PAR1\x15\0 cut off", "cannot be read as Parquet"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_a_refusal_says_what_the_file_is(saved, name):
    content, message = REFUSALS[name]
    with pytest.raises(BushuError, match=message) as caught:
        read_texts(saved(content, name))
    assert caught.value.fields["source"] == name and "encoding" not in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_needs_no_bom(saved, encoding):
    assert read_texts(saved("text\ngood\n很差\n".encode(encoding), "a.csv")) == ["good", "很差"]


@pytest.mark.parametrize("count", [0, 2, 24_500])
def test_parquet_comes_back_with_its_types(tmp_path, count):
    table = pa.table(
        {
            "text": ["好" * (n % 7) or None for n in range(count)],
            "id": pa.array(range(count), pa.int32()),
            "price": [decimal.Decimal("1.10")] * count,
            "at": pa.array([1] * count, pa.timestamp("ns", "UTC")),
        }
    )
    pq.write_table(table, tmp_path / "a.parquet", row_group_size=7_777)
    back = pq.read_table(extend(tmp_path / "a.parquet", "out.parquet"))
    assert back.drop_columns("n").equals(table)
    assert back["n"].to_pylist() == [n % 7 for n in range(count)]


def test_packed_parquet_is_read_and_nan_is_null_in_json(saved):
    file = io.BytesIO()
    pq.write_table(
        pa.table({"text": ["好吃"], "x": [float("nan")], "day": [datetime.date(2024, 3, 1)]}), file
    )
    output = extend(saved(gzip.compress(file.getvalue()), "a.parquet.gz"), "out.jsonl")
    assert json.loads(output.read_bytes()) == {
        "text": "好吃",
        "x": None,
        "day": "2024-03-01",
        "n": 2,
    }


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("", {"id": [], "text": [], "n": []}),
        ("007,好吃\n\n8\n", {"id": ["007", "8"], "text": ["好吃", None], "n": [2, 0]}),
    ],
)
def test_other_formats_become_parquet_as_text(saved, rows, expected):
    output = extend(saved("id,text\n" + rows, "a.csv"), "out.parquet")
    assert pq.read_table(output).to_pydict() == expected


@pytest.mark.slow
def test_parquet_names_its_extra(saved):
    code = "from bushu.tables import extend_table as f; f(*sys.argv[1:], [], list)"
    for source, output in [(b"PAR1\x15", "out.csv"), ("text\n", "out.parquet")]:
        path = saved(source, "a")
        run = python(code, path, path.with_name(output), without=["pyarrow"])
        assert 'pip install ".[parquet]"' in run.stderr


def test_polars_frames_are_taken_and_given_back():
    frame = pl.DataFrame({"n": [7, 8], "评论": ["好吃", None]})
    assert as_texts(frame) == as_texts(frame["评论"]) == ["好吃", ""]
    extended = extend_frame(frame, ["n", "label"], lambda texts: [(0.5, None), (None, None)])
    assert extended.rows() == [(7, "好吃", 0.5, None), (8, None, None, None)]
    assert extended.dtypes[2:] == [pl.Float64, pl.String]
    assert (extended.columns[2], frame.width) == ("n_2", 2)


def test_polars_frames_give_examples():
    frame = pl.DataFrame({"text": TEXTS * 2, "label": [1, 0] * 2})
    for data in [(frame,), (frame["text"], frame["label"]), (frame, frame.select("label"))]:
        examples = read_examples(*data)
        assert (examples.texts, examples.labels) == (TEXTS * 2, ["1", "0"] * 2)
