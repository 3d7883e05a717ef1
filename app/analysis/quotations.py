"""A few clauses that speak for many."""

import re
from collections.abc import Sequence
from statistics import median_low

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.results import Quotation
from bushu.analysis.tally import SampledClause
from bushu.datasets.text.normalise import normalise_all

_MOST_COMPARED, _CHARACTERS_COMPARED = 300, 50
_MOST_ALIKE = 0.25  # the cosine above which a quotation repeats another
# Shorter clauses say little, and longer ones are not read.
_GOOD_LENGTHS = {"zh": (8, 30), "ja": (14, 45)}


def typical(clauses: Sequence[SampledClause], count: int, lang: str | None) -> list[Quotation]:
    """Each is the clause most like those that the earlier ones do not yet stand for."""
    clauses = clauses[:_MOST_COMPARED]
    if not clauses or lang is None:
        return []
    similarity = _cosines([clause.text[:_CHARACTERS_COMPARED] for clause in clauses])
    shortest, longest = _GOOD_LENGTHS[lang]
    lengths = np.array([len(clause.text) for clause in clauses])
    weights = np.minimum(1, np.minimum(lengths / shortest, longest / lengths)) ** 2
    weights /= [max(clause.topics, 1) for clause in clauses]
    # The model's mistakes are mostly among the clauses that it is less sure of.
    confidence = [clause.confidence for clause in clauses]
    weights *= np.where(np.array(confidence) >= median_low(confidence), 1, 0.3)
    covered, chosen = np.zeros(len(clauses)), list[int]()
    while len(chosen) < count and weights.any():
        gains = np.maximum(similarity - covered, 0).sum(axis=1) + 1e-6
        chosen.append(best := int((weights * gains).round(9).argmax()))
        covered = np.maximum(covered, similarity[best])
        weights[similarity[best] > _MOST_ALIKE] = weights[best] = 0
    return [quotation(clauses[at]) for at in chosen]


def quotation(clause: SampledClause) -> Quotation:
    text = " ".join(re.sub("[\x00-\x1f\x7f\ud800-\udfff]", " ", clause.text).split())
    return Quotation(text.strip("，,、；; ") or text, clause.row, clause.source)


def _cosines(texts: list[str]) -> NDArray[np.float64]:
    """By TF-IDF of pairs of characters, and of single ones that are not kana."""
    words = (re.sub(r"\W", "", text) or text for text in normalise_all(texts))
    ngrams = [
        {word[:2], *re.findall("(?=(..))", word), *re.findall("[^ぁ-ー]", word)} for word in words
    ]
    columns = {ngram: column for column, ngram in enumerate(sorted(set().union(*ngrams)))}
    vectors = np.zeros((len(texts), len(columns)))
    for row, own in enumerate(ngrams):
        vectors[row, [columns[ngram] for ngram in own]] = 1
    vectors *= np.log1p(len(texts) / vectors.sum(axis=0))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors @ vectors.T
