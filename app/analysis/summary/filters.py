"""Which rows a number stands for."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import Any, Literal, NamedTuple

import numpy as np

from bushu.analysis.clauses.table import POLARITIES
from bushu.analysis.mentions.coded import CodedTexts, Mask
from bushu.analysis.mentions.codes import REQUEST
from bushu.analysis.mentions.matching import words_of
from bushu.analysis.records.record import BLANK_DAY, UNREAD_DAY, Categorical, group_key
from bushu.analysis.summary.samples import LONGEST_CLAUSE
from bushu.analysis.word_index import Joined, WordIndex

Mark = Literal[
    "positive", "neutral", "negative", "mixed", "complaint", "request", "unexplained", "uncoded",
    "unfamiliar", "corrected",
]  # fmt: skip


class Filter(NamedTuple):
    """A row must meet every condition that is given. With none, it is every counted text."""

    # With a topic, `mark` is about that topic, and `word` is one of its words.
    topic: str | None = None
    mark: Mark | None = None
    word: str | None = None
    # Folded, and standing in a negative clause with no topic.
    phrase: str | None = None
    # The column that `group` and `not_group` are of. A blank `group` is the rows in none.
    by: str | None = None
    group: str | None = None
    not_group: str | None = None
    source: str | None = None
    not_source: str | None = None
    # One row by its number, whether it is counted or not.
    row: int | None = None
    question: str | None = None
    start: date | None = None
    end: date | None = None
    not_start: date | None = None
    not_end: date | None = None
    undated: Literal["blank", "unread"] | None = None
    # In place of the counted texts: the rows left out for this reason, or `empty` ones.
    left_out: str | None = None

    def where(self, **conditions: Any) -> "Filter":
        return self._replace(**conditions)

    def conditions(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value is not None}


def select(coded: CodedTexts, wanted: Filter) -> Mask:
    if wanted.question is not None:
        coded = replace(coded, question=wanted.question)
    kept = coded.left_out.equals(wanted.left_out) if wanted.left_out else coded.is_counted
    if wanted.row is not None:
        kept = np.array([record.row == wanted.row for record in coded.records.items], bool)
    return np.logical_and.reduce([kept, *_by_columns(coded, wanted), *_by_content(coded, wanted)])


def _by_columns(coded: CodedTexts, wanted: Filter) -> Iterator[Mask]:
    records = coded.records
    groups = records.groups.get(wanted.by or "", Categorical([""], np.zeros(len(coded), np.intp)))
    if wanted.group is not None:
        yield _in_group(groups, wanted.group)
    if wanted.not_group is not None:
        yield ~_in_group(groups, wanted.not_group)
    if wanted.source is not None:
        yield records.sources.equals(wanted.source)
    if wanted.not_source is not None:
        yield ~records.sources.equals(wanted.not_source)
    if wanted.start or wanted.end:
        yield _between(records.days, wanted.start, wanted.end)
    if wanted.not_start or wanted.not_end:
        yield ~_between(records.days, wanted.not_start, wanted.not_end)
    if wanted.undated:
        yield records.days == (BLANK_DAY if wanted.undated == "blank" else UNREAD_DAY)


def _in_group(groups: Categorical, name: str) -> Mask:
    return Categorical(list(map(group_key, groups.values)), groups.codes).equals(group_key(name))


def _between(days: np.ndarray, start: date | None, end: date | None) -> Mask:
    first = max((start or date.min).toordinal(), UNREAD_DAY + 1)
    return (first <= days) & (days <= (end or date.max).toordinal())


def _by_content(coded: CodedTexts, wanted: Filter) -> Iterator[Mask]:
    if wanted.topic is not None:
        yield _with_topic(coded, wanted.topic, wanted.mark, wanted.word)
    elif wanted.mark in POLARITIES:
        yield coded.judged.text_polarity == POLARITIES.index(str(wanted.mark))
    elif wanted.mark is not None:
        yield getattr(coded, f"is_{wanted.mark}")
    if wanted.phrase:
        clauses = np.flatnonzero(coded.is_clause_unexplained)
        joined = Joined.of([coded.clauses.folded[at][:LONGEST_CLAUSE] for at in clauses.tolist()])
        found = joined.owners(WordIndex([" ".join(wanted.phrase.split())]).find(joined).starts)
        yield coded.having(coded.clauses.record[clauses[found]])


def _with_topic(coded: CodedTexts, name: str, mark: Mark | None, word: str | None) -> Mask:
    topic = coded.codebook.places.get(name, -1)
    codes = coded.codes.take(coded.codes.topic == topic)
    if mark in POLARITIES:
        codes = codes.take(codes.polarity == POLARITIES.index(str(mark)))
    elif mark is not None:
        codes = codes.take(codes.is_complaint if mark == "complaint" else codes.bits & REQUEST > 0)
    found = coded.having(codes.record)
    if word is None or topic < 0:
        return found
    numbers = [at for at, own in enumerate(words_of(coded.codebook, topic)) if own == word]
    mentions = coded.counted_mentions
    clauses = mentions.clause[(mentions.topic == topic) & np.isin(mentions.word, numbers)]
    return found & coded.having(coded.clauses.record[clauses])
