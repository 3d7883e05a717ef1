"""A project's records in memory, and how they are cached."""

import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import cache, cached_property
from importlib import metadata, resources
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter

from bushu.analysis.mentions.coded import CodedTexts
from bushu.analysis.records.reader import ColumnNames
from bushu.analysis.records.record import Record, Records, group_key
from bushu.studio.storage.project import File

# The packages whose code, word lists and weights decide what a record and its clauses are.
_READERS = ("bushu.analysis", "bushu.tables", "bushu.datasets.text", "bushu.classify.presets")
_RECORDS_AT_ONCE = 5_000


class TableFacts(NamedTuple):
    """A file, or one of several sheets. `start` and `stop` are places among the records."""

    source: str
    file: int
    sheet: str | None
    header: list[str]
    start: int
    stop: int
    # What was found in reading it, in each language.
    notes: dict[str, list[str]]


class Layout(NamedTuple):
    # `en` stands for any language that cannot be analysed.
    lang: str
    by: tuple[str, ...]
    columns: ColumnNames
    tables: list[TableFacts]
    # For each record, its row's id and its place in the draw.
    ids: list[int]
    draws: list[float | None]


_LAYOUT, _RECORDS = TypeAdapter(Layout), TypeAdapter(list[Record])


class Rows:
    """What a person says goes by a row's lasting id. The analysis goes by its record's place."""

    def __init__(self, layout: Layout, records: list[Record]) -> None:
        self.lang, self.columns, self.tables = layout.lang, layout.columns, layout.tables
        self.records, self.ids = Records(records, layout.by), np.array(layout.ids, np.intp)
        self.places = np.full(self.ids.max(initial=0) + 1, -1)
        self.places[self.ids] = np.arange(len(records))
        draws = np.array(layout.draws, float)
        # The ids of the rows that Teach may offer, in one random order.
        self.draw_order = self.ids[np.argsort(draws, kind="stable")[: (~np.isnan(draws)).sum()]]

    def __len__(self) -> int:
        return len(self.records)

    def __contains__(self, row: int) -> bool:
        return 0 <= row < len(self.places) and self.places[row] >= 0

    def record(self, row: int) -> Record:
        return self.records.items[self.places[row]]

    def table(self, row: int) -> TableFacts:
        return next(table for table in self.tables if self.places[row] < table.stop)

    def take(self, coded: CodedTexts, rows: Iterable[int]) -> tuple[CodedTexts, dict[int, int]]:
        """Some rows of the project's texts, and the place of each among those."""
        ordered = sorted(set(rows), key=self.places.__getitem__)
        return coded.take(self.places[ordered].tolist()), {r: at for at, r in enumerate(ordered)}

    @property
    def questions(self) -> Sequence[str]:
        return self.records.answers[2].values

    @cached_property
    def group_names(self) -> dict[str, list[str]]:
        """For each column of groups, one spelling of each, the commonest first."""
        found = {}
        for column, (values, codes) in self.records.groups.items():
            names: dict[str, str] = {}
            for at in np.argsort(-np.bincount(codes), kind="stable").tolist():
                names.setdefault(group_key(values[at]), values[at])
            found[column] = [name for key, name in names.items() if key]
        return found


def pack_rows(layout: Layout, records: list[Record]) -> bytes:
    """Lines of JSON, so that no step holds all of it twice."""
    packer = zlib.compressobj(1)
    pieces = [packer.compress(_LAYOUT.dump_json(layout))]
    for start in range(0, len(records), _RECORDS_AT_ONCE):
        batch = records[start : start + _RECORDS_AT_ONCE]
        pieces.append(packer.compress(b"\n" + _RECORDS.dump_json(batch)))
    return b"".join([*pieces, packer.flush()])


def unpack_rows(content: bytes | None) -> Rows | None:
    """`None` if there is no cache, or a damaged one."""
    try:
        first, *batches = zlib.decompress(content or b"").split(b"\n")
        records = [record for batch in batches for record in _RECORDS.validate_json(batch)]
        return Rows(_LAYOUT.validate_json(first), records)
    except (zlib.error, ValueError):
        return None


def rows_key(files: list[File]) -> str:
    """All that the records rest on."""
    return json.dumps([build_key(), [(f.id, asdict(f.columns)) for f in files if f.columns]])


@cache
def build_key() -> str:
    """It changes with the version, and with any file that reads a table or a text."""
    checksum = 0
    for package in _READERS:
        for path in sorted(Path(str(resources.files(package))).rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                checksum = zlib.crc32(path.read_bytes(), checksum)
    return f"{metadata.version('bushu')} {checksum:08x}"
