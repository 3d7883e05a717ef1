"""A file's columns with a few of their cells, and a guess at what each holds."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from bushu.analysis.records.answers import question_column
from bushu.analysis.records.columns import DateColumn
from bushu.analysis.records.date_column import find_date_column
from bushu.analysis.records.ratings import rating_column
from bushu.analysis.records.sources import Source
from bushu.core.errors import BushuError
from bushu.core.messages import Listed, Message, Option, ignore
from bushu.report.web.sent_file import with_fields
from bushu.studio.jobs.reading import MOST_COLUMNS
from bushu.studio.storage.project import Columns, File, Project
from bushu.tables import Table, find_column
from bushu.tables.detect import content, headings, names

_CELLS_SHOWN, _CHARACTERS_SHOWN = 3, 120
_GROUP_NAME = re.compile(
    "shop|store|branch|product|item|brand|area|region|city|channel|hotel|site|店|商品|产品|產品|品牌"
    "|地区|地區|区域|城市|渠道|部门|商家|施設|製品|地域|エリア|ホテル|部署|拠点|支社"
)
_PERSON_NAME = re.compile("user|author|nick|昵称|暱稱|用户|姓名|氏名|ネーム|投稿者")
_MOST_UNNAMED_GROUPS = 30


@dataclass(frozen=True)
class Preview:
    """With a `question`, an option has to be settled first, and there may be no cells to show."""

    columns: Columns
    # By what names each column in `columns`: its heading, and its first different cells.
    cells: dict[str, tuple[str, list[str]]] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)
    # Those that have one header, and can be read together.
    alike_sheets: list[str] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)
    # The column that says which question of a survey each text answers.
    asking: str | None = None
    question: Message | None = None


def preview(project: Project, file: File, given: Columns) -> Preview:
    """If `given` names no text, every column is guessed, by the project's last file if it can."""
    earlier = [each.columns for each in project.files() if each.columns and each.id != file.id]
    with project.upload(file) as (path, sent):
        if earlier and not given.text:
            with suppress(BushuError):
                given = _as_earlier(path, given, earlier[-1])
        try:
            found = _preview(path, given)
        except BushuError as error:
            found = _with_question(path, given, error)
        if given.sheet:
            whole = _workbook(path)
            found = replace(
                found, sheets=whole.sheets or [given.sheet], alike_sheets=whole.alike_sheets
            )
    as_sent = {"source": sent.name}
    return replace(
        found,
        notes=[with_fields(note, as_sent) for note in found.notes],
        question=found.question and with_fields(found.question, as_sent),
    )


def check_holds_words(project: Project, file: File, columns: Columns) -> None:
    with project.upload(file) as (path, _), Source(path, "", columns.options).preview() as table:
        texts = [text for row in table.sample if (text := table.text(row).strip())]
        if 2 * sum(any(map(str.isalpha, text)) for text in texts) < len(texts) and not any(
            content.holds_sentences(table.values(column)) for column in table.text_columns
        ):
            raise BushuError(
                "{columns} holds numbers or marks, such as {samples}. Choose the column of what "
                "people wrote.",
                columns=table.choices(table.text_columns),
                samples=Listed(texts[:2]),
            )


def _as_earlier(path: Path, given: Columns, earlier: Columns) -> Columns:
    """Next month's file most likely has this month's headings."""
    if any(name.isdecimal() for name in earlier.text):
        return given
    found = _preview(path, replace(given, text=earlier.text))
    date, rating = (n if n in found.cells else None for n in (earlier.date, earlier.rating))
    groups = tuple(name for name in earlier.groups if name in found.cells)
    return replace(
        found.columns, date=date, rating=rating, groups=groups, count_all=earlier.count_all
    )


