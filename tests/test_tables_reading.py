"""Every way of saving the same table gives the same texts and labels, or a clear refusal."""

import gzip
import io
import json
import lzma
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from bushu.core.errors import BushuError
from bushu.tables import ReadOptions, as_text, as_texts, limits
from bushu.tables.examples import read_examples, read_texts

TEXTS = ["房间很干净，服务也好", "隔音太差，一夜没睡", "早餐的种类很丰富", "前台的态度非常冷淡"]
LABELS = ["good", "bad", "good", "bad"]


def lines(pattern):
    pairs = enumerate(zip(TEXTS, LABELS, strict=True), 1)
    return "".join(pattern.format(n=n, text=text, label=label) for n, (text, label) in pairs)


CSV = "text,label\n" + lines("{text},{label}\n")
SAME_TABLE = {
    "plain.csv": CSV,
    "crlf.CSV": CSV.replace("\n", "\r\n"),
    "cr.csv": CSV.replace("\n", "\r"),
    "semicolons.csv": CSV.replace(",", ";"),
    "declared.csv": "sep=|\n" + CSV.replace(",", "|"),
    "tabs.tsv": CSV.replace(",", "\t"),
    "tabs.txt": CSV.replace(",", "\t"),
    "no_suffix": CSV,
    "gaps.csv": "\n" + CSV.replace("\n", "\n\n,\n"),
    "title.csv": "三月评论\n导出人,小王\n\n" + CSV,
    "title_like_a_header.csv": "评论\n单据,顾客怎么说,结论\n" + lines("A{n},{text},{label}\n"),
    "spaced.csv": " Label , Text \n" + lines("{label},{text}\n"),
    "japanese.csv": "ラベル,レビュー\n" + lines("{label},{text}\n"),
    "pandas_index.csv": ",评论,标签\n" + lines("{n},{text},{label}\n"),
    "back_office.csv": "订单号,商品名称,评论时间,买家的评价与建议,商家回复,情感\n"
    + lines(
        "2024000{n},海景大床房含双早{n}晚特惠,2024年3月{n}日,{text},感谢您第{n}次光临,{label}\n"
    ),
    "unknown_names.csv": "when,顾客怎么说,结论\n" + lines("1{n} March 2024,{text},{label}\n"),
    "unknown_names": "顾客怎么说,结论\n" + lines("{text},{label}\n"),
    "count_of_reviews.csv": "reviews,原话,label\n" + lines("{n},{text},{label}\n"),
    "records.jsonl": lines('{{"id": {n}, "text": "{text}", "label": "{label}"}}\n'),
    "fasttext.txt": lines("__label__{label} {text}\n"),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize("name", SAME_TABLE)
def test_layouts_give_the_same_examples(saved, name):
    examples = read_examples(saved(SAME_TABLE[name], name))
    assert (examples.texts, examples.labels) == (TEXTS, LABELS)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress])
def test_stdin_may_be_packed(monkeypatch, pack):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(pack(CSV.encode()))))
    assert read_examples("-").texts == TEXTS


TRADITIONAL = ["這家餐廳的服務很差，不會再來", "房間很乾淨，早餐也很豐富", "交通方便，價格合理"]
JAPANESE = ["部屋がとてもきれいでした。", "朝食は冷めていて残念です。", "駅から近くて便利でした。"]


@pytest.mark.parametrize(
    ("encoding", "texts", "shown"),
    [
        ("utf-8-sig", TEXTS, "UTF-8"),
        ("utf-16", TEXTS, "UTF-16"),
        ("utf-16-le", TEXTS, "UTF-16"),
        ("gb18030", [*TEXTS, "𠮷野家很好吃"], "GB18030"),
        ("big5", TRADITIONAL, "Big5"),
        ("cp932", [*JAPANESE, "①髙橋さんの接客が最高"], "cp932"),
        ("euc-jp", JAPANESE, "EUC-JP"),
        ("euc_jis_2004", [*JAPANESE, "①受付の対応が丁寧で安心しました。", "料金が高い"], "EUC-JP"),
        ("big5hkscs", [*TRADITIONAL, "呢間餐廳嘅點心好好食"], "Big5"),
    ],
)
def test_encoding_is_found_and_shown(saved, encoding, texts, shown):
    notes = []
    texts = texts * 9_000  # longer than the part that decides the encoding
    path = saved("\n".join(["text", *texts]).encode(encoding))
    assert read_texts(path, notify=notes.append) == texts
    assert shown in str(notes[0])


