"""A summary as tables of values, which the summary sheet and the workbook both lay out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from bushu.analysis.codebook.names import topic_name
from bushu.analysis.summary.results import Finding, Subset, Summary
from bushu.core.messages import Message
from bushu.report.summary import findings, layout, notes, opening, terms
from bushu.tables import Cell

_FINDINGS_LISTED, _BARS = 200, 20


class Chart(NamedTuple):
    """Of a table's first `rows`. Its first column has their names, and `columns` the series."""

    kind: Literal["bar", "line"]
    columns: Sequence[int]
    rows: int
    is_share: bool = True


@dataclass(frozen=True)
class ReportTable:
    """A value may be a `Message`, or a `Cell` of one. With no headings, it is running text."""

    title: Message
    rows: list[list[Any]]
    headings: list[Any] = field(default_factory=list)
    about: Message | None = None
    charts: Sequence[Chart] = ()


def report_tables(summary: Summary) -> list[ReportTable]:
    """The long ones come last."""
    tables = [ReportTable(terms.title(summary), [[each] for each in opening.opening(summary)])]
    if summary.texts:
        sentences = [
            findings.finding_sentence(summary, f) for f in summary.findings[:_FINDINGS_LISTED]
        ]
        if summary.comparison:
            sentences[:0] = findings.comparison_sentences(summary, summary.comparison, 30)
        tables += [
            _topics(summary),
            ReportTable(Message("Differences beyond chance"), [[each] for each in sentences]),
            _requests(summary),
            _costs(summary),
            *_quotations(summary),
            ReportTable(Message("About these numbers"), list(_notes(summary))),
            *_cross_tables(summary),
        ]
    return [table for table in tables if table.rows]


def _topics(summary: Summary) -> ReportTable:
    has_sides = summary.measure == "complaints"
    sides = {
        "mentions": Message("Mentions"),
        "positive": Message("Positive"),
        "neutral": Message("Neutral"),
        "negative": Message("Negative"),
        "mixed": Message("Mixed"),
    }
    sides = sides if has_sides else {}
    headings = [
        Message("Topic"), Message("Complaints") if has_sides else Message("Mentions"),
        Message("Share of texts"), *_interval_headings(), *sides.values(), Message("Parent"),
        Message("Words, with the texts that each caught"),
    ]  # fmt: skip
    rows = [
        [
            topic_name(each.topic), each.count(summary.measure),
            *map(_percent, [each.share, *each.interval]), *(getattr(each, side) for side in sides),
            each.parent and topic_name(each.parent),
            ", ".join(f"{word} {count}" for word, count in each.words.items()),
        ]
        for each in summary.topics
    ]  # fmt: skip
    concrete = sum(not topic.is_broad for topic in summary.leading_topics)
    chart = Chart("bar", [2], min(concrete or len(rows), _BARS))
    return ReportTable(terms.topics_title(summary), rows, headings, charts=[chart])


