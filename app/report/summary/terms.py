"""The names and short phrases that a summary's sentences, page and workbook share."""

from collections.abc import Sequence
from datetime import date
from functools import partial, reduce

from bushu.analysis.codebook.names import topic_name
from bushu.analysis.summary.filters import Filter
from bushu.analysis.summary.results import CrossTable, Quotation, Summary
from bushu.core.messages import Counted, Linked, Message

LEFT_OUT_NAMES = {
    "placeholder": Message("written by the platform, or a mark for no answer"),
    "duplicate": Message("repeating another row"),
    "staff": Message("written by the shop or its staff"),
    "unfamiliar": Message("in neither Chinese nor Japanese"),
}


def language(summary: Summary, ui_lang: str | None) -> str:
    return ui_lang or summary.lang or "en"


def title(summary: Summary) -> Message:
    if summary.measure == "mentions":
        return Message("What the answers speak of")
    return Message("What customers complain about")


def topics_title(summary: Summary) -> Message:
    if summary.measure == "mentions":
        return Message("Topics, by mentions")
    return Message("Topics, by complaints")


def trend_title(summary: Summary) -> Message:
    return {
        "week": Message("By week"),
        "month": Message("By month"),
        "quarter": Message("By quarter"),
        "year": Message("By year"),
    }[summary.period or "month"]


def table_title(table: CrossTable) -> Message:
    if table.by is None:
        return Message("By file or sheet")
    return Message("By {column}", column=table.by)


def about_cells(summary: Summary) -> Message:
    if summary.measure == "mentions":
        return Message("Under each topic is the share of texts that speak of it.")
    return Message("Under each topic is the share of texts that complain of it.")


def about_phrases(summary: Summary) -> Message:
    if summary.phrases_sampled:
        return Message(
            "Phrases that are common in complaints with no topic, counted in a sample of them. "
            "One that matters can become a topic of your own."
        )
    return Message(
        "Phrases that are common in complaints with no topic. One that matters can become a topic "
        "of your own."
    )


def about_costs() -> Message:
    return Message(
        "How much lower a text is rated when it complains of a topic, with the other topics held "
        "equal. It shows what goes with a low rating, and not its cause."
    )


def series_name(topic: str | None) -> Message:
    return Message("With a complaint") if topic is None else topic_name(topic)


def whole_span(summary: Summary) -> Message:
    return span(summary, summary.trend[0].start, summary.trend[-1].end)


def span(summary: Summary, start: date, end: date) -> Message:
    name = _month_name if summary.period == "quarter" else partial(period_name, summary)
    assert summary.days
    # Only as far as there are texts.
    end = min(end, summary.days[1], max(p.end for p in summary.trend if p.start <= end))
    first, last = name(max(start, summary.days[0])), name(end)
    if first.fields == last.fields:
        return first
    return Message("{first} to {last}", first=first, last=last)


def period_name(summary: Summary, day: date) -> Message:
    year, month = day.year, day.month
    if summary.period == "week":
        return Message("{year}-{month:02}-{day:02}", year=year, month=month, day=day.day)
    if summary.period == "quarter":
        first, last = month - (month - 1) % 3, month - (month - 1) % 3 + 2
        # Named by its months, since a first quarter starts in April for many in Japan.
        return Message("{year}-{first:02}~{last:02}", year=year, first=first, last=last)
    if summary.period == "year":
        return Message("{year}", year=year)
    return _month_name(day)


def _month_name(day: date) -> Message:
    return Message("{year}-{month:02}", year=day.year, month=day.month)


def where(summary: Summary, quotation: Quotation) -> Message:
    if len(summary.sources) > 1:
        return Message("{source}, row {row}", source=quotation.source, row=quotation.row)
    return Message("row {row}", row=quotation.row)


def texts(count: int, rows: Filter | None = None) -> Message:
    counted = Counted(count, "text")
    return Message("{text_count}", text_count=counted if rows is None else Linked(counted, rows))


def joined(items: Sequence[Message]) -> Message:
    return reduce(
        lambda first, second: Message("{first}, {second}", first=first, second=second), items
    )
