"""A text without what its writer did not say, with every character still in its place."""

import re

from bushu.analysis.clauses.models import sentiment_model
from bushu.datasets.text.cleaning import may_need_cleaning
from bushu.datasets.text.normalise import normalise

# Those of `may_need_cleaning`, in every width and case.
_has_marks = re.compile(r"[/@&<\[wW／＠＆＜［ｗＷ﹫﹠﹤]").search


def own_words(text: str, lang: str) -> str:
    """With links, mentions and reposts blanked out, before a split can cut them up."""
    if not _has_marks(text):
        return text
    encoder = sentiment_model(lang).manifest.encoder
    (folded,) = encoder.folding.apply([normalise(text)])
    if encoder.cleaning.apply(folded) == folded:
        return text
    kept = ["\n"] * len(text)
    for start, end in encoder.origins(text):
        # What cleaning took out of the middle of a text is left as one space, with a long span.
        if (
            end - start == 1
            or text[start] in "[［"
            or not may_need_cleaning(normalise(text[start:end]))
        ):
            kept[start:end] = text[start:end]
    return "".join(kept)
