"""The upload as a table: its first rows, a guess at its columns, and then all its rows."""

import re
import shutil
import tempfile
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

from bushu.analysis.records.columns import Column, DateColumn
from bushu.analysis.records.date_column import find_date_column
from bushu.core.errors import BushuError
from bushu.core.messages import Message, Notify, Option, ignore
from bushu.datasets.text.normalise import normalise_all
from bushu.datasets.text.segment import detect_language
from bushu.report.web.sent_file import SentFile, with_fields
from bushu.studio import limits
from bushu.studio.database import storable
from bushu.studio.project import Columns, Project, StoredRow
from bushu.tables import ReadOptions, Row, Table, find_column
from bushu.tables.detect import content, names
from bushu.tables.read.reading import open_table
from bushu.tables.read.xlsx import XlsxSheet

_ROWS_SHOWN, _COLUMNS_SHOWN, _CHARACTERS_SHOWN = 8, 200, 120
_GROUP_NAME = re.compile(
    "shop|store|branch|product|item|brand|area|region|city|channel|hotel|site|店|商品|产品|產品|品牌"
    "|地区|地區|区域|城市|渠道|部门|商家|施設|製品|地域|エリア|ホテル|部署|拠点|支社"
)
_PERSON_NAME = re.compile("user|author|nick|昵称|暱稱|用户|姓名|氏名|ネーム|投稿者")
_MOST_UNNAMED_GROUPS = 30
_ROWS_THAT_ARE_NO_RECORDS = 1_000  # at most: titles, headers and totals


@dataclass(frozen=True)
class Preview:
    """With a `question`, an option has to be settled first, and there may be no rows to show."""

    columns: Columns
    choices: list[str] = field(default_factory=list)  # what names each column in `columns`
    header: list[str] = field(default_factory=list)
    rows: list[tuple[int, list[str]]] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)
    question: Message | None = None


def check_readable(file: IO[bytes], file_name: str) -> None:
    """Refuse what no choice of options would mend, before it becomes a project."""
    sent = SentFile(file_name, b"")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, sent.name_on_disk)
        file.seek(0)
        with path.open("wb") as copy:
            shutil.copyfileobj(file, copy)
        try:
            _check_size(path, ReadOptions())
        except BushuError as error:
            if "option" not in error.fields:
                message = with_fields(error.message, {"source": sent.name})
                raise BushuError(message.template, **message.fields) from error


def preview(project: Project, given: Columns) -> Preview:
    """If `given` names no text, all three columns are guessed."""
    with project.upload() as (path, sent):
        try:
            found = _preview(path, given)
        except BushuError as error:
            found = Preview(given, question=error.message)
            if error.fields.get("option") == Option("text_column"):
                with suppress(BushuError):
                    found = replace(
                        _preview_with_no_text(path, given, error), question=error.message
                    )
        if given.sheet:
            found = replace(found, sheets=_sheets(path) or [given.sheet])
    as_sent = {"source": sent.name}
    return replace(
        found,
        notes=[with_fields(note, as_sent) for note in found.notes],
        question=found.question and with_fields(found.question, as_sent),
    )


def read_rows(
    project: Project, columns: Columns, progress: Callable[[float | None], None] = ignore
) -> None:
    """Read the whole upload into the project's rows."""
    with project.upload() as (path, _), open_table(path, columns.options, ignore) as opened:
        table, share_read = opened
        lang = detect_language([table.text(row) for row in table.sample])
        groups = dates = None
        if columns.group is not None:
            groups = Column(table, find_column(table, columns.group, Option("by")))
        if columns.date is not None:
            index = find_column(table, columns.date, Option("date_column"))
            dates = DateColumn(table, index, lambda: _every_row(path, columns.options))
        most = _row_bounds(table)[1]
        rows: list[StoredRow] = []
        for row, text in records(table):
            day, unread = dates.day(row, "ja" if lang == "ja" else "zh") if dates else (None, "")
            group = storable(groups.cell(row)) if groups else ""
            spelt = day.isoformat() if day else None
            rows.append(StoredRow(row.number, storable(text), group, spelt, bool(unread)))
            if len(rows) % 1_000 == 0:
                progress(len(rows) / most if most else share_read())
        rows = list(_with_blanks_emptied(rows))
        texts = [row.text for row in rows if row.text]
        if not texts:
            raise BushuError(
                "{source} has no text. Check the data and {option}.",
                source=table.source,
                option=Option("text_column"),
            )
    project.store_rows(rows, columns, detect_language(texts))