@pytest.mark.parametrize("rows", [3, 60, 30_000])
def test_a_column_of_marks_does_not_make_shift_jis_chinese_on_a_pipe(monkeypatch, rows):
    texts = (JAPANESE * rows)[:rows]
    table = "再訪,感想\n" + "".join(f"{'○×'[n % 2]},{text}\n" for n, text in enumerate(texts))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(table.encode("cp932"))))
    assert read_texts("-") == texts


def test_encoding_can_be_named(saved):
    path = saved("text\ncafé".encode("cp1252"))
    assert read_texts(path, ReadOptions(encoding="cp1252")) == ["café"]
    with pytest.raises(BushuError, match="no encoding called 'klingon'"):
        read_texts(path, ReadOptions(encoding="klingon"))


def test_a_late_undecodable_byte_names_its_line(saved):
    path = saved(("text\n" + "房间很干净\n" * 30_000).encode() + b"\xff\n")
    with pytest.raises(BushuError, match="line 30002: its bytes are not UTF-8"):
        read_texts(path)


def test_rows_are_numbered_as_in_a_spreadsheet(saved):
    examples = read_examples(saved('标题行\n\ntext,label\n"一\n二",a\n\n三,a\n四,b\n五,b\n'))
    assert examples.texts[0] == "一\n二"
    assert examples.rows == [4, 6, 7, 8]


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.txt", '好,很好\n"差"劲,不行\n内容,一般', ["好,很好", '"差"劲,不行', "内容,一般"]),
        ("a.txt", "评论\n好吃\n", ["好吃"]),
        ("a.csv", 'text\n好,很好\n"一\n二"\n"差"劲\n', ["好,很好", "一\n二", '"差"劲']),
        ("a.csv", "很好吃，下次还来\n太咸了\n", ["很好吃，下次还来", "太咸了"]),
        ("a.tsv", 'id\ttext\n1\t"好"吃\n2\t"开头\n3\t完\n', ['"好"吃', '"开头', "完"]),
        ("a.csv", 'id, text\n1, "good, cheap"\n', ["good, cheap"]),
        ("a.csv", "id,text\n1,NA\n2,null\n3,良い\0けど\n", ["NA", "null", "良い\0けど"]),
    ],
)
def test_awkward_texts_stay_whole(saved, name, content, texts):
    assert read_texts(saved(content, name)) == texts


def test_a_cell_of_three_million_characters_is_read(saved):
    assert read_texts(saved(f"id,text\n1,{'猫 ' * 1_500_000}\n")) == ["猫 " * 1_500_000]


def test_no_header_joins_the_fields_after_a_class_index(saved):
    path = saved('"1","Rain due","A wet week"\n"2","Cup won","A late goal"\n' * 2)
    with pytest.raises(BushuError, match="row 1: .* use `no_header`"):
        read_examples(path)
    examples = read_examples(path, options=ReadOptions(no_header=True))
    assert examples.texts[:2] == ["Rain due A wet week", "Cup won A late goal"]
    assert examples.labels == ["1", "2", "1", "2"]


@pytest.mark.parametrize("pattern", ["{n},{text},{label}\n", "{text}\t{label}\n"])
def test_no_header_never_joins_the_label_to_the_text(saved, pattern):
    examples = read_examples(saved(lines(pattern)), options=ReadOptions(no_header=True))
    assert (examples.texts, examples.labels) == (TEXTS, LABELS)


