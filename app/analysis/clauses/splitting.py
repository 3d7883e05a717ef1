"""Splitting texts where their topic or their sentiment may change."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from bushu.datasets.text.normalise import MAX_CHARACTERS, code_points

_CJK = "[\u3040-\u30ff\u3400-\u9fff]"
_STOPS = "。！？!?；;…\n\r\t"
# A full stop or comma inside a number or an address ends nothing.
_SENTENCE_END = f"(?<=[{_STOPS}])|(?<=[.．])(?![0-9a-zA-Z])|(?<={_CJK}[.．])"
# Each takes one character and then looks behind, since `re` is quick to search for a first set.
_BREAKS = {
    "zh": re.compile(
        rf"[{_STOPS}.．，, \u3000~～](?:{_SENTENCE_END}|(?<=，)|(?<=,)(?!\d)|(?<=\D,)"
        rf"|(?<={_CJK}[ \u3000~～])[ \u3000~～]*(?={_CJK}))"
    ),
    # A comma also follows a subject, so only one after a predicate counts.
    "ja": re.compile(
        f"[{_STOPS}.．、，, \u3000どが](?:{_SENTENCE_END}"
        f"|(?<=[すたんい][ \u3000])[ \u3000]*(?={_CJK})"
        "|(?<=[、，,])(?:(?<=[すたるだんな]が.)|(?<=[しないくき]いが.)|(?<=のに.)|(?<=ものの.)"
        "|(?<=[くてでしりずきれどたすい].))[、，,]*"
        "|(?:(?<=けど)|(?<=けれど)|(?<=[でま]すが)|(?<=[しっ]たが))(?![もっら])[、，,]*)"
    ),
}
_CHINESE_BUT = re.compile("但(?<![不非]但)(?![愿願])|可是|不[过過](?![来來去])|然而|可惜|唯一")
_SPACE, _WORD = 1, 2


def split_clauses(texts: Sequence[str], lang: str) -> NDArray[np.int32]:
    """`(clauses, 3)`: each one's text, and its start and end there, with its closing marks."""
    texts = [text[:MAX_CHARACTERS] for text in texts]
    joined = "\n".join(["", *texts, ""])
    firsts = np.cumsum([1, *(len(text) + 1 for text in texts)])
    is_cut = np.zeros(len(joined) + 1, bool)
    is_cut[list(map(re.Match.end, _BREAKS[lang].finditer(joined)))] = True
    if lang == "zh":
        is_cut[list(map(re.Match.start, _CHINESE_BUT.finditer(joined)))] = True

    kinds = _character_kinds().take(code_points(joined), mode="clip")
    places = np.flatnonzero(kinds != _SPACE)
    if not places.size:
        return np.zeros((0, 3), np.int32)
    # From here on, a piece is a run of `places`, which leaves out the spaces at either end.
    pieces = np.flatnonzero(np.diff(is_cut.cumsum()[places], prepend=0))
    owners = np.searchsorted(firsts, places[pieces], "right") - 1
    # An emoji or a closing bracket belongs to the words before it.
    has_word = np.logical_or.reduceat(kinds[places] == _WORD, pieces)
    opens = has_word | (np.diff(owners, prepend=-1) > 0)
    pieces, owners = pieces[opens], owners[opens]
    starts, ends = places[pieces], places[np.append(pieces[1:], len(places)) - 1] + 1
    return np.stack([owners, starts - firsts[owners], ends - firsts[owners]], 1).astype(np.int32)


@cache
def _character_kinds() -> NDArray[np.uint8]:
    """By code point. The last stands for all above it, which are rare Han characters."""
    characters = np.arange(0x20001, dtype="<u4").view("<U1")
    kinds = _SPACE * np.char.isspace(characters) + _WORD * np.char.isalnum(characters)
    return kinds.astype(np.uint8)
