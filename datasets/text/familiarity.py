"""Whether a model has met the characters of a text before."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bushu.datasets.text.characters import HIRAGANA, KATAKANA, PUNCTUATION, SPACE, Characters

# A Chinese or Japanese model knows the Latin letters, and still cannot read a sentence in them.
_FOREIGN_SENTENCE = 12
# A Japanese model knows most characters of a Chinese sentence, which has no kana.
_CHINESE_SENTENCE = 5
# This share of the training texts in another language teaches a model to read it.
_BILINGUAL_SHARE = 0.05


def is_content(kinds: NDArray[np.uint8], codes: NDArray[np.uint32]) -> NDArray[np.bool_]:
    return (kinds != SPACE) & (kinds != PUNCTUATION) & (codes > ord("9"))


def count_characters(normalised: Sequence[str], known: NDArray[np.bool_]) -> NDArray[np.int32]:
    """For each text, its characters: all, content, new content, Han or kana, and kana."""
    characters = Characters.of(normalised)
    kinds, content = characters.kinds, is_content(characters.kinds, characters.codes)
    new, kana = content & ~known.take(characters.codes), (kinds == HIRAGANA) | (kinds == KATAKANA)
    chosen = (characters.real, content, new, kinds >= HIRAGANA, kana)
    return np.stack(list(map(characters.count, chosen)), axis=1)


def is_unfamiliar(counts: NDArray[np.int32], lang: str, bilingual: bool) -> NDArray[np.bool_]:
    """True for each text of which half or more, punctuation and digits aside, is new."""
    _, content, new, _, kana = counts.T
    unfamiliar = 2 * new >= content
    if lang != "en" and not bilingual:
        unfamiliar |= _is_foreign(counts)
    if lang == "ja":
        is_chinese = (kana == 0) & (new > 0) & (content >= _CHINESE_SENTENCE)
        unfamiliar |= is_chinese
    return unfamiliar


def is_bilingual(normalised: Sequence[str]) -> bool:
    """Whether many of these texts are sentences with no Han character or kana."""
    sample = [text[:500] for text in normalised[:: max(1, len(normalised) // 2000)]]
    counts = count_characters(sample, np.zeros(0x110000, bool))
    return bool(_is_foreign(counts).mean() >= _BILINGUAL_SHARE)


def _is_foreign(counts: NDArray[np.int32]) -> NDArray[np.bool_]:
    _, content, _, native, _ = counts.T
    return (native == 0) & (content >= _FOREIGN_SENTENCE)
