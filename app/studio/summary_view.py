"""A summary as the page's data, in which each number knows the filter that gives its rows."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import timedelta
from string import Formatter
from typing import Any

from bushu.analysis.results import Finding, Subset, Summary
from bushu.core.messages import Message, Wording
from bushu.report.summary import charts
from bushu.report.summary import wording as words
from bushu.report.summary.page import page_layout

# The fields of a `Filter`.
Query = dict[str, Any]
# Plain text, or a number beside its rows.
Sentence = list[str | tuple[str, Query]]

_MOST_FINDINGS = 200
_COMPLAINT = {"mark": "complaint"}
# The notes that count rows, by how they begin.
_NOTE_LINKS: dict[str, dict[str, Query]] = {
    "Rows with no text": {"count": {"mark": "empty"}},
    "Texts that may be in another language": {"count": {"mark": "unfamiliar"}},
    "Texts with nothing under": {"count": {"group": ""}},
    "Texts left out of the trend": {"blank": {"undated": "blank"}, "unread": {"undated": "unread"}},
}


def summary_view(summary: Summary, wording: Wording) -> dict[str, Any]:
    say, link, layout = wording.render, _Linker(summary, wording), page_layout(summary)

    def subset(each: Subset, name: str, rows: Query) -> dict[str, Any]:
        counts = {key: getattr(each, key) for key in ("texts", "share", "interval", "topics")}
        return counts | {"name": name, "rows": rows}

    def findings(own: list[Finding]) -> list[dict[str, Any]]:
        return [
            asdict(each) | {"sentence": link.sentence(words.finding_sentence(summary, each))}
            for each in own[:_MOST_FINDINGS]
        ]

    groups = [*layout["shown_groups"], *layout["folded_groups"]]
    has_trend = len(summary.trend) > 1
    plain = ("texts", "share", "interval", "sentiment", "by", "date_column", "period")
    return {key: getattr(summary, key) for key in plain} | {
        "title": say(words.TITLE),
        "span": say(words.whole_span(summary)) if summary.trend else "",
        "opening": list(map(link.sentence, words.opening(summary))),
        "topics": [asdict(t) | {"name": say(words.topic_name(t.topic))} for t in summary.topics],
        "topic_scale": charts.scale(summary.topics[0].interval[1], 10)[-1],
        "phrases": list(map(asdict, summary.phrases)),
        "about_phrases": say(words.about_phrases(summary)),
        "groups": [subset(each, each.name, {"group": each.name}) for each in groups],
        "groups_shown": len(layout["shown_groups"]),
        "group_count": len(summary.groups),
        "group_findings": findings(layout["group_findings"]),
        "no_group": say(words.no_group(summary)),
        "trend": [
            subset(p, say(words.period_name(summary, p.start)), {"start": p.start, "end": p.end})
            for p in summary.trend
        ],
        "changes": findings(layout["changes"]),
        "no_change": say(words.no_change(summary)) if has_trend else "",
        "charts": [_chart(summary, topic) for topic in [None, *layout["charted"]] if has_trend],
        "undrawn_below": charts.FEWEST_TEXTS * (charts.charted_periods(summary) != summary.trend),
        "notes": list(map(link.sentence, words.notes(summary))),
    }


def _chart(summary: Summary, topic: str | None) -> dict[str, Any]:
    chart = charts.trend_chart(summary, topic)
    places = {period.start: at for at, period in enumerate(summary.trend)}
    return {
        "topic": topic,
        "runs": [[vars(p) | {"period": places[p.period.start]} for p in run] for run in chart.runs],
        "levels": [(*line, finding.kind) for *line, finding in chart.levels],
        "x_ticks": [
            (x, f"{day.month}/{day.day}" if summary.period == "week" else f"{day.year}/{day.month}")
            for x, day in chart.x_ticks
        ],
        "y_ticks": chart.y_ticks,
    }


class _Linker:
    """The sentences are the summary's own, and are known here by their fields."""

    def __init__(self, summary: Summary, wording: Wording) -> None:
        self._wording = wording
        self._topics = {str(words.topic_name(each.topic)): each.topic for each in summary.topics}
        self._findings = {
            _identity(words.finding_sentence(summary, f)): f for f in summary.findings
        }

    def sentence(self, message: Message) -> Sentence:
        return [part for part in self._parts(message) if part]

    def _parts(self, message: Message) -> Iterator[str | tuple[str, Query]]:
        template, formatter = self._wording.translate(message.template), Formatter()
        if not message.fields:
            yield template
            return
        fields, links = self._wording.fields(message), self._links(message)
        for literal, name, spec, conversion in formatter.parse(template):
            yield literal
            if name and isinstance(inner := message.fields[name], Message):
                yield from self._parts(inner)
            elif name:
                text = format(formatter.convert_field(fields[name], conversion), spec or "")
                yield (text, links[name]) if name in links else text

    def _links(self, message: Message) -> dict[str, Query]:
        fields = message.fields
        if finding := self._findings.get(_identity(message)):
            return _finding_links(finding)
        if "complaints" in fields:
            return {"texts": {}, "complaints": _COMPLAINT, "share": _COMPLAINT}
        if fields.keys() & {"count", "texts"} and "topic" in fields:
            topic = {"topic": self._topics[str(fields["topic"])]}
            faulted = topic | _COMPLAINT
            return {"count": faulted, "share": faulted, "texts": topic | {"mark": "positive"}}
        return next((own for k, own in _NOTE_LINKS.items() if message.template.startswith(k)), {})


def _identity(message: Message) -> tuple[str, object]:
    # A sentence cuts a long name short.
    return str(message), message.fields.get("group")


def _finding_links(finding: Finding) -> dict[str, Query]:
    subject: Query = _COMPLAINT | ({} if finding.topic is None else {"topic": finding.topic})
    if finding.start is None:
        own: Query = {"group": finding.group}
        others: Query = {"not_group": finding.group}
    else:
        own, others = {"start": finding.start, "end": finding.end}, {"start": finding.other_start}
        if finding.kind == "peak":
            others |= {"not_start": finding.start, "not_end": finding.end}
        else:
            others |= {"end": finding.start - timedelta(days=1)}
    return {"texts": own, "share": own | subject, "other": others | subject}
