"""Whether a model has met the characters of a text before."""

import numpy as np
from numpy.typing import NDArray

from bushu.datasets import characters as kinds
from bushu.datasets.characters import Characters
from bushu.datasets.encoder import TextEncoder
from bushu.datasets.normalise import code_points

# A Chinese or Japanese model knows the Latin letters, and still cannot read a sentence in them.
_FOREIGN_SENTENCE = 12
# A Japanese model knows most characters of a Chinese sentence, which has no kana.
_CHINESE_SENTENCE = 5


class Familiarity:
    def __init__(self, encoder: TextEncoder) -> None:
        self._known = np.zeros(0x110000, dtype=bool)
        self._known[code_points(encoder.alphabet)] = True
        self._lang = encoder.lang

    def lacking(self, characters: Characters) -> NDArray[np.bool_]:
        """True for each text of which half or more, punctuation and digits aside, is new."""
        codes, kind = characters.codes, characters.kinds
        telling = (kind != kinds.SPACE) & (kind != kinds.PUNCTUATION) & (codes > ord("9"))
        total = characters.count(telling)
        new = total - characters.count(telling & self._known.take(codes))
        lacking = 2 * new >= total
        if self._lang != "en":
            native = characters.count(kind >= kinds.HIRAGANA)
            lacking |= (native == 0) & (total >= _FOREIGN_SENTENCE)
        if self._lang == "ja":
            kana = characters.count((kind == kinds.HIRAGANA) | (kind == kinds.KATAKANA))
            lacking |= (kana == 0) & (new > 0) & (total >= _CHINESE_SENTENCE)
        return lacking
