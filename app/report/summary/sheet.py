"""A summary as one more sheet of the user's workbook."""

from typing import Any

from bushu.analysis.summary.results import Summary
from bushu.core.messages import Message
from bushu.core.translations import wording
from bushu.report.summary import terms
from bushu.report.summary.tables import report_tables
from bushu.tables import NewSheet, heading


def summary_sheet(summary: Summary, ui_lang: str | None) -> NewSheet:
    lang = terms.language(summary, ui_lang)
    render = wording(lang).render

    def worded(values: list[Any]) -> list[Any]:
        return [render(value) if isinstance(value, Message) else value for value in values]

    rows: list[list[Any]] = []
    for table in report_tables(summary):
        rows += [[]] * bool(rows) + [heading(render(table.title))]
        rows += [worded([table.about])] * bool(table.about)
        rows += [heading(*worded(table.headings))] * bool(table.headings)
        rows += map(worded, table.rows)
    width = 14 if lang == "en" else 11
    return NewSheet(
        render(Message("Summary")), rows, [28, *[width] * (9 + 2 * len(summary.topics))]
    )
