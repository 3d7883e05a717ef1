"""Each clause's polarity: the model's for the clause alone, with a say for the rest of its text."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.clauses.models import sentiment_model

# Context does not overrule a clause that is this sure of its polarity, and only such make `mixed`.
SURE = 0.85
# How much the next clause and the whole text count, up to these log odds.
_NEXT_CLAUSE, _WHOLE_TEXT, _MAX_SAY = 0.3, 0.5, 3.0
# A complaint often only tells what happened.
_POLARITY_BIAS = -0.6
# A clause is neutral only in a text that is clearly neutral as a whole.
_WHOLE_NEUTRAL, _NEUTRAL_BIAS = 3.0, -9.0


def clause_probabilities(
    pieces: Sequence[str], records: NDArray[np.int32], whole: NDArray, lang: str
) -> NDArray[np.float32]:
    """Of negative, neutral and positive. `whole` has the same for each record."""
    # To the model, a text that ends in a comma has a "but" to come.
    bare = [piece.rstrip("，,、；; ") for piece in pieces]
    alone = sentiment_model(lang).score_raw(bare).probabilities
    (side, neutral), (text_side, text_neutral) = _log_odds(alone), _log_odds(whole)
    # A clause often only names a thing, and the next one gives the verdict.
    is_continued = np.append(records[1:] == records[:-1], False)
    following = is_continued * np.roll(side, -1).clip(-_MAX_SAY, _MAX_SAY)
    side += _NEXT_CLAUSE * following + _WHOLE_TEXT * text_side.clip(-_MAX_SAY, _MAX_SAY)[records]
    neutral += _WHOLE_NEUTRAL * text_neutral[records]
    positive, neutral = 1 / (1 + np.exp([-side - _POLARITY_BIAS, -neutral - _NEUTRAL_BIAS]))
    opinion = np.stack([1 - positive, np.zeros_like(positive), positive], axis=1)
    adjusted = np.where(neutral[:, None] > 0.5, np.outer(neutral, [0, 1, 0]), opinion)
    is_open = alone[:, [0, 2]].max(axis=1) < SURE
    return np.where(is_open[:, None], adjusted, alone).astype(np.float32)


def _log_odds(probabilities: NDArray) -> tuple[NDArray, NDArray]:
    """Of positive against negative, and of neutral against both."""
    negative, neutral, positive = probabilities.T.astype(np.float64) + 1e-6
    return np.log(positive / negative), np.log(neutral / (positive + negative))
