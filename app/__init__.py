"""Small, quick text classifiers for Chinese and Japanese."""

from bushu import datasets
from bushu.analysis.api import analyze
from bushu.analysis.result import Analysis
from bushu.classifier import Classifier, load
from bushu.datasets.errors import BushuError
from bushu.experiments.comparison import compare
from bushu.models.loading import load_backbone
from bushu.progress import Event
from bushu.reading import radicals
from bushu.results import Evaluation, Explanation, Prediction, Span
from bushu.runtime import pickles as _pickles
from bushu.suggestions.api import suggest
from bushu.training.api import train
from bushu.training.pretraining import pretrain

_pickles.register_old_names()

__all__ = [
    "Analysis",
    "BushuError",
    "Classifier",
    "Evaluation",
    "Event",
    "Explanation",
    "Prediction",
    "Span",
    "analyze",
    "compare",
    "datasets",
    "load",
    "load_backbone",
    "pretrain",
    "radicals",
    "suggest",
    "train",
]
