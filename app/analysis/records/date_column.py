"""The column that says when each text was written, where that is obvious."""

import re

from bushu.analysis.records.dates import readings
from bushu.core.messages import Message, Notify, Option
from bushu.tables import Table
from bushu.tables.detect.names import name_key

_TIME = re.compile(
    "date|time|stamp|created|posted|published|month|^(?:day|ts|dt)$"
    "|时间|時間|時刻|日時|日期|日付|年月|月份|タイムスタンプ|[日月]$"
)
_WRITING = re.compile(
    "review|comment|post|creat|publish|submit|^(?:date|time|timestamp|datetime)$"
    "|评论|評論|评价|評價|点评|初评|发布|發布|发表|發表|提交|创建|留言|投稿|回答|レビュー|作成"
    "|^(?:日期|时间|時間|日付|日時|年月日|タイムスタンプ)$"
)
_UNRELATED = re.compile(
    "birth|regist|crawl|scrap|export|expir|reply|生日|出生|生年|誕生|注册|註冊|入会|会員登録"
    "|抓取|爬取|采集|取得|导出|回复|返信|追评|期限|上架|発売"
)


def find_date_column(table: Table, notify: Notify) -> int | None:
    keys = [name_key(name) for name in table.header]
    found = [
        column
        for column, key in enumerate(keys)
        if column not in table.text_columns
        and not _UNRELATED.search(key)
        and _holds_dates(table.values(column), is_named=bool(_TIME.search(key)))
    ]
    found = [column for column in found if _WRITING.search(keys[column])] or found
    # A survey's start and end, or one date in two spellings, give the same trend.
    if all(_agree(table, found[0], other) for other in found[1:]):
        return found[0] if found else None
    notify(
        Message(
            "{source}: the date could be in any of {choices}, so there is no trend. "
            "Choose a column with {option}.",
            source=table.source,
            choices=table.choices(found),
            option=Option("date_column"),
        )
    )
    return None


def _holds_dates(values: list[str], is_named: bool) -> bool:
    """Under another heading, a number may be a price, a code or a version."""
    if not is_named:
        spelt = [value for value in values if re.search(r"\d[-/年月 ]|\d{4}\.\d+\.|\.\d{4}", value)]
        return 10 * sum(bool(readings(value, "zh")) for value in spelt) > 9 * len(values)
    return 3 * sum(bool(readings(value, "zh")) for value in values) > len(values)


def _agree(table: Table, column: int, other: int) -> bool:
    same = [readings(r.text(column), "zh") == readings(r.text(other), "zh") for r in table.sample]
    return 10 * sum(same) >= 9 * len(same)
