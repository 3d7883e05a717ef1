"""Small, quick text classifiers for Chinese and Japanese."""

from bushu import datasets
from bushu.api import pickles as _pickles
from bushu.api.analysis import analyze
from bushu.api.analysis_result import Analysis
from bushu.api.comparison import compare
from bushu.api.topics import find_topics
from bushu.api.training import train
from bushu.classifier import Classifier, load
from bushu.classify.models.loading import load_backbone
from bushu.classify.radicals import radicals
from bushu.classify.results import Evaluation, Explanation, Prediction, Span
from bushu.classify.suggestions.api import suggest
from bushu.classify.training.pretraining import pretrain
from bushu.core.errors import BushuError
from bushu.core.progress import Event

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
    "find_topics",
    "load",
    "load_backbone",
    "pretrain",
    "radicals",
    "suggest",
    "train",
]
