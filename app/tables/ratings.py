"""Star ratings as people write them, and the rules that map them to classes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from bushu.core.errors import BushuError
from bushu.core.messages import Listed, Option
from bushu.tables.labels import label_key

_NUMBER = r"\d{1,3}(?:\.\d+)?"
# What a rating is out of: 4/5, 4 out of 5, 5つ星のうち4, 5点満点中4点, 4分(满分5分).
_SCALE = re.compile(rf"(?:/|out of|[满滿]分) ?({_NUMBER})|({_NUMBER})(?:つ星のうち|点満点|段階中)")
_NUMERAL = re.compile(r"[一二两三四五](?=[星颗顆つ]|[分点]?$)")
_DIGITS = str.maketrans("一二两三四五", "122345")
_STARS = re.compile(r"[★⭐☆][★⭐☆ ]*")
_DOUBAN = {
    word: rating
    for rating, words in enumerate(["很差", "较差 較差", "还行 還行", "推荐 推薦", "力荐 力薦"], 1)
    for word in words.split()
}
_RULE = re.compile(rf"({_NUMBER})(?: *[-–~〜] *({_NUMBER}))?")


def read_rating(label: str) -> float | None:
    """The one rating in a cell such as `5`, `五星`, `评分：4/5`, `★★★★☆` or `力荐`."""
    key = label_key(label[:200]).replace("\ufe0f", "").replace(",", ".")
    if key in _DOUBAN:
        return _DOUBAN[key]
    if len(key) <= 2 or re.search("[星颗顆]", key):
        key = _NUMERAL.sub(lambda numeral: numeral[0].translate(_DIGITS), key)
    numbers = re.findall(r"(?:^-)?\d+(?:\.\d+)?", _SCALE.sub("", key))
    ratings = {float(number) for number in numbers}
    for run in _STARS.findall(key):
        # A lone star beside a number is its unit.
        if len(run.strip()) > 1 or not numbers:
            ratings.add(run.count("★") + run.count("⭐") or run.count("☆"))
    is_one = len(ratings) == 1 and all(re.fullmatch(_NUMBER, number) for number in numbers)
    return ratings.pop() if is_one else None


@dataclass(frozen=True)
class StarRules:
    """Each span is the lowest rating of a class, the highest, and the class."""

    spans: list[tuple[float, float, str]]

    def class_of(self, rating: float) -> str | None:
        return next((name for low, high, name in self.spans if low <= rating <= high), None)

    def check_scale(self, labels: Sequence[str], source: str) -> None:
        """Four is praise out of five, and a complaint out of ten."""
        counts, top = Counter(labels), max([5, *(high for _, high, _ in self.spans)])
        scales = {float(s[1] or s[2]): x for x in counts if (s := _SCALE.search(label_key(x)))}
        if len(scales) > 1:
            raise BushuError(
                "{source}: {ratings} are ratings on different scales. Put them all on one.",
                source=source,
                ratings=Listed(scales.values(), 3),
            )
        above = [label for label in counts if (read_rating(label) or 0) > top]
        # A few may be a survey's code for no answer, such as 99.
        if max(scales, default=0) > top or 4 * sum(map(counts.__getitem__, above)) > len(labels):
            raise BushuError(
                "{source}: ratings such as {ratings} are on a longer scale than {option} names. "
                "Name it to the top, as in 1-4=negative,7-10=positive.",
                source=source,
                ratings=Listed(above or scales.values(), 2),
                option=Option("stars"),
            )


def parse_stars(rules: str) -> StarRules:
    """Read rules such as "1-2=negative,4-5=positive"."""
    spans: list[tuple[float, float, str]] = []
    for rule in filter(str.strip, re.split("[,，、;]", str(rules).replace("＝", "="))):
        ratings, _, name = rule.partition("=")
        match = _RULE.fullmatch(unicodedata.normalize("NFKC", ratings).strip())
        if not match or not name.strip():
            raise BushuError(
                "{option}: cannot read {rule!r}. Write it like 1-2=negative,4-5=positive.",
                option=Option("stars"),
                rule=rule,
            )
        low, high = sorted((float(match[1]), float(match[2] or match[1])))
        if any(low <= end and start <= high for start, end, _ in spans):
            raise BushuError(
                "{option}: {rule!r} overlaps another range. Name each rating once.",
                option=Option("stars"),
                rule=rule,
            )
        spans.append((low, high, name.strip()))
    return StarRules(spans)
