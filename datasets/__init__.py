"""From a user's file to id tensors."""

from bushu.datasets.public import load
from bushu.datasets.samples import sample

__all__ = ["load", "sample"]
