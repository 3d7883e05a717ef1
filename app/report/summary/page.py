"""A summary as HTML. The report and the studio both include `sections.html`."""

from typing import Any

from bushu.analysis.codebook.names import topic_name
from bushu.analysis.summary.filters import Filter
from bushu.analysis.summary.results import Summary
from bushu.core.files import StrPath, atomic_write
from bushu.report.summary import charts, findings, layout, notes, opening, terms
from bushu.report.web import render


def summary_context(summary: Summary) -> dict[str, Any]:
    """What `report/summary/sections.html` needs. Give `render` a `link_to` for a `Filter`."""
    return {
        "summary": summary,
        "all_texts": Filter(),
        "topic_name": topic_name,
        "charts": charts,
        "findings": findings,
        "layout": layout,
        "notes": notes,
        "opening": opening,
        "terms": terms,
    }


def write_summary_page(path: StrPath, summary: Summary, ui_lang: str | None) -> None:
    lang = terms.language(summary, ui_lang)
    page = render("report/summary/summary.html", lang, **summary_context(summary))
    with atomic_write(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
