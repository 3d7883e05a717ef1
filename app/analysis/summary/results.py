"""What a summary says, as plain data. Shares run from 0 to 1, and each `filter` gives the rows."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from bushu.analysis.codebook.topics import Kind
from bushu.analysis.mentions.columns import Measure
from bushu.analysis.summary.filters import Filter
from bushu.analysis.summary.periods import Unit

Interval = tuple[float, float]
# No sentence is about a topic with only so many texts.
HANDFUL = 5


@dataclass(frozen=True)
class Quotation:
    text: str
    row: int
    source: str


@dataclass(frozen=True)
class Check:
    """A person read `checked` random rows of a topic. Of all its rows, about `count` are right."""

    right: int
    checked: int
    count: int
    interval: tuple[int, int]

    @property
    def is_failed(self) -> bool:
        return 2 * self.right < self.checked


@dataclass(frozen=True)
class TopicSummary:
    """`share` is that of all texts which count for the topic, within `interval` at 95%.

    A text counts if it complains of the topic or, where mentions are measured, speaks of it.
    """

    topic: str
    kind: Kind
    parent: str | None
    # How many texts each word caught.
    words: dict[str, int]
    complaints: int
    share: float
    interval: Interval
    mentions: int
    positive: int
    neutral: int
    negative: int
    mixed: int
    requests: int
    quotations: list[Quotation]
    praise: list[Quotation]
    request_quotations: list[Quotation]
    # A heading, a catch-all, mostly one of its children, or built in where topics were found.
    is_broad: bool
    check: Check | None
    filter: Filter

    def count(self, measure: Measure) -> int:
        return self.mentions if measure == "mentions" else self.complaints

    @property
    def is_trusted(self) -> bool:
        return not (self.check and self.check.is_failed)


@dataclass(frozen=True)
class Subset:
    """Some of the texts. `topics` has the number of complaints of each topic."""

    texts: int
    complaints: int
    share: float
    interval: Interval
    uncoded: int
    topics: dict[str, int]
    mentions: dict[str, int]
    filter: Filter

    def count(self, topic: str | None, measure: Measure) -> int:
        if topic is None:
            return self.complaints
        return (self.mentions if measure == "mentions" else self.topics).get(topic, 0)


@dataclass(frozen=True)
class Period(Subset):
    """From its first day to its last. A group's own period lists only the topics that it has."""

    start: date
    end: date


@dataclass(frozen=True)
class Group(Subset):
    name: str
    trend: list[Period]


@dataclass(frozen=True)
class CrossTable:
    """`by` is a column's name, or `None` where the groups are the files or sheets."""

    by: str | None
    groups: list[Group]  # the largest first; files in their order
    ungrouped: int


@dataclass(frozen=True)
class Finding:
    """A difference beyond chance, in `topic`, or in complaints of any kind if that is `None`.

    The kind `group` compares a group with all other texts. A `rise` or a `fall` compares the texts
    from `start` to `end` with those from `other_start` until then, and a `peak` with all others
    from `other_start` on; with a `group`, among its texts alone. `p_value` allows for all the
    comparisons made. Where mentions are measured, `complaints` counts those.
    """

    kind: Literal["group", "rise", "fall", "peak"]
    topic: str | None
    texts: int
    complaints: int
    other_texts: int
    other_complaints: int
    p_value: float
    filter: Filter
    other_filter: Filter
    by: str | None = None
    group: str | None = None
    start: date | None = None
    end: date | None = None
    other_start: date | None = None
    # A slow drift, of which `start` only divides the earlier part from the later.
    is_gradual: bool = False
    # The column whose changed mix of groups accounts for it. Within them, nothing clearly changed,
    # or the change went the other way.
    mix_of: str | None = None
    is_reversed_within: bool = False
    quotation: Quotation | None = None

    @property
    def share(self) -> float:
        return self.complaints / self.texts

    @property
    def other_share(self) -> float:
        return self.other_complaints / self.other_texts


@dataclass(frozen=True)
class Comparison:
    """The `latest` file or sheet against the `earlier` ones. A `new` topic was in none of them."""

    latest: str
    earlier: list[str]
    rose: list[Finding] = field(default_factory=list)
    fell: list[Finding] = field(default_factory=list)
    new: list[Finding] = field(default_factory=list)


@dataclass(frozen=True)
class Phrase:
    phrase: str
    texts: int
    quotation: Quotation
    filter: Filter


@dataclass(frozen=True)
class Cost:
    """The stars that a complaint of the topic takes off, with the other topics held equal."""

    topic: str
    stars: float
    interval: Interval
    complaints: int


@dataclass(frozen=True)
class Rating:
    """`agreement` is among the `compared` texts whose rating and sentiment both take a side."""

    column: str
    texts: int
    mean: float
    compared: int
    agreement: float | None
    is_poor: bool
    costs: list[Cost]  # the dearest first


@dataclass(frozen=True)
class Accuracy:
    """On public sets, of the mentions given for `topics`, `precision` were right."""

    topics: list[str]
    precision: float
    recall: float
    sides: float


@dataclass(frozen=True)
class Summary:
    """`texts` leaves out the `empty` rows and those `left_out`. Overall shares are of it."""

    lang: str | None
    measure: Measure
    sources: list[str]
    texts: int
    empty: int
    left_out: dict[str, int]
    left_out_examples: dict[str, Quotation]
    unfamiliar: int  # may be in another language, and counted all the same
    copies: int
    corrected: int
    sentiment: dict[str, int]
    complaints: int
    share: float
    interval: Interval
    topics: list[TopicSummary]  # the concrete before the broad, and then the largest first
    dropped_topics: list[str]  # in adding up, since their rules differed
    unexplained: int  # complaints of no topic
    uncoded: int | None  # texts with no topic, unless adding up has dropped some topic
    phrases: list[Phrase]
    phrases_sampled: bool  # then their counts are of a sample
    requests: int
    other_requests: list[Quotation]  # with no topic
    rating: Rating | None
    cross_tables: list[CrossTable]
    questions: list[Group]
    comparison: Comparison | None
    date_column: str | None
    days: tuple[date, date] | None  # the first and the last that have texts
    period: Unit | None
    trend: list[Period]
    blank_dates: int
    unread_dates: int
    comparisons: int
    findings: list[Finding]  # the strongest first
    accuracy: dict[str, Accuracy]  # under `built_in`, where any such topic was measured

    @property
    def leading_topics(self) -> list[TopicSummary]:
        """Those that a sentence may name."""
        return [t for t in self.topics if t.count(self.measure) > HANDFUL and t.is_trusted]

    def counted(self, texts: Filter, topic: str | None) -> Filter:
        """Among those texts, the ones that count for a topic, or complain of anything."""
        is_mention = self.measure == "mentions" and topic is not None
        return texts.where(topic=topic, mark=None if is_mention else "complaint")
