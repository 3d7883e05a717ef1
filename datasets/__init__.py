"""From a user's file to id tensors."""

from bushu.datasets.public import load
from bushu.datasets.samples import sample
from bushu.datasets.text.encoder import TextEncoder

__all__ = ["TextEncoder", "load", "sample"]
