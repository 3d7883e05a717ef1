"""From labels as people type them to classes."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

from bushu.core.errors import BushuError
from bushu.core.messages import Counted, Listed, Message, Notify, Option
from bushu.core.values import without_invisible
from bushu.tables.limits import MAX_CLASSES

_WHOLE_NUMBER = re.compile(r"([+-]?\d+)\.0*")
_SPREADSHEET_ERROR = re.compile(r"#(n/a|ref!|value!|div/0!|name\?|num!|null!)")
_MERGES_SHOWN = 10
_LABEL_COLUMN = Option("label_column")


def label_key(label: str) -> str:
    """What two spellings of a label share: not case, width, spacing, or a last "." or ".0".

    Nor invisible marks. The key of a blank label, or of a spreadsheet's error value, is empty.
    """
    label = without_invisible(label)
    key = " ".join(unicodedata.normalize("NFKC", label).casefold().replace("−", "-").split())
    if _SPREADSHEET_ERROR.fullmatch(key):
        return ""
    return _without_point(re.sub(r"(?<=\w)[.。]$", "", key))


def spellings(labels: Sequence[str], known: Sequence[str], notify: Notify) -> dict[str, str]:
    """One spelling for each label: that of `known`, or else that of most rows."""
    groups = defaultdict(list)
    for label, _ in Counter(labels).most_common():
        groups[label_key(label)].append(label)
    known_by_key = {label_key(label): label for label in known}
    spelling: dict[str, str] = {}
    merges = []
    for key, group in groups.items():
        name = known_by_key.get(key) or _without_point(without_invisible(group[0]).strip())
        spelling |= {label: label if label in known else name for label in group}
        if len(group) > 1 or (key in known_by_key and group[0] not in known):
            merges.append((Listed(group, 5), name))
    for merged, name in merges[:_MERGES_SHOWN]:
        notify(Message("Merged the labels {merged} as {name!r}.", merged=merged, name=name))
    if len(merges) > _MERGES_SHOWN:
        more = len(merges) - _MERGES_SHOWN
        notify(Message("Merged the spellings of {more:,} more labels.", more=more))
    return spelling


def trainable_classes(labels: Sequence[str], source: str, notify: Notify) -> set[str]:
    """The classes with two rows or more: one to learn from, and one to check on."""
    counts = Counter(labels)
    lone = [label for label, count in counts.items() if count == 1]
    classes = counts.keys() - lone
    if len(counts) == 1:
        raise BushuError(
            "{source}: every row has the label {label}, and training needs at least two classes. "
            "Add rows of another class, or choose another {option}.",
            source=source,
            label=Listed(counts),
            option=_LABEL_COLUMN,
        )
    if 2 * len(lone) > len(labels):
        raise BushuError(
            "{source}: nearly every row has a different label ({labels}), and a class needs at "
            "least two rows. Add rows, or choose another {option}.",
            source=source,
            labels=Listed(lone, 3),
            option=_LABEL_COLUMN,
        )
    check_class_count(len(classes), source)
    if len(classes) == 1:
        raise BushuError(
            "{source}: only the class {label} has more than one row, and training needs two such "
            "classes. Add rows labelled {lone}.",
            source=source,
            label=Listed(classes),
            lone=Listed(lone, 3),
        )
    if lone:
        notify(
            Message(
                "Skipped {rows} whose class has only one row: {labels}.",
                rows=Counted(len(lone), "row"),
                labels=Listed(lone),
            )
        )
    return classes


def check_class_count(count: int, source: str) -> None:
    if count > MAX_CLASSES:
        raise BushuError(
            "{source}: {count:,} classes, and the limit is {limit:,}. Merge some, or choose "
            "another {option}.",
            source=source,
            count=count,
            limit=MAX_CLASSES,
            option=_LABEL_COLUMN,
        )


def check_against_model(
    labels: Sequence[str], known: Sequence[str], source: str, notify: Notify
) -> None:
    names = set(known)
    unknown = Counter(label for label in labels if label not in names)
    if labels and unknown.total() == len(labels):
        raise BushuError(
            "{source}: none of its labels ({unknown}) is one of the model's ({known}). Rename "
            "them, map ratings with {stars}, or use {option}.",
            source=source,
            unknown=Listed(unknown, 5),
            known=Listed(known),
            stars=Option("stars"),
            option=_LABEL_COLUMN,
        )
    check_class_count(len(unknown), source)
    if unknown:
        notify(
            Message(
                "The model has no class {labels}, so it cannot be right on {rows}.",
                labels=Listed(unknown),
                rows=Counted(unknown.total(), "row"),
            )
        )


def warn_of_scores(labels: Sequence[str], notify: Notify) -> None:
    """Scores such as 3.7 are seldom meant as classes of their own."""
    distinct = list(dict.fromkeys(labels))
    scores = [label for label in distinct if re.fullmatch(r"\d+\.\d+", label_key(label))]
    if scores and all(re.fullmatch(r"[\d.]+", label_key(label)) for label in distinct):
        notify(
            Message(
                "Labels such as {scores} look like scores, and each would be a class of its own. "
                "To group them, use {option} with rules such as 1-2.5=negative,3.5-5=positive.",
                scores=Listed(scores[:3]),
                option=Option("stars"),
            )
        )


def _without_point(label: str) -> str:
    match = _WHOLE_NUMBER.fullmatch(label)
    return match[1] if match else label
