"""The report: one HTML page that needs no other file and no network."""

from bushu.report.page import write_report, write_training_report

__all__ = ["write_report", "write_training_report"]
