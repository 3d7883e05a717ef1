"""A finding in words. Each sentence says which texts it is about."""

import re
from collections import Counter
from datetime import timedelta
from typing import Any

from bushu.analysis.codebook.names import topic_name
from bushu.analysis.summary.results import Comparison, CrossTable, Finding, Summary
from bushu.analysis.summary.summarise import QUESTIONS
from bushu.core.messages import Counted, Linked, Listed, Message
from bushu.report.summary import terms
from bushu.report.web.rendering import percent

# A group's change that goes with everyone's is told only if it is this many times as large.
_STANDS_OUT = 1.5
_NAMES_A_TIME = re.compile(r"\d|[月周週年期季旬]|month|week|year", re.IGNORECASE)


def finding_sentence(summary: Summary, finding: Finding) -> Message:
    if finding.kind == "group":
        return _about_group(summary, finding)
    sentence = _about_change(summary, finding)
    if finding.mix_of is None:
        return sentence
    fields = {"sentence": sentence, "groups": _mixed_groups(finding.mix_of)}
    if finding.is_reversed_within:
        return Message(
            "{sentence} That comes from a changed mix of {groups}: within them, it went the other "
            "way.",
            **fields,
        )
    return Message(
        "{sentence} That comes from a changed mix of {groups}: within each, there is no clear "
        "change.",
        **fields,
    )


def group_changes(summary: Summary) -> list[Finding]:
    """The changes in single groups that do not merely follow all the texts, the contrary first."""
    changes = [each for each in summary.findings if each.kind != "group"]
    overall = {(f.topic, f.kind): abs(f.share - f.other_share) for f in changes if f.group is None}
    own = [each for each in changes if each.group is not None]
    sharing = Counter((each.by, each.topic, each.kind) for each in own)
    groups = {table.by: len(table.groups) for table in summary.cross_tables}

    def stands_out(each: Finding) -> bool:
        if (each.topic, each.kind) not in overall:
            return True
        is_rare = 2 * sharing[each.by, each.topic, each.kind] <= groups[each.by]
        size = abs(each.share - each.other_share)
        return is_rare and size >= _STANDS_OUT * overall[each.topic, each.kind]

    return sorted(
        filter(stands_out, own),
        key=lambda each: (each.topic is not None, (each.topic, each.kind) in overall),
    )


def comparison_sentences(summary: Summary, comparison: Comparison, most: int) -> list[Message]:
    def item(each: Finding) -> Message:
        topic = _subject(summary, None) if each.topic is None else topic_name(each.topic)
        fields: dict[str, Any] = {"topic": topic, **_shares(summary, each)}
        if each.mix_of is None:
            return Message("{topic} ({other} → {share})", **fields)
        return Message(
            "{topic} ({other} → {share}, from a changed mix of {groups})",
            groups=_mixed_groups(each.mix_of),
            **fields,
        )

    def listed(findings: list[Finding]) -> Message:
        return terms.joined(list(map(item, findings[:most])))

    names = {"latest": Listed([comparison.latest]), "earlier": Listed(comparison.earlier, 3)}
    what = Message("mentions") if summary.measure == "mentions" else Message("complaints")
    # With no dates, the files may as well be shops as months.
    is_in_time = summary.trend or _NAMES_A_TIME.search(comparison.latest)
    rose, fell = Message("rose in share"), Message("fell in share")
    if not is_in_time:
        rose, fell = Message("are higher"), Message("are lower")
    found = [
        Message(
            "In {latest}, against {earlier}, {what} {moved}: {topics}.",
            what=what,
            moved=moved,
            topics=listed(own),
            **names,
        )
        for own, moved in ((comparison.rose, rose), (comparison.fell, fell))
        if own
    ]
    if comparison.new:
        new = listed(comparison.new)
        found.append(Message("New in {latest}: {topics}.", latest=names["latest"], topics=new))
    return found or [Message("In {latest}, against {earlier}, nothing clearly differs.", **names)]


def no_group(summary: Summary, table: CrossTable) -> Message:
    column = Message("file or sheet") if table.by is None else Listed([table.by])
    if summary.measure == "mentions":
        return Message("By {column}, no topic clearly differs.", column=column)
    return Message("By {column}, none draws clearly more complaints than the rest.", column=column)


def no_change(summary: Summary) -> Message:
    span = terms.whole_span(summary)
    if summary.measure == "mentions":
        return Message("Across all texts, no topic clearly rose or fell ({span}).", span=span)
    return Message("Across all texts, complaints show no clear rise or fall ({span}).", span=span)


def _mixed_groups(column: str) -> Message | Listed:
    return Message("questions") if column == QUESTIONS else Listed([column])


def _group(summary: Summary, finding: Finding) -> Message | Listed:
    group = Listed([finding.group or ""])
    if finding.by is None or len(summary.cross_tables) < 2:
        return group
    return Message("{group} under {column}", group=group, column=Listed([finding.by]))


def _subject(summary: Summary, topic: str | None) -> Message:
    if topic is None:
        return Message("complaints of any kind")
    if summary.measure == "mentions":
        return Message("mentions of {topic}", topic=topic_name(topic))
    return Message("complaints about {topic}", topic=topic_name(topic))


def _shares(summary: Summary, finding: Finding) -> dict[str, Linked]:
    rows, others = (
        summary.counted(f, finding.topic) for f in (finding.filter, finding.other_filter)
    )
    return {
        "share": Linked(percent(finding.share), rows),
        "other": Linked(percent(finding.other_share), others),
    }


def _about_group(summary: Summary, finding: Finding) -> Message:
    fields = {
        "group": _group(summary, finding),
        "subject": _subject(summary, finding.topic),
        "texts": Linked(Counted(finding.texts, "text"), finding.filter),
        **_shares(summary, finding),
    }
    if finding.share < finding.other_share:
        return Message(
            "{group} has fewer {subject} than the rest: {share} of {texts}, against {other}.",
            **fields,
        )
    return Message(
        "{group} has more {subject} than the rest: {share} of {texts}, against {other}.", **fields
    )


def _about_change(summary: Summary, finding: Finding) -> Message:
    assert finding.start and finding.end and finding.other_start
    scope = Message("Across all texts")
    if finding.group is not None:
        scope = Message("Within {group} alone", group=_group(summary, finding))
    fields: dict[str, Any] = {
        "scope": scope,
        "subject": _subject(summary, finding.topic),
        "span": terms.span(summary, finding.start, finding.end),
        **_shares(summary, finding),
    }
    if finding.kind == "peak":
        return Message(
            "{scope}, {subject} peaked at {share} ({span}), against {other} at other times.",
            **fields,
        )
    fields["before"] = terms.span(summary, finding.other_start, finding.start - timedelta(days=1))
    fields["moved"] = {
        ("rise", False): Message("rose"),
        ("rise", True): Message("rose gradually"),
        ("fall", False): Message("fell"),
        ("fall", True): Message("fell gradually"),
    }[finding.kind, finding.is_gradual]
    return Message(
        "{scope}, {subject} {moved} from {other} ({before}) to {share} ({span}).", **fields
    )
