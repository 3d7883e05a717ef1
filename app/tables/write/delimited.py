"""Rows as CSV or TSV.

A block of rows is worked on column by column, since most columns need no quotes or escapes and
one look tells. `csv.writer` goes through each character twice, and takes four times as long on
reviews.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, zip_longest
from operator import ne
from typing import Any

from bushu.core.values import as_text
from bushu.tables import formulas

_BLOCK_ROWS, _BLOCK_CHARACTERS = 500, 200_000
# Spelling a float is slow, and a confidence has only 10,001 values.
_float_text = lru_cache(2**14)(as_text)


def write_delimited(
    write: Callable[[str], object],
    rows: Iterable[Sequence[Any]],
    separator: str,
    line_ending: str,
    escape: bool,
) -> int:
    """Returns the number of cells that were escaped."""
    rows, block_rows, escaped_cells = iter(rows), 1, 0
    while block := list(islice(rows, block_rows)):
        columns = []
        for cells in zip_longest(*block, fillvalue=""):
            texts, joined = _as_texts(cells)
            if escape and _may_hold_formula(texts, joined):
                safe = list(map(formulas.escaped, texts))
                escaped_cells += sum(map(ne, safe, texts))
                texts = safe
            columns.append(_quoted(texts, joined, separator))
        lines = line_ending.join(map(separator.join, _records(columns, block))) + line_ending
        write(lines)
        # Long rows go fewer at a time, which keeps memory flat.
        fitting = len(block) * _BLOCK_CHARACTERS // len(lines)
        block_rows = max(1, min(2 * block_rows, fitting, _BLOCK_ROWS))
    return escaped_cells


def _as_texts(cells: Sequence[Any]) -> tuple[Sequence[str], str]:
    """The cells as text, and all of that end to end."""
    try:
        return cells, "".join(cells)
    except TypeError:
        if set(map(type, cells)) == {float}:
            texts = list(map(_float_text, cells))
        else:
            texts = ["" if cell is None else as_text(cell) for cell in cells]
        return texts, "".join(texts)


def _may_hold_formula(texts: Sequence[str], joined: str) -> bool:
    signs = {sign for sign in formulas.FIRST_CHARACTERS if sign in joined}
    return bool(signs) and not signs.isdisjoint([text[:1] for text in texts])


def _quoted(texts: Sequence[str], joined: str, separator: str) -> Sequence[str]:
    if not any(mark in joined for mark in separator + '"\r\n'):
        return texts
    return [
        '"' + text.replace('"', '""') + '"'
        if separator in text or '"' in text or "\n" in text or "\r" in text
        else text
        for text in texts
    ]


def _records(columns: list[Sequence[str]], block: list[Sequence[Any]]) -> Iterator[Sequence[str]]:
    """The columns as rows again, each as long as it was: a title or a blank line is shorter."""
    if not columns:
        return iter(block)
    records = zip(*columns, strict=True)
    if min(map(len, block)) == len(columns):
        return records
    return (record[: len(row)] for record, row in zip(records, block, strict=True))
