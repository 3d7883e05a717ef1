"""What a page shows of a summary, and where: the answer first, and detail on demand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bushu.analysis.summary.results import CrossTable, Finding, Group, Summary, TopicSummary
from bushu.report.summary.findings import group_changes

_GROUPS_SHOWN, _GROUPS_FOLDED = 20, 300
_TOPIC_COLUMNS, _FEATURED_TOPICS, _CHARTED_TOPICS, _CHARTED_GROUPS = 10, 6, 6, 6


@dataclass(frozen=True)
class GroupsOnPage:
    """`shown` are the largest and those that stand out, by size. `others` are all the rest."""

    table: CrossTable
    shown: list[Group]
    others: list[Group]
    folded: list[Group]
    columns: list[str]
    findings: list[Finding]
    # Whether a group is above the rest or below, by its name and the topic.
    is_above: dict[tuple[str | None, str | None], bool]


def featured_topics(summary: Summary) -> list[TopicSummary]:
    counted = [t for t in summary.topics if t.count(summary.measure) and t.is_trusted]
    return counted[:_FEATURED_TOPICS]


def topic_tree(summary: Summary, parent: str | None = None) -> Iterator[tuple[int, TopicSummary]]:
    """Every topic with its depth, each under its parent, and the largest first."""
    own = (topic for topic in summary.topics if topic.parent == parent)
    for topic in sorted(own, key=lambda each: -each.count(summary.measure)):
        yield 0, topic
        yield from ((depth + 1, each) for depth, each in topic_tree(summary, topic.topic))


def topic_columns(summary: Summary, findings: Sequence[Finding] = ()) -> list[str]:
    """The leading topics, of which some give way to those of the strongest findings."""
    counted = [topic.topic for topic in summary.topics if topic.count(summary.measure)]
    found = list(dict.fromkeys(each.topic for each in findings if each.topic))
    chosen = list(dict.fromkeys([*found[: _TOPIC_COLUMNS // 2], *counted]))[:_TOPIC_COLUMNS]
    return [topic for topic in counted if topic in chosen]


def groups_on_page(summary: Summary, table: CrossTable) -> GroupsOnPage:
    own = [each for each in summary.findings if each.kind == "group" and each.by == table.by]
    standing_out = set(list(dict.fromkeys(each.group for each in own))[: _GROUPS_SHOWN // 2])
    ranked = sorted(table.groups, key=lambda group: group.name not in standing_out)
    names = {group.name for group in ranked[:_GROUPS_SHOWN]}
    others = ranked[_GROUPS_SHOWN:]
    return GroupsOnPage(
        table,
        [group for group in table.groups if group.name in names],
        others,
        others[:_GROUPS_FOLDED],
        topic_columns(summary, own),
        own,
        {(each.group, each.topic): each.share > each.other_share for each in own},
    )


def leading_in(summary: Summary, group: Group) -> list[str]:
    """The topics that lead in one question's answers."""
    topics = [t for t in summary.topics if t.is_trusted and group.count(t.topic, summary.measure)]
    concrete = [topic for topic in topics if not topic.is_broad] or topics
    return sorted((t.topic for t in concrete), key=lambda t: -group.count(t, summary.measure))[:5]


def charted_topics(summary: Summary) -> list[str]:
    """Those that changed, and then the leading ones."""
    changed = [f.topic for f in summary.findings if f.kind != "group" and f.group is None]
    names = dict.fromkeys([*changed, *(topic.topic for topic in featured_topics(summary))])
    return [name for name in names if name is not None][:_CHARTED_TOPICS]


def charted_groups(summary: Summary) -> list[tuple[Group, str | None]]:
    """Each group whose own trend stands out, with the topic in which it does."""
    groups = {
        (table.by, each.name): each for table in summary.cross_tables for each in table.groups
    }
    charts: dict[tuple[str | None, str], str | None] = {}
    for finding in group_changes(summary):
        charts.setdefault((finding.by, finding.group or ""), finding.topic)
    return [(groups[key], topic) for key, topic in charts.items()][:_CHARTED_GROUPS]
