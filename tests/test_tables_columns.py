"""The right column and the right rows are labelled, or the user is asked."""

import ast
from pathlib import Path

import pytest

from bushu import tables
from bushu.core.errors import BushuError
from bushu.core.messages import Option, ignore
from bushu.tables import ReadOptions, extend_table, find_column
from bushu.tables.read.reading import open_table

JA = [
    "電池の持ちが悪くて困ります。",
    "軽くて持ちやすいです。",
    "説明書が読みにくい。",
    "色が写真と違った。",
]
ZH = ["汤很鲜，下次还来", "等位太久了", "分量不够吃", "服务员很热情"]
PRODUCTS = ["カエデ扇風機 F12", "ツバキ加湿器 H3", "ヒノキ掃除機 V80", "スギ照明 L5"]
HEADLINES = [
    "央行宣布下调存款准备金率",
    "国足客场两球战胜对手",
    "新款手机今日正式发布",
    "高考成绩明日开放查询",
]
NAMES = ["小李", "爱吃的猫", "阿芳", "山田太郎"]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        if isinstance(content, dict):
            rows = [content, *zip(*content.values(), strict=True)]
            content = "".join(",".join(map(str, row)) + "\n" for row in rows)
        (tmp_path / "in.csv").write_text(content, encoding="utf-8")
        return tmp_path / "in.csv"

    return save


def annotated(source, **options):
    texts = []

    def annotate(batch):
        texts.extend(batch)
        return [("x",)] * len(batch)

    done = extend_table(
        source, source.with_name("out.csv"), ["n"], annotate, ReadOptions(**options)
    )
    assert done == len(texts)
    return texts


def refusal(source, **options):
    with pytest.raises(BushuError) as caught:
        annotated(source, **options)
    return caught.value


@pytest.mark.parametrize(
    ("others", "name", "texts"),
    [
        ({"レビューする製品": PRODUCTS}, "どうでしたか", JA),
        ({"レビュー対象の商品名（型番）": PRODUCTS}, "一言", JA),
        ({"评论人": NAMES, "标题": ["真不错啊", "太慢了吧", "一般", "很满意的"]}, "详情", ZH),
        ({"review_title": ZH[::-1]}, "user_feedback", ZH),
        ({"评价的门店": ["人民广场旗舰店"] * 16}, "怎么说", ["666"] * 6 + ["1"] * 6 + ZH),
        ({"评论对象": PRODUCTS * 6}, "原话", ["此用户没有填写"] * 20 + ZH),
        ({"谁": NAMES}, "title", HEADLINES),
        ({"货": [f"新款不锈钢保温杯大容量便携{n}" for n in range(4)]}, "买家评价", ZH),
        ({"商家回复": ZH}, "买家评价", ["好评", "好吃", "实惠", "新鲜"]),
        ({"ショップからのコメント": JA}, "評価の理由", ["最悪", "不良品", "遅い", "色違い"]),
        ({"コメント": [f"{name}様、ご購入ありがとうございます" for name in NAMES]}, "一言", JA),
        ({"状态": ["是，已处理", "否，待处理"] * 2}, "新闻", HEADLINES),
        (
            {"金额": [*range(19), "未填写，待补"]},
            "新闻",
            [f"{h}{n}" for h in HEADLINES for n in "甲乙丙丁戊"],
        ),
    ],
)
def test_cells_outweigh_a_heading(saved, others, name, texts):
    assert annotated(saved({"id": range(len(texts)), **others, name: texts})) == texts


@pytest.mark.parametrize(
    "columns",
    [
        {
            "選んだ理由": JA,
            "不満の内容": ["", "", "駐車場が狭い。", ""],
            "今後": ["", "割引がほしい", "", ""],
        },
        {"标题": HEADLINES, "编辑": ["", "来源不明，待核", "", ""]},
        {"新闻": HEADLINES, "备注": ["", "来源不明，待核", "", ""]},
        {"内容": [*PRODUCTS, "マツ時計 C1"], "一言": [*JA, "音が静かです。"]},
        {"评价详情": ["味道正宗", "物流给力", "包装结实", "价格实惠"], "备注": ZH},
    ],
)
def test_doubt_is_a_question_with_a_sample_of_each_column(saved, columns):
    error = refusal(saved(columns))
    assert (error.fields["source"], error.fields["option"]) == ("in.csv", Option("text_column"))
    assert list(error.fields["choices"]) == list(columns)
    for sample, cells in zip(error.fields["samples"], columns.values(), strict=True):
        assert sample and sample in cells and sample in str(error)