@pytest.mark.parametrize("choice", ["comment", "COMMENT", "2"])
def test_two_possible_text_columns_need_a_choice(saved, choice):
    path = saved("review,comment\n" + lines("别的一句话{n},{text}\n"))
    with pytest.raises(BushuError, match="'review', 'comment'.*`text_column`"):
        read_texts(path)
    assert read_texts(path, ReadOptions(text_column=choice)) == TEXTS
    with pytest.raises(BushuError, match="no column is named 'body'.*'review', 'comment'"):
        read_texts(path, ReadOptions(text_column="body"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "id,text\n1,好\n2,好,很好\n", "row 3: 3 cells, but the table has 2"),
        ("a.csv", 'id,text\n1,好\n2,"好\n3,差\n', "row 3: a quotation mark"),
        ("a.csv", "id,城市\n1,北京\n2,北京\n3,北京\n", "none of 'id', '城市' looks like the text"),
        ("a.jsonl", '{"text": "好"}\n{"text": \n', "line 2: .* not one whole JSON object"),
        ("a.txt", "__label__a 好 __label__b\n", "line 1: a misplaced"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Office file.* as .xlsx or CSV"),
        ("a.xls", "<html><table>", "a web page"),
        ("a.xlsx", b"PK\x03\x04 cut off", "cannot be read as an .xlsx"),
        ("a.csv.gz", gzip.compress(CSV.encode(), mtime=0)[:-20], "damaged or cut off"),
        ("a.csv.xz", lzma.compress(CSV.encode())[:-20], "damaged or cut off"),
        ("a.png", bytes(range(128, 256)) * 3, "is not text"),
    ],
)
def test_bad_files_get_a_one_line_message(saved, name, content, message):
    with pytest.raises(BushuError, match=message) as caught:
        read_texts(saved(content, name))
    assert name in str(caught.value) and "\n" not in str(caught.value)


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(BushuError, match=f"Cannot read .*{path.name}"):
            read_texts(path)


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("MAX_ROW_CHARACTERS", "line 2: longer than the limit"),
        ("MAX_HELD_ROWS", "row 102: past the limit"),
        ("MAX_HELD_CHARACTERS", "row 2: past the limit"),
        ("HARMLESS_STREAM_BYTES", "over 200 times its size"),
    ],
)
def test_limits_are_enforced(saved, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 100)
    path = saved(lzma.compress(b"text\n" + (b"so good " * 20 + b"\n") * 1_000), "a.csv.xz")
    with pytest.raises(BushuError, match=message):
        read_texts(path)


