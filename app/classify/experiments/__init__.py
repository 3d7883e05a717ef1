"""Comparing models fairly."""
