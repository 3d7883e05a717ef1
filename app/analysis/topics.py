"""Which topics a clause speaks of: the built-in ones, or a user's own from a few words."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.keywords import FALSE_FRIENDS, Keywords, built_in_words
from bushu.analysis.widening import widened
from bushu.classify.presets import preset_path
from bushu.classify.runtime.loading import open_model, without_keras

# Each built-in topic, with the logit from which a clause has it. A clause's logit is the topic
# model's, raised where it holds a listed word.
_THRESHOLDS = {
    "price": 1.5,
    "service": 1.0,
    "delivery": 0.5,
    "packaging": 2.0,
    "quality": 0.75,
    "usability": 0.75,
    "food": 1.0,
    "cleanliness": 0.0,
    "location": -0.25,
    "facilities": 0.75,
    "ambience": -0.5,
    "waiting": 0.0,
}
_LISTED_WORD_LOGIT, _LISTED_WORD_SHARE = 3.0, 0.8
BUILT_IN = tuple(_THRESHOLDS)
# Each topic's example words. A built-in topic's name with none stands for that topic.
Topics = Mapping[str, Sequence[str]]


class TopicFinder:
    def __init__(self, lang: str, topics: Topics | None = None) -> None:
        topics = topics or dict.fromkeys(BUILT_IN, ())
        self.names, self._built_in = tuple(topics), _built_in_topics(lang)
        self._kept = {
            at: BUILT_IN.index(name) for at, name in enumerate(topics) if not topics[name]
        }
        examples = {
            at: list(filter(None, self._built_in.encoder.normalise(words)))
            for at, words in enumerate(topics.values())
        }
        self._own = self._own_keywords(lang, {at: words for at, words in examples.items() if words})

    def find(self, clauses: Sequence[str]) -> NDArray[np.bool_]:
        """`(clauses, topics)`."""
        normalised = self._built_in.encoder.normalise(clauses)
        found = np.zeros((len(clauses), len(self.names)), bool)
        if self._own is not None:
            found |= self._own.find(normalised)
        if self._kept and clauses:
            found[:, list(self._kept)] = self._built_in.find(normalised)[
                :, list(self._kept.values())
            ]
        return found

    def _own_keywords(self, lang: str, examples: dict[int, list[str]]) -> Keywords | None:
        if not examples:
            return None
        words = self._built_in.words
        listed = [word for topic in BUILT_IN for word in words[topic]]
        added = widened(lang, list(examples.values()), listed, self._built_in.shares)
        columns: dict[str, set[int]] = {word: set() for word in words[FALSE_FRIENDS]}
        for at, more in zip(examples, added, strict=True):
            for word in [*examples[at], *more]:
                # A longer word of another topic must not hide a word that the user gave.
                inside = (other for other, own in examples.items() if any(w in word for w in own))
                columns.setdefault(word, set()).update([at], inside)
        return Keywords(columns, len(self.names))


class _BuiltInTopics:
    """A linear model of clauses, for what only context tells, beside a list of words."""

    def __init__(self, lang: str) -> None:
        self._model = without_keras(open_model(preset_path(f"{lang}-topics")))
        self.encoder = self._model.manifest.encoder
        self._order = list(map(self._model.manifest.labels.index, BUILT_IN))
        self.words = {
            name: self.encoder.normalise(own) for name, own in built_in_words(lang).items()
        }
        columns: dict[str, set[int]] = defaultdict(set)
        for name, own in self.words.items():
            for word in own:
                columns[word].update(() if name == FALSE_FRIENDS else [BUILT_IN.index(name)])
        self._keywords = Keywords(columns, len(BUILT_IN))

    def find(self, normalised: Sequence[str]) -> NDArray[np.bool_]:
        logits = self._model.logits(normalised)[:, self._order]
        logits += _LISTED_WORD_LOGIT * self._keywords.find(normalised)
        return logits > list(_THRESHOLDS.values())

    def shares(self, words: Sequence[str]) -> NDArray:
        """How far each word, by itself, is about each topic."""
        probabilities = self._model.score(words)[0][:, self._order]
        return np.maximum(probabilities, _LISTED_WORD_SHARE * self._keywords.find(words))


_built_in_topics = cache(_BuiltInTopics)
