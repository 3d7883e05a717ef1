"""Making records of one table's rows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from bushu.analysis.records.answers import Questions
from bushu.analysis.records.columns import Column, DateColumn
from bushu.analysis.records.date_column import find_date_column
from bushu.analysis.records.ratings import rating_column, rating_of
from bushu.analysis.records.record import EMPTY, Answer, Record, Records
from bushu.core.errors import BushuError
from bushu.core.messages import Counted, Listed, Message, Notify, Option
from bushu.datasets.text.segment import detect_language
from bushu.tables import Row, Table, find_column
from bushu.tables.replies import without_reply


@dataclass(frozen=True)
class RecordOptions:
    """What the user chose. A column that is `None` is found from the table."""

    by: tuple[str, ...] = ()
    date_column: str | None = None
    rating_column: str | None = None
    lang: str | None = None
    count_all: bool = False


class ColumnNames(NamedTuple):
    """The columns that were read beside the text."""

    date: str | None = None
    rating: str | None = None


class RecordReader:
    """Give it a table's rows in order, a batch at a time, and then call `finish`.

    Args:
        source: The name of the table in each record.
        every_row: Reads the table again from its start. It is called only for ambiguous dates.
        earlier: The reader of the table before this one, where several are analysed together.
    """

    def __init__(
        self,
        table: Table,
        source: str,
        options: RecordOptions,
        notify: Notify,
        every_row: Callable[[], Iterable[Row]],
        earlier: "RecordReader | None" = None,
    ) -> None:
        self._table, self._source, self._options, self._notify = table, source, options, notify
        self._lang = options.lang
        indices = (find_column(table, name, Option("by")) for name in options.by)
        self._groups = [Column(table, index) for index in dict.fromkeys(indices)]
        self._dates = self._date_column(every_row)
        rating = rating_column(table, options.rating_column, notify)
        self._ratings = None if rating is None else Column(table, rating)
        self._questions: Questions = Questions(table, notify, earlier and earlier._questions)
        self._first_unread: tuple[int, str] | None = None
        self._unread_dates = 0
        # Later tables may spell a heading otherwise, or number it.
        names = tuple(column.name for column in self._groups)
        self.by: tuple[str, ...] = earlier.by if earlier else names
        self._tell_language([table.text(row) for row in table.sample])

    @property
    def columns(self) -> ColumnNames:
        """Ask after the last row, since dates may turn out to be ambiguous far down."""
        return ColumnNames(*(own.name if own else None for own in (self._dates, self._ratings)))

    def read(self, rows: list[Row]) -> Records:
        """A record for each row."""
        texts = [self._table.text(row) for row in rows]
        self._tell_language(texts)
        return Records(list(map(self._record, rows, texts, self._questions.of(rows))), self.by)

    def finish(self) -> None:
        if self._dates and self._first_unread:
            row, cell = self._first_unread
            self._notify(
                Message(
                    "{source}: the trend leaves out {rows} whose date cannot be read, such as "
                    "{cell} in row {row}.",
                    source=self._table.source,
                    rows=Counted(self._unread_dates, "row"),
                    cell=Listed([cell]),
                    row=row,
                )
            )

    def _record(self, row: Row, text: str, questions: tuple[str, ...]) -> Record:
        answers, start = [], 0
        for question, column in zip(questions, self._table.text_columns, strict=True):
            if (cell := without_reply(row.text(column))).strip():
                if question:
                    answers.append(Answer(question, start, start + len(cell)))
                start += len(cell) + 1
        left_out = None if text.strip() else EMPTY
        day, unread = self._day(row)
        if unread and not left_out:
            self._unread_dates += 1
            self._first_unread = self._first_unread or (row.number, unread)
        return Record(
            self._source,
            row.number,
            text,
            self._lang or "zh",
            left_out,
            tuple(answers),
            groups=tuple([column.cell(row) for column in self._groups]),
            day=day,
            is_date_unread=bool(unread),
            rating=rating_of(self._ratings.cell(row)) if self._ratings else None,
        )

    def _day(self, row: Row) -> tuple[date | None, str]:
        if self._dates:
            try:
                return self._dates.day(row, self._lang or "zh")
            except BushuError as error:
                self._drop_dates(error)
        return None, ""

    def _date_column(self, every_row: Callable[[], Iterable[Row]]) -> DateColumn | None:
        table, option = self._table, Option("date_column")
        if self._options.date_column is not None:
            return DateColumn(
                table, find_column(table, self._options.date_column, option), every_row
            )
        if (index := find_date_column(table, self._notify)) is None:
            return None
        try:
            dates = DateColumn(table, index, every_row)
        except BushuError as error:
            self._drop_dates(error)
            return None
        self._notify(
            Message(
                "{source}: the date is in {columns}, such as {samples}. {option} picks another.",
                source=table.source,
                columns=table.choices([index]),
                samples=table.samples([index]),
                option=option,
            )
        )
        return dates

    def _drop_dates(self, error: BushuError) -> None:
        """A column that nobody asked for does not stop the analysis."""
        if self._options.date_column is not None:
            raise error
        self._notify(Message("{fault} Until then there is no trend.", fault=error.message))
        self._dates = None

    def _tell_language(self, texts: list[str]) -> None:
        """From the first texts that there are, since a survey may begin with many blank rows."""
        if self._lang is not None or not (texts := [text for text in texts if text.strip()]):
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
        self._lang = lang
        self._notify(
            Message(
                "{source}: the text is {language}.",
                source=self._table.source,
                language=Message("Chinese") if lang == "zh" else Message("Japanese"),
            )
        )
