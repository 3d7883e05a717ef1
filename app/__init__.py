"""Text classifiers for Chinese and Japanese that read the radicals inside characters."""

from bushu import datasets
from bushu.classifier import Classifier, load
from bushu.datasets.errors import BushuError
from bushu.evaluation import Evaluation
from bushu.reading import radicals
from bushu.results import Explanation, Prediction, Span
from bushu.training.api import train
from bushu.training.comparison import compare
from bushu.training.pretraining import pretrain

__all__ = [
    "BushuError",
    "Classifier",
    "Evaluation",
    "Explanation",
    "Prediction",
    "Span",
    "compare",
    "datasets",
    "load",
    "pretrain",
    "radicals",
    "train",
]
