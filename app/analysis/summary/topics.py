"""What a summary says of each topic."""

from collections.abc import Mapping

from bushu.analysis.clauses.table import POLARITIES
from bushu.analysis.codebook.topics import Topic
from bushu.analysis.mentions.columns import Measure
from bushu.analysis.summary.checks import checked_count
from bushu.analysis.summary.filters import Filter
from bushu.analysis.summary.quotations import typical
from bushu.analysis.summary.results import HANDFUL, TopicSummary
from bushu.analysis.summary.samples import SampledClause
from bushu.analysis.summary.statistics import share_of
from bushu.analysis.summary.tally import TOPIC_MARKS, Tally
from bushu.tables.detect.names import name_key

# For each topic, how many of its random rows a person found right, and how many were checked.
Checks = Mapping[str, tuple[int, int]]
_BUILT_IN_WORDS_SHOWN = 10
_CATCH_ALLS = {"other", "others", "misc", "其他", "其它", "その他"}


def ranked_topics(
    tally: Tally, texts: int, lang: str | None, measure: Measure, checks: Checks
) -> list[TopicSummary]:
    def rank(topic: TopicSummary) -> tuple[bool, int, int, str]:
        is_leading = not topic.is_broad and topic.count(measure) > HANDFUL and topic.is_trusted
        return not is_leading, -topic.count(measure), -topic.mentions, topic.topic

    topics = (_topic(tally, topic, texts, lang, measure, checks) for topic in tally.codebook)
    return sorted(topics, key=rank)


def sampled_clauses(tally: Tally, name: str, *kinds: str) -> list[SampledClause]:
    """A parent that is only a sum is quoted by its children."""
    names = [name, *tally.codebook.descendants(name)] if tally.codebook[name].is_sum else [name]
    samples = [tally.samples.get((own, kind)) for own in names for kind in kinds]
    clauses = (clause for sample in samples if sample for clause in sample.clauses)
    return sorted({clause.priority: clause for clause in clauses}.values())


def quoted_kinds(measure: Measure) -> tuple[str, ...]:
    return ("negative", "neutral", "positive") if measure == "mentions" else ("negative",)


def _topic(
    tally: Tally, topic: Topic, texts: int, lang: str | None, measure: Measure, checks: Checks
) -> TopicSummary:
    name, codebook = topic.name, tally.codebook
    marks = dict(zip(TOPIC_MARKS, tally.marks[codebook.places[name]].tolist(), strict=True))
    requests = marks.pop("request")
    mentions, complaints = sum(marks.values()), marks["negative"] + marks["mixed"]
    share, interval = share_of(mentions if measure == "mentions" else complaints, texts)
    # Where praise is very rare, most of it is the model's mistakes.
    has_praise = measure == "complaints" and 10 * marks["positive"] >= complaints
    quotable = sampled_clauses(tally, name, *quoted_kinds(measure))
    if measure == "mentions":
        # The samples differ in size, and only their first clauses are a fair draw from all.
        quotable = quotable[:60]
    right, checked = checks.get(name, (0, 0))
    return TopicSummary(
        topic=name,
        kind=topic.kind,
        parent=topic.parent,
        words=_words(tally, topic),
        complaints=complaints,
        share=share,
        interval=interval,
        mentions=mentions,
        requests=requests,
        quotations=typical(quotable, 3, lang),
        praise=typical(sampled_clauses(tally, name, "positive"), int(has_praise), lang),
        request_quotations=typical(sampled_clauses(tally, name, "request"), 2, lang),
        is_broad=_is_broad(tally, topic, measure),
        check=checked_count(right, checked, mentions) if checked else None,
        filter=Filter(topic=name),
        **marks,
    )


def _is_broad(tally: Tally, topic: Topic, measure: Measure) -> bool:
    codebook, children = tally.codebook, tally.codebook.children(topic.name)
    if topic.kind == "built_in":
        return bool(children) or any(each.kind == "found" for each in codebook)
    if topic.kind == "taught":
        return name_key(topic.name) in _CATCH_ALLS
    if not (topic.words and children):
        return bool(children)
    marks = POLARITIES if measure == "mentions" else ("negative", "mixed")
    counts = tally.marks[:, list(map(TOPIC_MARKS.index, marks))].sum(axis=1)
    own = counts[codebook.places[topic.name]]
    return any(2 * counts[codebook.places[child.name]] > own for child in children)


def _words(tally: Tally, topic: Topic) -> dict[str, int]:
    # Rows from the first pickled analyses do not say which word caught them.
    if tally.rows["untraced"]:
        return {}
    if topic.kind != "built_in":
        return {word: tally.words[topic.name, word] for word in topic.words}
    own = sorted(
        (-count, word) for (name, word), count in tally.words.items() if name == topic.name
    )
    return {word: -count for count, word in own[:_BUILT_IN_WORDS_SHOWN]}
