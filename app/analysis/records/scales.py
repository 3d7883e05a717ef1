"""The rating in each cell of a column, on a scale where more is better."""

import re
import unicodedata
from statistics import median

from bushu.tables.detect.names import any_word, name_key
from bushu.tables.ratings import read_rating

_VERY = (
    "とても|非常に?|大変|たいへん|かなり|極めて|大いに|大|很|十分|特[别別]|[极極][其为為]?|超|完全"
    "|very|extremely"
)
_RATHER = (
    "やや|まあ(?:まあ)?|少し|おおむね|概ね|どちらかと[い言](?:えば|うと)|比[较較]|基本|[较較]"
    "|有[点點些]|[还還]算|somewhat|fairly"
)
_GOOD = "満足|良い|よい|良かった|よかった|[满滿]意|好|棒|不[错錯]|satisfied|good"
_BAD = "不満足?|悪い|悪かった|残念|不[满滿]意?|不好|差|糟糕?|(?:dis|un)satisfied|bad|poor"
_VERDICT = re.compile(
    f"(?:(?P<very>{_VERY})|(?P<rather>{_RATHER}))?(?:(?P<good>{_GOOD})|{_BAD})(?:している|した"
    "|できた|である|だった|です|だ)?"
)
_WORDS = [
    (re.compile(pattern), rating)
    for pattern, rating in [
        ("好[评評]|最高|excellent", 5),
        (
            "どちらでもない|どちらとも[い言]えない|普通|ふつう|一般般?|[还還]可以|尚可|中[评評立]"
            "|neutral|average|neither.*",
            3,
        ),
        (
            "不太[满滿]意|不太好|あまり(?:満足(?:していない|できなかった)|[良よ]く(?:ない"
            "|なかった))",
            2,
        ),
        (
            "差[评評]|最悪|(?:全く|まったく)(?:満足(?:していない|できなかった)|[良よ]く(?:ない"
            "|なかった))|terrible",
            1,
        ),
    ]
]
_UNRATED = any_word(r"""
    その他 其[他它]
    [わ分]から (?:利用|使用)(?:して|せず|なし) 該当 [無未]回答 未[评評] 選択肢なし
    不(?:清楚|知道|了解|[适適]用) [没沒未]有?(?:使?用|打分) 跳[过過]
    ^\W*(?:空|[无無]|なし|n/?a|null|none|nan|9[89]|999|-[2-9]\d?)\W*$ ^[^\w★⭐☆]*$
""")
_NUMBERED = re.compile(
    r"[(\[]?(\d\d?|[a-g](?![a-z]))[分点星]?[\s.、):\]=-]*(\D+)|(\D+?)[\s(:=]*(\d\d?)[分点星]?\)?"
)
_LEGEND = re.compile(
    r"(\d\d?)[分点]?\s*(?:[=:.、(]|[がはをを为為]|表示|代表)?\s*[「\"“]?([^\W\d]+)"
)
_STATED_TOP = re.compile(
    r"(?<![\dq問])[01] ?[-~〜到至] ?(10|[3-9])(?![\d月日])|[满滿]分 ?(10|[3-9])(?!\d)"
    r"|(?<!\d)(10|[3-9]) ?(?:分制|点満点|段階)"
)
_MOST_CELLS = 5000
_ENOUGH_TO_TELL = 20


