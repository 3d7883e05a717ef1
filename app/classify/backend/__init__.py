"""Keras and its backend, which nothing imports until they are needed."""

from bushu.classify.backend.startup import require_training, seeded, start_keras, start_training

__all__ = ["require_training", "seeded", "start_keras", "start_training"]
