"""The column of stars or satisfaction, where that is obvious, and the rating in each cell."""

import re
from functools import lru_cache

from bushu.core.errors import BushuError
from bushu.core.messages import Message, Notify, Option
from bushu.tables import Table, find_column
from bushu.tables.detect.names import name_key
from bushu.tables.ratings import read_rating

_HEADING = re.compile(
    "rating|(?<![a-z])stars?(?![a-z])|^(?:review|overall|total)?score$|satisf|^(?:nps|csat)$"
    "|[评評打][分级級]|星[级級数數]|^星$|星の数|^[评評][价價価](?:等[级級]|类型|類型|点)?$"
    "|[総综綜总總][合体體][评評][价價価]|評点|点数|満足度|[满滿]意(?:度|程度)|おすすめ度|推奨度"
)
_OVERALL = re.compile("overall|total|[総综綜总總]|整[体體]|全体")
_VERY = "(?:とても|非常[にに]?|大変|たいへん|かなり|很|十分|特别|特別|极其|極其|very|extremely)"
_RATHER = "(?:やや|まあ|少し|どちらかと[い言]えば|比[较較]|基本|较|較|有[点點]|somewhat)"
_PLEASED, _DISPLEASED = "(?:満足|[满滿]意|satisfied)", "(?:不満足?|不[满滿]意?|(?:dis|un)satisfied)"
_WORDS = [
    (re.compile(pattern), rating)
    for pattern, rating in [
        (f"{_VERY}{_PLEASED}|大満足|好[评評]|{_VERY}(?:良い|よい|好)", 5),
        (f"{_RATHER}?(?:{_PLEASED}|良い|よい)", 4),
        ("どちらでもない|どちらとも[い言]えない|普通|ふつう|一般|中[评評]|neutral", 3),
        (f"{_RATHER}?(?:{_DISPLEASED}|悪い)|不太[满滿]意", 2),
        (f"{_VERY}(?:{_DISPLEASED}|悪い)|差[评評]", 1),
    ]
]
# A survey writes "no answer" as 99 or the like.
_HIGHEST = 10


@lru_cache(maxsize=1000)
def rating_of(cell: str) -> float | None:
    """Words of satisfaction are read on a scale of five."""
    rating = read_rating(cell)
    if rating is not None:
        return rating if rating <= _HIGHEST else None
    key = name_key(cell)
    return next((rating for words, rating in _WORDS if words.fullmatch(key)), None)


def rating_column(table: Table, wanted: str | None, notify: Notify) -> int | None:
    option = Option("rating_column")
    if wanted is not None:
        column = find_column(table, wanted, option)
        if table.values(column) and not _holds_ratings(table.values(column), 0.5):
            raise BushuError(
                "{source}: the column {name!r} holds no ratings up to 10, but cells such as "
                "{samples}. Give {option} a column of stars or satisfaction.",
                source=table.source,
                name=table.header[column],
                samples=table.samples([column]),
                option=option,
            )
        return column
    found = [
        column
        for column, name in enumerate(table.header)
        if column not in table.text_columns
        and _HEADING.search(name_key(name))
        and _holds_ratings(table.values(column), 0.8)
    ]
    found = [column for column in found if _OVERALL.search(name_key(table.header[column]))] or found
    if len(found) > 1:
        notify(
            Message(
                "{source}: the rating could be in any of {choices}, so none is used. "
                "Choose a column with {option}.",
                source=table.source,
                choices=table.choices(found),
                option=option,
            )
        )
    elif found:
        notify(
            Message(
                "{source}: the rating is in {columns}. {option} picks another.",
                source=table.source,
                columns=table.choices(found),
                option=option,
            )
        )
    return found[0] if len(found) == 1 else None


def _holds_ratings(cells: list[str], proportion: float) -> bool:
    return sum(rating_of(cell) is not None for cell in cells) > proportion * len(cells)
