"""A summary as one page that needs no other file."""

from typing import Any

from bushu.analysis.results import Group, Summary
from bushu.core.files import StrPath, atomic_write
from bushu.report.summary import charts
from bushu.report.summary import wording as words
from bushu.report.web import render

_GROUPS_SHOWN, _GROUPS_FOLDED = 20, 300
_LEADING_TOPICS = 6  # they get a chart, and more quotations


def write_summary_page(path: StrPath, summary: Summary, ui_lang: str | None) -> None:
    page = render(
        "report/summary/summary.html",
        words.language(summary, ui_lang),
        summary=summary,
        words=words,
        charts=charts,
        **page_layout(summary),
    )
    with atomic_write(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def page_layout(summary: Summary) -> dict[str, Any]:
    """What a page shows of a summary, and where."""
    group_findings = [each for each in summary.findings if each.kind == "group"]
    changes = [each for each in summary.findings if each.kind != "group"]
    shown, folded = _groups_on_page(summary)
    faulted = [each.topic for each in summary.topics if each.complaints]
    changed = {each.topic for each in changes}
    return {
        "group_findings": group_findings,
        "stands_out": {(each.group, each.topic) for each in group_findings},
        "shown_groups": shown,
        "folded_groups": folded,
        "changes": changes,
        "faulted": faulted,
        "leading": _LEADING_TOPICS,
        "charted": [t for at, t in enumerate(faulted) if at < _LEADING_TOPICS or t in changed],
    }


def _groups_on_page(summary: Summary) -> tuple[list[Group], list[Group]]:
    """Those with the strongest findings and the largest, then as many more as a page can hold."""
    found = list(dict.fromkeys(each.group for each in summary.findings if each.kind == "group"))
    first = set(found[: _GROUPS_SHOWN // 2])
    groups = sorted(summary.groups, key=lambda group: group.name not in first)
    shown = sorted(groups[:_GROUPS_SHOWN], key=lambda group: -group.share)
    return shown, groups[_GROUPS_SHOWN:][:_GROUPS_FOLDED]
