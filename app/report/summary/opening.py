"""A few sentences that stand alone, to paste into a message."""

from collections.abc import Iterator
from datetime import date
from functools import partial

from bushu.analysis.codebook.names import topic_name
from bushu.analysis.summary.filters import Filter
from bushu.analysis.summary.results import HANDFUL, Finding, Summary, TopicSummary
from bushu.core.messages import Counted, Linked, Listed, Message
from bushu.report.summary import findings, notes, terms
from bushu.report.web.rendering import percent

_TOPICS_NAMED, _CONCRETE_TOPICS_NAMED = 3, 5


def opening(summary: Summary) -> list[Message]:
    if not summary.texts:
        return [Message("There is no text to analyse."), *notes.left_out(summary)]
    named = {None, *(topic.topic for topic in summary.leading_topics)}
    found = [finding for finding in summary.findings if finding.topic in named]
    has_sides = summary.measure == "complaints"
    return [
        _overall(summary),
        *(_disagreement(summary) if has_sides else []),
        *_about_topics(summary),
        *(_about_sides(summary) if has_sides else []),
        *(
            findings.comparison_sentences(summary, summary.comparison, 3)
            if summary.comparison
            else []
        ),
        *_about_groups(summary, found),
        *_about_time(summary, found),
        *notes.left_out(summary),
        *notes.dropped_topics(summary),
    ]


def requested_topics(summary: Summary) -> list[TopicSummary]:
    """The concrete before the broad, and then those most asked about."""
    asked = (topic for topic in summary.topics if topic.requests and topic.is_trusted)
    return sorted(asked, key=lambda t: (t.is_broad or t.requests <= HANDFUL, -t.requests))


def _overall(summary: Summary) -> Message:
    texts = Linked(Counted(summary.texts, "text"), Filter())
    if summary.measure == "mentions":
        if summary.uncoded is None:
            return Message("The topics are counted in {texts}.", texts=texts)
        return Message(
            "Of {texts}, {uncoded:,} ({share}) have no topic.",
            texts=texts,
            uncoded=Linked(summary.uncoded, Filter(mark="uncoded")),
            share=Linked(percent(summary.uncoded / summary.texts), Filter(mark="uncoded")),
        )
    return Message(
        "Of {texts}, {complaints:,} ({share}) hold a complaint, by a model's estimate.",
        texts=texts,
        complaints=Linked(summary.complaints, Filter(mark="complaint")),
        share=Linked(percent(summary.share), Filter(mark="complaint")),
    )


def _disagreement(summary: Summary) -> Iterator[Message]:
    if summary.rating and summary.rating.is_poor:
        yield Message(
            "The sentiment agrees poorly with the ratings in {column}, so read some rows before "
            "you rely on these counts.",
            column=Listed([summary.rating.column]),
        )


def _counted(summary: Summary, topic: TopicSummary, count: int, rows: Filter) -> Message:
    return Message(
        "{topic} ({count:,}, {share})",
        topic=topic_name(topic.topic),
        count=Linked(count, rows),
        share=Linked(percent(count / summary.texts), rows),
    )


def _about_topics(summary: Summary) -> Iterator[Message]:
    leading = summary.leading_topics
    concrete = [topic for topic in leading if not topic.is_broad]
    has_found = any(topic.kind == "found" for topic in summary.topics)
    chosen = (concrete or leading)[: _CONCRETE_TOPICS_NAMED if has_found else _TOPICS_NAMED]
    if not chosen:
        return

    def listed(topics: list[TopicSummary]) -> Message:
        measure, rows = summary.measure, partial(summary.counted, Filter())
        return terms.joined([_counted(summary, t, t.count(measure), rows(t.topic)) for t in topics])

    least, topics = chosen[-1].count(summary.measure), listed(chosen)
    broad = [t for t in leading if t not in chosen and t.count(summary.measure) > least]
    has_sides = summary.measure == "complaints"
    if broad and has_sides:
        yield Message("The commonest specific complaints are about {topics}.", topics=topics)
    elif broad:
        yield Message("The commonest specific topics are {topics}.", topics=topics)
    elif has_sides:
        yield Message("The commonest complaints are about {topics}.", topics=topics)
    else:
        yield Message("The commonest topics are {topics}.", topics=topics)
    if broad:
        yield Message(
            "The largest broad topics are {topics}.", topics=listed(broad[:_TOPICS_NAMED])
        )
    if not has_sides:
        return
    often = max(HANDFUL + 1, summary.complaints / 100)
    phrases = Listed(each.phrase for each in summary.phrases[:3] if each.texts >= often)
    if phrases and not has_found:
        yield Message("Complaints outside these topics often mention {phrases}.", phrases=phrases)


def _about_sides(summary: Summary) -> Iterator[Message]:
    liked = [topic for topic in summary.topics if topic.positive > HANDFUL and topic.is_trusted]
    if liked:
        praised = max(liked, key=lambda each: each.positive)
        yield Message(
            "{topic} is praised most often, in {texts}.",
            topic=topic_name(praised.topic),
            texts=Linked(Counted(praised.positive, "text"), praised.filter.where(mark="positive")),
        )
    if asked := [topic for topic in requested_topics(summary)[:3] if topic.requests > HANDFUL]:
        asked.sort(key=lambda topic: -topic.requests)
        counts = [_counted(summary, t, t.requests, t.filter.where(mark="request")) for t in asked]
        yield Message("Requests are most often about {topics}.", topics=terms.joined(counts))
    costs = summary.rating.costs if summary.rating and not summary.rating.is_poor else []
    trusted = {topic.topic for topic in summary.leading_topics}
    if sure := [cost for cost in costs if cost.interval[0] > 0 and cost.topic in trusted]:
        dearest = max(sure, key=lambda cost: cost.interval[0])
        yield Message(
            "A complaint about {topic} goes with a rating that is {stars:.1f} lower "
            "({low:.1f} to {high:.1f}), with the other topics held equal.",
            topic=topic_name(dearest.topic),
            stars=Linked(dearest.stars, Filter(topic=dearest.topic, mark="complaint")),
            low=dearest.interval[0],
            high=dearest.interval[1],
        )


def _about_groups(summary: Summary, found: list[Finding]) -> Iterator[Message]:
    for table in summary.cross_tables:
        # Between two files, the comparison has said it.
        if len(table.groups) < (3 if table.by is None and summary.comparison else 2):
            continue
        own = [each for each in found if each.kind == "group" and each.by == table.by]
        # The strongest, and the strongest that adds another topic.
        chosen = own[:1] + [f for f in own[1:] if f.topic and f.topic != own[0].topic][:1]
        yield from (findings.finding_sentence(summary, finding) for finding in chosen)
        if not any(each.kind == "group" and each.by == table.by for each in summary.findings):
            yield findings.no_group(summary, table)


def _about_time(summary: Summary, found: list[Finding]) -> Iterator[Message]:
    if len(summary.trend) < 2:
        return
    overall = [each for each in found if each.kind != "group" and each.group is None]
    topics = sorted(dict.fromkeys(each.topic for each in overall), key=lambda t: t is not None)
    for topic in topics[:2]:
        latest = max((f for f in overall if f.topic == topic), key=lambda f: f.start or date.min)
        yield findings.finding_sentence(summary, latest)
    if not any(each.kind != "group" and each.group is None for each in summary.findings):
        yield findings.no_change(summary)
    firsts: dict[tuple[str | None, str | None], Finding] = {}
    for each in findings.group_changes(summary):
        if each in found:
            firsts.setdefault((each.by, each.group), each)
    yield from (findings.finding_sentence(summary, each) for each in list(firsts.values())[:2])
