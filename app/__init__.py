"""Text classifiers for Chinese and Japanese that read the radicals inside characters."""

from bushu import datasets
from bushu.classifier import Classifier, load
from bushu.datasets.errors import BushuError
from bushu.evaluation import Evaluation
from bushu.reading import radicals
from bushu.results import Explanation, Prediction, Span
from bushu.training.api import train

__all__ = [
    "BushuError",
    "Classifier",
    "Evaluation",
    "Explanation",
    "Prediction",
    "Span",
    "datasets",
    "load",
    "radicals",
    "train",
]