def records(table: Table) -> Iterator[tuple[Row, str]]:
    """The rows that `extend_table` gives new cells, with their texts, as far as the limits."""
    count = characters = 0
    for row in table.rows:
        if row.is_record and (row.cells or row.json_line or len(table.header) == 1):
            text = table.text(row)
            count, characters = count + 1, characters + len(text)
            if count > limits.MAX_ROWS or characters > limits.MAX_CHARACTERS:
                raise _too_many_rows(table)
            yield row, text


def _too_many_rows(table: Table) -> BushuError:
    return BushuError(
        "{source} is over the studio's limit of {rows:,} rows, or of {characters:,} characters of "
        "text. Open a part of it, and then apply that project's model to the rest.",
        source=table.source,
        rows=limits.MAX_ROWS,
        characters=limits.MAX_CHARACTERS,
    )


def _check_size(path: Path, options: ReadOptions) -> None:
    try:
        with open_table(path, options, ignore) as (table, _):
            fewest, most = _row_bounds(table)
            if fewest > limits.MAX_ROWS + _ROWS_THAT_ARE_NO_RECORDS:
                raise _too_many_rows(table)
            if most is None or most > limits.MAX_ROWS:
                deque(records(table), maxlen=0)
    except BushuError as error:
        if options.text_column or error.fields.get("option") != Option("text_column"):
            raise
        _check_size(path, ReadOptions("1", sheet=error.fields.get("sheet")))


def _row_bounds(table: Table) -> tuple[int, int | None]:
    """What can be told without parsing every cell, which in a large workbook takes seconds."""
    if isinstance(sheet := table.sheet, XlsxSheet):
        return sheet.xml.row_bounds()
    if table.sheet:
        return 0, table.sheet.survey(len(table.header), ()).last_row
    return (table.parquet.metadata.num_rows,) * 2 if table.parquet else (0, None)


def _with_blanks_emptied(rows: list[StoredRow]) -> Iterator[StoredRow]:
    for start in range(0, len(rows), 5_000):
        batch = rows[start : start + 5_000]
        for row, normalised in zip(batch, normalise_all([r.text for r in batch]), strict=True):
            yield row if normalised else row._replace(text="")


def _every_row(path: Path, options: ReadOptions) -> Iterator[Row]:
    with open_table(path, options, ignore) as (table, _):
        yield from table.rows


def _preview(path: Path, given: Columns) -> Preview:
    notes: list[Message] = []
    with open_table(path, given.options, notes.append) as (table, _):
        choices = list(table.choices(range(len(table.header))))
        columns = replace(given, sheet=table.sheet.name if table.sheet else None)
        if not given.text:
            text = [choices[column] for column in table.text_columns]
            columns = _with_guesses(replace(columns, text=text), table, path)
        shown = range(min(len(choices), max(_COLUMNS_SHOWN, max(table.text_columns) + 1)))
        filled = [row for row in table.sample if row.cells and row.is_record][:_ROWS_SHOWN]
        return Preview(
            columns,
            choices[: len(shown)],
            table.header[: len(shown)],
            [(row.number, [row.text(c)[:_CHARACTERS_SHOWN] for c in shown]) for row in filled],
            _sheets_in(notes),
            [note for note in notes if "encoding" in note.fields],
        )


