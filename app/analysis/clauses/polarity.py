"""Each clause's polarity: the model's for it alone, with a say for what stands around it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.clauses.links import Links
from bushu.analysis.clauses.table import NEGATIVE, NEUTRAL, POSITIVE

# Only a clause this sure of its polarity counts or is quoted against the rest of its text.
SURE = 0.9
# A topic is `mixed` only by clauses this sure, or nearly every long review would be.
SURE_ENOUGH_TO_MIX = 0.95
# In the order of the sentiment model's labels.
POLARITY_OF_LABEL = np.array([NEGATIVE, NEUTRAL, POSITIVE], np.uint8)

# The weights below multiply log odds of praise against complaint, each of which is cut off here.
_MAX_SAY = 3.0
# So much of a clause's neutral probability counts for either side, which shrinks its odds.
_NEUTRAL_SHRINKAGE = 0.3
# A neutral clause often only names a thing, and leaves the verdict to the next or to the whole.
_NEXT, _NEXT_IF_NEUTRAL, _NEXT_SENTENCE, _PREVIOUS, _OTHERS = 0.4, 0.7, 0.15, 0.3, 0.2
_WHOLE, _WHOLE_IF_NEUTRAL = 0.3, 0.2
# Across a "but", a neighbour speaks for the other side, and the whole says less.
_NEXT_AFTER_BUT, _PREVIOUS_BEFORE_BUT, _WHOLE_AT_BUT = -0.3, -0.6, 0.5
# The model takes "there was no X" for a complaint whenever X is new to it.
_NEGATIVE_DENIAL = 0.5
# These are added. People bring up price, service or delivery mostly to judge it, and a complaint
# there often only tells what happened. Dishes, places and the like are also named in passing.
_QUESTION, _BIAS_OF_SALE, _BIAS = 3.0, -1.6, -0.2
# The bias of sale loses this proportion of itself where the clause alone is plain praise.
_PRAISE_RELIEF = 0.75
# A passage takes no side if each of its clauses is this likely to be neutral.
_BARE, _BARE_IF_SHORT = 0.92, 0.4
# The confidence that a wholly neutral clause loses, when its context has given it a side.
_BORROWED_OF_SALE, _BORROWED = 0.1, 0.5


class Verdicts(NamedTuple):
    polarity: NDArray[np.uint8]
    confidence: NDArray[np.float32]


class Context(NamedTuple):
    """A passage is a text, or one answer in it. Each of these has an item for each clause."""

    passage: NDArray[np.intp]
    # The sentiment model's probabilities for the passage.
    whole: NDArray[np.float32]
    # As from `question_sign`.
    question: NDArray[np.int8]
    is_background: NDArray[np.bool_]
    # It speaks of price, service, delivery, packaging or waiting.
    is_about_sale: NDArray[np.bool_]
    links: Links


def judge_clauses(alone: NDArray[np.float32], context: Context) -> Verdicts:
    """`alone` is as from `score_clauses`."""
    passage, _, question, is_background, is_about_sale, links = context
    neutral, odds = alone[:, 1], _log_odds_in_context(alone, context)
    polarity = np.where(odds > 0, POSITIVE, NEGATIVE)
    borrowed = np.where(is_about_sale, _BORROWED_OF_SALE, _BORROWED) * neutral
    confidence = (1 - borrowed) / (1 + np.exp(-abs(odds)))
    # A complaint beside it does not make plain praise doubtful.
    confidence = np.maximum(confidence, (odds > 0) * (alone[:, 2] + alone[:, 3]))
    has_opinion = neutral < np.where(links.is_short, _BARE_IF_SHORT, _BARE)
    is_bare = (np.bincount(passage, has_opinion) == 0)[passage]
    asked = np.select([question > 0, question < 0], [POSITIVE, NEGATIVE], NEUTRAL)
    polarity[is_bare] = asked[is_bare]
    # Under a question, the model's doubt between neutral and the question's side is no doubt.
    against = np.select([question > 0, question < 0], [alone[:, 0], alone[:, 2]], 1 - neutral)
    confidence[is_bare] = 1 - against[is_bare] * np.where(question[is_bare], 0.5, 1)
    polarity[is_background], confidence[is_background] = NEUTRAL, 1
    return Verdicts(polarity.astype(np.uint8), confidence.astype(np.float32))


def _log_odds_in_context(alone: NDArray[np.float32], context: Context) -> NDArray:
    passage, whole, question, is_background, is_about_sale, links = context
    neutral, follows_but = alone[:, 1], np.roll(links.is_contrast, 1)
    shrinkage = _NEUTRAL_SHRINKAGE * neutral + 1e-3
    own = np.log((alone[:, 2] + alone[:, 3] + shrinkage) / (alone[:, 0] + shrinkage))
    own[is_background] = 0
    own[links.is_denial & (own < 0) & ~follows_but] *= _NEGATIVE_DENIAL
    said = own.clip(-_MAX_SAY, _MAX_SAY)
    of_whole = np.log((whole[:, 2] + 1e-3) / (whole[:, 0] + 1e-3)).clip(-_MAX_SAY, _MAX_SAY)
    # The sentiment model takes an absent fault for a complaint, and the bias would too.
    is_absent_fault = links.is_denial & (own > 0)
    of_whole[is_absent_fault] = of_whole[is_absent_fault].clip(min=0)
    bias_of_sale = _BIAS_OF_SALE * (1 - _PRAISE_RELIEF * (alone[:, 2] + alone[:, 3]))
    others = np.bincount(passage, said)[passage] - said

    next_weights = np.select(
        [~links.has_next, links.is_contrast, links.ends_sentence],
        [0, _NEXT_AFTER_BUT, _NEXT_SENTENCE],
        _NEXT + _NEXT_IF_NEUTRAL * neutral,
    )
    on_next = np.where(links.is_contrast, _PREVIOUS_BEFORE_BUT, _PREVIOUS) * links.has_next
    whole_weights = _WHOLE + _WHOLE_IF_NEUTRAL * neutral
    whole_weights[links.is_contrast | follows_but] *= _WHOLE_AT_BUT
    return (
        own
        + next_weights * np.roll(said, -1)
        + np.roll(on_next * said, 1)
        + _OTHERS * others / np.maximum(np.bincount(passage)[passage] - 1, 1)
        + whole_weights * of_whole
        + _QUESTION * question
        + np.where(is_about_sale & ~is_absent_fault, bias_of_sale, _BIAS)
    )


def judge_texts(
    owners: NDArray[np.int32],
    whole: NDArray[np.float32],
    clauses: Verdicts,
    context: Context,
    unsure_below: float,
) -> tuple[NDArray[np.int32], Verdicts]:
    """The records whose own score no clause bears out, and what they get in its place.

    That is the polarity of their surest clause which takes a side, or else neutral.
    """

    def has(chosen: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return np.bincount(owners[chosen], minlength=len(whole)) > 0

    stated = POLARITY_OF_LABEL[whole.argmax(axis=1)]
    is_sure = (clauses.polarity != NEUTRAL) & (clauses.confidence >= unsure_below)
    agrees, has_background = clauses.polarity == stated[owners], has(context.is_background)
    # One unsure clause does not uphold a complaint against sure praise, or against a cure.
    needs_sure = has_background | ((stated == NEGATIVE) & has(is_sure & ~agrees))
    is_upheld = np.where(
        stated == NEUTRAL,
        ~has((clauses.polarity != NEUTRAL) & (context.question != 0)) & ~has_background,
        has(agrees & (is_sure | ~needs_sure[owners])),
    )
    rank = clauses.confidence + (clauses.polarity != NEUTRAL)
    candidates = np.flatnonzero(~is_upheld[owners])
    order = candidates[np.lexsort((-rank[candidates], owners[candidates]))]
    surest = order[np.diff(owners[order], prepend=-1) > 0]
    return owners[surest], Verdicts(clauses.polarity[surest], clauses.confidence[surest])
