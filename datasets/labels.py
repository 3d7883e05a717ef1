"""From labels as people type them to classes."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from bushu.datasets.errors import BushuError
from bushu.datasets.tables.limits import MAX_CLASSES
from bushu.datasets.tables.table import Notify, counted, listed

_WHOLE_NUMBER = re.compile(r"([+-]?\d+)\.0*")
_SPREADSHEET_ERROR = re.compile(r"#(n/a|ref!|value!|div/0!|name\?|num!|null!)")
_NUMBER = r"\d{1,3}(?:\.\d+)?"
_RATING = re.compile(
    rf"(?:[★☆⭐]|星)? ?({_NUMBER}) ?(?:[★☆⭐]|[つ颗顆]?星级?|分|点|stars?)?"
    rf"(?: ?(?:/|out of) ?{_NUMBER}(?: stars)?)?"
)
_SCALE = re.compile(rf"(?:/|out of) ?({_NUMBER})")
_STARS_RULE = re.compile(rf"({_NUMBER})(?: *[-–~〜] *({_NUMBER}))?")


def label_key(label: str) -> str:
    """What two spellings of a label share: not case, width, spacing, or a last "." or ".0".

    The key of a blank label, or of a spreadsheet's error value, is empty.
    """
    key = " ".join(unicodedata.normalize("NFKC", label).casefold().replace("−", "-").split())
    if _SPREADSHEET_ERROR.fullmatch(key):
        return ""
    return _without_point(re.sub(r"(?<=\w)[.。]$", "", key))


def read_rating(label: str) -> float | None:
    """The number in `5`, `5.0`, `5星`, `五星`, `星5つ`, `4/5` or `★★★★☆`."""
    key = label_key(label).replace("\ufe0f", "").removesuffix("つ")
    key = key.translate(str.maketrans("一二两三四五,", "122345."))
    if re.fullmatch(r"[★⭐☆ ]+", key):
        return key.count("★") + key.count("⭐") or key.count("☆")
    match = _RATING.fullmatch(key)
    return float(match[1]) if match else None


@dataclass(frozen=True)
class StarRules:
    """Each span is the lowest rating of a class, the highest, and the class."""

    spans: list[tuple[float, float, str]]

    def class_of(self, rating: float) -> str | None:
        return next((name for low, high, name in self.spans if low <= rating <= high), None)

    def check_scale(self, labels: Sequence[str], source: str) -> None:
        """Four is praise out of five, and a complaint out of ten."""
        counts, top = Counter(labels), max([5, *(high for _, high, _ in self.spans)])
        scales = {float(out_of[1]): x for x in counts if (out_of := _SCALE.search(label_key(x)))}
        if len(scales) > 1:
            raise BushuError(
                f"{source}: {listed(scales.values(), 3)} are ratings on different scales. "
                "Put them all on one."
            )
        above = [label for label in counts if (read_rating(label) or 0) > top]
        # A few may be a survey's code for no answer, such as 99.
        if max(scales, default=0) > top or 4 * sum(map(counts.__getitem__, above)) > len(labels):
            raise BushuError(
                f"{source}: ratings such as {listed(above or scales.values(), 2)} are on a longer "
                "scale than --stars names. Name it to the top, as in 1-4=negative,7-10=positive."
            )


def parse_stars(rules: str) -> StarRules:
    """Read rules such as "1-2=negative,4-5=positive"."""
    spans: list[tuple[float, float, str]] = []
    for rule in filter(str.strip, re.split("[,，、;]", str(rules).replace("＝", "="))):
        ratings, _, name = rule.partition("=")
        match = _STARS_RULE.fullmatch(unicodedata.normalize("NFKC", ratings).strip())
        if not match or not name.strip():
            raise BushuError(
                f"--stars: cannot read {rule!r}. Write it like 1-2=negative,4-5=positive."
            )
        low, high = sorted((float(match[1]), float(match[2] or match[1])))
        if any(low <= end and start <= high for start, end, _ in spans):
            raise BushuError(f"--stars: {rule!r} overlaps another range. Name each rating once.")
        spans.append((low, high, name.strip()))
    return StarRules(spans)


def merge_spellings(labels: Sequence[str], known: Sequence[str], notify: Notify) -> list[str]:
    """Spell each class one way: as `known` does, or else as most rows do."""
    groups = defaultdict(list)
    for label, _ in Counter(labels).most_common():
        groups[label_key(label)].append(label)
    known_by_key = {label_key(label): label for label in known}
    spelling: dict[str, str] = {}
    merges = []
    for key, group in groups.items():
        name = known_by_key.get(key) or _without_point(group[0].strip())
        spelling |= {label: label if label in known else name for label in group}
        if len(group) > 1 or (key in known_by_key and group[0] not in known):
            merges.append(f"{listed(group, 5)} as {name!r}")
    if merges:
        more = f"; and {len(merges) - 10:,} more" if len(merges) > 10 else ""
        notify(f"Merged labels: {'; '.join(merges[:10])}{more}.")
    return [spelling[label] for label in labels]


def trainable_classes(labels: Sequence[str], source: str, notify: Notify) -> set[str]:
    """The classes with two rows or more: one to learn from, and one to check on."""
    counts = Counter(labels)
    lone = [label for label, count in counts.items() if count == 1]
    classes = counts.keys() - lone
    if len(counts) == 1:
        raise BushuError(
            f"{source}: every row has the label {listed(counts)}, and training needs at least two "
            "classes. Add rows of another class, or choose another --label-column."
        )
    if 2 * len(lone) > len(labels):
        raise BushuError(
            f"{source}: {'nearly ' if classes else ''}every row has a different label "
            f"({listed(lone, 3)}), and a class needs at least two rows. "
            "Add rows, or choose another --label-column."
        )
    if len(classes) > MAX_CLASSES:
        raise BushuError(
            f"{source}: {len(classes):,} classes, and the limit is {MAX_CLASSES:,}. "
            "Merge some, or choose another --label-column."
        )
    if len(classes) == 1:
        raise BushuError(
            f"{source}: only the class {listed(classes)} has more than one row, and training needs "
            f"two such classes. Add rows labelled {listed(lone, 3)}."
        )
    if lone:
        notify(f"Skipped {counted(len(lone), 'row')} whose class has only one row: {listed(lone)}.")
    return classes


def check_against_model(
    labels: Sequence[str], known: Sequence[str], source: str, notify: Notify
) -> None:
    names = set(known)
    unknown = Counter(label for label in labels if label not in names)
    if unknown.total() == len(labels):
        raise BushuError(
            f"{source}: none of its labels ({listed(unknown, 5)}) is one of the model's "
            f"({listed(known)}). Rename them, map ratings with --stars, or use --label-column."
        )
    if len(unknown) > MAX_CLASSES:
        raise BushuError(
            f"{source}: {len(unknown):,} labels that the model lacks, and the limit is "
            f"{MAX_CLASSES:,}. Choose another --label-column."
        )
    if unknown:
        notify(
            f"The model has no class {listed(unknown)}, "
            f"so it cannot be right on {counted(unknown.total(), 'row')}."
        )


def _without_point(label: str) -> str:
    match = _WHOLE_NUMBER.fullmatch(label)
    return match[1] if match else label
