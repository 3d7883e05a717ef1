"""Finding topics and suggesting words, on model-written sentences whose topics are plain."""

import io
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from conftest import command
from typer.testing import CliRunner

import bushu
from bushu.analysis.clauses.models import fold
from bushu.analysis.clauses.reading import read_clauses
from bushu.analysis.codebook.layouts import split_words
from bushu.analysis.codebook.names import BUILT_IN, built_in_named
from bushu.analysis.codebook.reading import read_codebook
from bushu.analysis.discovery.pairs import PROPERTY_SECTIONS
from bushu.analysis.discovery.suggesting import suggest_words
from bushu.analysis.discovery.word_lists import word_lists
from bushu.analysis.records import sampling
from bushu.analysis.records.record import Records
from bushu.cli import app
from bushu.core.messages import ignore

SHAMPOO = [
    *["这款洗发水用了全是头屑，差评", "头屑越来越严重", "洗完头皮屑满天飞，垃圾", "用了就起头皮屑"],
    *["快递太慢了", "这个洗发水的快递真慢，差评", "物流很慢，很失望", "快递慢得要命", "物流特别慢"],
    *["这款洗发水肯定是假货", "买到假货了，垃圾", "不是正品，差评", "假货，京东太让人失望了"],
    *["赠品很好用", "京东送的赠品不错", "赠品是个小样", "还有赠品，这款洗发水真好"],
    *["价格很实惠", "价格便宜，京东不错", "这个价格很划算", "快递很快"],
]
TABLET = [
    *["玩游戏特别卡", "开个网页都卡顿", "太卡了没法用", "越用越卡", "用起来不卡", "看视频也不卡"],
    *["内存卡读不出来", "送了一张内存卡", "内存卡放不进去"],
    *["显卡性能很强", "显卡太弱了", "显卡不错", "网卡经常出问题", "网卡很差劲", "网卡需要换"],
]
SURVEY = [
    *["バスが少なくて困りました。", "バスの本数が少ないです。", "バスをもっと増やしてほしい。"],
    *["駐車場が狭かった。最悪。", "駐車場が狭くて停めにくい。", "駐車場が狭いのが残念。"],
    *["トイレがきれいでした。", "お手洗いが使いやすい。", "トイレが広くて最高。", "最悪でした。"],
]


def table(texts):
    return pd.DataFrame({"text": texts})


def find(source, *arguments, **options):
    """The codebook by its topics, and all the notes as one text."""
    events = []
    source = table(source) if isinstance(source, list) else source
    found = bushu.find_topics(source, *arguments, verbose=False, on_event=events.append, **options)
    notes = "\n".join(str(event.message) for event in events if event.kind == "note")
    return found, notes


def words_of(codebook):
    return {name: set(words.split("、")) for name, words in codebook[["topic", "words"]].values}


def mentions(source, codebook=None):
    summary = bushu.analyze(source, topics=codebook, verbose=False).to_dict()
    return {each["topic"]: each["mentions"] for each in summary["topics"]}


@pytest.fixture(scope="module")
def shampoo():
    return find(SHAMPOO)[0]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table(SHAMPOO).to_csv("reviews.csv", index=False)


def test_synonyms_are_one_topic_and_a_pair_says_more_than_its_word(shampoo):
    words = words_of(shampoo)
    assert words["头屑"] == {"头屑", "头皮屑"}
    assert words["假货"] == {"假货", "不是正品"}
    assert words["配送慢"] == {"快递+慢", "物流+慢"}
    assert dict(shampoo[["topic", "texts"]].values)["配送慢"] == 5
    assert dict(shampoo[["topic", "parent"]].values)["配送慢"] == "delivery"


def test_verdicts_and_the_names_of_product_and_shop_are_no_topics(shampoo):
    assert set(shampoo.topic) == {"配送慢", "假货", "头屑", "赠品", "价格高低"}