def _preview(path: Path, given: Columns, offered: list[str] | None = None) -> Preview:
    """`offered` are the columns that may be the text, while the person is asked which is."""
    notes: list[Message] = []
    options = given.options if offered is None else replace(given.options, text_column="1")
    with Source(path, "", options).open(notes.append) as (table, _):
        choices = list(table.choices(range(len(table.header))))
        alike = table.alike_sheets if table.sheet and table.sheet.is_xlsx else []
        columns = replace(given, sheet=table.sheet.name if table.sheet else None)
        if given.sheet is None:
            columns = replace(columns, all_sheets=len(alike) > 1)
        if offered is not None:
            is_vague = len(offered) == len(choices)
            table.text_columns = [] if is_vague else list(map(choices.index, offered))
            columns = _with_guesses(replace(columns, text=()), table)
        elif not given.text:
            text = tuple(choices[column] for column in table.text_columns)
            columns = _with_guesses(replace(columns, text=text), table)
        shown = sorted({*range(min(len(choices), MOST_COLUMNS)), *table.text_columns})
        cells = {choices[c]: (table.wording(c), _first_cells(table, c)) for c in shown}
        asking = None if (column := question_column(table)) is None else choices[column]
    found = (note.fields for note in notes if "sheet" in note.fields)
    sheets = next(([fields["sheet"], *fields.get("choices", ())] for fields in found), [])
    encodings = [note for note in notes if "encoding" in note.fields]
    return Preview(columns, cells, sheets, alike if alike[1:] else [], encodings, asking)


def _with_question(path: Path, given: Columns, error: BushuError) -> Preview:
    option, choices = error.fields.get("option"), list(error.fields.get("choices", ()))
    if option == Option("text_column"):
        with suppress(BushuError):
            found = _preview(path, replace(given, sheet=error.fields.get("sheet")), choices)
            question = Message("Which column holds the text to read?")
            return replace(found, sheets=_workbook(path).sheets, question=question)
    return Preview(given, sheets=choices * (option == Option("sheet")), question=error.message)


def _workbook(path: Path) -> Preview:
    """For its sheets, which the reader names only where it has chosen one itself."""
    for offered in (None, list[str]()):
        with suppress(BushuError):
            return _preview(path, Columns(), offered)
    return Preview(Columns())


def _first_cells(table: Table, column: int) -> list[str]:
    values = dict.fromkeys(value[:_CHARACTERS_SHOWN] for value in table.values(column))
    return list(values)[:_CELLS_SHOWN]


def _with_guesses(columns: Columns, table: Table) -> Columns:
    choices = table.choices(range(len(table.header)))
    day, (rating, _) = _guess_date(table), rating_column(table, None, ignore) or (None, None)
    group = _guess_group(table, taken={*table.text_columns, day, rating})
    return replace(
        columns,
        date=None if day is None else choices[day],
        groups=() if group is None else (choices[group],),
        rating=None if rating in (None, day) else choices[rating or 0],
    )


def _guess_date(table: Table) -> int | None:
    """Of several, the first: one click changes it."""
    notes: list[Message] = []
    index = find_date_column(table, notes.append)
    if index is None and notes:
        index = find_column(table, notes[0].fields["choices"][0], Option("date_column"))
    if index is not None:
        try:
            DateColumn(table, index, lambda: table.rows)
        except BushuError:
            return None
    return index


def _guess_group(table: Table, taken: set[int | None]) -> int | None:
    """A column named like a shop, a product or a place. Failing that, one with a few values."""
    unnamed = []
    for column, heading in enumerate(table.header[:MOST_COLUMNS]):
        key, values = names.name_key(heading), table.values(column)
        if column in taken or key in names.ANY_LABEL or _PERSON_NAME.search(key):
            continue
        if headings.names_questions(table, column):
            continue
        if 2 * len(values) <= len(table.sample) or len(set(values)) < 2:
            continue
        if content.repeats(values) and not content.holds_sentences(values):
            if _GROUP_NAME.search(key) and not any(word in key for word in names.RATING):
                return column
            if content.holds_words(values) and len(set(values)) <= _MOST_UNNAMED_GROUPS:
                unnamed.append(column)
    return unnamed[0] if unnamed else None
