"""Tables streamed through the steps: each row gets its columns, and is counted in a tally."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bushu.analysis.clauses.reading import read_clauses, unload_models
from bushu.analysis.codebook.names import BUILT_IN
from bushu.analysis.codebook.topics import Codebook, Topic
from bushu.analysis.mentions.coded import CodedTexts
from bushu.analysis.mentions.columns import Measure, added_cells, column_names
from bushu.analysis.records.reader import RecordOptions, RecordReader
from bushu.analysis.records.record import Records
from bushu.analysis.records.sampling import sample_records
from bushu.analysis.records.sources import Source, preview_records
from bushu.analysis.starting import starting_codebook
from bushu.analysis.summary.tally import Tally
from bushu.core.files import StrPath
from bushu.core.messages import Message, Notify, Option, ignore
from bushu.core.progress import Monitor
from bushu.tables import Row, Table
from bushu.tables.detect.names import unused_names
from bushu.tables.extending import annotated_rows
from bushu.tables.table import AddedCells, Results

_MANY_ROWS = 30_000


class Taught(NamedTuple):
    """A classifier whose labels become topics. `basis` tells it from any other."""

    labels: Sequence[str]
    predict: Callable[[list[str]], Iterable[Sequence[str]]]
    basis: str
    lang: str


@dataclass(frozen=True)
class Settings:
    records: RecordOptions
    # With none, the topics are the built-in ones that suit the texts, and those found in them.
    codebook: Codebook | None = None
    taught: Taught | None = None
    measure: Measure = "complaints"
    explain: bool = False


class Job:
    """Read the rows of each source in turn, from `annotated`. Then `tally` is whole."""

    def __init__(self, sources: Sequence[Source], settings: Settings, monitor: Monitor) -> None:
        self._sources, self._settings, self._monitor = sources, settings, monitor
        self._reader: RecordReader | None = None
        if sources[1:]:
            self._check_each()
        codebook = self._starting_codebook() if settings.codebook is None else settings.codebook
        # A built-in topic that is foreign to the texts keeps its column.
        self._topics = list(
            dict.fromkeys([*BUILT_IN * (settings.codebook is None), *codebook.places])
        )
        labels, basis = (
            (settings.taught.labels, settings.taught.basis) if settings.taught else ((), "")
        )
        self._taught_names = dict(zip(labels, unused_names(labels, self._topics), strict=True))
        self._topics += self._taught_names.values()
        taught = (Topic(name, "taught", basis=basis) for name in self._taught_names.values())
        self.tally = Tally(Codebook((*codebook, *taught)))
        self.columns = column_names(self._topics, settings.explain)

    @contextmanager
    def annotated(
        self, source: Source, copy: StrPath | None = None, gains_header: bool = False
    ) -> Iterator[tuple[Table, Results]]:
        """The open table, and each of its rows with the new cells.

        Args:
            copy: A file to read in place of the source's own.
            gains_header: A table with no header row is written with one, which moves its rows.
        """
        monitor, place = self._monitor, self._sources.index(source)
        with source.open(ignore if copy else monitor.note, copy) as (table, share_read):
            monitor.check()
            reader = source.reader(table, self._settings.records, monitor.note, self._reader)
            self._reader, done = reader, 0

            def annotate(rows: list[Row]) -> list[AddedCells]:
                nonlocal done
                records = reader.read(rows)
                if gains_header and table.header_row is None:
                    numbers = [n if r.json_line else r.number for n, r in enumerate(rows, done + 1)]
                    moved = zip(records.items, numbers, strict=True)
                    records = Records([each._replace(row=n + 1) for each, n in moved], records.by)
                done += len(rows)
                return self._analyse(records)

            def progress(share: float | None) -> None:
                monitor.progress(None if share is None else (place + share) / len(self._sources))

            def results(rows: Results) -> Results:
                yield from rows
                reader.finish()
                self.tally.columns = self.tally.columns.filled_from(reader.columns)
                progress(1.0)

            self.tally.sources.numbers([source.name])
            for name in reader.by:
                self.tally.by[name].numbers([])
            width = len(self.columns)
            yield (
                table,
                results(annotated_rows(table, share_read, width, annotate, monitor.note, progress)),
            )

    def free_memory(self) -> None:
        """Make room for the summary, after so many rows that loading again would cost little."""
        if self.tally.langs.total() >= _MANY_ROWS:
            unload_models()

    def _check_each(self) -> None:
        """A column that the last file lacks is told before the first is worked on."""
        for source in self._sources:
            with source.preview() as table:
                source.reader(table, self._settings.records, ignore, None)

    def _starting_codebook(self) -> Codebook:
        notify: Notify = self._monitor.note
        batches = preview_records(self._sources, self._settings.records)
        sample, _ = sample_records(self._until_cancelled(batches))
        return starting_codebook(sample, read_clauses(sample), notify)

    def _until_cancelled(self, batches: Iterable[Records]) -> Iterator[Records]:
        for batch in batches:
            self._monitor.check()
            yield batch

    def _warn_of_language(self, taught: Taught, records: Records) -> None:
        is_foreign = ~records.langs.equals(taught.lang)[records.left_out.equals("")]
        if 2 * is_foreign.sum() > len(is_foreign):
            self._monitor.note(
                Message(
                    "The model that {option} names was trained on another language than that of "
                    "these texts, so do not rely on its topics.",
                    option=Option("model"),
                )
            )

    def _analyse(self, records: Records) -> list[AddedCells]:
        settings, taught = self._settings, {}
        if settings.taught:
            if not self.tally.langs:
                self._warn_of_language(settings.taught, records)
            given = list(settings.taught.predict(records.texts))
            taught = {
                name: np.array([label in own for own in given], bool)
                for label, name in self._taught_names.items()
            }
        coded = CodedTexts.of(records, read_clauses(records), self.tally.codebook, taught)
        self.tally.add(coded)
        return list(added_cells(coded, self._topics, settings.measure, settings.explain))
