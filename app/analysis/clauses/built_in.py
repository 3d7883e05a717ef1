"""Which built-in topics a clause speaks of: a linear model, beside a list of words."""

from collections.abc import Sequence
from functools import cache
from importlib import resources

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.clauses.models import fold
from bushu.analysis.codebook.names import BUILT_IN
from bushu.analysis.word_index import Joined, WordIndex
from bushu.classify.presets import preset_path
from bushu.classify.runtime.loading import open_model, without_keras

# The logit from which a clause has each topic. It is the model's, raised by a listed word.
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
_LISTED_WORD_LOGIT = 3.0


@cache
def _word_lists(lang: str) -> dict[str, list[str]]:
    """Each model-written word with its topics. One with none hides a shorter: 贵州 hides 贵."""
    topics: dict[str, list[str]] = {}
    file = resources.files("bushu.analysis") / "data" / f"words-{lang}.tsv"
    for line in file.read_text(encoding="utf-8").splitlines():
        topic, _, words = line.partition("\t")
        for word in words.split():
            topics.setdefault(word, []).extend([topic] if topic in BUILT_IN else [])
    return topics


@cache
def listed_words() -> list[str]:
    """Of both languages."""
    return list(dict.fromkeys([*_word_lists("zh"), *_word_lists("ja")]))


class BuiltInTopics:
    def __init__(self, lang: str) -> None:
        self._model = without_keras(open_model(preset_path(f"{lang}-topics")))
        self._order = list(map(self._model.manifest.labels.index, BUILT_IN))
        lists, numbers = _word_lists(lang), {word: at for at, word in enumerate(listed_words())}
        folded = fold(list(lists), lang)
        rows = {word: at for at, word in enumerate(dict.fromkeys(folded))}
        self._index = WordIndex(list(rows))
        self._numbers = np.full((len(rows), len(BUILT_IN)), -1, np.int16)
        # Of the spellings that fold to one, the first is shown.
        for (word, topics), key in reversed(list(zip(lists.items(), folded, strict=True))):
            self._numbers[rows[key], list(map(BUILT_IN.index, topics))] = numbers[word]

    def score(self, folded: Sequence[str]) -> tuple[NDArray[np.float32], NDArray[np.int16]]:
        """`Clauses.topic_margins` and `Clauses.topic_words`."""
        joined = Joined.of(folded)
        found = self._index.find(joined).leftmost_longest()
        places, topics = np.nonzero(self._numbers[found.words] >= 0)
        words = np.full((len(folded), len(BUILT_IN)), -1, np.int16)
        words[joined.owners(found.starts[places]), topics] = self._numbers[
            found.words[places], topics
        ]
        logits = self._model.logits(self._model.manifest.encoder.clean(list(folded)))[
            :, self._order
        ]
        thresholds = np.array([_THRESHOLDS[topic] for topic in BUILT_IN], np.float32)
        margins = logits + np.float32(_LISTED_WORD_LOGIT) * (words >= 0) - thresholds
        return margins.astype(np.float32, copy=False), words


built_in_topics = cache(BuiltInTopics)
