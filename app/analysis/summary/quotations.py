"""A few clauses that speak for many."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import fsum, log1p, sqrt
from statistics import median_low

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.summary.masking import masked
from bushu.analysis.summary.results import Quotation
from bushu.analysis.summary.samples import LONGEST_CLAUSE, SampledClause
from bushu.core.values import without_invisible

_MOST_COMPARED, _CHARACTERS_COMPARED = 300, 50
_MOST_ALIKE = 0.25  # the cosine above which a quotation repeats another
# Shorter clauses say little, and longer ones are not read.
_GOOD_LENGTHS = {"zh": (8, 30), "ja": (14, 45)}


def typical(clauses: Sequence[SampledClause], count: int, lang: str | None) -> list[Quotation]:
    """Each is the clause most like those that the earlier ones do not yet stand for."""
    if not clauses or not count or lang is None:
        return []
    return list(_typical(tuple(clauses[:_MOST_COMPARED]), count, lang))


def quotation(source: str, row: int, text: str) -> Quotation:
    shown = masked(without_invisible(text))
    shown = shown[:LONGEST_CLAUSE] + "…" * (len(shown) > LONGEST_CLAUSE)
    shown = " ".join(re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", shown).split())
    return Quotation(shown.strip("，,、；; ") or shown, row, source)


# After a correction in the studio, nearly every topic has the same sample as before.
@lru_cache(maxsize=512)
def _typical(clauses: tuple[SampledClause, ...], count: int, lang: str) -> list[Quotation]:
    similarity = _cosines([clause.folded[:_CHARACTERS_COMPARED] for clause in clauses])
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
    return [quotation(clauses[at].source, clauses[at].row, clauses[at].text) for at in chosen]


def _cosines(texts: list[str]) -> NDArray[np.float64]:
    """By TF-IDF of pairs of characters, and of single ones that are not kana."""
    words = (re.sub(r"\W", "", text) or text for text in texts)
    ngrams = [
        {word[:2], *re.findall("(?=(..))", word), *re.findall("[^ぁ-ー]", word)} for word in words
    ]
    counts = Counter(ngram for own in ngrams for ngram in own)
    weights = {ngram: log1p(len(texts) / count) for ngram, count in counts.items()}
    # An n-gram of one text only lengthens that text's vector.
    columns = {ngram: at for at, ngram in enumerate(sorted(n for n in counts if counts[n] > 1))}
    vectors = np.zeros((len(texts), len(columns)))
    for row, own in enumerate(ngrams):
        length = sqrt(fsum(weights[ngram] ** 2 for ngram in own))
        shared = [ngram for ngram in own if ngram in columns]
        vectors[row, [columns[ngram] for ngram in shared]] = [weights[n] / length for n in shared]
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, 1)
    return cosines
