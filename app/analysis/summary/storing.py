"""A tally as plain data, which is what an analysis pickles. A change needs a new version."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from bushu.analysis.codebook.topics import Codebook, Topic
from bushu.analysis.records.reader import ColumnNames
from bushu.analysis.summary.counts import Cells, CrossCounts
from bushu.analysis.summary.filters import Filter
from bushu.analysis.summary.results import Finding, Phrase, Quotation, Summary
from bushu.analysis.summary.samples import SampledClause
from bushu.analysis.summary.tally import Tally

_COUNTERS = ("langs", "rows", "left_out", "words", "spellings")
_TABLES = ("whole", "sources", "questions")


def to_plain(tally: Tally) -> dict[str, Any]:
    return {
        "topics": [topic._asdict() for topic in tally.codebook],
        "columns": tally.columns._asdict(),
        "dropped_topics": sorted(tally.dropped_topics),
        "examples": tally.examples,
        "marks": tally.marks.tolist(),
        **{name: dict(getattr(tally, name)) for name in _COUNTERS},
        **{name: _plain_table(getattr(tally, name)) for name in _TABLES},
        "by": {name: _plain_table(table) for name, table in tally.by.items()},
        "samples": {
            key: (sample.seen, list(map(tuple, sample.clauses)))
            for key, sample in tally.samples.items()
        },
        "ratings": {
            "products": tally.ratings.products.tolist() if tally.ratings.sentiments else 0,
            "sentiments": dict(tally.ratings.sentiments),
            "uncounted": sorted(tally.ratings.uncounted),
        },
    }


def from_plain(plain: dict[str, Any]) -> Tally:
    codebook = Codebook(tuple(Topic(**topic) for topic in plain["topics"]))
    tally = Tally(codebook, ColumnNames(**plain["columns"]))
    tally.dropped_topics, tally.examples = set(plain["dropped_topics"]), dict(plain["examples"])
    tally.marks += np.array(plain["marks"], np.int64).reshape(tally.marks.shape)
    for name in _COUNTERS:
        setattr(tally, name, Counter(plain[name]))
    for name in _TABLES:
        _fill(getattr(tally, name), plain[name])
    for name, table in plain["by"].items():
        _fill(tally.by[name], table)
    for key, (seen, clauses) in plain["samples"].items():
        tally.sample(*key).extend([SampledClause(*clause) for clause in clauses], seen)
    ratings = plain["ratings"]
    tally.ratings.products += ratings["products"]
    tally.ratings.sentiments.update(ratings["sentiments"])
    tally.ratings.uncounted.update(ratings["uncounted"])
    return tally


def as_stated(summary: Summary, stated: dict[str, Any]) -> Summary:
    """With the quotations, findings and phrases that an earlier bushu drew from the same counts."""

    def fields(plain: dict[str, Any]) -> dict[str, Any]:
        filters = {key: Filter(**plain[key]) for key in ("filter", "other_filter") if key in plain}
        return (
            plain | filters | {"quotation": plain["quotation"] and Quotation(**plain["quotation"])}
        )

    def quotations(topic: str) -> dict[str, Any]:
        return {key: [Quotation(**q) for q in own] for key, own in stated["topics"][topic].items()}

    topics = {topic.topic: topic for topic in summary.topics}
    return replace(
        summary,
        topics=[replace(topics[name], **quotations(name)) for name in stated["topics"]],
        comparisons=stated["comparisons"],
        findings=[Finding(**fields(each)) for each in stated["findings"]],
        phrases=[Phrase(**fields(each)) for each in stated["phrases"]],
    )


def _plain_table(table: CrossCounts) -> dict[str, Any]:
    columns = {name: column.tolist() for name, column in table.cells()._asdict().items()}
    return {"groups": list(table.groups), "cells": columns}


def _fill(table: CrossCounts, plain: dict[str, Any]) -> None:
    table.numbers(plain["groups"])
    table.add(Cells(**{name: np.array(own, np.int64) for name, own in plain["cells"].items()}))
