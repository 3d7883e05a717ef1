"""Folded words as the writers spelt them: in their script, and with their capitals."""

import unicodedata
from collections import Counter
from functools import cached_property

import numpy as np

from bushu.analysis.clauses.table import Clauses
from bushu.analysis.discovery.corpus import Corpus
from bushu.analysis.records.record import Records
from bushu.datasets.text.normalise import chinese_folding, code_points

_OCCURRENCES_READ = 15


class Speller:
    def __init__(self, records: Records, clauses: Clauses, corpus: Corpus) -> None:
        self._records, self._clauses, self._corpus = records, clauses, corpus

    def word(self, folded: str) -> str:
        """The commonest spelling in the file."""
        if folded.upper() == folded and not self._is_traditional:
            return folded
        return self._seen(folded) or "".join(self._seen(each) or each for each in folded)

    def name(self, listed: str) -> str | None:
        """Nothing, if it needs a traditional character that the file does not show."""
        if not listed or (listed.upper() == listed and not self._is_traditional):
            return listed
        if (seen := self._seen(listed)) or not self._is_traditional:
            return seen or listed
        pieces = self._corpus.lists.splitter.split(listed)
        pieces = [part for each in pieces for part in ([each] if self._seen(each) else each)]
        if all(self._seen(each) or each not in chinese_folding().target for each in pieces):
            return "".join(self._seen(each) or each for each in pieces)
        return None

    def _seen(self, folded: str) -> str | None:
        corpus, clauses, spellings = self._corpus, self._clauses, Counter[str]()
        own = corpus.clause_indices[corpus.matches(folded)]
        for at in own[:: len(own) // _OCCURRENCES_READ + 1].tolist():
            piece = self._records.texts[clauses.record[at]][clauses.start[at] : clauses.end[at]]
            piece = " ".join(unicodedata.normalize("NFKC", piece).split())
            if len(piece) == len(clauses.folded[at]) and folded in clauses.folded[at]:
                start = clauses.folded[at].index(folded)
                spellings[piece[start : start + len(folded)]] += 1
        return max(sorted(spellings), key=spellings.__getitem__, default=None)

    @cached_property
    def _is_traditional(self) -> bool:
        """In traditional text, folding changes about a quarter of the characters."""
        if self._corpus.lang != "zh":
            return False
        owners = np.unique(self._corpus.record_of)
        texts = (self._records.texts[at][:200] for at in owners[:: len(owners) // 1_000 + 1])
        codes = code_points("".join(texts))
        return bool((chinese_folding().codes(codes) != codes).sum() > 0.1 * (codes >= 0x3400).sum())
