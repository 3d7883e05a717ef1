"""A summary as one more sheet of a workbook."""

from collections.abc import Iterator, Sequence
from typing import Any

from bushu.analysis.results import Subset, Summary
from bushu.core.messages import Message
from bushu.core.translations import wording
from bushu.report.summary import wording as words
from bushu.tables import Cell, NewSheet

# A row of values, messages and cells. A cell's value may be a message too.
_Rows = Iterator[Sequence[Any]]
_FINDINGS_SHOWN = 50


def summary_sheet(summary: Summary, ui_lang: str | None) -> NewSheet:
    lang = words.language(summary, ui_lang)
    render = wording(lang).render

    def worded(cell: Any) -> Any:
        if isinstance(cell, Cell):
            return Cell(worded(cell.value), cell.bold, cell.percent, cell.wrap)
        return render(cell) if isinstance(cell, Message) else cell

    rows = [list(map(worded, row)) for row in _rows(summary)]
    width = 14 if lang == "en" else 11
    return NewSheet(render(Message("Summary")), rows, [28, *[width] * (9 + len(summary.topics))])


def _rows(summary: Summary) -> _Rows:
    yield _bold(words.TITLE)
    yield from ([sentence] for sentence in words.opening(summary))
    if not summary.texts:
        return
    yield from _topics(summary)
    if summary.findings:
        yield from _section(Message("Differences beyond chance"))
        for finding in summary.findings[:_FINDINGS_SHOWN]:
            yield [words.finding_sentence(summary, finding)]
    yield from _quotations(summary)
    yield from _section(Message("About these numbers"))
    yield from ([note] for note in words.notes(summary))
    # The long tables come last.
    if summary.trend:
        is_weekly = summary.period == "week"
        yield from _section(Message("By week") if is_weekly else Message("By month"))
        names = [words.period_name(summary, period.start) for period in summary.trend]
        yield from _subsets(summary, summary.date_column, names, summary.trend)
    if summary.groups:
        yield from _section(Message("By {column}", column=summary.by))
        yield from _subsets(summary, summary.by, [g.name for g in summary.groups], summary.groups)


def _topics(summary: Summary) -> _Rows:
    yield from _section(Message("Topics, by complaints"))
    yield _bold(
        Message("Topic"), Message("Complaints"), Message("Share of texts"), *_interval_headings(),
        Message("Mentions"), Message("Positive"), Message("Neutral"), Message("Negative"),
        Message("Mixed"),
    )  # fmt: skip
    for each in summary.topics:
        yield [
            words.topic_name(each.topic), each.complaints, *_percents(each.share, *each.interval),
            each.mentions, each.positive, each.neutral, each.negative, each.mixed,
        ]  # fmt: skip


def _quotations(summary: Summary) -> _Rows:
    """Each quotation ends its row, so that a long one runs on over the empty cells."""
    if any(topic.quotations for topic in summary.topics):
        yield from _section(Message("Typical complaints"))
    for topic in summary.topics:
        for each in topic.quotations:
            yield [words.topic_name(topic.topic), words.where(summary, each), each.text]
    if summary.phrases:
        yield from _section(Message("What the topics miss"))
        yield [words.about_phrases(summary)]
    for phrase in summary.phrases:
        quotation = phrase.quotation
        yield [
            phrase.phrase,
            words.texts(phrase.texts),
            words.where(summary, quotation),
            quotation.text,
        ]


def _subsets(
    summary: Summary, heading: str | None, names: Sequence[Any], subsets: Sequence[Subset]
) -> _Rows:
    topics = [each.topic for each in summary.topics]
    yield [Message("Under each topic is the share of texts that complain of it.")]
    yield _bold(
        heading, Message("Texts"), Message("Complaints"), Message("Share of texts"),
        *_interval_headings(), *map(words.topic_name, topics),
    )  # fmt: skip
    for name, each in zip(names, subsets, strict=True):
        shares = [
            each.share,
            *each.interval,
            *(each.topics[topic] / each.texts for topic in topics),
        ]
        yield [name, each.texts, each.complaints, *_percents(*shares)]


def _section(title: Message) -> _Rows:
    yield []
    yield _bold(title)


def _interval_headings() -> list[Message]:
    return [Message("95%: from"), Message("95%: to")]


def _bold(*values: Any) -> list[Cell]:
    return [Cell(value, bold=True) for value in values]


def _percents(*shares: float) -> list[Cell]:
    return [Cell(round(share, 6), percent=True) for share in shares]
