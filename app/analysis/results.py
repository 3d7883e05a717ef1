"""What a summary of reviews says, as plain data. Shares run from 0 to 1."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

Interval = tuple[float, float]


@dataclass(frozen=True)
class Quotation:
    text: str
    row: int
    source: str


@dataclass(frozen=True)
class TopicSummary:
    """`share` is that of all texts which complain of the topic, within `interval` at 95%."""

    topic: str
    complaints: int
    share: float
    interval: Interval
    mentions: int
    positive: int
    neutral: int
    negative: int
    mixed: int
    quotations: list[Quotation]
    praise: list[Quotation]


@dataclass(frozen=True)
class Subset:
    """Some of the texts. `topics` has the number of complaints of each."""

    texts: int
    complaints: int
    share: float
    interval: Interval
    topics: dict[str, int]

    def complaints_of(self, topic: str | None) -> int:
        return self.complaints if topic is None else self.topics[topic]


@dataclass(frozen=True)
class Group(Subset):
    name: str


@dataclass(frozen=True)
class Period(Subset):
    """A month or a week, from its first day to its last."""

    start: date
    end: date


@dataclass(frozen=True)
class Finding:
    """A difference beyond chance, in complaints of `topic`, or of any kind if that is `None`.

    A `group` is compared with all other texts. The rest are about the texts from `start` to `end`:
    a `rise` or a `fall` compares them with those from `other_start` until then, and a `peak` with
    all the others from `other_start` on. `p_value` allows for all the comparisons made.
    """

    kind: Literal["group", "rise", "fall", "peak"]
    topic: str | None
    texts: int
    complaints: int
    other_texts: int
    other_complaints: int
    p_value: float
    group: str | None = None
    start: date | None = None
    end: date | None = None
    other_start: date | None = None
    quotation: Quotation | None = None

    @property
    def share(self) -> float:
        return self.complaints / self.texts

    @property
    def other_share(self) -> float:
        return self.other_complaints / self.other_texts


@dataclass(frozen=True)
class Phrase:
    phrase: str
    texts: int
    quotation: Quotation


@dataclass(frozen=True)
class Accuracy:
    """Of the topics found, `precision` are right and `sides` have the right sentiment."""

    precision: float
    recall: float
    sides: float


@dataclass(frozen=True)
class Summary:
    """`texts` leaves out the `empty` rows, and is what every overall share is a share of."""

    lang: str | None
    sources: list[str]
    texts: int
    empty: int
    unfamiliar: int
    sentiment: dict[str, int]
    complaints: int
    share: float
    interval: Interval
    topics: list[TopicSummary]  # the most complained of first
    unexplained: int  # complaints with no topic
    phrases: list[Phrase]
    phrases_sampled: bool  # then their counts are estimates
    by: str | None
    groups: list[Group]  # the largest first
    ungrouped: int
    date_column: str | None
    period: Literal["month", "week"] | None
    trend: list[Period]
    blank_dates: int
    unread_dates: int
    comparisons: int
    findings: list[Finding]  # the strongest first
    accuracy: dict[str, Accuracy]  # for the kinds of topic used: `built_in`, `own` or both
