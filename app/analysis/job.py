"""One table, read once: each row gets its columns, and is counted in a tally."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from bushu.analysis.analyser import Analyser, TextAnalysis
from bushu.analysis.columns import Column, DateColumn
from bushu.analysis.date_column import find_date_column
from bushu.analysis.results import Summary
from bushu.analysis.summary import summarise
from bushu.analysis.tally import Tally
from bushu.analysis.topics import Topics
from bushu.classify.results import Flag, Prediction
from bushu.core.errors import BushuError
from bushu.core.files import StrPath
from bushu.core.messages import Counted, Listed, Message, Notify, Option, ignore
from bushu.core.progress import Monitor
from bushu.datasets.text.segment import detect_language
from bushu.report.summary.sheet import summary_sheet
from bushu.tables import NewSheet, ReadOptions, Row, Table, extend_table, find_column
from bushu.tables.detect.names import unused_names
from bushu.tables.examples import rows_in_memory
from bushu.tables.frames import is_frame, table_from_frame
from bushu.tables.read.reading import open_table
from bushu.tables.table import AddedCells, batches
from bushu.tables.write.writing import output_format, write_table

_BATCH_ROWS, _BATCH_CHARACTERS = 2_000, 1_000_000
_EMPTY = TextAnalysis(Prediction(None, 0.0, Flag.EMPTY.names), (), {})


class Job:
    """Call one of `write`, `hold` and `count`. Then `tally` and `summary` are whole."""

    def __init__(
        self,
        source: Any,
        options: ReadOptions,
        monitor: Monitor,
        *,
        topics: Topics | None,
        by: str | None,
        date_column: str | None,
        lang: str | None,
        ui_lang: str | None,
    ) -> None:
        self._source, self._options, self._monitor = source, options, monitor
        self._topics, self._by, self._date_column, self._ui_lang = topics, by, date_column, ui_lang
        self.tally = Tally(lang, topics)
        self.columns = ["sentiment", "confidence", "flags"]
        self.columns += [f"topic_{name}" for name in self.tally.topics]
        self._groups: Column | None = None
        self._dates: DateColumn | None = None
        self._first_unread: tuple[int, str] | None = None
        self._batch: list[tuple[str, TextAnalysis]] = []
        self._gains_header, self._rows = False, 0

    def write(self, output: StrPath | None) -> None:
        """Write the table with its new columns. With `None`, as CSV on stdout."""
        self._gains_header = output_format(output) not in (".jsonl", ".parquet")
        note = self._monitor.note
        if is_frame(self._source):
            with self._opened() as (table, results):
                columns = unused_names(self.columns, table.header)
                write_table(output, table, columns, results, self._sheet, note)
            return
        extend_table(
            self._source, output, self.columns, self._annotate, self._options, notify=note,
            progress=self._monitor.progress, on_open=self._start, on_batch=self._count,
            add_sheet=self._sheet,
        )  # fmt: skip

    def hold(self) -> tuple[list[str], list[tuple[Row, AddedCells]]]:
        """The header, and each row with its new cells."""
        with self._opened(is_held=not is_frame(self._source)) as (table, results):
            return table.header, list(results)

    def count(self) -> None:
        with self._opened() as (_, results):
            for _ in results:
                pass

    @cached_property
    def summary(self) -> Summary:
        if self._dates and self._first_unread:
            row, cell = self._first_unread
            self._monitor.note(
                Message(
                    "{source}: the trend leaves out {rows} whose date cannot be read, such as "
                    "{cell} in row {row}.",
                    source=self._table.source,
                    rows=Counted(self.tally.unread_dates, "row"),
                    cell=Listed([cell]),
                    row=row,
                )
            )
        return summarise(self.tally)

    def _sheet(self) -> NewSheet:
        return summary_sheet(self.summary, self._ui_lang)

    @contextmanager
    def _opened(
        self, is_held: bool = False
    ) -> Iterator[tuple[Table, Iterator[tuple[Row, AddedCells]]]]:
        """What `extend_table` does, for a DataFrame or where no table is written."""

        def results() -> Iterator[tuple[Row, AddedCells]]:
            every_row = (row for row, _ in rows_in_memory(table)) if is_held else table.rows
            keeps_blanks = len(table.header) == 1
            for batch in batches(every_row, _BATCH_ROWS, _BATCH_CHARACTERS):
                rows = [
                    r for r in batch if r.is_record and (r.cells or r.json_line or keeps_blanks)
                ]
                cells = self._annotate([table.text(row) for row in rows])
                self._count(rows, cells)
                yield from zip(rows, cells, strict=True)
                self._monitor.progress(share_read())
            self._monitor.progress(1.0)

        with self._open(self._monitor.note) as (table, share_read):
            self._start(table)
            yield table, results()

    @contextmanager
    def _open(self, notify: Notify) -> Iterator[tuple[Table, Any]]:
        if is_frame(self._source):
            table = table_from_frame(self._source, self._options)
            yield table, lambda: self._rows / len(self._source)
        else:
            with open_table(self._source, self._options, notify) as opened:
                yield opened

    def _every_row(self) -> Iterator[Row]:
        """From the start again. A pipe cannot do that, and gives only its first rows."""
        yield from self._table.sample
        if is_frame(self._source) or (self._source != "-" and Path(self._source).is_file()):
            with self._open(ignore) as (table, _):
                yield from table.rows

    def _start(self, table: Table) -> None:
        self._table = table
        self._monitor.check()
        if self._by is not None:
            self._groups = Column(table, find_column(table, self._by, Option("by")))
            self.tally.by = self._groups.name
        if self._date_column is not None:
            index = find_column(table, self._date_column, Option("date_column"))
            self._dates = DateColumn(table, index, self._every_row)
        elif (found := find_date_column(table, self._monitor.note)) is not None:
            self._use_found_dates(found)
        self.tally.date_column = self._dates.name if self._dates else None
        self._tell_language([table.text(row) for row in table.sample])

    def _use_found_dates(self, index: int) -> None:
        try:
            self._dates = DateColumn(self._table, index, self._every_row)
        except BushuError as error:
            self._drop_dates(error)
            return
        self._monitor.note(
            Message(
                "{source}: the date is in {columns}, such as {samples}. {option} picks another.",
                source=self._table.source,
                columns=self._table.choices([index]),
                samples=self._table.samples([index]),
                option=Option("date_column"),
            )
        )

    def _drop_dates(self, error: BushuError) -> None:
        """A column that nobody asked for does not stop the analysis."""
        if self._date_column is not None:
            raise error
        self._monitor.note(Message("{fault} Until then there is no trend.", fault=error.message))
        self._dates = self.tally.date_column = None
        self.tally.days.clear()
        self.tally.unread_dates = 0

    def _tell_language(self, texts: list[str]) -> None:
        """From the first texts that there are, since a survey may begin with many blank rows."""
        texts = [text for text in texts if text.strip()]
        if self.tally.lang is not None or not texts:
            return
        lang = detect_language(texts)
        if lang not in ("zh", "ja"):
            raise BushuError(
                "{source}: texts such as {samples} are neither Chinese nor Japanese, and only "
                "those can be analysed. Choose another column with {option}, or name the language "
                "with {lang_option}.",
                source=self._table.source,
                samples=Listed(texts[:2]),
                option=Option("text_column"),
                lang_option=Option("lang"),
            )
        self.tally.lang = lang
        self._monitor.note(
            Message(
                "{source}: the text is {language}.",
                source=self._table.source,
                language=Message("Chinese") if lang == "zh" else Message("Japanese"),
            )
        )

    @cached_property
    def _analyser(self) -> Analyser:
        return Analyser(str(self.tally.lang), self._topics)

    def _annotate(self, texts: list[str]) -> list[AddedCells]:
        self._tell_language(texts)
        analyses = (
            self._analyser.read(texts) if self.tally.lang and texts else [_EMPTY] * len(texts)
        )
        self._batch = list(zip(texts, analyses, strict=True))
        return [
            [
                each.prediction.label,
                round(each.prediction.confidence, 4),
                " ".join(each.prediction.flags),
                *map(each.topics.get, self.tally.topics),
            ]
            for each in analyses
        ]

    def _count(self, rows: list[Row], _: Sequence[AddedCells]) -> None:
        source = "" if is_frame(self._source) else self._table.source
        for row, (text, analysis) in zip(rows, self._batch, strict=True):
            self._rows += 1
            day, unread = None, ""
            if self._dates:
                try:
                    day, unread = self._dates.day(row, self.tally.lang or "zh")
                except BushuError as error:
                    self._drop_dates(error)
            if unread and analysis.prediction.label and not self._first_unread:
                self._first_unread = row.number, unread
            self.tally.add(
                text, analysis, self._number(row), source=source, day=day,
                is_date_unread=bool(unread), group=self._groups.cell(row) if self._groups else "",
            )  # fmt: skip

    def _number(self, row: Row) -> int:
        """As in the table that is written, where a source with no header row gains one."""
        if not self._gains_header or self._table.header_row is not None:
            return row.number
        return 1 + (self._rows if row.json_line else row.number)
