"""From plain data to one HTML page that needs no other file and no network."""

from bushu.report.model.facts import ReportFacts, TrainingFacts
from bushu.report.model.page import write_report, write_unchecked_report

__all__ = ["ReportFacts", "TrainingFacts", "write_report", "write_unchecked_report"]
