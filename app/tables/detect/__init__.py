"""Telling a table's header, and what its columns hold."""
