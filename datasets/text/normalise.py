"""One spelling for each text, whatever its width, case, spacing or script."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import resources
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

MAX_CHARACTERS = 10_000

_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u2060\ufeff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_JOINS_PREVIOUS = re.compile("[\uff9e\uff9f\u1160-\u11ff\u3131-\u3163\uffa0-\uffdc]")
# Common characters that are respelt as one character, whatever stands beside them.
_PLAIN_RANGES = ("\t\r", " ~", "——", "‘”", "\u3000】", "ぁゖ", "ァー", "\u3400\u9fff", "！～")
# Rarer symbols that are also respelt whatever stands beside them, some as several characters.
_SYMBOL_RANGES = (
    "\xa0\xff", "\u200b\u200d", "‐⁞", "℀⅏", "Ⅰⅿ", "←⯿", "〒〠", "\ufe0e\ufe0f", "︐︙", "︰﹫",
    "｡ﾝ", "￠￦", "\U0001f300\U0001faff",
)  # fmt: skip
# No character's NFKC is longer.
_LONGEST_SPELLING = 18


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


def is_cut(text: str) -> bool:
    # NFKC can lengthen a text, so the limit can be met before it or after it.
    if len(text) * _LONGEST_SPELLING <= MAX_CHARACTERS:
        return False
    stripped = text.strip()
    return (
        len(stripped) > MAX_CHARACTERS or len(" ".join(_respell(stripped).split())) > MAX_CHARACTERS
    )


def are_plain(texts: Sequence[str]) -> NDArray[np.bool_]:
    """Whether each character of a text is respelt as one character, by itself."""
    codes = code_points("".join(text[: MAX_CHARACTERS + 1] + "a" for text in texts))
    lengths = np.array([min(len(text), MAX_CHARACTERS + 1) + 1 for text in texts])
    is_plain = _plain_spellings().take(codes, mode="clip") != 0
    return np.logical_and.reduceat(is_plain, np.cumsum(lengths) - lengths)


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
    spans: list[tuple[int, int]] = []
    after_space = True
    for cluster in _clusters(text, first, end):
        for character in _spelling(text[cluster[0] : cluster[1]]):
            is_space = character == " "
            if not (after_space and is_space):
                spans.append(cluster)
            after_space = is_space
    length = len(normalise(text))
    return (spans + spans[-1:] * length)[:length]


def _clusters(text: str, first: int, end: int) -> Iterable[tuple[int, int]]:
    """The spans of characters, each with the marks that it carries."""
    if not any(map(_may_join, set(text[first:end]))):
        return pairwise(range(first, end + 1))
    return pairwise(
        [*(at for at in range(first, end) if at == first or not _joins_previous(text, at)), end]
    )


@lru_cache(maxsize=20_000)
def _spelling(cluster: str) -> str:
    return "".join(" " if character.isspace() else character for character in _respell(cluster))


@lru_cache(maxsize=20_000)
def _may_join(character: str) -> bool:
    is_mark = unicodedata.category(character).startswith("M")
    return is_mark or character == "\u200d" or _JOINS_PREVIOUS.match(character) is not None


def _joins_previous(text: str, at: int) -> bool:
    return _may_join(text[at]) or text[at - 1] == "\u200d"


@dataclass(frozen=True)
class ScriptFolding:
    """Replaces each character of `source` with the one at the same place in `target`."""

    source: str = ""
    target: str = ""

    def codes(self, codes: NDArray[np.uint32]) -> NDArray[np.uint32]:
        return _folding_table(self).take(codes) if self.source else codes

    def apply(self, normalised: Sequence[str]) -> list[str]:
        if not self.source or not normalised:
            return list(normalised)
        folded = self.codes(code_points("\n".join(normalised)))
        return folded.tobytes().decode("utf-32-le").split("\n")


# Shared, since it takes 4 MB and every Chinese model has the same one.
@lru_cache(maxsize=4)
def _folding_table(folding: ScriptFolding) -> NDArray[np.uint32]:
    table = np.arange(0x110000, dtype="<u4")
    table[code_points(folding.source)] = code_points(folding.target)
    return table


def packed_spellings(folding: ScriptFolding, left_out: str) -> NDArray[np.uint64]:
    """For the kernel: by code point, a folded spelling of up to three characters, or else 0."""
    table = np.zeros(0x20000, np.uint64)
    table[:0x10000] = folding.codes(_plain_spellings())
    symbols, spellings = _symbol_spellings()
    parts = folding.codes(spellings).astype(np.uint64)
    table[symbols] = parts[:, 0] | parts[:, 1] << 21 | parts[:, 2] << 42
    for shift in (0, 21, 42):
        table[np.isin(table >> shift & 0x1FFFFF, code_points(left_out))] = 0
    return table


@cache
def _symbol_spellings() -> tuple[list[int], NDArray[np.uint32]]:
    ranges = (range(ord(first), ord(last) + 1) for first, last in map(tuple, _SYMBOL_RANGES))
    symbols = [code for codes in ranges for code in codes]
    spellings = _respell("\U0010ffff".join(map(chr, symbols))).split("\U0010ffff")
    # A spelling with a combining mark would be reordered or composed with what follows it.
    usable = {
        code: "".join(" " if character.isspace() else character for character in spelling)
        for code, spelling in zip(symbols, spellings, strict=True)
        if len(spelling) <= 3 and not any(map(unicodedata.combining, spelling))
    }
    return list(usable), np.array(list(usable.values()), "<U3").view("<u4").reshape(-1, 3)


@cache
def chinese_folding() -> ScriptFolding:
    """Fold traditional characters, with Taiwan's and Hong Kong's variants, into simplified."""
    table = resources.files("bushu.datasets") / "data" / "simplified.txt"
    return ScriptFolding(*table.read_text("utf-8").split())
