"""From plain data to one HTML page that needs no other file and no network."""

from bushu.report.facts import ReportFacts, TrainingFacts
from bushu.report.page import write_report

__all__ = ["ReportFacts", "TrainingFacts", "write_report"]
