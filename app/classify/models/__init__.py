"""Functional Keras models, each a backbone that reads text and a head that knows the labels."""
