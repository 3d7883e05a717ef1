"""A column of cells as days, however its dates are spelled."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import date, datetime, timedelta

from bushu.core.errors import BushuError
from bushu.core.messages import Listed

# Earlier days are placeholders for "no date", such as 1970-01-01 and Excel's day 0.
FIRST_YEAR, LAST_YEAR = 1971, 2099
# A moment in UTC is counted on the day that it was in China or in Japan.
UTC_OFFSETS = {"zh": 8, "ja": 9}

_LONGEST_CELL = 60
_ERAS = {"令和": 2018, "令": 2018, "r": 2018, "平成": 1988, "平": 1988, "h": 1988, "昭和": 1925,
         "昭": 1925, "s": 1925, "民国": 1911, "民國": 1911}  # fmt: skip
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_HAN_DIGITS = str.maketrans("〇○零一二三四五六七八九", "000123456789")

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_MONTH_AND_DAY = (
    r"\s*[-/.年_]\s*(?P<month>\d\d?)"
    r"(?:\s*[-/.月_]\s*(?P<day>\d\d?)(?![\d:])|\s*月(?!\s*\d)|(?![-/.月]?\d))"
)
_MONTH_NAME = rf"(?<![a-z])(?P<month>{'|'.join(_MONTHS)})(?:[a-z]*(?:ry|ch|il|st|ber)|[eyt])?\b\.?"
_DAY = r"(?<![\d:])(?P<day>\d\d?)(?:st|nd|rd|th)?"
_SPELLINGS = [
    re.compile(pattern)
    for pattern in (
        rf"(?<![\da-z/.-]){_YEAR}{_MONTH_AND_DAY}",
        rf"(?<![\da-z])(?P<era>{'|'.join(_ERAS)})\.?\s*(?P<year>\d{{1,3}}){_MONTH_AND_DAY}",
        # Taiwan's year, with no era named.
        r"^(?P<era>)(?P<year>1[0-4]\d)[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)(?!\d)",
        rf"^{_YEAR}(?P<month>\d\d)(?:(?P<day>\d\d)(?:(?:\d\d){{1,3}}|\d{{9}})?)?(?:\.0+$|$|[ t(])",
        rf"{_DAY}[-/. ]*{_MONTH_NAME}[-/, ]*(?P<year>\d{{4}}|(?<=-)\d\d)(?![\d:])",
        # Weibo and X put the time between the day and the year.
        rf"{_MONTH_NAME}[-/ ]*{_DAY}[-/, ]+(?:\d\d:[\d:]+ (?:\S+ )?)?{_YEAR}(?!\d)",
        rf"^{_MONTH_NAME}[-/, ]*{_YEAR}$",
        rf"^(?P<month>\d\d?)[-/]{_YEAR}$",
    )
]
_SHORT_YEAR = re.compile(r"(?<!\d)(?P<year>\d\d)年(?P<month>\d\d?)月(?:(?P<day>\d\d?))?")
_THREE_NUMBERS = re.compile(r"\D*(?<![a-z/.-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d?)(?![-/.]?\d)")
_NUMBER = re.compile(r"(\d+)(?:[.,]\d+)?")
_UTC_TIME = re.compile(r"(\d\d):\d\d(?::\d\d(?:\.\d+)?)? ?(?:z|utc|gmt|\+00:?00)(?: \d{4})?$")
_LOCAL_TIME = re.compile(
    r"[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: [AP]M| 午[前後]| [上下]午)?(?: GMT\+[89]|\+0[89]:?00)?$"
)
_MINUTES = re.compile(r"(?<=\d):\d\d:\d\d(?:\.\d+)?")


def without_time(cell: str) -> str:
    """A cell that means the same day and that many rows share, so that it is read once."""
    if len(cell) > _LONGEST_CELL:
        return ""
    if time := _LOCAL_TIME.search(cell, 6):
        return cell[: time.start()]
    if len(cell) in (10, 13) and cell.isdecimal() and cell[0] == "1":
        return str(int(cell[:10]) // 3600 * 3600)
    return _MINUTES.sub(":00:00", cell)


def readings(cell: str, lang: str) -> dict[str, date]:
    """The day that a cell means, under the key "". A month is read as its first day.

    A cell such as 3/5/2026 has one for each order that fits it: `ymd`, `dmy` or `mdy`.
    """
    if len(cell) > _LONGEST_CELL:
        return {}
    text = _respelt(cell)
    if re.fullmatch(r"\d{4}\.1", text):  # a spreadsheet makes this of October's 2026.10 too
        return {}
    offset = timedelta(hours=UTC_OFFSETS[lang])
    found = _in_each_order(text) or {"": _spelt_out(text, lang) or _counted(text, offset)}
    time = _UTC_TIME.search(text)
    is_next_day = time is not None and int(time[1]) + UTC_OFFSETS[lang] >= 24
    return {
        order: day + timedelta(days=is_next_day)
        for order, day in found.items()
        if day and FIRST_YEAR <= day.year <= LAST_YEAR
    }


class DateReader:
    """Reads one column, whose other cells settle whether 3/5/2026 is in March or in May.

    `whole_column` gives the row numbers and cells ahead, and is called only if that is needed.
    """

    def __init__(self, source: str, whole_column: Callable[[], Iterable[tuple[int, str]]]) -> None:
        self._source, self._whole_column = source, whole_column
        self._orders = {"ymd", "dmy", "mdy"}
        self._deciding_cell = ""

    def read(self, row: int, cell: str, lang: str) -> date | None:
        found = readings(cell, lang)
        if not found or "" in found:
            return found.get("")
        self._narrow(row, cell, found)
        if len(self._days(found)) > 1:
            for other_row, other in self._whole_column():
                if (others := readings(other, lang)) and "" not in others:
                    self._narrow(other_row, other, others)
                if len(self._days(found)) == 1:
                    break
        first, *rest = sorted(self._days(found))
        if rest:
            raise BushuError(
                "{source}, row {row}: the date {cell} could be {first} or {second}, and no other "
                "row settles it. Write the dates with the whole year first, such as 2026-03-05.",
                source=self._source,
                row=row,
                cell=Listed([cell]),
                first=first.isoformat(),
                second=rest[-1].isoformat(),
            )
        return first

    def _days(self, found: dict[str, date]) -> set[date]:
        return {day for order, day in found.items() if order in self._orders}

    def _narrow(self, row: int, cell: str, found: dict[str, date]) -> None:
        orders = self._orders & found.keys()
        if not orders:
            raise BushuError(
                "{source}, row {row}: the dates {cells} put the day and the month in different "
                "orders. Write the dates with the whole year first, such as 2026-03-05.",
                source=self._source,
                row=row,
                cells=Listed([self._deciding_cell, cell]),
            )
        if orders != self._orders:
            self._orders, self._deciding_cell = orders, cell


def _respelt(cell: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", cell).lower().split())
    if text.isascii():
        return text
    text = re.sub("[‐‑‒–—−ー]", "-", text).replace("元年", "1年")
    return re.sub("[〇○零一二三四五六七八九十]+(?=[年月日号號])", _from_han_numeral, text)


def _from_han_numeral(numeral: re.Match[str]) -> str:
    tens, ten, ones = numeral[0].translate(_HAN_DIGITS).partition("十")
    return (tens or "1") + (ones or "0") if ten else tens


def _in_each_order(text: str) -> dict[str, date | None]:
    found = _THREE_NUMBERS.match(text)
    if found is None or re.search("[令平昭民]", text) or re.match(r"[rhs][. ]", text):
        return {}
    first, _, second, third = found.groups()
    orders = {"ymd": (first, second, third), "dmy": (third, second, first),
              "mdy": (third, first, second)}  # fmt: skip
    return {
        order: _day(_whole_year(year), month, day)
        for order, (year, month, day) in orders.items()
        if len(year) > 1 and len(day) < 3
    }


def _spelt_out(text: str, lang: str) -> date | None:
    # In Japanese, 26年 may be a year of an era.
    for pattern in [*_SPELLINGS, _SHORT_YEAR] if lang == "zh" else _SPELLINGS:
        if found := pattern.search(text):
            parts = found.groupdict()
            era, month = parts.get("era"), parts["month"]
            year = _whole_year(parts["year"])
            if era is not None:
                year = _ERAS[era or "民國"] + int(parts["year"])
            month = _MONTHS.index(month) + 1 if month in _MONTHS else month
            return _day(year, month, parts.get("day") or 1)
    return None


def _counted(text: str, offset: timedelta) -> date | None:
    """Excel's days since 1900, or a Unix time in seconds down to nanoseconds."""
    digits = found[1] if (found := _NUMBER.fullmatch(text)) else ""
    if len(digits) == 5:
        return date(1899, 12, 30) + timedelta(days=int(digits))
    if len(digits) in (10, 13, 16, 19) and digits.startswith("1"):
        return (datetime(1970, 1, 1) + timedelta(seconds=int(digits[:10])) + offset).date()
    return None


def _whole_year(year: str) -> int:
    return int(year) + 2000 * (len(year) == 2)


def _day(year: int, month: str | int, day: str | int) -> date | None:
    try:
        return date(year, int(month), int(day))
    except ValueError:
        return None