def test_different_things_stay_apart_and_a_short_word_gets_exceptions():
    codebook, _ = find(TABLET)
    assert [words_of(codebook)[name] for name in ("显卡", "网卡")] == [{"显卡"}, {"网卡"}]
    rows = bushu.analyze(table(TABLET), topics=codebook, verbose=False).rows
    assert list(rows.text[rows["topic_卡顿"].fillna("") != ""]) == TABLET[:4]


def test_japanese_pairs_hold_through_inflections():
    codebook, _ = find(SURVEY)
    assert dict(codebook[["topic", "texts"]].values) == {
        "本数が少ない": 3,
        "駐車場が狭い": 3,
        "トイレ": 3,
    }
    assert "バス+少ない" in words_of(codebook)["本数が少ない"]


def test_a_word_that_no_list_or_dictionary_has_is_found():
    texts = ["雾量太小了", "雾量很小，差评", "开到最大雾量也小", "可惜雾量有点小", "还行", "不错"]
    assert words_of(find(texts)[0]) == {"雾量小": {"雾量+小"}}


def test_headlines_get_their_places_and_events_and_none_of_a_shoppers_readings():
    headlines = [
        *["阿富汗举行和平会议", "联合国代表抵达阿富汗", "阿富汗南部军队撤离", "阿富汗军队举行演习"],
        *["两国同意重启和平会谈", "外长称边界会谈即将重启", "各方代表商定下月重启磋商"],
        *["男子持枪抢劫金店", "团伙深夜抢劫路人", "疑犯抢劫后潜逃", "两名劫匪在边境落网"],
        *["网络文学作家年会开幕", "网络课堂走进乡村", "首部网络条例下月施行"],
    ]
    words = words_of(find(headlines)[0])
    assert words["阿富汗"] == {"阿富汗"} and words["抢劫"] == {"抢劫"}
    assert words["重启"] == {"重启"} and words["网络"] == {"网络"}


def test_unlisted_synonyms_are_joined_but_not_opposites():
    texts = [
        *["男子杀人后潜逃被捕", "杀人疑犯向警方自首", "警方侦破杀人案件", "凶手杀人后逃逸"],
        *["商人遭绑匪杀害", "疑犯承认杀害邻居", "医院救治早产女婴", "产妇诞下女婴", "护士抢救女婴"],
        *["医院救治早产男婴", "产妇诞下男婴", "护士抢救男婴"],
    ]
    words = words_of(find(texts)[0])
    assert [words[name] for name in ("杀人", "女婴", "男婴")] == [
        {"杀人", "杀害"},
        {"女婴"},
        {"男婴"},
    ]


def test_support_messages_are_told_apart_by_what_they_ask():
    texts = [
        *["退款什么时候能好", "请问退款要多久", "退款还要几天呀", "退款多久能处理完"],
        *["优惠券怎么领", "这个优惠券如何领", "请问优惠券怎么领取", "优惠券不错"],
        *[
            "有运费险吗",
            "运费险赔多少",
            "送运费险不",
            "运费太贵了",
            "运费谁出",
            "运费是多少",
            "退我运费",
        ],
    ]
    counts = dict(find(texts)[0][["topic", "texts"]].values)
    assert {"退款时间": 4, "优惠券流程": 3, "运费险": 3, "运费": 4}.items() <= counts.items()


def test_japanese_questions_are_topics_and_courtesy_is_not():
    texts = [
        *[
            "解約の方法をご教示ください。",
            "解約のやり方をご教示願います。",
            "どうすれば解約できますか。",
        ],
        *["返金はいつになりますか。", "いつ返金されますか。", "返金まで何日かご教示ください。"],
    ]
    assert dict(find(texts)[0][["topic", "texts"]].values) == {"解約の方法": 3, "返金の時期": 3}


