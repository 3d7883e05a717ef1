"""All that a summary needs to know of any number of rows, in bounded memory."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date
from hashlib import blake2b
from typing import NamedTuple

from bushu.analysis.analyser import TextAnalysis
from bushu.analysis.topics import BUILT_IN, Topics
from bushu.core.errors import BushuError
from bushu.core.messages import Option

MAX_GROUPS = 10_000
QUOTABLE_CLAUSES = 600  # kept for each side of each topic
UNEXPLAINED_CLAUSES = 20_000
BACKGROUND_CLAUSES = 20_000
_LONGEST_CLAUSE = 120

# A topic, or None for the whole text, and what holds of it.
Mark = tuple[str | None, str]
TEXTS: Mark = (None, "text")


def marks(analysis: TextAnalysis) -> list[Mark]:
    """Every count in a summary is that of the rows with one of these marks.

    A topic is marked with its sentiment, and with `complaint` if that is negative or mixed. The
    text is a `complaint` if it is negative or any topic is one, and `unexplained` if no topic is.
    """
    label, flags = analysis.prediction.label, analysis.prediction.flags
    if label is None:
        return [(None, "empty")]
    found = [TEXTS, (None, label), *analysis.topics.items()]
    faulted = [topic for topic, side in analysis.topics.items() if side in ("negative", "mixed")]
    found += [(topic, "complaint") for topic in faulted]
    if faulted or label == "negative":
        found.append((None, "complaint"))
    if not faulted and label == "negative":
        found.append((None, "unexplained"))
    if "unfamiliar" in flags:
        found.append((None, "unfamiliar"))
    return found


def group_key(name: str) -> str:
    """Names that differ only in width, case, spacing or a number's `.0` are one group."""
    key = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    return key[:-2] if key.endswith(".0") and key[:-2].isdecimal() else key


class SampledClause(NamedTuple):
    priority: bytes
    source: str
    row: int
    text: str
    confidence: float
    topics: int
    group: str


class Sample:
    """The clauses of lowest hash: uniform, and the same however the rows were split or ordered."""

    def __init__(self, size: int) -> None:
        self.size, self.seen = size, 0
        self._clauses: list[SampledClause] = []

    def add(self, clause: SampledClause) -> None:
        self.seen += 1
        self._clauses.append(clause)
        if len(self._clauses) >= 2 * self.size:
            self._clauses = self.clauses()

    def update(self, other: "Sample") -> None:
        self.seen += other.seen
        self._clauses = sorted([*self._clauses, *other._clauses])[: self.size]

    def clauses(self) -> list[SampledClause]:
        return sorted(self._clauses)[: self.size]


class Tally:
    """Counts of rows by mark, overall, by group and by day, and samples of clauses to quote.

    It pickles, and `a + b` is the tally of both. It knows nothing of files or models.

    Args:
        lang: `zh` or `ja`. It may be `None` until there is a text.
        topics: As the `Analyser` got them.
        by: The name of the column of groups, if any.
        date_column: The name of the column of dates, if any.
    """

    def __init__(
        self,
        lang: str | None,
        topics: Topics | None = None,
        by: str | None = None,
        date_column: str | None = None,
    ) -> None:
        self.lang, self.by, self.date_column = lang, by, date_column
        topics = topics or dict.fromkeys(BUILT_IN, ())
        self.topics = {name: tuple(words) for name, words in topics.items()}
        self.sources: set[str] = set()
        self.total: Counter[Mark] = Counter()
        self.groups: defaultdict[str, Counter[Mark]] = defaultdict(Counter)
        self.spellings: Counter[tuple[str, str]] = Counter()
        self.days: defaultdict[date, Counter[Mark]] = defaultdict(Counter)
        self.unread_dates = 0
        self.quotable = {
            (topic, side): Sample(QUOTABLE_CLAUSES)
            for topic in self.topics
            for side in ("negative", "positive")
        }
        # Negative clauses with no topic, and all the others to compare them with.
        self.unexplained, self.background = Sample(UNEXPLAINED_CLAUSES), Sample(BACKGROUND_CLAUSES)

    def add(
        self,
        text: str,
        analysis: TextAnalysis,
        row: int,
        *,
        source: str = "",
        group: str = "",
        day: date | None = None,
        is_date_unread: bool = False,
    ) -> None:
        """Count one row. `is_date_unread` tells a cell that is no date from a blank one."""
        found = marks(analysis)
        self.sources.add(source)
        self.total.update(found)
        if TEXTS not in found:
            return
        if key := group_key(group):
            self.groups[key].update(found)
            self.spellings[key, " ".join(group.split())] += 1
            self._check_groups()
        if day is not None:
            self.days[day].update(found)
        self.unread_dates += is_date_unread
        for start, end, side, confidence, topics in analysis.clauses:
            words = text[start : min(end, start + _LONGEST_CLAUSE)]
            words += "…" * (end > start + _LONGEST_CLAUSE)
            priority = blake2b(f"{row} {words}".encode(errors="replace"), digest_size=8).digest()
            clause = SampledClause(priority, source, row, words, confidence, len(topics), key)
            is_unexplained = side == "negative" and not topics
            (self.unexplained if is_unexplained else self.background).add(clause)
            for topic in topics:
                if side != "neutral" and analysis.topics.get(topic) in (side, "mixed"):
                    self.quotable[topic, side].add(clause)

    def __add__(self, other: "Tally") -> "Tally":
        if self.topics != other.topics or len({self.lang, other.lang} - {None}) > 1:
            raise BushuError(
                "Analyses can be added only if their language and topics are the same."
            )
        both = Tally(
            self.lang or other.lang,
            self.topics,
            self.by or other.by,
            self.date_column or other.date_column,
        )
        both._update(self)
        both._update(other)
        return both

    def _update(self, other: "Tally") -> None:
        self.sources |= other.sources
        self.total.update(other.total)
        self.spellings.update(other.spellings)
        for key, counts in other.groups.items():
            self.groups[key].update(counts)
        self._check_groups()
        for day, counts in other.days.items():
            self.days[day].update(counts)
        self.unread_dates += other.unread_dates
        for own, added in zip(self._samples(), other._samples(), strict=True):
            own.update(added)

    def _samples(self) -> Iterable[Sample]:
        quotable = (self.quotable[key] for key in sorted(self.quotable))
        return [self.unexplained, self.background, *quotable]

    def _check_groups(self) -> None:
        if len(self.groups) > MAX_GROUPS:
            raise BushuError(
                "The column {name!r} has over {limit:,} different values, too many to compare. "
                "Give {option} a column of products, shops or the like.",
                name=self.by,
                limit=MAX_GROUPS,
                option=Option("by"),
            )
