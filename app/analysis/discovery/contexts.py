"""What a file shows of a word: a topic stands among related words, and filler among any."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.discovery.corpus import Corpus
from bushu.analysis.discovery.meanings import meanings, unit_rows
from bushu.analysis.discovery.word_lists import TOPIC_SECTIONS

# A context is this many content words on each side, within the text.
_REACH = 4
_OCCURRENCES_READ, _MOST_LISTED_WORDS = 40, 800
# With this many occurrences of a word, or of all words, half of what they show is believed.
_PRIOR_STRENGTH, _COMMON_PRIOR_STRENGTH = 5, 50
# The score of an ordinary word.
_USUAL_SCORE = 0.1


def topicality(corpus: Corpus, words: Sequence[str]) -> NDArray[np.float64]:
    """Above 0 where a word's contexts are near it in meaning, and near one another."""
    commonest = (corpus.words[at] for at in np.argsort(-corpus.document_counts, kind="stable"))
    listed = [
        word
        for word in commonest
        if len(word) > 1 and corpus.lists.groups_of(word, *TOPIC_SECTIONS, "aspects")
    ]
    content = [*words, *listed[:_MOST_LISTED_WORDS]]
    numbers = np.array([corpus.numbers[word] for word in content], np.int64)
    raw, counts = meanings(corpus.lang).vectors(content), corpus.document_counts[numbers]
    # What all of the file's words have in common tells nothing.
    common = (raw * counts[:, None]).sum(axis=0) / (counts.sum() + _COMMON_PRIOR_STRENGTH)
    vectors = unit_rows(raw - common)
    row_of = np.full(len(corpus.words), -1)
    row_of[numbers] = np.arange(len(content))
    tokens = np.flatnonzero(row_of[corpus.word_of] >= 0)
    rows, records = row_of[corpus.word_of[tokens]], corpus.record_of[corpus.clause_of[tokens]]
    scores = np.zeros(len(words))
    for row, word in enumerate(words):
        own = tokens.searchsorted(corpus.tokens(word))
        own = own[:: len(own) // _OCCURRENCES_READ + 1, None]
        around = (own + np.arange(-_REACH, _REACH + 1)).clip(0, len(tokens) - 1)
        is_context = (records[around] == records[own]) & (rows[around] != row)
        sums = (vectors[rows[around]] * is_context[..., None]).sum(axis=1)
        contexts = unit_rows(sums[is_context.any(axis=1)])
        if (count := len(contexts)) > 1:
            total = contexts.sum(axis=0)
            nearness = (total * vectors[row]).sum() / count
            agreement = ((total**2).sum() - count) / (count * (count - 1))
            # The contexts of half a set phrase agree too, but are not near it.
            score = nearness + min(agreement, nearness)
            scores[row] = (score - _USUAL_SCORE) * count / (count + _PRIOR_STRENGTH)
    return scores.round(3)
