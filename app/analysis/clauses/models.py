"""The bundled models that an analysis runs, and the spelling that they read."""

from collections.abc import Sequence
from functools import cache

from bushu.classify.runtime.loading import open_model
from bushu.classify.runtime.scorer import Scorer
from bushu.datasets.text.normalise import normalise_all


@cache
def sentiment_model(lang: str) -> Scorer:
    """Its labels are negative, neutral and positive, in that order."""
    return open_model(f"{lang}-sentiment-3way")


def fold(texts: Sequence[str], lang: str) -> list[str]:
    """One spelling whatever the width or case, and for Chinese whatever the script."""
    return sentiment_model(lang).manifest.encoder.folding.apply(normalise_all(texts))
