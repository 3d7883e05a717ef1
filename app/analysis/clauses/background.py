"""Clauses that tell of a trouble from before, which the thing reviewed has ended.

"My back had ached for years, and this cushion stopped it" holds no complaint about the cushion.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class _Cues(NamedTuple):
    # What follows is about an earlier time, another product or a fear.
    before: re.Pattern[str]
    # The story turns to the thing reviewed.
    turn: re.Pattern[str]
    # The thing reviewed is put to work on what was just told.
    remedy: re.Pattern[str]


_CUES = {
    "zh": _Cues(
        re.compile(
            "以前|之前|从前|以往|原来的?|原先|原本|本来|过去[^了]|旧的|老的|上一[个台款双家部]|别的?[家牌]|其他牌|"
            "前[段阵些]|多年|[好十]几年|[常长][年期]|困扰|试[过了].{0,4}[多种款]|[还很]担心|[还生就]怕|以为"
        ),
        re.compile(
            "这[个款台次家双支把瓶条件种回下]|现在|如今|[换用买]了|换[上成]|自从|结果|没想到|后来|它"
        ),
        re.compile(
            "(?:[用换买装试吃喝涂抹擦喷贴戴穿垫铺放洗][了上过成]|改用|入手了?)(?:这|它|你[们家]|他们?家)|自从"
        ),
    ),
    "ja": _Cues(
        re.compile(
            "以前|前[のは]|前に[使買]|今まで|いままで|これまで|それまで|昔|長年|何年も|ずっと|古い|他社|他の|"
            "悩[んまみ]|困って(?:い|お|ま|た)|心配(?:して|でした|だった)|不安(?:でした|だった)|かと思"
        ),
        re.compile(
            "こ[のれ]|こちら|今[はで回]|[変替換]え|使[っい]|てから|おかげ|実際|届いて|てみ[るた]"
        ),
        re.compile(
            "(?:これ|こちら|この.{1,10})(?:[にを].{0,2}(?:[変替換]え|して|した|使|飲|塗|付け|つけ|置|敷|貼|導入|試)|のおかげ)|"
            "(?:[替換変]え|始め|導入し)(?:て|た)"
        ),
    ),
}
# The clause model has met far fewer cures than other praise, so it is seldom sure of one.
_CURED, _CURED_AFTER_PRAISE = 0.3, 0.8
# With no word to mark it, a trouble is sought only this many clauses before its cure.
_REACH = 4


def find_background(
    folded: Sequence[str],
    passages: NDArray[np.intp],
    alone: NDArray[np.float32],
    is_about_sale: NDArray[np.bool_],
    lang: str,
) -> NDArray[np.bool_]:
    """Which clauses tell of such a trouble.

    Args:
        passages: For each clause, the number of its text or answer.
        alone: As from `score_clauses`.
        is_about_sale: Clauses about price, service or delivery, which no product cures.
    """
    cues, found = _CUES[lang], np.zeros(len(folded), bool)
    is_negative, is_positive = alone[:, 0] > 0.4, alone[:, 2:].sum(axis=1) > 0.5
    is_cure = is_positive & (alone[:, 3] > _CURED)
    firsts = np.searchsorted(passages, passages)
    negatives_before = is_negative.cumsum() - is_negative
    follows_negative = negatives_before > negatives_before[firsts]
    # From each clause to the end of its passage, praise must outweigh complaint.
    leaning = np.append(0, (alone[:, 2] + alone[:, 3] - alone[:, 0]).cumsum(dtype=np.float64))
    ends_well = leaning[np.searchsorted(passages, passages, "right")] > leaning[:-1]
    for at in np.flatnonzero(is_positive & follows_negative & ends_well).tolist():
        # What was done often stands in one clause, and how it went in the next.
        ending = folded[at] if is_negative[at - 1] else folded[at - 1] + folded[at]
        is_remedy = cues.remedy.search(ending) or (
            alone[at, 3] > (_CURED_AFTER_PRAISE if is_positive[at - 1] else _CURED)
        )
        if not (is_remedy or cues.turn.search(ending)):
            continue
        earlier = range(max(firsts[at], at - 2 * _REACH), at)
        marked = next((each for each in earlier if cues.before.search(folded[each])), at)
        found[marked:at] = True
        if is_remedy:
            near = slice(max(firsts[at], at - _REACH), at)
            found[near] |= ~is_about_sale[near]
    found &= ~is_positive
    # "The last one was good, and this one is not" holds no praise either.
    for at in np.flatnonzero(
        is_positive[:-1] & is_negative[1:] & (np.diff(passages) == 0)
    ).tolist():
        if cues.before.search(folded[at]) and not (is_cure[at] or cues.turn.search(folded[at])):
            found[at] = cues.turn.search(folded[at + 1]) is not None
    return found
