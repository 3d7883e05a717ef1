"""From texts to their sentiment, their clauses, and the sentiment of each topic."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, islice
from typing import NamedTuple

from bushu.analysis.clauses import split_clauses
from bushu.analysis.topics import TopicFinder, Topics
from bushu.classifier import load
from bushu.results import Prediction


class Clause(NamedTuple):
    """`text[start:end]` of the text as it was given."""

    start: int
    end: int
    sentiment: str
    confidence: float
    topics: tuple[str, ...]


@dataclass(frozen=True)
class TextAnalysis:
    # Of the whole text: positive, neutral or negative. An empty text has no label.
    prediction: Prediction
    clauses: tuple[Clause, ...]
    # Each topic that the text speaks of: positive, neutral, negative or mixed.
    topics: dict[str, str]


class Analyser:
    """For Chinese or Japanese. It is safe to share between threads."""

    def __init__(self, lang: str, topics: Topics | None = None) -> None:
        self.lang, self._finder = lang, TopicFinder(lang, topics)
        self.topics = self._finder.names
        self.sentiment = load(f"{lang}-sentiment")

    def read(self, texts: Sequence[str]) -> list[TextAnalysis]:
        spans = [split_clauses(text, self.lang) for text in texts]
        pieces = [text[a:b] for text, own in zip(texts, spans, strict=True) for a, b in own]
        found = zip(self._predict(pieces), self._finder.find(pieces).tolist(), strict=True)
        analyses = []
        for prediction, own in zip(self._predict(texts), spans, strict=True):
            clauses = tuple(
                Clause(*span, p.label or "neutral", p.confidence, tuple(compress(self.topics, row)))
                for span, (p, row) in zip(own, islice(found, len(own)), strict=True)
            )
            analyses.append(TextAnalysis(prediction, clauses, _topic_sentiments(clauses)))
        return analyses

    def _predict(self, texts: Sequence[str]) -> list[Prediction]:
        return [
            Prediction("neutral", p.confidence, p.flags) if "unsure" in p.flags else p
            for p in self.sentiment.predict(texts)
        ]


def _topic_sentiments(clauses: Sequence[Clause]) -> dict[str, str]:
    sides: dict[str, set[str]] = {}
    for clause in clauses:
        for topic in clause.topics:
            sides.setdefault(topic, set()).update({clause.sentiment} - {"neutral"})
    return {t: "mixed" if len(s) > 1 else next(iter(s), "neutral") for t, s in sides.items()}
