"""From a user's file to id tensors."""

from bushu.datasets.public import load

__all__ = ["load"]