def test_a_rise_is_no_lack_and_good_value_is_no_high_price():
    texts = [
        *["カフェが増えて残念です。", "カフェが増えたのが不満。", "カフェが増えて困ります。"],
        *[
            "値段が高いです。",
            "価格が高くて残念。",
            "料金が高いのが不満。",
            "コスパが高いとは驚き。",
        ],
    ]
    counts = dict(find(texts)[0][["topic", "texts"]].values)
    assert counts["カフェ"] == 3 and counts["値段が高い"] == 3


def test_a_denied_fault_is_not_counted():
    texts = ["エラーが出ます。", "またエラーです。", "エラーで止まる。", "エラーばかりで最悪。"]
    codebook, _ = find([*texts, "エラーがなかった。", "エラーがなくて快適。"])
    assert codebook[["except", "texts"]].values.tolist() == [["エラーがな", 4]]


def test_traditional_text_gets_names_and_words_in_its_script():
    texts = [
        "買到假貨了",
        "這肯定是假貨",
        "假貨，別買",
        "螢幕很清楚",
        "螢幕顏色漂亮",
        "這個螢幕還不錯",
    ]
    assert words_of(find(texts)[0]) == {"假貨": {"假貨"}, "螢幕": {"螢幕"}}


def test_each_language_of_a_file_gets_its_topics():
    assert {"假货", "駐車場が狭い"} <= set(find(SHAMPOO + SURVEY)[0].topic)


def test_too_few_texts_give_few_topics_or_none_and_a_note():
    codebook, notes = find(["快递太慢了", "很好用"])
    assert codebook.empty and "No topic was found in 2 texts" in notes
    assert "Found only 5 topics in 21 texts" in find(SHAMPOO)[1]
    codebook, notes = find(SHAMPOO, count=2)
    assert len(codebook) == 2 and "Found only" not in notes


@pytest.mark.parametrize("count", [0, -1, 201, 2.5, "3"])
def test_a_bad_count_is_refused(count):
    with pytest.raises(bushu.BushuError, match="`count` a whole number from 1 to 200"):
        find(SHAMPOO, count=count)


def test_an_analysis_adds_the_found_topics_but_none_that_restates_a_built_in_one(shampoo):
    summary = bushu.analyze(table(SHAMPOO), verbose=False).to_dict()
    found = {each["topic"]: each for each in summary["topics"] if each["kind"] == "found"}
    assert set(found) == set(shampoo.topic) - {"价格高低"}
    assert found["配送慢"]["parent"] == "delivery"
    assert "price" in {each["topic"] for each in summary["topics"]}


@pytest.mark.parametrize("name", ["codebook.xlsx", "codebook.csv"])
def test_the_written_counts_are_of_the_whole_file_and_are_those_of_analyze(
    name, folder, monkeypatch
):
    monkeypatch.setattr(sampling, "MOST_RECORDS", 18)
    codebook, notes = find("reviews.csv", name)
    assert "a sample of 18 texts" in notes and len(codebook) > 2
    assert (
        dict(codebook[["topic", "texts"]].values).items() <= mentions("reviews.csv", name).items()
    )
    assert dict(codebook[["topic", "texts"]].values)["配送慢"] == 5


def test_an_example_hides_a_phone_number():
    codebook, _ = find([f"假货快打1380013800{n}退我钱" for n in range(4)])
    assert codebook.example[0] == "假货快打***********退我钱"


