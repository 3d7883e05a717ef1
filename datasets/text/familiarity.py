"""Whether a model has met the characters of a text before."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bushu.datasets.text import characters as kinds
from bushu.datasets.text.characters import Characters
from bushu.datasets.text.encoder import TextEncoder
from bushu.datasets.text.normalise import code_points

# A Chinese or Japanese model knows the Latin letters, and still cannot read a sentence in them.
_FOREIGN_SENTENCE = 12
# A Japanese model knows most characters of a Chinese sentence, which has no kana.
_CHINESE_SENTENCE = 5
# This share of the training texts in another language teaches a model to read it.
_BILINGUAL_SHARE = 0.05


class Familiarity:
    def __init__(self, encoder: TextEncoder, bilingual: bool) -> None:
        self._known = np.zeros(0x110000, dtype=bool)
        self._known[code_points(encoder.alphabet)] = True
        self._lang, self._bilingual = encoder.lang, bilingual

    def is_unfamiliar(self, characters: Characters) -> NDArray[np.bool_]:
        """True for each text of which half or more, punctuation and digits aside, is new."""
        kind, content = characters.kinds, _is_content(characters)
        total = characters.count(content)
        new = total - characters.count(content & self._known.take(characters.codes))
        unfamiliar = 2 * new >= total
        if self._lang != "en" and not self._bilingual:
            unfamiliar |= _is_foreign(characters, total)
        if self._lang == "ja":
            kana = characters.count((kind == kinds.HIRAGANA) | (kind == kinds.KATAKANA))
            unfamiliar |= (kana == 0) & (new > 0) & (total >= _CHINESE_SENTENCE)
        return unfamiliar


def is_bilingual(normalised: Sequence[str]) -> bool:
    """Whether many of these texts are sentences with no Han character or kana."""
    sample = Characters.of([text[:500] for text in normalised[:: max(1, len(normalised) // 2000)]])
    return bool(_is_foreign(sample, sample.count(_is_content(sample))).mean() >= _BILINGUAL_SHARE)


def _is_content(characters: Characters) -> NDArray[np.bool_]:
    kind = characters.kinds
    return (kind != kinds.SPACE) & (kind != kinds.PUNCTUATION) & (characters.codes > ord("9"))


def _is_foreign(characters: Characters, content: NDArray) -> NDArray[np.bool_]:
    native = characters.count(characters.kinds >= kinds.HIRAGANA)
    return (native == 0) & (content >= _FOREIGN_SENTENCE)
