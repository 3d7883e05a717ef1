"""Giving a table back with a classifier's columns."""

from bushu.labelling.job import Labelling
from bushu.labelling.options import TableOptions

__all__ = ["Labelling", "TableOptions"]