def _requests(summary: Summary) -> ReportTable:
    rows = [
        [topic_name(each.topic), each.requests, *(q.text for q in each.request_quotations[:1])]
        for each in opening.requested_topics(summary)
    ]
    chart = Chart("bar", [1], min(len(rows), _BARS // 2), is_share=False)
    headings = [Message("Topic"), Message("Texts"), Message("Example")]
    return ReportTable(Message("What is asked for"), rows, headings, charts=[chart])


def _costs(summary: Summary) -> ReportTable:
    costs = summary.rating.costs if summary.rating and summary.measure == "complaints" else []
    return ReportTable(
        Message("What a complaint costs"),
        [[topic_name(each.topic), each.stars, *each.interval, each.complaints] for each in costs],
        [
            Message("Topic"),
            Message("Rating lower by"),
            *_interval_headings(),
            Message("Rated complaints"),
        ],
        terms.about_costs(),
        [Chart("bar", [1], min(len(costs), _BARS), is_share=False)],
    )


def _quotations(summary: Summary) -> Iterator[ReportTable]:
    """Each quotation ends its row, so that a long one runs on over the empty cells."""
    has_sides = summary.measure == "complaints"
    yield ReportTable(
        Message("Typical complaints") if has_sides else Message("Typical answers"),
        [
            [topic_name(topic.topic), terms.where(summary, each), each.text]
            for topic in summary.topics
            for each in topic.quotations
        ],
    )
    yield ReportTable(
        Message("What the topics miss"),
        [
            [p.phrase, terms.texts(p.texts), terms.where(summary, p.quotation), p.quotation.text]
            for p in summary.phrases * has_sides
        ],
        about=terms.about_phrases(summary),
    )


def _notes(summary: Summary) -> Iterator[list[Any]]:
    yield from ([note] for note in notes.notes(summary))
    for reason, example in summary.left_out_examples.items():
        yield [Message("An example of a row {reason}:", reason=terms.LEFT_OUT_NAMES[reason])]
        yield [terms.where(summary, example), example.text]


def _cross_tables(summary: Summary) -> Iterator[ReportTable]:
    names = [terms.period_name(summary, period.start) for period in summary.trend]
    title = terms.trend_title(summary)
    yield _subsets(summary, title, summary.date_column, names, summary.trend, "line")
    for group, topic in layout.charted_groups(summary):
        series = terms.series_name(topic)
        rows = [
            [terms.period_name(summary, p.start), p.texts, count, _percent(count / p.texts)]
            for p in group.trend
            for count in [p.count(topic, summary.measure)]
        ]
        yield ReportTable(
            Message("{group}: {series}", group=group.name, series=series),
            rows,
            [summary.date_column, Message("Texts"), series, Message("Share of texts")],
            charts=[Chart("line", [3], len(rows))],
        )
    questions = [each.name for each in summary.questions]
    yield _subsets(summary, Message("By question"), None, questions, summary.questions, "bar")
    for table in summary.cross_tables:
        own = [each for each in summary.findings if each.kind == "group" and each.by == table.by]
        groups = [group.name for group in table.groups]
        yield _subsets(
            summary, terms.table_title(table), table.by, groups, table.groups, "bar", own
        )


def _subsets(
    summary: Summary,
    title: Message,
    heading: str | None,
    names: Sequence[Any],
    subsets: Sequence[Subset],
    kind: Literal["bar", "line"],
    found: Sequence[Finding] = (),
) -> ReportTable:
    """Each topic's share, in bold where it is a finding, and then each topic's count."""
    topics, has_sides = [each.topic for each in summary.topics], summary.measure == "complaints"
    marked = {(each.group, each.topic) for each in found}
    headings = [heading, Message("Texts"), Message("No topic")]
    if has_sides:
        headings[2:] = [Message("Complaints"), Message("With a complaint"), *_interval_headings()]
    charts = [Chart(kind, [3], len(subsets))] * has_sides
    leading = range(len(headings), len(headings) + min(len(topics), 5 if kind == "line" else 3))
    charts += [Chart(kind, leading, len(subsets))] * bool(leading)
    headings += map(topic_name, topics)
    headings += (Message("{topic}, texts", topic=topic_name(topic)) for topic in topics)
    rows = []
    for name, each in zip(names, subsets, strict=True):
        overall: list[Any] = [each.uncoded]
        if has_sides:
            share = _percent(each.share, (name, None) in marked)
            overall = [each.complaints, share, *map(_percent, each.interval)]
        counts = [each.count(topic, summary.measure) for topic in topics]
        shares = (
            _percent(count / each.texts, (name, topic) in marked)
            for topic, count in zip(topics, counts, strict=True)
        )
        rows.append([name, each.texts, *overall, *shares, *counts])
    about = terms.about_cells(summary)
    if marked:
        about = Message("{about} One in bold differs from the rest beyond chance.", about=about)
    if kind == "bar":
        charts = [chart._replace(rows=min(chart.rows, _BARS)) for chart in charts]
    return ReportTable(title, rows, headings, about, charts)


def _interval_headings() -> list[Message]:
    return [Message("95%: from"), Message("95%: to")]


def _percent(share: float, bold: bool = False) -> Cell:
    return Cell(round(share, 6), bold=bold, percent=True)
