"""From a tally to what the summary says."""

from collections import Counter
from dataclasses import replace
from typing import Any

from bushu.analysis import findings, periods
from bushu.analysis.accuracy import ACCURACY
from bushu.analysis.phrases import missed_phrases
from bushu.analysis.quotations import typical
from bushu.analysis.results import (
    Finding,
    Group,
    Interval,
    Period,
    Subset,
    Summary,
    TopicSummary,
)
from bushu.analysis.tally import TEXTS, Mark, Tally, group_key
from bushu.classify.tasks.metrics import wilson_interval

_SIDES = ("positive", "neutral", "negative")


def summarise(tally: Tally) -> Summary:
    counts, total = tally.total, Subset(**_subset(tally, tally.total))
    groups = _groups(tally)
    unit = periods.unit_for(tally.days) if tally.days else None
    trend = [
        Period(**_subset(tally, own), start=start, end=end)
        for (start, end), own in (periods.gather(tally.days, unit) if unit else [])
    ]
    undated = total.texts - sum(period.texts for period in trend) if tally.date_column else 0
    found, comparisons = findings.find(total, groups, trend)
    kinds = sorted({"own" if words else "built_in" for words in tally.topics.values()})
    topics = [_topic(tally, topic) for topic in tally.topics]
    return Summary(
        lang=tally.lang,
        sources=sorted(tally.sources - {""}),
        texts=total.texts,
        empty=counts[None, "empty"],
        unfamiliar=counts[None, "unfamiliar"],
        sentiment={side: counts[None, side] for side in _SIDES},
        complaints=total.complaints,
        share=total.share,
        interval=total.interval,
        topics=sorted(topics, key=lambda topic: (-topic.complaints, -topic.mentions)),
        unexplained=counts[None, "unexplained"],
        phrases=missed_phrases(tally),
        phrases_sampled=tally.unexplained.seen > tally.unexplained.size,
        by=tally.by,
        groups=groups,
        ungrouped=total.texts - sum(group.texts for group in groups) if tally.by else 0,
        date_column=tally.date_column,
        period=unit,
        trend=trend,
        blank_dates=max(undated - tally.unread_dates, 0),
        unread_dates=tally.unread_dates,
        comparisons=comparisons,
        findings=[_with_quotation(tally, finding) for finding in found],
        accuracy={kind: ACCURACY[tally.lang][kind] for kind in kinds} if tally.lang else {},
    )


def _subset(tally: Tally, counts: Counter[Mark]) -> dict[str, Any]:
    texts, complaints = counts[TEXTS], counts[None, "complaint"]
    share, interval = _share(complaints, texts)
    topics = {topic: counts[topic, "complaint"] for topic in tally.topics}
    return {"texts": texts, "complaints": complaints, "share": share, "interval": interval,
            "topics": topics}  # fmt: skip


def _share(count: int, texts: int) -> tuple[float, Interval]:
    if not texts:
        return 0.0, (0.0, 1.0)
    low, high = wilson_interval(count / texts, texts)
    return count / texts, (round(low, 6), round(high, 6))


def _topic(tally: Tally, topic: str) -> TopicSummary:
    sides = {side: tally.total[topic, side] for side in (*_SIDES, "mixed")}
    complaints = tally.total[topic, "complaint"]
    share, interval = _share(complaints, tally.total[TEXTS])
    # Where praise is very rare, most of it is the model's mistakes.
    has_praise = 10 * sides["positive"] >= complaints
    return TopicSummary(
        topic,
        complaints,
        share,
        interval,
        mentions=sum(sides.values()),
        quotations=typical(tally.quotable[topic, "negative"].clauses(), 3, tally.lang),
        praise=typical(tally.quotable[topic, "positive"].clauses(), int(has_praise), tally.lang),
        **sides,
    )


def _groups(tally: Tally) -> list[Group]:
    # The last wins, so each group goes by its commonest spelling.
    names = dict(sorted(tally.spellings, key=lambda each: (tally.spellings[each], each)))
    groups = [Group(**_subset(tally, own), name=names[key]) for key, own in tally.groups.items()]
    return sorted(groups, key=lambda group: (-group.texts, group.name))


def _with_quotation(tally: Tally, finding: Finding) -> Finding:
    if finding.group is None or finding.topic is None:
        return finding
    key, sample = group_key(finding.group), tally.quotable[finding.topic, "negative"]
    quoted = typical([each for each in sample.clauses() if each.group == key], 1, tally.lang)
    return replace(finding, quotation=quoted[0] if quoted else None)
