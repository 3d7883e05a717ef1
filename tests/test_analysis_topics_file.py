import openpyxl
import pytest

from bushu import BushuError
from bushu.analysis.topics import BUILT_IN
from bushu.analysis.topics_file import read_topics
from bushu.core.messages import ignore
from bushu.report.summary.wording import TOPIC_NAMES

TOPICS = {"电池": ["续航", "充电", "耗电"], "闪退": ["崩溃", "not responding"], "price": []}
SPELLINGS = [
    'topic,examples\n电池,"续航,充电,耗电"\n闪退,"崩溃, not responding"\nprice,\n',
    "电池,续航,充电,耗电\n闪退,崩溃,not responding\nPRICE\n",
    "主题,关键词（用顿号分隔）\n电池,续航、充电、耗电\n闪退,崩溃；not responding\n价格,\n",
    "トピック\t例1\t例2\t例3\r\n电池\t续航\t充电\t耗电\r\n"
    "闪退\t崩溃\tnot responding\t\r\n価格\t\t\t\r\n",
    "电池;续航,充电,耗电\n闪退;崩溃,not responding\n價格;\n",
    "电池：续航 充电　耗电\n\n闪退: 崩溃/not responding\n Price \n",
    "电池 续航 充电 耗电\n闪退，崩溃，not responding\nｐｒｉｃｅ\n",
    "方面,怎么说\n电池,续航\n电池,充电\n,耗电\n闪退,崩溃\n闪退,not responding\nprice,\n",
    "我的主题表,,,\n,,,\n序号,名称,示例,备注\n1,电池,续航|充电|耗电,重要\n"
    "2,闪退,崩溃|not responding,\n3,price,,内置\n",
    'examples,topic\n"续航,充电,耗电",电池\n"崩溃,not responding",闪退\n,price\n',
    "words,topic\n续航・充电・耗电,电池\n崩溃・not responding,闪退\n,price\n",
    ",0,1\n0,电池,\"['续航', '充电', '耗电']\"\n"
    "1,闪退,\"['崩溃', 'not responding']\"\n2,price,[]\n",
]


@pytest.mark.parametrize("suffix", [".csv", ".txt"])
@pytest.mark.parametrize("content", SPELLINGS, ids=range(len(SPELLINGS)))
def test_one_list_of_topics_in_every_layout(content, suffix, tmp_path):
    (path := tmp_path / f"topics{suffix}").write_bytes(content.encode("utf-8-sig"))
    assert read_topics(path, ignore) == TOPICS


def test_a_workbook_with_a_margin_and_a_merged_name(tmp_path):
    book = openpyxl.Workbook()
    for row in [
        [],
        ["电池", "续航\n充电"],
        [None, "耗电"],
        ["闪退", "崩溃", "not responding"],
        ["价格"],
    ]:
        book.active.append([None, *row])
    book.active.merge_cells("B2:B3")
    book.save(tmp_path / "topics.xlsx")
    assert read_topics(tmp_path / "topics.xlsx", ignore) == TOPICS


def test_a_first_topic_is_not_taken_for_a_header(tmp_path):
    (path := tmp_path / "topics.csv").write_text("分类,找不到、太乱\n搜索,关键词\n", "utf-8")
    assert read_topics(path, ignore) == {"分类": ["找不到", "太乱"], "搜索": ["关键词"]}


def test_topics_in_python():
    given = {"电池": "续航、充电、耗电", "闪退": ("崩溃", "not responding", "\u200b"), "价格": None}
    assert read_topics(given, ignore) == TOPICS
    assert read_topics(["接客・対応", "Waiting time"], ignore) == {"service": [], "waiting": []}
    assert tuple(TOPIC_NAMES) == BUILT_IN


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"电池": []}, "the topic '电池' has no words"),
        ({"": ["续航"]}, "needs a name"),
        ({}, "give 1 to 100 topics"),
        ({f"主题{number}": ["词"] for number in range(101)}, "give 1 to 100 topics"),
        ("topics.json", "not from JSON"),
        ("absent.csv", "Cannot read absent.csv"),
        (7, "Expected topics but got int"),
    ],
)
def test_topics_that_cannot_be_used(given, message):
    with pytest.raises(BushuError, match=message):
        read_topics(given, ignore)
