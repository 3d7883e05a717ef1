"""Functional Keras models: the default one and those of the two papers."""
