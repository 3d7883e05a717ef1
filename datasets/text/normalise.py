"""One spelling for each text, whatever its width, case, spacing or script."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from bushu.datasets.errors import require

MAX_CHARACTERS = 10_000

_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u2060\ufeff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_JOINS_PREVIOUS = re.compile("[\uff9e\uff9f\u1160-\u11ff\u3131-\u3163\uffa0-\uffdc]")
# Common characters that are respelt as one character, whatever stands beside them.
_PLAIN_RANGES = ("\t\r", " ~", "——", "‘”", "\u3000】", "ぁゖ", "ァー", "\u3400\u9fff", "！～")
_FOLDED_RANGES = (range(0x3400, 0xA000), range(0x20000, 0x32400))


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<u4")


def normalise(text: str) -> str:
    """NFKC in lower case, with single spaces, no control character, and cut at the limit."""
    return " ".join(_respell(text.strip()[:MAX_CHARACTERS]).split())[:MAX_CHARACTERS]


def normalise_all(texts: Sequence[str]) -> list[str]:
    """`normalise` for each text, by one table look-up for those of plain characters alone."""
    short = [text if len(text) <= MAX_CHARACTERS else "\0" for text in texts]
    codes = _plain_spellings().take(code_points("".join(short)), mode="clip")
    respelt = codes.tobytes().decode("utf-32-le")
    bounds = pairwise(accumulate(map(len, short), initial=0))
    pieces = (respelt[start:stop] for start, stop in bounds)
    return [
        normalise(text) if "\0" in piece else " ".join(piece.split())
        for text, piece in zip(texts, pieces, strict=True)
    ]


@cache
def _plain_spellings() -> NDArray[np.uint32]:
    """By code point, with 0 for a character that is not plain."""
    table = np.zeros(0x10000, dtype="<u4")
    for first, last in map(code_points, _PLAIN_RANGES):
        plain = np.arange(first, last + 1, dtype="<u4").tobytes().decode("utf-32-le")
        table[first : last + 1] = code_points(_respell(plain))
    return table


def is_cut(text: str, normalised: str) -> bool:
    # NFKC can lengthen a text, so the limit can be met before it or after it.
    if len(normalised) == MAX_CHARACTERS and len(text) <= MAX_CHARACTERS:
        return len(" ".join(_respell(text).split())) > MAX_CHARACTERS
    return len(text) > MAX_CHARACTERS and len(text.strip()) > MAX_CHARACTERS


def _respell(text: str) -> str:
    # Equal to NFKC, but Python then skips its slow composing pass on most Chinese text.
    text = unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text)).lower()
    if text.isprintable():
        return text
    return _SURROGATE.sub("\ufffd", _INVISIBLE.sub(" ", text))


def origins(text: str) -> list[tuple[int, int]]:
    """For each character of `normalise(text)`, the span of `text` that it came from."""
    first = len(text) - len(text.lstrip())
    end = min(len(text), first + MAX_CHARACTERS)
    starts = [at for at in range(first, end) if at == first or not _joins_previous(text, at)]
    spans: list[tuple[int, int]] = []
    after_space = True
    for start, stop in zip(starts, [*starts[1:], end], strict=False):
        for character in _respell(text[start:stop]):
            if not (after_space and character.isspace()):
                spans.append((start, stop))
            after_space = character.isspace()
    length = len(normalise(text))
    return (spans + spans[-1:] * length)[:length]


def _joins_previous(text: str, at: int) -> bool:
    character = text[at]
    return (
        unicodedata.category(character).startswith("M")
        or "\u200d" in text[at - 1 : at + 1]
        or _JOINS_PREVIOUS.match(character) is not None
    )


@dataclass(frozen=True)
class ScriptFolding:
    """Replaces each character of `source` with the one at the same place in `target`."""

    source: str = ""
    target: str = ""

    @cached_property
    def _table(self) -> NDArray[np.uint32]:
        table = np.arange(0x110000, dtype="<u4")
        table[code_points(self.source)] = code_points(self.target)
        return table

    def apply(self, normalised: Sequence[str]) -> list[str]:
        if not self.source or not normalised:
            return list(normalised)
        folded = self._table.take(code_points("\n".join(normalised)))
        return folded.tobytes().decode("utf-32-le").split("\n")


@cache
def chinese_folding() -> ScriptFolding:
    """Fold traditional characters, with Taiwan's and Hong Kong's variants, into simplified."""
    require("train", "Training on Chinese", "opencc")
    from opencc import OpenCC

    characters = [chr(code) for codes in _FOLDED_RANGES for code in codes]
    # A line each keeps OpenCC from choosing by context, which a character map could not follow.
    lines = "\n".join(characters)
    for converter in map(OpenCC, ("tw2s", "hk2s", "t2s")):
        lines = converter.convert(lines)
    folded = {
        old: new
        for old, new in zip(characters, lines.split("\n"), strict=True)
        if old != new and len(new) == 1
    }
    # Taiwan's 么 is another character, 幺. But 麼 becomes 么, which must then stay as it is.
    simplified = set(folded.values())
    pairs = [(old, new) for old, new in folded.items() if old not in simplified]
    return ScriptFolding(*("".join(side) for side in zip(*pairs, strict=True)))
