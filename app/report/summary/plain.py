"""A summary as JSON's plain values."""

from dataclasses import is_dataclass
from datetime import date
from typing import Any

from bushu.analysis.codebook.names import topic_name
from bushu.analysis.summary.filters import Filter
from bushu.analysis.summary.results import Summary
from bushu.core.translations import wording
from bushu.report.summary import terms
from bushu.report.summary.findings import finding_sentence
from bushu.report.summary.notes import notes
from bushu.report.summary.opening import opening


def summary_dict(summary: Summary, ui_lang: str | None) -> dict[str, Any]:
    render, plain = wording(terms.language(summary, ui_lang)).render, _plain(summary)
    for topic in plain["topics"]:
        topic["name"] = render(topic_name(topic["topic"]))
    for entry, finding in zip(plain["findings"], summary.findings, strict=True):
        entry["sentence"] = render(finding_sentence(summary, finding))
    first, *_ = plain["cross_tables"] or [{"by": None, "groups": [], "ungrouped": 0}]
    return {
        "sentences": list(map(render, opening(summary))),
        **plain,
        **first,
        "notes": list(map(render, notes(summary))),
    }


def _plain(value: Any) -> Any:
    match value:
        case int() | float() | str() | None:
            return value
        case Filter():
            return _plain(value.conditions())
        case dict():
            return {key: _plain(item) for key, item in value.items()}
        case list() | tuple():
            return list(map(_plain, value))
        case date():
            return value.isoformat()
    assert is_dataclass(value)
    return _plain(vars(value))
