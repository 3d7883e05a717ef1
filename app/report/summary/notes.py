"""How far a summary's numbers can be trusted, and which rows they leave out."""

from collections.abc import Iterator

from bushu.analysis.codebook.names import topic_name
from bushu.analysis.summary.filters import Filter
from bushu.analysis.summary.results import Summary, TopicSummary
from bushu.core.messages import Counted, Linked, Listed, Message
from bushu.report.summary import terms
from bushu.report.web.rendering import percent


def notes(summary: Summary) -> list[Message]:
    return [
        *_method(summary),
        *agreement(summary),
        *filter(None, map(check_sentence, summary.topics)),
        *coverage(summary),
        *keeping_topics(summary),
        *dropped_topics(summary),
        *left_out(summary),
        *_other_rows(summary),
    ]


def coverage(summary: Summary) -> Iterator[Message]:
    if summary.texts and summary.uncoded is not None:
        yield Message(
            "Texts that no topic covers: {count:,} ({share}).",
            count=Linked(summary.uncoded, Filter(mark="uncoded")),
            share=percent(summary.uncoded / summary.texts),
        )


def keeping_topics(summary: Summary) -> Iterator[Message]:
    if any(topic.kind == "found" for topic in summary.topics):
        yield Message(
            "Some topics were found in these texts, and another file would give others. To count "
            "next month by the same ones, save them with “{saving}”, and give that file to "
            "“{using}”.",
            saving="bushu topics FILE -o codebook.xlsx",
            using="bushu analyze --topics",
        )


def dropped_topics(summary: Summary) -> Iterator[Message]:
    if summary.dropped_topics:
        yield Message(
            "These topics are dropped, since the analyses that were added up do not have the same "
            "rule for them: {topics}. Give each analysis one codebook to keep them.",
            topics=terms.joined(list(map(topic_name, summary.dropped_topics[:100]))),
        )


def agreement(summary: Summary) -> Iterator[Message]:
    rating = summary.rating
    if rating and rating.agreement is not None and summary.measure == "complaints":
        yield Message(
            "The sentiment agrees with {column} in {share} of the {texts} in which both take a "
            "side.",
            column=Listed([rating.column]),
            share=percent(rating.agreement),
            texts=Counted(rating.compared, "text"),
        )


def check_sentence(topic: TopicSummary) -> Message | None:
    if topic.check is None:
        return None
    return Message(
        "{topic}: {right} of {checked} right in a person's check, so about {count:,} of its "
        "{texts} are right ({low:,} to {high:,}). A check cannot tell how many were missed.",
        topic=topic_name(topic.topic),
        right=topic.check.right,
        checked=topic.check.checked,
        count=topic.check.count,
        texts=Linked(Counted(topic.mentions, "text"), topic.filter),
        low=topic.check.interval[0],
        high=topic.check.interval[1],
    )


def left_out(summary: Summary) -> Iterator[Message]:
    reasons = [
        Message(
            "{count:,} {reason}",
            count=Linked(count, Filter(left_out=reason)),
            reason=terms.LEFT_OUT_NAMES[reason],
        )
        for reason, count in summary.left_out.items()
        if count
    ]
    if reasons:
        yield Message("Rows that are left out: {reasons}.", reasons=terms.joined(reasons))


def language_warning(summary: Summary) -> Iterator[Message]:
    if summary.unfamiliar:
        yield Message(
            "Texts that may be in another language, and are counted all the same: {count:,}.",
            count=Linked(summary.unfamiliar, Filter(mark="unfamiliar")),
        )


def _method(summary: Summary) -> Iterator[Message]:
    if summary.measure == "mentions":
        yield Message("A text counts once for each topic that it speaks of, and may have several.")
    else:
        yield Message(
            "A complaint is a text that is negative, or has a clause that is surely negative. "
            "One text can complain of several topics."
        )
    if any(topic.words and topic.kind != "built_in" for topic in summary.topics):
        yield Message(
            "A topic with words counts the texts that hold one of them. It misses other ways of "
            "saying the same, and catches a word that is meant otherwise."
        )
    for accuracy in summary.accuracy.values():
        yield Message(
            "On public reviews, the model for {topics} found {recall:.0%} of their mentions, and "
            "{precision:.0%} of those that it reported were right. On your texts it may do better "
            "or worse. The other topics were not measured.",
            topics=terms.joined(list(map(topic_name, accuracy.topics))),
            recall=accuracy.recall,
            precision=accuracy.precision,
        )
    yield Message("A 95% interval allows for chance, but not for the model's mistakes.")
    if summary.comparisons:
        yield Message(
            "A group or a change is named only if it is beyond chance, allowing for all "
            "{count:,} comparisons. Chance alone yields one in at most 1 summary of 20. "
            "A difference does not show its cause.",
            count=summary.comparisons,
        )


def _other_rows(summary: Summary) -> Iterator[Message]:
    if summary.empty:
        yield Message(
            "Rows with no text, which are not counted: {count:,}.",
            count=Linked(summary.empty, Filter(left_out="empty")),
        )
    yield from language_warning(summary)
    if summary.copies:
        yield Message(
            "Texts that copy a long earlier one: {count:,}. They are counted, but are not quoted, "
            "and add nothing to a finding.",
            count=summary.copies,
        )
    if summary.corrected:
        yield Message(
            "Rows that a person corrected: {count:,}.",
            count=Linked(summary.corrected, Filter(mark="corrected")),
        )
    for table in summary.cross_tables:
        if table.ungrouped and table.by is not None:
            yield Message(
                "Texts with nothing under {column}, which are in no group: {count:,}.",
                column=Listed([table.by]),
                count=Linked(table.ungrouped, Filter(by=table.by, group="")),
            )
    if summary.blank_dates or summary.unread_dates:
        yield Message(
            "Texts left out of the trend: {blank:,} with no date, and {unread:,} whose date cannot "
            "be read.",
            blank=Linked(summary.blank_dates, Filter(undated="blank")),
            unread=Linked(summary.unread_dates, Filter(undated="unread")),
        )
