"""A table that is to be analysed: a DataFrame, a file, one sheet of a workbook, or a pipe."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from bushu.analysis.records.reader import RecordOptions, RecordReader
from bushu.analysis.records.record import Records
from bushu.core.files import StrPath
from bushu.core.messages import Listed, Message, Notify, Option, ignore
from bushu.tables import ReadOptions, Row, Table, format_suffix
from bushu.tables.extending import text_rows
from bushu.tables.frames import is_frame, table_from_frame
from bushu.tables.read.reading import open_table
from bushu.tables.table import batches

Opened = tuple[Table, Callable[[], float | None]]
_BATCH_ROWS, _BATCH_CHARACTERS = 2_000, 1_000_000
# A pipe cannot be read twice, so this much of it is held to be looked at first.
_HELD_ROWS, _HELD_CHARACTERS = 50_000, 10_000_000


class Source:
    """`name` is what records and the summary call it. A DataFrame alone has none."""

    def __init__(self, data: Any, name: str, options: ReadOptions) -> None:
        self.data, self.name, self.options = data, name, replace(options, joins_texts=True)

    @contextmanager
    def open(self, notify: Notify, copy: StrPath | None = None) -> Iterator[Opened]:
        """The table, and the proportion of it read so far. `copy` is read in place of its file."""
        if is_frame(self.data):
            table, read = table_from_frame(self.data, self.options), [0]
            table.rows = _counting(table.rows, read)
            yield table, lambda: read[0] / len(self.data)
            return
        with open_table(copy or self.data, self.options, notify) as opened:
            if copy:
                opened[0].source = self.name
            yield opened

    @contextmanager
    def preview(self) -> Iterator[Table]:
        """As much as can be read before `open`, which is all but for a pipe."""
        with self.open(ignore) as (table, _):
            yield table

    def reader(
        self, table: Table, options: RecordOptions, notify: Notify, earlier: RecordReader | None
    ) -> RecordReader:
        def every_row() -> Iterator[Row]:
            with self.preview() as again:
                yield from again.rows

        return RecordReader(table, self.name, options, notify, every_row, earlier)


class Pipe(Source):
    """It is opened at once, and stays open as long as `stack`."""

    def __init__(self, path: StrPath, options: ReadOptions, stack: ExitStack) -> None:
        self._notes: list[Message] = []
        options = replace(options, joins_texts=True)
        self._opened = stack.enter_context(open_table(path, options, self._notes.append))
        table = self._opened[0]
        self._head = next(batches(table.rows, _HELD_ROWS, _HELD_CHARACTERS), [])
        table.rows = chain(self._head, table.rows)
        super().__init__(path, table.source, options)

    @contextmanager
    def open(self, notify: Notify, copy: StrPath | None = None) -> Iterator[Opened]:
        for note in self._notes:
            notify(note)
        yield self._opened

    @contextmanager
    def preview(self) -> Iterator[Table]:
        yield replace(self._opened[0], rows=iter(self._head))


def sources_of(
    given: Sequence[Any], options: ReadOptions, stack: ExitStack, notify: Notify
) -> list[list[Source]]:
    """For each DataFrame or path, its tables: a workbook's sheets with one header are several."""
    names = [str(each) if not is_frame(each) else f"table {n}" for n, each in enumerate(given, 1)]
    found: list[list[Source]] = []
    for data, name in zip(given, names, strict=True):
        if is_frame(data):
            found.append([Source(data, name if len(given) > 1 else "", options)])
        elif data == "-" or (Path(data).exists() and not Path(data).is_file()):
            found.append([Pipe(data, options, stack)])
        else:
            name = Path(data).name
            if sum(Path(other).name == name for other in names) > 1:
                name = str(data)
            found.append(_sheets(Source(data, name, options), len(given) > 1, notify))
    return found


def preview_records(sources: Sequence[Source], options: RecordOptions) -> Iterator[Records]:
    """All the records that can be read ahead of the analysis itself, with no messages."""
    reader = None
    for source in sources:
        with source.preview() as table:
            reader = source.reader(table, options, ignore, reader)
            for batch in batches(table.rows, _BATCH_ROWS, _BATCH_CHARACTERS):
                yield reader.read(text_rows(table, batch))


def _sheets(file: Source, names_file: bool, notify: Notify) -> list[Source]:
    if file.options.sheet is not None or not format_suffix(file.data).startswith(".xls"):
        return [file]
    with file.preview() as table:
        sheets = table.alike_sheets
    if len(sheets) < 2:
        return [file]
    notify(
        Message(
            "{source}: the sheets {sheets} have the same header, and are read together. "
            "{option} picks one.",
            source=file.name,
            sheets=Listed(sheets),
            option=Option("sheet"),
        )
    )
    prefix = f"{file.name}: " * names_file
    return [Source(file.data, prefix + each, replace(file.options, sheet=each)) for each in sheets]


def _counting(rows: Iterator[Row], read: list[int]) -> Iterator[Row]:
    for row in rows:
        read[0] += 1
        yield row
