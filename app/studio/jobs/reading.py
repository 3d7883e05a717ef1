"""Reading a project's files into records, with the reader that `bushu analyze` uses."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from bushu.analysis.records.languages import languages, usual_language
from bushu.analysis.records.reader import ColumnNames, RecordOptions, RecordReader
from bushu.analysis.records.record import EMPTY, Record, group_key
from bushu.analysis.records.sources import Source
from bushu.analysis.summary.tally import MAX_GROUPS
from bushu.core.errors import BushuError
from bushu.core.languages import LANGUAGES
from bushu.core.messages import Message, Option
from bushu.report.web.sent_file import with_fields
from bushu.studio import limits
from bushu.studio.errors import Conflict
from bushu.studio.jobs.rows import Layout, Rows, TableFacts, pack_rows, rows_key, unpack_rows
from bushu.studio.jobs.worker import Worker
from bushu.studio.storage.database import as_json, storable, transaction
from bushu.studio.storage.project import Columns, File, Project, read_files, write_cache
from bushu.studio.storage.row_store import StoredRow, write_columns, write_rows
from bushu.studio.wording import studio_wording
from bushu.tables import Row, Table
from bushu.tables.extending import text_rows
from bushu.tables.table import batches

CACHE = "records"
_BATCH_ROWS, _BATCH_CHARACTERS = 2_000, 1_000_000
# Of the columns beside the text, so much is kept to show and to search.
MOST_COLUMNS, _LONGEST_CELL = 200, 300


def read_rows(project: Project, worker: Worker, chosen: File | None = None) -> Rows:
    """Read every file again, and store the rows. `chosen` is a file with new columns.

    If any file cannot be read, nothing changes.
    """
    rows = unpack_rows(worker.call(_read_and_store, project, chosen))
    assert rows is not None
    worker.unload_for(len(rows))
    return rows


def _read_and_store(project: Project, chosen: File | None) -> bytes:
    before = project.files()
    files = [chosen if chosen and chosen.id == file.id else file for file in before]
    reading, ready = _Reading(), [file for file in files if file.columns]
    for file in ready:
        reading.add(project, file, names_file=len(ready) > 1)
    reading.finish()
    with transaction(project.path, write=True) as db:
        if rows_key(read_files(db)) != rows_key(before):
            raise Conflict("The project's files have just changed in another tab. Try again.")
        for old, new in zip(before, files, strict=True):
            if new.columns and new != old:
                write_columns(db, old, new.columns)
        layout = Layout(
            reading.lang, tuple(reading.by), reading.columns, reading.tables,
            *write_rows(db, reading.stored),
        )  # fmt: skip
        write_cache(db, CACHE, rows_key(files), packed := pack_rows(layout, reading.records))
    return packed


def too_many_rows(source: str) -> BushuError:
    return BushuError(
        "{source} is over the studio's limit of {rows:,} rows, or of {characters:,} characters of "
        "text. Open a part of it, and then apply that project's model to the rest.",
        source=source,
        rows=limits.MAX_ROWS,
        characters=limits.MAX_CHARACTERS,
    )


class _Reading:
    """The records of the files so far."""

    def __init__(self) -> None:
        self.records: list[Record] = []
        self.stored: list[StoredRow] = []
        self.tables: list[TableFacts] = []
        self.by: list[str] = []
        self.columns, self.lang = ColumnNames(), ""
        self._reader: RecordReader | None = None
        self._characters = 0

    def add(self, project: Project, file: File, names_file: bool) -> None:
        assert file.columns is not None
        first = len(self.records)
        with project.upload(file) as (path, _):
            for source in _sources(path, file.name, file.columns, names_file):
                self._add_table(file, file.columns, source)
        if all(record.left_out == EMPTY for record in self.records[first:]):
            raise BushuError(
                "{source} has no text. Check the data and {option}.",
                source=file.name,
                option=Option("text_column"),
            )

    def finish(self) -> None:
        """Give the records of every file the same columns of groups."""
        for at, record in enumerate(self.records):
            if missing := len(self.by) - len(record.groups):
                self.records[at] = record._replace(groups=record.groups + ("",) * missing)
        for at, name in enumerate(self.by):
            if len(set(map(group_key, {each.groups[at] for each in self.records}))) > MAX_GROUPS:
                raise BushuError(
                    "The column {name!r} has over {limit:,} different values, too many to "
                    "compare. Give {option} a column of products, shops or the like.",
                    name=name,
                    limit=MAX_GROUPS,
                    option=Option("by"),
                )
        if self.lang != "en":
            langs = Counter(each.lang for each in self.records if not each.left_out)
            self.lang = max(("zh", "ja"), key=langs.__getitem__)

    def _add_table(self, file: File, columns: Columns, source: Source) -> None:
        notes: list[Message] = []
        start, sheet = len(self.records), source.options.sheet or ""
        with source.open(notes.append) as (table, _):
            reader = self._reader = source.reader(
                table, self._options(table, columns), notes.append, self._reader
            )
            places = self._group_places(columns.groups)
            for batch in batches(table.rows, _BATCH_ROWS, _BATCH_CHARACTERS):
                rows = text_rows(table, batch)
                for row, record in zip(rows, reader.read(rows).items, strict=True):
                    self.records.append(record := _as_chosen(record, columns, places))
                    self.stored.append(
                        StoredRow(
                            file.id, sheet * columns.all_sheets, row.number, record.text,
                            _other_cells(table, row), is_drawn=not record.left_out,
                        )
                    )  # fmt: skip
                    self._characters += len(record.text)
                if len(self.records) > limits.MAX_ROWS or self._characters > limits.MAX_CHARACTERS:
                    raise too_many_rows(file.name) if start == 0 else _no_room(file.name)
            reader.finish()
        self.columns = ColumnNames(
            self.columns.date or (columns.date and reader.columns.date),
            self.columns.rating or (columns.rating and reader.columns.rating),
            reader.columns.rating_top,
        )
        header, told = list(map(storable, table.header)), self._worded(notes, source.name, columns)
        self.tables.append(
            TableFacts(source.name, file.id, sheet or None, header, start, len(self.records), told)
        )

    def _options(self, table: Table, columns: Columns) -> RecordOptions:
        texts = [text for row in table.sample if (text := table.text(row).strip())]
        is_foreign = usual_language(texts) is None and not all(languages(texts, "zh"))
        self.lang = self.lang or ("en" if is_foreign else "zh")
        options = RecordOptions(columns.groups, columns.date, columns.rating)
        if self.lang == "en":
            # The reader knows only Chinese and Japanese, and would leave out all the rest.
            return replace(options, lang="zh", count_all=True)
        return replace(options, count_all=columns.count_all)

    def _group_places(self, names: tuple[str, ...]) -> list[int]:
        """A later file may spell a heading otherwise. Such a column takes the first free place."""
        unnamed = [at for at, name in enumerate(self.by) if name not in names]
        places = []
        for name in names:
            if name not in self.by and not unnamed:
                self.by.append(name)
            places.append(self.by.index(name) if name in self.by else unnamed.pop(0))
        return places

    def _worded(self, notes: list[Message], name: str, columns: Columns) -> dict[str, list[str]]:
        """Less those about choices that the person has made on the screen."""
        chosen = [Option("date_column"), Option("rating_column"), Option("text_column")]
        told = [
            with_fields(note, {"source": name})
            for note in notes
            if note.fields.get("option") not in chosen
            and (columns.date or not note.fields.keys() & {"fault", "cell"})
        ]
        return {
            lang: [storable(studio_wording(lang).render(n)) for n in told] for lang in LANGUAGES
        }


def _sources(path: Path, name: str, columns: Columns, names_file: bool) -> list[Source]:
    """Named as `sources_of` names them."""
    source = Source(path, name, columns.options)
    if not columns.all_sheets:
        return [source]
    with Source(path, name, replace(columns.options, sheet=None)).preview() as table:
        sheets = table.alike_sheets
    prefix = f"{name}: " * names_file
    return [Source(path, prefix + s, replace(source.options, sheet=s)) for s in sheets] or [source]


def _as_chosen(record: Record, columns: Columns, places: list[int]) -> Record:
    """The reader finds a date and a rating by itself, but here a person has said that none is."""
    groups = [""] * (max(places, default=-1) + 1)
    for place, group in zip(places, record.groups, strict=False):
        groups[place] = storable(group)
    return record._replace(
        text=storable(record.text),
        groups=tuple(groups),
        day=record.day if columns.date else None,
        is_date_unread=record.is_date_unread and bool(columns.date),
        rating=record.rating if columns.rating else None,
    )


def _other_cells(table: Table, row: Row) -> str:
    shown = range(min(len(row.cells), len(table.header), MOST_COLUMNS))
    cells = ["" if at in table.text_columns else row.text(at)[:_LONGEST_CELL] for at in shown]
    return storable(as_json(cells))


def _no_room(name: str) -> BushuError:
    return BushuError(
        "With {source}, the project would be over the limit of {rows:,} rows, or of "
        "{characters:,} characters of text. Remove an older file first.",
        source=name,
        rows=limits.MAX_ROWS,
        characters=limits.MAX_CHARACTERS,
    )
