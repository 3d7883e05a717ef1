"""A classifier from its categories' names, a file's unlabelled texts, and any labels."""

from bushu.classify.training.names.learning import learn_from_names

__all__ = ["learn_from_names"]
