"""The sheets that report on a training run."""

from xlnn.sheets.report.pages import report_sheets

__all__ = ["report_sheets"]
