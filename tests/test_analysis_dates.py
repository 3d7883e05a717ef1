from datetime import date, datetime

import pandas as pd
import pytest

from bushu import BushuError
from bushu.analysis.records.date_column import find_date_column
from bushu.analysis.records.dates import DateReader, readings, without_time
from bushu.tables import ReadOptions, as_text
from bushu.tables.frames import table_from_frame

FIFTH_OF_MARCH = [
    "2026-03-05", "2026/3/5", "2026.3.5", "2026. 3. 5.", "2026年3月5日", "2026年03月05号",
    " 2026 年 3 月 5 日 ", "２０２６／３／５", "二〇二六年三月五日", "2026年3月5日(木) 14:30",
    "2026/03/05 2:30:00 午後 GMT+9", "2026-03-05T23:59:59+09:00", "发布于 2026-03-05 12:30",
    "2026-03-05 10.11.12", "令和8年3月5日", "令和八年三月五日", "㋿8年3月5日", "R8.3.5",
    "R08/03/05", "R 8. 3. 5", "民國115年3月5日", "115/03/05", "26年3月5日", "26/3/5",
    "20260305", 20260305.0, "Mar 5th, 2026 10:30 AM",
    "202603051430", "20260305143000", "20260305T143000", "20260305 14:30", 46086, "46086.99",
    1772668800, "1772668800123", 1772668800.5, "5 March 2026", "05-Mar-26",
    "Thu Mar 05 23:30:00 +0800 2026", "Thu, 05 Mar 2026 02:00:00 GMT", date(2026, 3, 5),
    datetime(2026, 3, 5, 23, 59), pd.Timestamp("2026-03-05 01:00", tz="Asia/Tokyo"),
]  # fmt: skip
NO_DATES = [
    "", "昨天", "3天前", "3月5日", "03-05 12:30", "2026", "令和8年", "2026-02-30", "2026-13-01",
    "0000-00-00", "1970-01-01 08:00:00", "0", "4.5", "13812345678", "A2026-03", "14:30:05",
    "99999", "9" * 5000, "2026.1",
]  # fmt: skip


def read(*cells, lang="zh"):
    reader = DateReader("a.csv", lambda: enumerate(cells, 2))
    return [reader.read(row, cell, lang) for row, cell in enumerate(cells, 2)]


def test_a_date_in_every_spelling():
    assert [c for c in FIFTH_OF_MARCH if read(as_text(c)) != [date(2026, 3, 5)]] == []


def test_the_cell_that_is_remembered_means_the_same_day():
    late = [
        "2026-03-04T16:30:00Z",
        "3/5/2026 11:59 PM",
        "1772639999",
        "1772640000",
        "1772636400000",
    ]
    for cell in map(as_text, [*FIFTH_OF_MARCH, *NO_DATES, *late]):
        for lang in ("zh", "ja"):
            assert readings(without_time(cell), lang) == readings(cell, lang), cell
    assert without_time("2026-03-05 10:11:12") == without_time("2026-03-05 23:00")


def test_what_names_no_day_or_month_is_not_read():
    assert [cell for cell in NO_DATES if readings(cell, "zh")] == []
    assert read("26年3月5日", lang="ja") == [None]  # it may be of the Heisei era


def test_eras_months_and_numerals():
    assert read("令和元年5月1日", "H31.4.30", "昭和64年1月7日", "平成二十六年十二月二十日") == [
        date(2019, 5, 1), date(2019, 4, 30), date(1989, 1, 7), date(2014, 12, 20),
    ]  # fmt: skip
    months = ["2026年3月", "2026-03", "202603", "令和8年3月", "March 2026", "3/2026", "2026.03"]
    assert set(read(*months)) == {date(2026, 3, 1)}


@pytest.mark.parametrize("cell", ["2026-03-31T15:30:00Z", "1774971000"])
def test_a_moment_in_utc_falls_on_the_day_that_it_was_in_china_or_japan(cell):
    assert (read(cell), read(cell, lang="ja")) == ([date(2026, 3, 31)], [date(2026, 4, 1)])


def test_other_cells_settle_the_order_of_day_and_month():
    assert read("3/5/2026", "3/25/2026")[0] == date(2026, 3, 5)
    assert read("03.05.2026 10:00", "25.03.2026 10:00")[0] == date(2026, 5, 3)
    assert read("5/5/2026") == [date(2026, 5, 5)]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["3/5/2026", "4/5/2026"], "row 2: the date '3/5/2026' could be 2026-03-05 or 2026-05-03"),
        (["26/03/05", "26/03/25"], "could be 2005-03-26 or 2026-03-05"),
        (["3/25/2026", "25/3/2026"], "row 3: the dates '3/25/2026', '25/3/2026' put the day"),
    ],
)
def test_an_order_that_is_open_or_mixed_is_never_guessed(cells, message):
    with pytest.raises(BushuError, match=message):
        read(*cells)


@pytest.mark.parametrize(
    ("columns", "found"),
    [
        ({"何时": "2026/3/5"}, "何时"),
        ({"create_time": 1772668800, "订单号": 1772668801}, "create_time"),
        ({"金额": 46086, "编号": 20260305, "版本": "3.5.26", "生日": "1990-01-02"}, None),
        ({"下单时间": "2026-03-01", "评价时间": "2026-03-05"}, "评价时间"),
        ({"開始時刻": "2026/3/5 10:00", "完了時刻": "2026/3/5 10:09"}, "開始時刻"),
        ({"入住日期": "2026-03-01", "退房日期": "2026-03-05"}, "a choice"),
    ],
)
def test_only_an_obvious_date_column_is_taken(columns, found):
    table, notes = table_from_frame(pd.DataFrame({"text": ["好"], **columns}), ReadOptions()), []
    column = find_date_column(table, notes.append)
    assert ("a choice" if notes else column and table.header[column]) == found
