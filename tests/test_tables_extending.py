"""A table comes back with its rows and cells as they went in, plus the new columns."""

import csv
import gzip
import io
import json
import lzma
import sys

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

from bushu.core.errors import BushuError
from bushu.tables import ReadOptions, extend_frame, extend_table, formulas, write_rows
from bushu.tables.examples import read_texts
from bushu.tables.table import Row, batches

SEEDED = settings(derandomize=True, deadline=None, max_examples=40, database=None)
AWKWARD = ["", " ", "NA", "null", "007", "123456789012345678", "2024-03-01", "=1+1", "_x0041_"]
AWKWARD += ["'=1", "''@a", "'-5", "'a"]
CELLS = st.sampled_from(AWKWARD) | st.text(
    st.sampled_from(',;"\t\r\n\0 <&好𠮷') | st.characters(codec="utf-8"), max_size=8
)
GRIDS = st.integers(1, 4).flatmap(
    lambda width: st.lists(st.lists(CELLS, min_size=width, max_size=width), min_size=1, max_size=6)
)


def length(texts):
    return [(len(text),) for text in texts]


def read_csv(path, separator=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("表 格")


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "in.csv"
    path.write_text("id,text\n007,=好吃\n", encoding="utf-8")
    return path


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".xlsx"])
@SEEDED
@given(rows=GRIDS, separator=st.sampled_from(",;\t"))
def test_any_csv_comes_back_cell_for_cell(folder, suffix, rows, separator):
    header = ["text", "b", "c", "d"][: len(rows[0])]
    source, output = folder / "in.csv", folder / f"out{suffix}"
    with source.open("w", encoding="utf-8", newline="") as file:
        escaped = [list(map(formulas.escaped, row)) for row in rows]
        csv.writer(file, delimiter=separator).writerows([header, *escaped])

    done = extend_table(source, output, ["n"], length, ReadOptions(encoding="utf-8"))

    if suffix == ".jsonl":
        records = [json.loads(line) for line in output.read_bytes().splitlines()]
        back = [list(records[0]), *([str(v) for v in record.values()] for record in records)]
    elif suffix == ".xlsx":
        values = openpyxl.load_workbook(output).active.values
        back = [["" if v is None else unescape(str(v)) for v in row] for row in values]
    else:
        back = read_csv(output, "\t" if suffix == ".tsv" else ",")
        assert [row[:-1] for row in back[1:]] == escaped
        back = [list(map(formulas.unescaped, row)) for row in back]
    assert back == [[*header, "n"], *([*row, str(len(row[0]))] for row in rows)]
    assert done == len(rows)


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | CELLS, st.lists, max_leaves=3
)


@SEEDED
@given(st.lists(st.tuples(CELLS, st.dictionaries(st.sampled_from("abc"), JSON_VALUES)), min_size=1))
def test_any_json_lines_come_back_record_for_record(folder, pairs):
    records = [{**others, "text": text} for text, others in pairs]
    source, output = folder / "in.jsonl", folder / "out.jsonl"
    source.write_text("".join(json.dumps(record) + "\n" for record in records))
    extend_table(source, output, ["n"], length)
    back = [json.loads(line) for line in output.read_bytes().splitlines()]
    assert back == [{**record, "n": len(record["text"])} for record in records]


def test_json_keeps_its_spelling_and_late_keys(tmp_path):
    source = tmp_path / "in.jsonl"
    source.write_text('{"text": "a"}\n' * 1_000 + '{"text":"b\\ud83d","price":1.50}\n')
    extend_table(source, tmp_path / "out.jsonl", ["echo"], lambda texts: [(t,) for t in texts])
    last = (tmp_path / "out.jsonl").read_text().splitlines()[-1]
    assert last == '{"text":"b\\ud83d","price":1.50, "echo": "b\\ud83d"}'
    with pytest.raises(BushuError, match="line 1001: the key 'price' .* Write a .jsonl"):
        extend_table(source, tmp_path / "out.csv", ["n"], length)


def test_titles_gaps_and_short_rows_keep_their_places(source, tmp_path):
    source.write_text("三月\n\ntext,note\n好吃\n\n,x\n", encoding="utf-8")
    assert extend_table(source, tmp_path / "out.csv", ["n"], length) == 2
    expected = [["三月"], [], ["text", "note", "n"], ["好吃", "", "2"], [], ["", "x", "0"]]
    assert read_csv(tmp_path / "out.csv") == expected


def test_a_blank_line_in_a_single_column_is_an_empty_text(source, tmp_path):
    source.write_text("text\n好吃\n\n差\n", encoding="utf-8")
    extend_table(source, tmp_path / "out.csv", ["n"], length)
    assert read_csv(tmp_path / "out.csv")[1:] == [["好吃", "2"], ["", "0"], ["差", "1"]]


def test_a_clashing_column_is_kept_and_the_new_one_renamed(source, tmp_path):
    notes = []
    extend_table(source, tmp_path / "out.csv", ["id"], length, notify=notes.append)
    assert read_csv(tmp_path / "out.csv") == [["id", "text", "id_2"], ["007", "'=好吃", "3"]]
    assert "the new one is 'id_2'" in str(notes[-2])


FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "＝1", "'=1", "-５"]
HARMLESS = ["-5", "+3", "-.5", "-1,200.50", "-1e-05", "-5%", "'-5", "'tis", "1-2", "a=b"]


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.tsv", "\t")])
def test_formulas_are_escaped_and_counted_and_read_back_as_they_were(tmp_path, name, separator):
    notes, path = [], tmp_path / name
    rows = [[text, text, -0.5] for text in FORMULAS + HARMLESS]
    write_rows(path, ["text", "=own", "n"], rows, 2, notes.append)
    written = [f"'{text}" for text in FORMULAS] + HARMLESS
    expected = [["text", "'=own", "n"], *([text, text, "-0.5"] for text in written)]
    assert read_csv(path, separator) == expected
    assert "before 19 cells" in str(notes[0])
    assert read_texts(path, ReadOptions(text_column="=own")) == FORMULAS + HARMLESS


def test_no_text_is_a_formula_in_xlsx(tmp_path):
    row = ["=own", "=new", "@new", "-1", -0.5, None]
    write_rows(tmp_path / "out.xlsx", list("abcdef"), [row], added_columns=5)
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [cell.value for cell in cells] == row
    assert [cell.data_type for cell in cells[:5]] == list("ssssn")


@pytest.mark.parametrize(("is_terminal", "shown"), [(False, "\x1b"), (True, "\\u001b")])
def test_stdout_is_left_as_it_came_but_cannot_steer_a_terminal(
    capsys, monkeypatch, is_terminal, shown
):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    write_rows(None, ["a", "b"], [["=1\x1b[2J", "=2"]], added_columns=1)
    assert capsys.readouterr().out == f"a,b\n=1{shown}[2J,=2\n"


@pytest.mark.parametrize(
    ("text", "kept"),
    [("good " * 8_000, 32_767), ("好吃😋" * 9_000, 24_575), ("😋" * 16_384, 16_383)],
    ids=["letters", "mixed", "emoji"],
)
def test_a_cell_too_long_for_excel_is_cut_and_reported(source, tmp_path, text, kept):
    notes = []
    source.write_text(f"text\n{text}", "utf-8")
    extend_table(source, tmp_path / "out.xlsx", ["n"], length, notify=notes.append)
    _, cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert cells == (text[:kept], len(text))
    assert "Cut 1 cell" in str(notes[-1])


@pytest.mark.parametrize("separator", ",\t")
def test_cells_of_several_lines_stay_whole_throughout_a_long_file(tmp_path, separator):
    rows = [[str(n), "第一行\n第二行，" * (n % 9) + '"完"'] for n in range(3_000)]
    with (tmp_path / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["id", "text"], *rows])
    extend_table(tmp_path / "in.csv", tmp_path / "out.csv", ["n"], length)
    assert [row[:2] for row in read_csv(tmp_path / "out.csv")[1:]] == rows


@pytest.mark.parametrize(
    ("name", "unpack"),
    [("a.csv", bytes), ("a.csv.gz", gzip.decompress), ("a.csv.xz", lzma.decompress)],
)
def test_a_written_csv_has_a_bom(source, tmp_path, name, unpack):
    extend_table(source, tmp_path / name, ["n"], length)
    assert unpack((tmp_path / name).read_bytes()).decode() == "\ufeffid,text,n\r\n007,'=好吃,3\r\n"


def test_a_pipe_gets_utf8_with_no_bom_whatever_the_locale(source, monkeypatch):
    pipe = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(pipe, "ascii"))
    extend_table(source, None, ["n"], length)
    assert pipe.getvalue().decode() == "id,text,n\n007,=好吃,3\n"


@pytest.mark.parametrize("name", ["in.csv", "absent/out.csv", "out.xls", "out.xlsx.gz", "out.xlsm"])
def test_a_bad_output_is_refused_before_any_work(source, tmp_path, name):
    with pytest.raises(BushuError, match="Cannot write"):
        extend_table(source, tmp_path / name, ["n"], lambda texts: pytest.fail("work began"))


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.jsonl.gz"])
def test_a_late_fault_leaves_the_old_output(source, tmp_path, name):
    source.write_text("id,text\n" + "1,good\n" * 7_500 + "2,good,cheap\n")
    (tmp_path / name).write_text("old")
    with pytest.raises(BushuError, match="row 7502"):
        extend_table(source, tmp_path / name, ["n"], length)
    assert (tmp_path / name).read_text() == "old"
    assert {path.name for path in tmp_path.iterdir()} == {"in.csv", name}


def test_rows_are_annotated_while_the_file_is_still_being_read(source, tmp_path):
    source.write_text("text\n" + ("good " * 5 + "\n") * 15_000)
    shares, sizes = [], []

    def annotate(texts):
        sizes.append(len(texts))
        return length(texts)

    extend_table(source, tmp_path / "out.csv", ["n"], annotate, progress=shares.append)
    assert sizes == [6_000, 6_000, 3_000]
    assert shares == pytest.approx([0.4, 0.8, 1, 1], abs=0.05)


def test_a_frame_is_copied_with_its_index_and_types():
    frame = pd.DataFrame({"n": [7, 8], "评论": ["好吃", None]}, index=["x", "x"])
    extended = extend_frame(frame, ["n"], length)
    pd.testing.assert_frame_equal(extended, frame.assign(n_2=[2, 0]))
    assert list(frame) == ["n", "评论"]


def test_batches_of_long_rows_stay_near_their_size():
    rows = [Row(number, ["好" * 30_000]) for number in range(50)]
    found = list(batches(rows, 1_000, 100_000))
    assert [row for batch in found for row in batch] == rows
    assert max(map(len, found)) == 4
