"""From a tally to what the summary says."""

from dataclasses import replace
from typing import Any

from bushu.analysis.mentions.columns import Measure
from bushu.analysis.records.record import BLANK_DAY, EMPTY, LEFT_OUT, UNREAD_DAY, group_key
from bushu.analysis.summary.accuracy import measured_accuracy
from bushu.analysis.summary.counts import COMPLAINTS, TEXTS, UNCODED, CrossCounts, topic_column
from bushu.analysis.summary.cube import Calendar, Cube
from bushu.analysis.summary.filters import Filter
from bushu.analysis.summary.findings import Findings
from bushu.analysis.summary.periods import Unit
from bushu.analysis.summary.phrases import missed_phrases
from bushu.analysis.summary.quotations import quotation, typical
from bushu.analysis.summary.results import CrossTable, Finding, Group, Summary
from bushu.analysis.summary.sources import source_order
from bushu.analysis.summary.statistics import share_of
from bushu.analysis.summary.tally import Tally
from bushu.analysis.summary.topics import Checks, quoted_kinds, ranked_topics, sampled_clauses

# What a survey's questions are called where they are taken for groups.
QUESTIONS = ""
_FINDINGS_QUOTED = 100


def summarise(
    tally: Tally,
    measure: Measure = "complaints",
    checks: Checks | None = None,
    unit: Unit | None = None,
) -> Summary:
    lang = min(tally.langs, key=lambda own: (-tally.langs[own], own), default=None)
    cells = tally.whole.cells()
    calendar = Calendar(cells, tally.columns.date is not None, unit)
    whole, sources, questions, tables = _cubes(tally, calendar)
    counts, distinct = whole.totals[:, 0].tolist()
    texts, order = counts[TEXTS], source_order(tally.sources, bool(calendar))
    if order.names[1:] and not tables:
        tables = [sources]
    topics = ranked_topics(tally, texts, lang, measure, checks or {})
    columns: dict[str | None, Any] = {None: COMPLAINTS} if measure == "complaints" else {}
    for topic in sorted(each.topic for each in topics if each.is_trusted):
        columns[topic] = topic_column(tally.codebook.places[topic], measure == "complaints")
    # A rating follows from the complaints, so a changed mix of ratings explains nothing.
    mixes = [cube for cube in (*tables, questions) if cube.by not in (None, tally.columns.rating)]
    findings = Findings(
        columns, whole, tables, mixes, sources if order.is_series else None, measure == "mentions"
    )
    found = findings.found()
    found[:_FINDINGS_QUOTED] = [_quoted(tally, f, lang, measure) for f in found[:_FINDINGS_QUOTED]]
    blank, unread = (
        int(cells.rows[(cells.column == TEXTS) & (cells.day == day)].sum())
        * bool(tally.columns.date)
        for day in (BLANK_DAY, UNREAD_DAY)
    )
    share, interval = share_of(counts[COMPLAINTS], texts)
    unexplained = tally.sample(None, "unexplained")
    built_in = (each.topic for each in topics if each.kind == "built_in" and each.mentions)
    accuracy, asked = measured_accuracy(built_in, lang), questions.groups()
    return Summary(
        lang=lang,
        measure=measure,
        sources=sorted(tally.sources.groups.keys() - {""}),
        texts=texts,
        empty=tally.left_out[EMPTY],
        left_out={reason: tally.left_out[reason] for reason in LEFT_OUT},
        left_out_examples={reason: quotation(*own) for reason, own in tally.examples.items()},
        unfamiliar=tally.rows["unfamiliar"],
        copies=texts - distinct[TEXTS],
        corrected=tally.rows["corrected"],
        sentiment={side: tally.rows[side] for side in ("positive", "neutral", "negative")},
        complaints=counts[COMPLAINTS],
        share=share,
        interval=interval,
        topics=topics,
        dropped_topics=sorted(tally.dropped_topics),
        unexplained=tally.rows["unexplained"],
        uncoded=None if tally.dropped_topics or tally.rows["untraced"] else counts[UNCODED],
        phrases=missed_phrases(unexplained, tally.sample(None, "background"), lang),
        phrases_sampled=unexplained.seen > len(unexplained.clauses),
        requests=tally.rows["request"],
        other_requests=typical(tally.sample(None, "request").clauses, 3, lang),
        rating=tally.ratings.summary(tally.columns, tally.codebook),
        cross_tables=[_cross_table(cube, texts, order.names) for cube in tables],
        questions=_largest_first(asked) if asked[1:] else [],
        comparison=findings.comparison(order) if order.is_series else None,
        date_column=tally.columns.date,
        days=calendar.days,
        period=calendar.unit,
        trend=whole.trend(0, Filter(), every_topic=True),
        blank_dates=blank,
        unread_dates=unread,
        comparisons=findings.comparisons,
        findings=found,
        accuracy={"built_in": accuracy} if accuracy else {},
    )


def _cubes(tally: Tally, calendar: Calendar) -> tuple[Cube, Cube, Cube, list[Cube]]:
    """Of all texts, by source, by question, and by each column of groups."""
    topics = list(tally.codebook.places)

    def cube(counts: CrossCounts, by: str | None, names: dict[str, str], rows_of: Any) -> Cube:
        return Cube(counts, topics, calendar, by, names, rows_of)

    def by_column(by: str) -> Cube:
        # The last wins, so each group goes by its commonest spelling.
        ordered = sorted(tally.spellings, key=lambda each: (tally.spellings[each], each))
        names = {key: spelling for column, key, spelling in ordered if column == by}
        return cube(
            tally.by[by], by, names, lambda n: (Filter(by=by, group=n), Filter(by=by, not_group=n))
        )

    return (
        cube(tally.whole, None, {}, lambda _: (Filter(), Filter())),
        cube(tally.sources, None, {}, lambda name: (Filter(source=name), Filter(not_source=name))),
        cube(tally.questions, QUESTIONS, {}, lambda name: (Filter(question=name), Filter())),
        list(map(by_column, tally.by)),
    )


def _largest_first(groups: list[Group]) -> list[Group]:
    return sorted(groups, key=lambda group: (-group.texts, group.name))


def _cross_table(cube: Cube, texts: int, sources: list[str]) -> CrossTable:
    groups = _largest_first(cube.groups())
    if cube.by is None:
        named = {group.name: group for group in groups}
        groups = [named[name] for name in sources]
    return CrossTable(cube.by, groups, texts - sum(group.texts for group in groups))


def _quoted(tally: Tally, finding: Finding, lang: str | None, measure: Measure) -> Finding:
    if finding.kind != "group" or finding.topic is None or finding.share < finding.other_share:
        return finding
    clauses, key = (
        sampled_clauses(tally, finding.topic, *quoted_kinds(measure)),
        finding.group or "",
    )
    if finding.by is None:
        own = [clause for clause in clauses if clause.source == key]
    else:
        place, key = list(tally.by).index(finding.by), group_key(key)
        own = [c for c in clauses if any(group_key(g) == key for g in c.groups[place : place + 1])]
    return replace(finding, quotation=next(iter(typical(own[:60], 1, lang)), None))
