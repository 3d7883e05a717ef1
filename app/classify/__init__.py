"""Classifiers: their tasks, models, files, training and running."""
