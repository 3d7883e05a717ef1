"""Clauses as arrays alone, in memory and in the cache that spares the models a second run."""

import io
from codecs import utf_32_le_decode
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from hashlib import blake2b
from typing import overload
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.clauses.reading import read_clauses
from bushu.analysis.clauses.table import ARRAY_COLUMNS, Clauses
from bushu.analysis.records.record import EMPTY, Record, Records
from bushu.analysis.word_index import Joined
from bushu.studio.jobs.rows import build_key


@dataclass(frozen=True, eq=False)
class FoldedTexts(Sequence[str]):
    """They are read from the codes that words are sought in. As strings they take thrice that."""

    codes: NDArray[np.uint32]
    starts: NDArray[np.int64]
    lengths: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.starts)

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> "FoldedTexts": ...
    def __getitem__(self, at: int | slice) -> "str | FoldedTexts":
        if isinstance(at, slice):
            return FoldedTexts(self.codes, self.starts[at], self.lengths[at])
        start = self.starts.item(at)
        codes = self.codes[start : start + self.lengths.item(at)]
        return utf_32_le_decode(codes.tobytes(), "surrogatepass", True)[0]


@dataclass(frozen=True, eq=False)
class PackedClauses(Clauses):
    # Only the reader of clauses writes to that list.
    folded: FoldedTexts  # type: ignore[assignment]

    @classmethod
    def joining(cls, batches: Sequence["PackedClauses"]) -> "PackedClauses":
        texts = [batch.folded for batch in batches]
        offsets = np.cumsum([0, *(len(each.codes) for each in texts[:-1])])
        folded = FoldedTexts(
            np.concatenate([each.codes for each in texts]),
            np.concatenate([each.starts + at for each, at in zip(texts, offsets, strict=True)]),
            np.concatenate([each.lengths for each in texts]),
        )
        whole = Clauses.concatenate([Clauses(folded=[], **batch.arrays()) for batch in batches])
        return cls(folded=folded, **whole.arrays())

    @cached_property
    def joined(self) -> Joined:
        codes, starts, lengths = self.folded.codes, self.folded.starts, self.folded.lengths
        if not len(self):
            return Joined.of([])
        # Each record has a line feed on either side.
        first, stop = starts[0] - 1, starts[-1] + lengths[-1] + 1
        return Joined(codes[first:stop], starts - first)

    def part(self, records: slice) -> tuple["PackedClauses", slice]:
        """Those of a run of records, and where they lie among all."""
        own = slice(self.of_record(records.start).start, self.of_record(records.stop).start)
        arrays = self.arrays(records, own)
        arrays["record"] = arrays["record"] - np.int32(records.start)
        return replace(self, folded=self.folded[own], **arrays), own


def read_packed(records: Records) -> bytes:
    """Their clauses, as a zip of arrays."""
    clauses = read_clauses(records)
    folded = FoldedTexts(*clauses.joined, np.array(list(map(len, clauses.folded)), np.int32))
    np.savez_compressed(file := io.BytesIO(), **vars(folded), **clauses.arrays())
    return file.getvalue()


def bundle(batches: Sequence[bytes]) -> bytes:
    np.savez(file := io.BytesIO(), *(np.frombuffer(batch, np.uint8) for batch in batches))
    return file.getvalue()


def unbundle(content: bytes | None) -> list[PackedClauses]:
    """There are none if there is no cache, or a damaged one."""
    try:
        with np.load(io.BytesIO(content or b""), allow_pickle=False) as batches:
            return [_unpack(batch.tobytes()) for batch in batches.values()]
    except (ValueError, KeyError, EOFError, OSError, BadZipFile, ZlibError):
        return []


def clauses_key(records: Sequence[Record]) -> str:
    """All that their clauses rest on, which their groups and dates are not."""
    digest = blake2b(digest_size=16)
    for each in records:
        digest.update(f"{each.lang, each.left_out == EMPTY, each.answers}{each.text}".encode())
    return f"{build_key()} {digest.hexdigest()}"


def _unpack(batch: bytes) -> PackedClauses:
    with np.load(io.BytesIO(batch), allow_pickle=False) as arrays:
        folded = FoldedTexts(*(arrays[field.name] for field in fields(FoldedTexts)))
        return PackedClauses(folded=folded, **{name: arrays[name] for name in ARRAY_COLUMNS})