def test_every_choice_picks_its_own_column(saved):
    source = saved("评论,评论,,2, 备注\n" + "一,二,三,四,五\n")
    choices = refusal(source, text_column="absent").fields["choices"]
    assert list(choices) == ["1", "02", "3", "2", " 备注"]
    assert [annotated(source, text_column=choice)[0] for choice in choices] == list("一二三四五")


def test_the_note_on_the_column_shows_a_real_cell(saved):
    notes = []
    with open_table(saved({"id": range(3), "评论": ["-", *ZH[:2]]}), ReadOptions(), notes.append):
        assert str(notes[-1]) == "in.csv: the text is in '评论', such as '汤很鲜，下次还来'."


def test_several_text_columns_are_joined_by_line_feeds(saved):
    source = saved("id,标题,正文\n1,好吃,还会来\n2, ,太咸\n3,,\n")
    assert annotated(source, text_column=["正文", "2"]) == ["还会来\n好吃", "太咸", ""]


def test_the_caller_can_read_another_column_beside_the_text(saved):
    source, columns, seen = saved("评论,门店\n好吃,东\n\n太咸\n"), [], []
    extend_table(
        source,
        source.with_name("out.csv"),
        ["n"],
        lambda texts: [(text[0],) for text in texts],
        on_open=lambda table: columns.append(find_column(table, "门店", Option("by"))),
        on_batch=lambda rows, added: seen.extend(
            (row.number, row.value(columns[0]), *cells)
            for row, cells in zip(rows, added, strict=True)
        ),
    )
    assert seen == [(2, "东", "好"), (4, None, "太")]
    asking = pytest.raises(BushuError, match="Give `by` one of '评论', '门店'")
    with open_table(source, ReadOptions(), ignore) as (table, _), asking:
        find_column(table, "城市", Option("by"))


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("序号,评论,,日期\n,昵称,详情,", ["序号", "昵称", "详情", "日期"]),
        ("序号,评论,评论,日期\n序号,昵称,详情,日期", ["序号", "昵称", "详情", "日期"]),
        ("编码,买家,,时刻\n,昵称,内容,", ["编码", "昵称", "内容", "时刻"]),
        (",评论,,\n编码,昵称,详情,时刻", ["编码", "昵称", "详情", "时刻"]),
        ("买家,,评论,\n编码,昵称,详情,编码", ["买家 编码", "昵称", "详情", "评论 编码"]),
    ],
)
def test_a_header_may_have_two_rows(saved, header, names):
    rows = "".join(f"{n},{NAMES[n]},{ZH[n]},2024-03-0{n + 1}\n" for n in range(4))
    source = saved(f"{header}\n{rows}")
    assert annotated(source) == annotated(source, text_column=names[2]) == ZH
    back = source.with_name("out.csv").read_text("utf-8-sig").splitlines()
    assert back[:2] == (header + ",n").splitlines()
    with open_table(source, ReadOptions(), ignore) as (table, _):
        assert table.header == names


@pytest.mark.parametrize("first", ["好吃,小李", "好吃,5", "好吃,"])
def test_a_short_first_record_under_a_blank_heading_is_no_second_header(saved, first):
    rows = "".join(f"{text},{name}\n" for text, name in zip(ZH, NAMES[::-1], strict=True))
    assert annotated(saved(f"评论,\n{first}\n{rows}".replace("小李", "老王", 1))) == ["好吃", *ZH]


@pytest.mark.parametrize(
    "row",
    [
        "单据,顾客怎么说,金额",
        "\ufeff单据,顾客怎么说,金额",
        "合计,,30",
        "総計,2件,¥30",
        ",Total:,30",
    ],
)
def test_totals_and_repeated_headers_are_passed_through(saved, row):
    source = saved(f"单据,顾客怎么说,金额\nA1,{ZH[0]},10\n{row}\nB-2,{ZH[1]},20\n")
    assert annotated(source) == ZH[:2]
    assert source.with_name("out.csv").read_text("utf-8-sig").splitlines()[2] == row


def test_a_text_that_speaks_of_a_total_is_still_a_text(saved):
    assert annotated(saved("评论,门店\n合计多收了十元,1\n合计,东城\n")) == [
        "合计多收了十元",
        "合计",
    ]
    assert annotated(saved("评论\n合计\n好吃\n")) == ["合计", "好吃"]


def test_every_message_is_a_literal_that_names_no_flag():
    for path in Path(tables.__file__).parent.glob("*.py"):
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(call, ast.Call) and ast.unparse(call.func) in ("BushuError", "Message"):
                assert isinstance(call.args[0], ast.Constant), (path.name, call.lineno)
                assert "--" not in call.args[0].value
