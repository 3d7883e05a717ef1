"""The bundled models that an analysis runs, and the spelling that they read."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from bushu.classify.presets import preset_path
from bushu.classify.runtime.loading import open_model
from bushu.classify.runtime.scorer import Scorer
from bushu.datasets.text.normalise import normalise_all

# `cured` is praise which says that a trouble is gone.
CLAUSE_LABELS = ("negative", "neutral", "positive", "cured")


@cache
def sentiment_model(lang: str) -> Scorer:
    """For whole texts. Its labels are negative, neutral and positive, in that order."""
    return open_model(f"{lang}-sentiment-3way")


@cache
def clause_model(lang: str) -> Scorer:
    return open_model(preset_path(f"{lang}-clauses"))


def without_closing_marks(clause: str) -> str:
    """The clause model never meets them, or it would take a comma for a "but" to come."""
    return clause.rstrip("，,、；; 。.．！!") or clause


def score_clauses(clauses: Sequence[str], lang: str) -> NDArray[np.float32]:
    """The probabilities of `CLAUSE_LABELS`, for each clause by itself."""
    model = clause_model(lang)
    probabilities = model.score_raw(list(map(without_closing_marks, clauses))).probabilities
    return probabilities[:, list(map(model.manifest.labels.index, CLAUSE_LABELS))]


def fold(texts: Sequence[str], lang: str) -> list[str]:
    """One spelling whatever the width or case, and for Chinese whatever the script."""
    return sentiment_model(lang).manifest.encoder.folding.apply(normalise_all(texts))
