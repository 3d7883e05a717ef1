"""Small, quick text classifiers for Chinese and Japanese."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bushu import datasets
from bushu.api import pickles as _pickles
from bushu.api.comparison import compare
from bushu.api.training import train
from bushu.classifier import Classifier, load
from bushu.classify.models.loading import load_backbone
from bushu.classify.radicals import radicals
from bushu.classify.results import Evaluation, Explanation, Prediction, Span
from bushu.classify.suggestions.api import suggest
from bushu.classify.training.pretraining import pretrain
from bushu.core.errors import BushuError
from bushu.core.progress import Event

if TYPE_CHECKING:
    from bushu.api.analysis import analyze
    from bushu.api.analysis_result import Analysis
    from bushu.api.topics import find_topics

# The analysis is a third of the time to import everything, and predicting needs none of it.
_IMPORTED_WHEN_USED = {
    "analyze": "bushu.api.analysis",
    "Analysis": "bushu.api.analysis_result",
    "find_topics": "bushu.api.topics",
}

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


def __getattr__(name: str) -> Any:
    if name not in _IMPORTED_WHEN_USED:
        raise AttributeError(f"module 'bushu' has no attribute {name!r}")
    return getattr(import_module(_IMPORTED_WHEN_USED[name]), name)


def __dir__() -> list[str]:
    return [*globals(), *_IMPORTED_WHEN_USED]