def _preview_with_no_text(path: Path, given: Columns, error: BushuError) -> Preview:
    """The rows, and the other guesses, while the user is asked which column is the text."""
    sheet = given.sheet or error.fields.get("sheet")
    found = _preview(path, replace(given, text=["1"], sheet=sheet))
    with open_table(path, found.columns.options, ignore) as (table, _):
        offered = error.fields["choices"]
        if len(offered) < len(found.choices):
            table.text_columns = [at for at, name in enumerate(found.choices) if name in offered]
        columns = replace(_with_guesses(found.columns, table, path), text=[])
    return replace(found, columns=columns, sheets=_sheets(path) if sheet else [])


def _sheets(path: Path) -> list[str]:
    notes: list[Message] = []
    with suppress(BushuError), open_table(path, ReadOptions(), notes.append):
        pass
    return _sheets_in(notes)


def _sheets_in(notes: list[Message]) -> list[str]:
    found = (note.fields for note in notes if "sheet" in note.fields)
    return next(([fields["sheet"], *fields.get("choices", ())] for fields in found), [])


def _with_guesses(columns: Columns, table: Table, path: Path) -> Columns:
    day, group = _guess_date(table, path, columns), _guess_group(table)
    names = table.choices(range(len(table.header)))
    return replace(
        columns,
        date=None if day is None else names[day],
        group=None if group is None or group == day else names[group],
    )


def _guess_date(table: Table, path: Path, given: Columns) -> int | None:
    """Of several, the first: one click changes it."""
    notes: list[Message] = []
    index = find_date_column(table, notes.append)
    if notes:
        index = find_column(table, notes[0].fields["choices"][0], Option("date_column"))
    if index is not None:
        try:
            DateColumn(table, index, lambda: _every_row(path, given.options))
        except BushuError:
            return None
    return index


def _guess_group(table: Table) -> int | None:
    """A column named like a shop, a product or a place. Failing that, one with a few values."""
    unnamed = []
    for column, heading in enumerate(table.header[:_COLUMNS_SHOWN]):
        key, values = names.name_key(heading), table.values(column)
        if column in table.text_columns or key in names.ANY_LABEL or _PERSON_NAME.search(key):
            continue
        if 2 * len(values) <= len(table.sample) or len(set(values)) < 2:
            continue
        if content.repeats(values) and not content.holds_sentences(values):
            if _GROUP_NAME.search(key) and not any(word in key for word in names.RATING):
                return column
            if content.holds_words(values) and len(set(values)) <= _MOST_UNNAMED_GROUPS:
                unnamed.append(column)
    return unnamed[0] if unnamed else None


def label_columns(project: Project) -> list[tuple[str, list[str]]]:
    """The columns that could hold labels, the likeliest first, each with its commonest values."""
    columns = project.columns() or Columns()
    with project.upload() as (path, _), open_table(path, columns.options, ignore) as (table, _):
        found = []
        for column, name in enumerate(table.choices(range(len(table.header)))[:_COLUMNS_SHOWN]):
            values = table.values(column)
            counts = Counter(value[: limits.MAX_NAME] for value in values)
            if column in table.text_columns or name == columns.date:
                continue
            is_named = names.name_key(name) in names.LABEL | names.SENTIMENT | names.CATEGORY
            is_full = len(values) == len(table.sample)
            if name == columns.group and is_full and not is_named:
                continue
            if is_named or len(counts) <= limits.MAX_CATEGORIES or content.repeats(values):
                rank = not is_named, not values, is_full, len(counts)
                found.append((rank, name, [value for value, _ in counts.most_common(6)]))
    return [(name, values) for _, name, values in sorted(found)]


def read_column(project: Project, name: str, notify: Notify = ignore) -> dict[int, str]:
    """The cells of a column that are not blank, by row number."""
    options = (project.columns() or Columns()).options
    with project.upload() as (path, _), open_table(path, options, notify) as (table, _):
        column = Column(table, find_column(table, name, Option("label_column")))
        return {
            row.number: storable(cell) for row, _ in records(table) if (cell := column.cell(row))
        }