def test_own_rows_stay_as_they_were_and_gain_suggestions(folder):
    book = openpyxl.Workbook()
    typed = [
        ["我的编码表"],
        ["备注", "主题", "示例"],
        [7, "头皮问题 ", "头屑"],
        ["=问小王", "价格"],
    ]
    for row in typed:
        book.active.append(row)
    book.active["A4"].data_type = "s"
    book.save("mine.xlsx")
    before = mentions("reviews.csv", "mine.xlsx")
    find("reviews.csv", "new.xlsx", topics="mine.xlsx")
    sheet = openpyxl.load_workbook("new.xlsx").active
    title, header, dandruff, price, *new = sheet.values
    assert [title[0], dandruff[:3], price[:3]] == [
        "我的编码表",
        (7, "头皮问题 ", "头屑"),
        ("=问小王", "价格", None),
    ]
    assert sheet["A4"].data_type == "s"
    assert header[2:] == ("words", "except", "parent", "texts", "example", "suggested")
    assert dandruff[5] == 2 and dandruff[7].startswith("头皮屑 (2)")
    # Neither a synonym of the user's word nor prices in general is a new topic.
    assert {row[1] for row in new} == {"配送慢", "假货", "赠品"}
    after = mentions("reviews.csv", "new.xlsx")
    assert before.items() <= after.items() and all(after[row[1]] == row[5] for row in new)
    again, _ = find("reviews.csv", topics="new.xlsx", count=0)
    assert tuple(again.columns) == header and len(again) == 5


@pytest.mark.parametrize("typed", ["头屑：头屑\n假：假货、水货\n", "头屑,头屑\n假,假货,水货\n"])
def test_a_codebook_with_no_header_gains_one(typed, folder):
    Path("mine.csv").write_text(typed, "utf-8")
    codebook, _ = find("reviews.csv", topics="mine.csv", count=0)
    assert codebook[["topic", "words", "texts"]].values.tolist() == [
        ["头屑", "头屑", 2],
        ["假", "假货、水货", 3],
    ]


def test_a_suggestion_adds_the_texts_that_it_says_with_the_exceptions_kept():
    records = Records.of_texts(SHAMPOO, "zh")
    given = {"慢": "快递+慢", "头屑": {"words": "头屑", "except": "满天飞"}, "price": []}
    found = suggest_words(records, read_clauses(records), read_codebook(given, ignore))
    by_word = {each.word: each for name in ("慢", "头屑") for each in found[name]}
    assert by_word["物流+慢"].added == 2 and "物流" not in by_word
    assert by_word["头皮屑"][1:] == (1, SHAMPOO.index("用了就起头皮屑"))
    assert found["price"] == []


def test_a_loanword_with_a_space_is_one_word_only_in_a_list_that_commas_part():
    texts = table(
        ["ハード ドライブが遅い", "ハードドライブの故障", "ハードウェアの問題", "バスがない"]
    )
    codebook = {"保存": "ハード ドライブ、SSD", "交通": "バス タクシー"}
    assert mentions(texts, codebook) == {"保存": 2, "交通": 1}


def test_the_command_checks_its_output_before_any_work(folder):
    for output, message in [("reviews.csv", "also uses it"), ("codebook.json", ".xlsx, .csv")]:
        run = CliRunner().invoke(app, ["topics", "reviews.csv", "-o", output])
        assert message in str(run.exception)
    run = CliRunner().invoke(app, ["topics", "reviews.csv", "-o", "codebook.csv", "--count", "1"])
    assert run.stdout.split() == ["topic", "texts", "words", "配送慢", "5", "快递+慢、物流+慢"]


@pytest.mark.slow
def test_another_process_finds_the_same_in_stdin(shampoo):
    run = command("topics", "-", stdin=table(SHAMPOO).to_csv(index=False), PYTHONHASHSEED="123")
    written = pd.read_csv(io.StringIO(run.stdout), keep_default_na=False)
    assert written.values.tolist() == shampoo.values.tolist()


@pytest.mark.parametrize("lang", ["zh", "ja"])
def test_the_lists_are_folded_and_refer_to_what_they_have(lang):
    lists = word_lists(lang)
    words = [word for group in lists.groups for word in group.words]
    assert fold(words, lang) == words == split_words(words)
    for group in lists.groups:
        assert not built_in_named(group.name), group
        assert not group.parent or group.parent in BUILT_IN or group.parent in lists, group
        for thing, said in group.pairs:
            assert lists.is_known(thing), (group.name, thing)
            assert lists.groups_of(said, *PROPERTY_SECTIONS), (group.name, said)
