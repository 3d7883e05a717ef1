"""From texts to their sentiment, their clauses, and the sentiment of each topic."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.clauses import split_clauses
from bushu.analysis.topics import TopicFinder, Topics
from bushu.classifier import Classifier, load
from bushu.classify.results import Prediction
from bushu.datasets.text.cleaning import may_need_cleaning
from bushu.datasets.text.normalise import normalise

# How much the next clause and the whole text count towards a topic's side, up to these log odds.
_NEXT_CLAUSE, _WHOLE_TEXT, _MAX_SAY = 0.3, 0.5, 3.0
# A complaint often only tells what happened. This bias finds as much of each side.
_SIDE_BIAS = -1.3
# A topic is neutral only in a text that is clearly neutral as a whole.
_WHOLE_NEUTRAL, _NEUTRAL_BIAS = 3.0, -9.0
# Context does not overrule a clause that is this sure of its side, and only such make `mixed`.
_SURE = 0.85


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


@cache
def sentiment_model(lang: str) -> Classifier:
    return load(f"{lang}-sentiment-3way")


class Analyser:
    """For Chinese or Japanese. It is safe to share between threads."""

    def __init__(self, lang: str, topics: Topics | None = None) -> None:
        self.lang, self._finder = lang, TopicFinder(lang, topics)
        self.topics = self._finder.names
        self.sentiment = sentiment_model(lang)

    def read(self, texts: Sequence[str]) -> list[TextAnalysis]:
        spans = [split_clauses(self._own_words(text), self.lang) for text in texts]
        pieces = [text[a:b] for text, own in zip(texts, spans, strict=True) for a, b in own]
        owners = np.repeat(np.arange(len(texts)), list(map(len, spans)))
        predictions, whole = self.sentiment._predictor.predict_with_scores(list(texts))
        topics = self._finder.find(pieces)
        # To the model, a text that ends in a comma has a "but" to come.
        alone = self.sentiment.predict_proba([piece.rstrip("，,、；; ") for piece in pieces])
        scores = _in_context(alone, whole, owners, np.any(topics, axis=1))
        sides = np.take(self.sentiment.labels, scores.argmax(axis=1)).tolist()
        found = zip(sides, scores.max(axis=1).tolist(), topics.tolist(), strict=True)
        analyses = []
        for prediction, own in zip(predictions, spans, strict=True):
            clauses = tuple(
                Clause(*span, side, confidence, tuple(compress(self.topics, row)))
                for span, (side, confidence, row) in zip(own, islice(found, len(own)), strict=True)
            )
            analyses.append(TextAnalysis(prediction, clauses, _topic_sentiments(clauses)))
        return analyses

    def _own_words(self, text: str) -> str:
        """With links, mentions and reposts blanked out, before a split can cut them up."""
        if not may_need_cleaning(normalise(text)):
            return text
        kept = ["\n"] * len(text)
        for start, end in self.sentiment.encoder.origins(text):
            # What cleaning took out of the middle of a text is left as one space, with a long span.
            if (
                end - start == 1
                or text[start] in "[［"
                or not may_need_cleaning(normalise(text[start:end]))
            ):
                kept[start:end] = text[start:end]
        return "".join(kept)


def _in_context(clauses: NDArray, whole: NDArray, owners: NDArray, has_topic: NDArray) -> NDArray:
    """The probabilities of negative, neutral and positive, where the rest of the text has a say.

    A clause often only names a topic, and the next one gives the verdict.
    """
    (side, neutral), (text_side, text_neutral) = _log_odds(clauses), _log_odds(whole)
    is_continued = np.append((owners[1:] == owners[:-1]) & ~has_topic[1:], False)[: len(owners)]
    following = is_continued * np.roll(side, -1).clip(-_MAX_SAY, _MAX_SAY)
    side += _NEXT_CLAUSE * following + _WHOLE_TEXT * text_side.clip(-_MAX_SAY, _MAX_SAY)[owners]
    neutral += _WHOLE_NEUTRAL * text_neutral[owners]
    positive, neutral = 1 / (1 + np.exp([-side - _SIDE_BIAS, -neutral - _NEUTRAL_BIAS]))
    opinion = np.stack([1 - positive, np.zeros_like(positive), positive], axis=1)
    adjusted = np.where(neutral[:, None] > 0.5, np.outer(neutral, [0, 1, 0]), opinion)
    is_open = has_topic & (clauses[:, [0, 2]].max(axis=1) < _SURE)
    return np.where(is_open[:, None], adjusted, clauses)


def _log_odds(probabilities: NDArray) -> tuple[NDArray, NDArray]:
    """Of positive against negative, and of neutral against both."""
    negative, neutral, positive = probabilities.T + 1e-6
    return np.log(positive / negative), np.log(neutral / (positive + negative))


def _topic_sentiments(clauses: Sequence[Clause]) -> dict[str, str]:
    topics = dict.fromkeys(topic for clause in clauses for topic in clause.topics)
    return {topic: _side([each for each in clauses if topic in each.topics]) for topic in topics}


def _side(clauses: Sequence[Clause]) -> str:
    """It is mixed where neither side has twice as many sure clauses as the other."""
    sides = {
        side: [each.confidence for each in clauses if each.sentiment == side]
        for side in ("negative", "positive")
    }
    fewer, more = sorted(sum(each >= _SURE for each in own) for own in sides.values())
    if 2 * fewer > more:
        return "mixed"
    if not any(sides.values()):
        return "neutral"
    return max(sides, key=lambda side: sum(each - 0.5 for each in sides[side]))
