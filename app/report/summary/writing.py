"""A summary as a file, whose suffix chooses between a page and a workbook."""

from bushu.analysis.summary.results import Summary
from bushu.core.files import HTML_SUFFIXES, StrPath, check_suffix
from bushu.report.summary.page import write_summary_page
from bushu.report.summary.workbook import write_summary_workbook

REPORT_SUFFIXES = (*HTML_SUFFIXES, ".xlsx")


def write_summary(path: StrPath, summary: Summary, ui_lang: str | None) -> None:
    is_workbook = check_suffix(path, REPORT_SUFFIXES) == ".xlsx"
    (write_summary_workbook if is_workbook else write_summary_page)(path, summary, ui_lang)
