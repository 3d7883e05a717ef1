"""What the wording of a clause says of how it stands to its neighbours."""

import re
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_BUT_BEFORE = {
    "zh": "但 可是 不过 然而 可惜 唯一 就是 只是 缺点 美中不足 遗憾 除了",
    "ja": "しかし でも ただ だが ですが けれど 唯一 残念 難点 欠点 強いて",
}
_CONCEDES = {
    "zh": re.compile("虽然|尽管|虽说").search,
    "ja": re.compile("(?:が|けど|けれども?|のに|ものの)[、,]*$").search,
}
# A short clause that says something is not there, or does not happen.
_DENIES = {
    "zh": re.compile(r".{0,6}(?:没有?|不会|也不|^不|无)(?![太是很够怎])\w{1,5}\W*").fullmatch,
    "ja": re.compile(
        r".{1,16}[もはが](?:\w{0,4})(?:な[いくし]|なかった|ず|ません)(?:です|でした)?\W*"
    ).fullmatch,
}
_LONGEST_NAME = {"zh": 6, "ja": 10}


class Links(NamedTuple):
    """Each has an item for each clause."""

    # The next clause is of the same passage.
    has_next: NDArray[np.bool_]
    # A "but" stands between the two.
    is_contrast: NDArray[np.bool_]
    ends_sentence: NDArray[np.bool_]
    is_denial: NDArray[np.bool_]
    # No longer than the name of a thing.
    is_short: NDArray[np.bool_]


def find_links(folded: Sequence[str], passages: NDArray[np.intp], lang: str) -> Links:
    def each(found: Iterable[object]) -> NDArray[np.bool_]:
        return np.fromiter(map(bool, found), bool, len(folded))

    has_next = np.diff(passages, append=-1) == 0
    opens_with_but = each(map(str.startswith, folded, repeat(tuple(_BUT_BEFORE[lang].split()))))
    return Links(
        has_next,
        has_next & (each(map(_CONCEDES[lang], folded)) | np.roll(opens_with_but, -1)),
        each(map(str.endswith, folded, repeat(("。", "!", "?", ".")))),
        each(map(_DENIES[lang], folded)),
        np.fromiter(map(len, folded), int, len(folded)) <= _LONGEST_NAME[lang],
    )