def test_endless_blank_lines_and_columns_are_refused(saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BLANK_LINES", 100)
    with pytest.raises(BushuError, match="over 100 blank lines follow line 2"):
        read_texts(saved("text\ngood\n" + "\n" * 101))
    with pytest.raises(BushuError, match="row 2: 16,385 cells, and the limit is 16,384"):
        read_texts(saved("id,text\n" + "," * 16_384))


def test_python_values_become_texts():
    assert [as_text(v) for v in (None, np.nan, pd.NA, pd.NaT, 7, "NA")] == [*[""] * 4, "7", "NA"]
    given = ["好", None]
    frame = pd.DataFrame({"id": [1, 2], "评论": given})
    for texts in (given, tuple(given), iter(given), np.array([given]).T, frame["评论"], frame):
        assert as_texts(texts) == ["好", ""]


@pytest.mark.parametrize("texts", ["好吃", None, {"text": "好"}, [["好", "吃"]], np.zeros((2, 2))])
def test_what_is_not_a_sequence_of_texts_is_refused(texts):
    with pytest.raises(BushuError, match="Wrap it in a list" if type(texts) is str else "Expected"):
        as_texts(texts)


def test_reading_csv_imports_no_slow_library(saved):
    script = (
        "import json, sys, bushu.tables.examples as examples, bushu.datasets.public;"
        "examples.read_examples(sys.argv[1]); print(json.dumps(list(sys.modules)))"
    )
    modules = json.loads(subprocess.check_output([sys.executable, "-c", script, saved(CSV)]))
    assert not {"pandas", "openpyxl", "pooch", "pyarrow", "polars", "python_calamine"} & set(
        modules
    )


@pytest.mark.parametrize(
    "kinds", [["电话", "留言", "点评", "留言"], ["电话", "电话", "电话", "意见"]]
)
def test_a_category_that_is_a_column_name_elsewhere_is_no_header(kinds, tmp_path):
    rows = "".join(f"{kind},{text}\n" for kind, text in zip(kinds, TEXTS, strict=True))
    (tmp_path / "a.csv").write_text("来源,顾客原话\n" + rows, encoding="utf-8")
    assert read_texts(tmp_path / "a.csv") == TEXTS


def test_a_first_row_of_sentences_is_not_swallowed_as_a_header(tmp_path):
    (tmp_path / "a.csv").write_text(lines("A00{n},{text}。\n"), encoding="utf-8")
    with pytest.raises(BushuError, match="`no_header`"):
        read_texts(tmp_path / "a.csv")


def test_stray_quotation_marks_do_not_merge_rows_of_a_tsv(tmp_path):
    texts = ['"很好', "太差了", '屏幕15"', "不错"]
    rows = "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
    (tmp_path / "a.tsv").write_text("id\ttext\n" + rows, encoding="utf-8")
    assert read_texts(tmp_path / "a.tsv") == texts


@pytest.mark.parametrize(
    ("rows", "texts"),
    [
        ('1\t"太难吃了\ta\n2\t屏幕27"\tb\n', ['"太难吃了', '屏幕27"']),
        ('1\t"太难吃了\n不会再来"\ta\n', ["太难吃了\n不会再来"]),
    ],
)
def test_two_lines_of_a_tsv_are_told_from_one_quoted_cell(saved, rows, texts):
    assert read_texts(saved("id\ttext\tx\n" + rows, "a.tsv")) == texts


def test_stars_do_not_hide_the_encoding(saved):
    texts = ["很好", "不错", "太差了", "還行吧", "难吃死了"] * 40
    table = "评论,评分\n" + "".join(f"{text},★★★★☆\n" for text in texts)
    assert read_texts(saved(table.encode("gbk"))) == texts


@pytest.mark.parametrize("cells", [["投诉", "表扬"] * 8, [""] * 16, ["已确认"] + [""] * 15])
def test_a_texts_name_does_not_silently_win_over_a_column_of_sentences(saved, cells):
    rows = "".join(f"{cell},{TEXTS[n % 4]}{n}\n" for n, cell in enumerate(cells))
    with pytest.raises(BushuError, match="any of '内容', '客户原话'"):
        read_texts(saved("内容,客户原话\n" + rows))


def test_short_reviews_that_repeat_are_still_the_text_beside_a_reply(saved):
    rows = "".join(f"好评,感谢您第{n}次光临，欢迎再来\n" for n in range(9))
    assert read_texts(saved("评论,商家回复\n" + rows)) == ["好评"] * 9


def test_the_first_of_a_series_of_codes_is_no_header(saved):
    with pytest.raises(BushuError, match="'A001', .*`no_header`"):
        read_texts(saved(lines("A00{n},{text}\n")))


def test_a_lone_header_that_is_asked_for_makes_one_column(saved):
    texts = ["好吃,便宜,量大", "难吃,贵,量少", "干净,安静,方便", "吵,脏,旧"]
    path = saved("\n".join(["评论", *texts]))
    assert read_texts(path, ReadOptions(text_column="评论")) == texts


@pytest.mark.parametrize("title", ['"618"大促评论', '"618"大促,评论导出,', '"没有收尾的引号'])
@pytest.mark.parametrize("name", ["a.csv", "a"])
def test_a_title_may_hold_quotation_marks(saved, title, name):
    path = saved(f"{title}\nid,text,label\n" + lines('{n},"{text}",{label}\n'), name)
    examples = read_examples(path)
    assert (examples.texts, examples.rows) == (TEXTS, [3, 4, 5, 6])


@pytest.mark.parametrize("name", ["a.csv", "a"])
@pytest.mark.parametrize("before", [0, 1_500])
def test_a_stray_quotation_mark_in_the_data_is_never_swallowed(saved, name, before):
    rows = "0,还可以\n" * before + '1,"很"好\n' + lines("{n},{text}\n")
    with pytest.raises(BushuError, match=f"row {before + 2}: a quotation mark"):
        read_texts(saved("编号,评论\n" + rows, name))


def test_a_first_row_that_is_too_wide_is_refused(saved):
    with pytest.raises(BushuError, match="row 1: 20,001 cells"):
        read_texts(saved("好," * 20_000))


def test_halves_of_a_surrogate_pair_are_joined():
    texts = ["好\ud83d\ude0a", "差\ud83d"]
    frame = pd.DataFrame({"text": texts}, dtype=object)
    assert as_texts(texts) == as_texts(frame) == ["好😊", "差\ud83d"]
