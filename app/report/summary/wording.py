"""A summary's sentences, which its page, its sheet and its JSON share."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import reduce

from bushu.analysis.results import Finding, Quotation, Summary
from bushu.core.messages import Counted, Listed, Message
from bushu.report.web.rendering import percent

TOPIC_NAMES = {
    "price": Message("Price"),
    "service": Message("Service"),
    "delivery": Message("Delivery"),
    "packaging": Message("Packaging"),
    "quality": Message("Quality"),
    "usability": Message("Usability"),
    "food": Message("Food"),
    "cleanliness": Message("Cleanliness"),
    "location": Message("Location"),
    "facilities": Message("Facilities"),
    "ambience": Message("Ambience"),
    "waiting": Message("Waiting time"),
}
TITLE = Message("What customers complain about")


def language(summary: Summary, ui_lang: str | None) -> str:
    return ui_lang or summary.lang or "en"


def topic_name(topic: str) -> Message:
    # As a field, a user's name is neither translated nor read as a template.
    return TOPIC_NAMES.get(topic) or Message("{own_topic}", own_topic=topic)


def opening(summary: Summary) -> list[Message]:
    """A few sentences that stand alone, to paste into a message."""
    if not summary.texts:
        return [Message("There is no text to analyse.")]
    overall = Message(
        "Of {texts}, {complaints:,} ({share}) hold a complaint, by a model's estimate.",
        texts=Counted(summary.texts, "text"),
        complaints=summary.complaints,
        share=percent(summary.share),
    )
    return [overall, *_about_topics(summary), *_about_groups(summary), *_about_time(summary)]


def _about_topics(summary: Summary) -> Iterator[Message]:
    leading = [
        Message(
            "{topic} ({count:,}, {share})",
            topic=topic_name(each.topic),
            count=each.complaints,
            share=percent(each.share),
        )
        for each in summary.topics[:3]
        if each.complaints
    ]
    if leading:
        yield Message("The commonest complaints are about {topics}.", topics=_joined(leading))
    praised = max(summary.topics, key=lambda each: each.positive)
    if praised.positive:
        yield Message(
            "{topic} is praised most often, in {texts}.",
            topic=topic_name(praised.topic),
            texts=Counted(praised.positive, "text"),
        )
    often = max(5, summary.complaints / 100)
    if phrases := Listed(each.phrase for each in summary.phrases[:3] if each.texts >= often):
        yield Message("Complaints outside these topics often mention {phrases}.", phrases=phrases)


def _about_groups(summary: Summary) -> list[Message]:
    if len(summary.groups) < 2:
        return []
    found = [finding for finding in summary.findings if finding.kind == "group"]
    # The strongest, and the strongest that adds the topic or another group.
    chosen = found[:1] + [f for f in found[1:] if f.topic and f.topic != found[0].topic][:1]
    return [finding_sentence(summary, finding) for finding in chosen] or [no_group(summary)]


def _about_time(summary: Summary) -> list[Message]:
    if len(summary.trend) < 2:
        return []
    found = [finding for finding in summary.findings if finding.kind != "group"]
    topics = list(dict.fromkeys(finding.topic for finding in found))[:2]
    latest = [max((f for f in found if f.topic == topic), key=_start) for topic in topics]
    return [finding_sentence(summary, finding) for finding in latest] or [no_change(summary)]


def _start(finding: Finding) -> date:
    return finding.start or date.min


def no_group(summary: Summary) -> Message:
    return Message(
        "By {column}, none draws clearly more complaints than the rest.",
        column=Listed([summary.by or ""]),
    )


def no_change(summary: Summary) -> Message:
    return Message("From {span}, complaints show no clear rise or fall.", span=whole_span(summary))


def finding_sentence(summary: Summary, finding: Finding) -> Message:
    shares = {"share": percent(finding.share), "other": percent(finding.other_share)}
    subject = Message("complaints of any kind")
    if finding.topic is not None:
        subject = Message("complaints about {topic}", topic=topic_name(finding.topic))
    if finding.start is None or finding.end is None or finding.other_start is None:
        return Message(
            "{group} draws more {subject} than the rest: {share} of {texts}, against {other}.",
            group=Listed([finding.group or ""]),
            subject=subject,
            texts=Counted(finding.texts, "text"),
            **shares,
        )
    fields = {"subject": subject, "span": span(summary, finding.start, finding.end), **shares}
    if finding.kind == "peak":
        return Message(
            "As a share of texts, {subject} peaked at {share} ({span}), against {other} at other "
            "times.",
            **fields,
        )
    fields["before"] = span(summary, finding.other_start, finding.start - timedelta(days=1))
    if finding.kind == "rise":
        return Message(
            "As a share of texts, {subject} rose from {other} ({before}) to {share} ({span}).",
            **fields,
        )
    return Message(
        "As a share of texts, {subject} fell from {other} ({before}) to {share} ({span}).", **fields
    )


def whole_span(summary: Summary) -> Message:
    return span(summary, summary.trend[0].start, summary.trend[-1].end)


def span(summary: Summary, start: date, end: date) -> Message:
    first, last = (period_name(summary, day) for day in (start, end))
    if first.fields == last.fields:
        return first
    return Message("{first} to {last}", first=first, last=last)


def period_name(summary: Summary, day: date) -> Message:
    if summary.period == "week":
        return Message("{year}-{month:02}-{day:02}", year=day.year, month=day.month, day=day.day)
    return Message("{year}-{month:02}", year=day.year, month=day.month)


def where(summary: Summary, quotation: Quotation) -> Message:
    if len(summary.sources) > 1:
        return Message("{source}, row {row}", source=quotation.source, row=quotation.row)
    return Message("row {row}", row=quotation.row)


def texts(count: int) -> Message:
    return Message("{text_count}", text_count=Counted(count, "text"))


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


def notes(summary: Summary) -> list[Message]:
    """How far the numbers can be trusted, and which rows they leave out."""
    found = [
        Message(
            "A complaint is a text that is negative, or is negative or mixed on a topic. "
            "One text can complain of several topics."
        )
    ]
    for kind, accuracy in summary.accuracy.items():
        found.append(
            Message(
                "The counts are a model's estimates. On public reviews, with {topics}, it found "
                "{recall:.0%} of the mentions of a topic, and {precision:.0%} of those that it "
                "reported were right. It told praise from complaint in {sides:.0%} of them. "
                "On your texts it may do better or worse.",
                topics=Message("topics given as a few words")
                if kind == "own"
                else Message("the built-in topics"),
                **vars(accuracy),
            )
        )
    found.append(Message("A 95% interval allows for chance, but not for the model's mistakes."))
    if summary.comparisons:
        found.append(
            Message(
                "A group or a change is named only if it is beyond chance, allowing for all "
                "{count:,} comparisons. Chance alone yields one in at most 1 summary of 20. "
                "A difference does not show its cause.",
                count=summary.comparisons,
            )
        )
    return found + list(_left_out(summary))


def language_warning(summary: Summary) -> Iterator[Message]:
    if summary.unfamiliar:
        yield Message(
            "Texts that may be in another language, and are counted all the same: {count:,}.",
            count=summary.unfamiliar,
        )


def _left_out(summary: Summary) -> Iterator[Message]:
    if summary.empty:
        yield Message("Rows with no text, which are not counted: {count:,}.", count=summary.empty)
    yield from language_warning(summary)
    if summary.ungrouped:
        yield Message(
            "Texts with nothing under {column}, which are in no group: {count:,}.",
            column=Listed([summary.by or ""]),
            count=summary.ungrouped,
        )
    if summary.blank_dates or summary.unread_dates:
        yield Message(
            "Texts left out of the trend: {blank:,} with no date, and {unread:,} whose date cannot "
            "be read.",
            blank=summary.blank_dates,
            unread=summary.unread_dates,
        )


def _joined(items: Sequence[Message]) -> Message:
    return reduce(
        lambda first, second: Message("{first}, {second}", first=first, second=second), items
    )
