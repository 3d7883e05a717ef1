"""From code points to n-grams' hashes, as `bushu.datasets.text` does it, in ONNX operators."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from bushu.classify.formats.onnx.graph import Tensor
from bushu.classify.formats.onnx.lookups import CODE_POINTS, by_code_point, find, rows_found
from bushu.datasets.text.characters import GAP, LETTER, kind_table
from bushu.datasets.text.ngrams import NO_NGRAM, SPREAD, STEP
from bushu.datasets.text.normalise import MAX_CHARACTERS, ScriptFolding, code_points, normalise

_SPACE, _LINE_FEED, _REPLACEMENT = map(ord, " \n\ufffd")
_VISIBLE, _INVISIBLE, _WHITESPACE = range(3)
_SURROGATES = range(0xD800, 0xE000)
_WRAP = 2**32


def normalised(codes: Tensor, folding: ScriptFolding) -> Tensor:
    """What is left to do after NFKC and lower case. The text gets `GAP` line feeds on each side."""
    # With one more space, no tensor is empty and the last character is not visible.
    codes = _spaced(codes.ints())
    is_surrogate = (codes > _SURROGATES.start - 1) & (codes < _SURROGATES.stop)
    codes = (is_surrogate | (codes < 0) | (codes > CODE_POINTS - 1)).where(_REPLACEMENT, codes)
    first = (by_code_point(_spacing(), codes) < _WHITESPACE).floats().op("ArgMax")
    codes = _spaced(codes.op("Slice", first, first + MAX_CHARACTERS))

    visible = by_code_point(_spacing(), codes).equals(_VISIBLE)
    is_inner = (visible.ints().cumsum() > 0) & (codes.positions() < codes.op("Size") - 1)
    codes = visible.where(codes, _SPACE).compress(visible | is_inner & visible.shifted(1))
    gap = [_LINE_FEED] * GAP
    return _folded(codes.graph.op("Concat", gap, codes, gap, axis=0), folding)


def are_real(codes: Tensor) -> Tensor:
    """Which positions are the text's own, and not its gaps."""
    return ~codes.equals(_LINE_FEED)


def hashes(codes: Tensor) -> Tensor:
    """`(positions, kinds)`."""
    single, real = _scrambled(codes), are_real(codes)
    runs = [single, _combined(single.shifted(-1), STEP, single)]
    for offset in (1, 2):
        runs.append(_combined(runs[-1], STEP, single.shifted(offset)))

    kinds, positions = by_code_point(kind_table(), codes), codes.positions()
    is_start = ~kinds.equals(kinds.shifted(-1)) | (kinds < LETTER)
    starts = positions.compress(is_start).take(is_start.ints().cumsum() - 1)
    parts = _scrambled((single + positions - starts + 1) % _WRAP)
    words = (parts.cumsum() - parts.cumsum(exclusive=True).take(starts)) % _WRAP
    is_end = is_start.shifted(1) & ~codes.equals(_SPACE)
    previous = words.compress(is_end).take(is_end.ints().cumsum(exclusive=True) - 1)
    pairs = _combined(previous, SPREAD, words)

    columns = [real.where(each, int(NO_NGRAM)) for each in runs]
    columns += [(real & is_end).where(each, int(NO_NGRAM)) for each in (words, pairs)]
    return codes.graph.op("Concat", *(column.expand_dims(1) for column in columns), axis=1)


@cache
def blank_characters() -> str:
    """Those that are read as a space. Unicode has none beyond its first plane."""
    return "".join(each for each in map(chr, range(0x10000)) if not normalise(each))


@cache
def _spacing() -> NDArray[np.uint8]:
    table = np.full(CODE_POINTS, _VISIBLE, np.uint8)
    for character in blank_characters():
        table[ord(character)] = _WHITESPACE if character.isspace() else _INVISIBLE
    return table


def _spaced(codes: Tensor) -> Tensor:
    return codes.op("Concat", [_SPACE], axis=0)


def _folded(codes: Tensor, folding: ScriptFolding) -> Tensor:
    if not folding.source:
        return codes
    sources = np.unique(code_points(folding.source))
    ids = find(sources, codes)
    return (ids > 0).where(rows_found(folding.codes(sources), ids).ints(), codes)


def _combined(values: Tensor, factor: np.uint32, added: Tensor | int = 0) -> Tensor:
    """`values * factor + added` in uint32, which runtimes have few operators for.

    The factor as a signed number gives the same low bits, and cannot overflow int64.
    """
    return (values * int(factor.astype(np.int32)) + added) % _WRAP


def _scrambled(values: Tensor) -> Tensor:
    values = _combined(values, SPREAD)
    return _combined(values.op("BitwiseXor", values / 2**15), STEP)
