"""What every page shares: one stylesheet, a base template, and translation inside templates."""

from bushu.report.web.negotiation import preferred_language
from bushu.report.web.rendering import render

__all__ = ["preferred_language", "render"]
