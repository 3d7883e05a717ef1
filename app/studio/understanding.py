"""What `bushu.analyze` finds in a project's rows, kept row by row so that a count leads to them."""

import io
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib import metadata, resources
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter
from threadpoolctl import threadpool_limits

from bushu.analysis.analyser import Analyser, Clause, TextAnalysis
from bushu.analysis.results import Summary
from bushu.analysis.summary import summarise
from bushu.analysis.tally import Tally, marks
from bushu.analysis.topics import BUILT_IN, Topics
from bushu.classify.presets.backbone import forget_backbones
from bushu.core.messages import ignore
from bushu.datasets.text.characters import chunks
from bushu.studio.memory import release_freed_memory
from bushu.studio.project import Project
from bushu.studio.rows import UNREAD_DAY, Rows

LANGUAGES = ("zh", "ja")
SIDES = ("positive", "neutral", "negative", "mixed")
# What `tally.marks` can say of a text or of a topic. Each is one bit.
MARKS = (*SIDES, "text", "empty", "complaint", "unexplained", "unfamiliar")
_CACHE_FORMAT = 1
_CHARACTERS_AT_ONCE, _CLAUSES_AT_ONCE = 20_000, 5_000
_SUMMARY = TypeAdapter(Summary)
_CLAUSE = np.dtype(
    [("row", "i4"), ("start", "i4"), ("end", "i4"), ("side", "u1"), ("topics", "u8")]
)


class StoredClause(NamedTuple):
    start: int
    end: int
    side: str
    topics: list[str]


@dataclass(frozen=True, eq=False)
class Understanding:
    summary: Summary
    topics: list[str]
    # `(rows, 1 + topics)`: the bits of `MARKS`, for the whole text and then for each topic.
    marks: NDArray[np.uint16]
    clauses: NDArray[np.void]  # in the order of the rows
    # The rows in whose complaints with no topic each of the summary's phrases stands.
    phrases: dict[str, list[int]]

    def marked(self, topic: str | None, *wanted: str) -> NDArray[np.bool_]:
        """The rows with any of those marks."""
        if topic is not None and topic not in self.topics:
            return np.zeros(len(self.marks), bool)
        column = 0 if topic is None else 1 + self.topics.index(topic)
        return self.marks[:, column] & sum(1 << MARKS.index(mark) for mark in wanted) > 0

    def sides(self, row: int) -> list[str | None]:
        """The sentiment of the whole text, and then of each topic."""
        return [_SIDE_OF_BITS[bits] for bits in (self.marks[row] % 16).tolist()]

    def clauses_of(self, row: int) -> list[StoredClause]:
        first, last = np.searchsorted(self.clauses["row"], np.array([row, row + 1], np.int32))
        return [
            StoredClause(
                a, b, SIDES[side], [t for at, t in enumerate(self.topics) if bits >> at & 1]
            )
            for _, a, b, side, bits in self.clauses[first:last].tolist()
        ]

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        summary = np.frombuffer(_SUMMARY.dump_json(self.summary), np.uint8)
        names = np.frombuffer(json.dumps([self.topics, self.phrases]).encode(), np.uint8)
        np.savez_compressed(
            file, summary=summary, names=names, marks=self.marks, clauses=self.clauses
        )
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Understanding":
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            topics, phrases = json.loads(arrays["names"].tobytes())
            summary = _SUMMARY.validate_json(arrays["summary"].tobytes())
            return cls(summary, topics, arrays["marks"], arrays["clauses"], phrases)


_SIDE_OF_BITS = {0: None} | {1 << at: side for at, side in enumerate(SIDES)}


def with_built_in(own: Topics) -> Topics:
    return {**dict.fromkeys(BUILT_IN, ()), **own}


def cache_key(rows_version: int, own_topics: Topics) -> str:
    """All that the result rests on, so that a newer bushu renews it."""
    return json.dumps([_CACHE_FORMAT, _versions(), rows_version, own_topics])


@cache
def _versions() -> dict[str, object]:
    files = resources.files("bushu.classify.presets").iterdir()
    weights = {file.name: crc32(file.read_bytes()) for file in files if file.name.endswith(".npz")}
    return {"bushu": metadata.version("bushu"), **dict(sorted(weights.items()))}


def understand(
    project: Project, own_topics: Topics, progress: Callable[[float], None] = ignore
) -> Understanding:
    rows, settings, topics = Rows.of(project), project.settings(), with_built_in(own_topics)
    columns = settings["columns"]
    analyser = Analyser(rows.lang, topics)
    forget_backbones()  # only the widening of a user's words needed one
    release_freed_memory()
    tally = Tally(rows.lang, topics, columns["group"], columns["date"])
    places: dict[str | None, int] = {topic: at for at, topic in enumerate([None, *topics])}
    bits, clauses = np.zeros((len(rows), len(places)), np.uint16), bytearray()
    with threadpool_limits(1, "blas"):
        for batch in chunks(rows.texts, _CHARACTERS_AT_ONCE):
            found = dict(enumerate(analyser.read(rows.texts[batch]), batch.start))
            for row, analysis in found.items():
                _count(tally, rows, row, analysis, settings["file_name"])
                for topic, mark in marks(analysis):
                    bits[row, places[topic]] |= 1 << MARKS.index(mark)
            flat = [_flat(row, c, places) for row, each in found.items() for c in each.clauses]
            clauses += np.array(flat, _CLAUSE).tobytes()
            progress(min(batch.stop / len(rows), 1))
        release_freed_memory()
        summary = summarise(tally)
    release_freed_memory()
    every_clause = np.frombuffer(clauses, _CLAUSE)
    phrases = _rows_with_phrases(rows, every_clause, [each.phrase for each in summary.phrases])
    # The summary counts them in a sample of openings. Here a count is that of the rows it leads to.
    recounted = [replace(each, texts=len(phrases[each.phrase])) for each in summary.phrases]
    summary = replace(
        summary, phrases=sorted(recounted, key=lambda each: -each.texts), phrases_sampled=False
    )
    return Understanding(summary, list(topics), bits, every_clause, phrases)


def _count(tally: Tally, rows: Rows, row: int, analysis: TextAnalysis, source: str) -> None:
    tally.add(
        rows.texts[row], analysis, int(rows.numbers[row]), source=source, day=rows.day(row),
        group=rows.group_names[rows.groups[row]], is_date_unread=bool(rows.days[row] == UNREAD_DAY),
    )  # fmt: skip


def _flat(row: int, clause: Clause, places: Mapping[str | None, int]) -> tuple[int, ...]:
    topics = sum(1 << places[topic] - 1 for topic in clause.topics)
    return row, clause.start, clause.end, SIDES.index(clause.sentiment), topics


def _rows_with_phrases(
    rows: Rows, clauses: NDArray[np.void], phrases: Sequence[str]
) -> dict[str, list[int]]:
    bare = clauses[(clauses["side"] == SIDES.index("negative")) & (clauses["topics"] == 0)]
    folded = dict(zip(phrases, rows.fold(list(phrases)), strict=True))
    found: dict[str, set[int]] = {phrase: set() for phrase in phrases}
    for first in range(0, len(bare), _CLAUSES_AT_ONCE):
        batch = bare[first : first + _CLAUSES_AT_ONCE].tolist()
        texts = rows.fold([rows.texts[row][start:end] for row, start, end, *_ in batch])
        for (row, *_), text in zip(batch, texts, strict=True):
            for phrase in (each for each in phrases if folded[each] in text):
                found[phrase].add(row)
    return {phrase: sorted(own) for phrase, own in found.items()}
