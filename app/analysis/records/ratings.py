"""The column of stars or satisfaction, where that is obvious."""

import re

from bushu.analysis.records.scales import Scale
from bushu.core.errors import BushuError
from bushu.core.messages import Message, Notify, Option
from bushu.tables import Table, find_column
from bushu.tables.detect import names
from bushu.tables.detect.names import any_word, name_key

_HEADING = any_word("""
    (?<!ope)rating stars?(?!t) ^(?:review|comment|overall|total|user|reviewer)?(?:score|rate)$
    satisf nps csat recommend [评評打][分级級] 星[级級数數等] ^星 星$ 星の数
    [评評][价價価](?:等[级級]|[类類]型|[结結]果|点)?$ 好中差 スコア ^得分$
    [総综綜总總][合体體]?(?:[评評][价價価]|[点分]|得分|$) 評点 ^点数 満足 [满滿]意
    (?:おすすめ|オススメ|お[勧薦]め|推奨)度
    (?:[勧薦]め|すすめ|推[荐薦]).*(?:可能性|意[愿願]|思いますか) 可能.*推[荐薦] 何点 段階
""")
# Counts of ratings or of votes, averages, and the grades of hotels and members.
_NOT_A_RATING = any_word("""
    count num(?:ber)?(?:of|$) ^n(?:um)?rating ratings$ votes? helpful useful likes?$ avg average
    mean sentiment id$ (?<![星分点點])[数數]量?$ 平均 均分 率$ [点點][赞讚] 有用 参考 役に立 いいね
    情感 感情 置信
    (?:酒店|[饭飯]店|ホテル|hotel|用[户戶]|[会會][员員]|[买買]家)の?(?:星[级級]|star|class|等[级級])
""")
_OVERALL = re.compile("overall|total|[総综綜总總]|整[体體]|全体")
_PLAIN = re.compile(
    r"(?:review|comment|user|[评評][论論价價]|用[户戶]|商[家品]|[订訂][单單]|レビュー|口コミ"
    r"|クチコミ|\d+)?(.*?)[\d点分段階]*"
)


def rating_column(table: Table, wanted: str | None, notify: Notify) -> tuple[int, Scale] | None:
    column = _obvious(table, notify) if wanted is None else _named(table, wanted)
    if column is None:
        return None
    scale, columns = _scale(table, column), table.choices([column])
    if scale.reversed_from:
        notify(
            Message(
                "{source}: in {columns}, 1 is the best, so the numbers are turned round.",
                source=table.source,
                columns=columns,
            )
        )
    if scale.top > 10:
        notify(
            Message(
                "{source}: {columns} is out of {top}, and is read as stars out of 5.",
                source=table.source,
                columns=columns,
                top=scale.top,
            )
        )
    return column, scale


def _named(table: Table, wanted: str) -> int:
    column = find_column(table, wanted, Option("rating_column"))
    if table.values(column) and not _holds_ratings(table, column, 0.5):
        raise BushuError(
            "{source}: the column {name!r} holds no ratings, but cells such as {samples}. "
            "Give {option} a column of stars or satisfaction.",
            source=table.source,
            name=table.header[column],
            samples=table.samples([column]),
            option=Option("rating_column"),
        )
    return column


def _obvious(table: Table, notify: Notify) -> int | None:
    keys = [name_key(table.wording(column)) for column in range(len(table.header))]
    found = [
        column
        for column, key in enumerate(keys)
        if column not in table.text_columns
        and _HEADING.search(key)
        and not _NOT_A_RATING.search(key)
        and _holds_ratings(table, column, 0.8)
        and _looks_rated(table, column)
    ]
    # The whole before its parts, and stars before the 好评 or 差评 that is made from them.
    found = [c for c in found if _OVERALL.search(keys[c])] or found
    found = [c for c in found if _PLAIN.sub(r"\1", keys[c], 1) in names.RATING] or found
    if not any(re.search("[满滿]意|満足|satisf", keys[c]) for c in found):
        found = [c for c in found if re.search(r"[\d★⭐]", "".join(table.values(c)))] or found
    if len(found) > 1:
        notify(
            Message(
                "{source}: the rating could be in any of {choices}, so none is used. "
                "Choose a column with {option}.",
                source=table.source,
                choices=table.choices(found),
                option=Option("rating_column"),
            )
        )
    elif found:
        notify(
            Message(
                "{source}: the rating is in {columns}. {option} picks another.",
                source=table.source,
                columns=table.choices(found),
                option=Option("rating_column"),
            )
        )
    return found[0] if len(found) == 1 else None


def _scale(table: Table, column: int) -> Scale:
    return Scale(table.wording(column), table.values(column))


def _holds_ratings(table: Table, column: int, proportion: float) -> bool:
    scale = _scale(table, column)
    cells = [cell for cell in table.values(column) if not scale.is_unrated(cell)]
    return sum(scale[cell] is not None for cell in cells) > proportion * len(cells)


def _looks_rated(table: Table, column: int) -> bool:
    """Not so a flag, a model's score, a shop's one average, or a count of votes."""
    scale = _scale(table, column)
    numbers = scale.numbers
    if not numbers:
        return True
    is_flag = min(numbers) == 0 and max(numbers) <= 1 or max(numbers) < 1
    is_average = len(numbers) > 1 and len(set(numbers)) == 1 and numbers[0] % 0.5 > 0
    is_votes = name_key(table.header[column]) == "score" and (
        max(numbers) > scale.top or 4 * numbers.count(0) > len(numbers)
    )
    return not (is_flag or is_average or is_votes)
