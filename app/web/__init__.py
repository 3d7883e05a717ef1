"""What every page shares: one stylesheet, a base template, and translation inside templates."""

from bushu.web.negotiation import preferred_language
from bushu.web.rendering import render

__all__ = ["preferred_language", "render"]