class Scale(dict[str, float | None]):
    """`scale[cell]` is a rating. The heading and the first `cells` tell how to read them.

    Words of satisfaction, and numbers out of 50 or 100, become stars out of 5.
    """

    def __init__(self, heading: str, cells: list[str]) -> None:
        super().__init__()
        # Brings the ratings to the scale of an earlier table.
        self.factor = 1.0
        distinct = list(dict.fromkeys(cells))[:200]
        verdicts = [found for cell in distinct if (found := _VERDICT.fullmatch(_split(cell)[1]))]
        # Where やや満足 is offered and とても満足 is not, 満足 is the top of the scale.
        self._plain_is_extreme = any(v["rather"] for v in verdicts) and not any(
            v["very"] for v in verdicts
        )
        read = {cell: _number(cell) for cell in distinct}
        self.numbers = [number for cell in cells if (number := read.get(cell)) is not None]
        legend = _LEGEND.findall(
            unicodedata.normalize("NFKC", heading).lower().lstrip("q問0123456789")
        )
        pairs = [*map(_split, distinct), *((float(number), words) for number, words in legend)]
        labelled = {
            n: rating for n, words in pairs if n is not None and (rating := self._of_words(words))
        }
        self.top = _top(self.numbers, heading)
        stated = _STATED_TOP.search(unicodedata.normalize("NFKC", heading).lower())
        self.stated_top = int(stated[stated.lastindex or 0]) if stated and self.numbers else None
        self.reversed_from = _reversed_from(labelled, [*self.numbers, *labelled], self.top)
        self._is_signed = (
            bool(self.numbers) and set(self.numbers) <= {-1, 0, 1} and min(self.numbers) < 1
        )
        self._has_minus = -1 in self.numbers

    def __missing__(self, cell: str) -> float | None:
        if len(self) >= _MOST_CELLS:
            self.clear()
        rating = self._rating(cell)
        self[cell] = rating and rating * self.factor
        return self[cell]

    @property
    def length(self) -> int | None:
        """The top of the ratings that it gives, where the heading or enough cells show that."""
        if self.stated_top or len(self.numbers) < _ENOUGH_TO_TELL:
            return self.stated_top
        return 5 if self.top != 10 else 10 if any(7 < n <= 10 for n in self.numbers) else None

    def is_unrated(self, cell: str) -> bool:
        """A mark for no answer. On a scale of five, 0 and 9 are such."""
        if self.top == 5 and not self._is_signed and _number(cell) in (0, 9):
            return True
        return not (self.top == 100 and cell.isdecimal()) and bool(
            _UNRATED.search(cell[:100].lower())
        )

    def _rating(self, cell: str) -> float | None:
        if self.is_unrated(cell):
            return None
        if (number := _number(cell)) is None:
            return self._of_words(_split(cell)[1])
        if self._is_signed and number <= 1:  # Taobao's -1, 0 and 1, or thumbs down and up
            return 3 + 2 * number if self._has_minus else 1 + 4 * number
        if not 0 <= number <= max(self.top, 10):
            return None
        if self.reversed_from:
            return self.reversed_from - number if number < self.reversed_from else None
        return number * 5 / self.top if self.top > 10 else number

    def _of_words(self, key: str) -> float | None:
        if verdict := _VERDICT.fullmatch(key):
            step = 2 if verdict["very"] or (self._plain_is_extreme and not verdict["rather"]) else 1
            return 3 + step if verdict["good"] else 3 - step
        return next((rating for words, rating in _WORDS if words.fullmatch(key)), None)


def _split(cell: str) -> tuple[float | None, str]:
    """The number and the words of an option such as "1. とても満足" or "B.满意"."""
    text = unicodedata.normalize("NFKC", cell[:100]).strip().lower()
    if found := _NUMBERED.fullmatch(text):
        number = found[1] or found[4]
        return float(number) if number.isdecimal() else None, name_key(found[2] or found[3])
    return None, name_key(text)


def _number(cell: str) -> float | None:
    if cell in ("-1", "-1.0"):
        return -1
    if len(cell) > 40 or (not cell.isdecimal() and _UNRATED.search(cell)):
        return None
    return read_rating(cell)


def _top(numbers: list[float], heading: str) -> int:
    numbers = [number for number in numbers if number not in (98, 99, 999)]
    if numbers and median(numbers) > 10:
        # Dianping and Douban store four stars as 40.
        is_tenfold = max(numbers) <= 50 and not any(n % 5 for n in numbers) and "100" not in heading
        return 50 if is_tenfold else 100
    is_longer = any(5 < number <= 10 and number != 9 for number in numbers)
    return 10 if is_longer or re.search(r"(?i)nps|0\s*[-~〜～]\s*10", heading) else 5


def _reversed_from(labelled: dict[float, float], numbers: list[float], top: int) -> float:
    """Where the first option is the best, the number that each is taken from. Else 0."""
    if not labelled:
        return 0
    first, last = min(labelled), max(labelled)
    if first < last:
        is_reversed = labelled[first] > labelled[last]
    else:
        is_reversed = labelled[first] > 3 if first <= 2 else labelled[first] < 3
    if not is_reversed:
        return 0
    # The sample may lack the worst option, of a scale that is of five unless it shows more.
    return 1 + (
        last if labelled[last] == 1 else max([5, *(n for n in numbers if n <= top and n != 9)])
    )
