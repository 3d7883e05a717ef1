"""Making records of one table's rows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import compress, repeat
from typing import NamedTuple

import numpy as np

from bushu.analysis.records.answers import Questions
from bushu.analysis.records.columns import Column, DateColumn
from bushu.analysis.records.date_column import find_date_column
from bushu.analysis.records.languages import languages, usual_language
from bushu.analysis.records.ratings import rating_column
from bushu.analysis.records.record import EMPTY, Record, Records
from bushu.analysis.records.repeats import SHORTEST_COPY, Repeats, is_long
from bushu.analysis.records.scales import Scale
from bushu.analysis.records.speakers import Speakers
from bushu.analysis.records.words import Words, WordsReader
from bushu.core.errors import BushuError
from bushu.core.messages import Counted, Listed, Message, Notify, Option
from bushu.tables import Row, Table, find_column
from bushu.tables.detect.voices import unread_columns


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
    # The top of the ratings' scale, where it is known.
    rating_top: int | None = None

    def filled_from(self, later: "ColumnNames") -> "ColumnNames":
        return ColumnNames(
            self.date or later.date,
            self.rating or later.rating,
            self.rating_top or later.rating_top,
        )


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
        for note in unread_columns(table):
            notify(note)
        self._questions: Questions = Questions(
            table, notify, earlier._questions if earlier else None
        )
        self._words = WordsReader(table)
        self._speakers = Speakers(table, notify)
        self._repeats: Repeats = Repeats(table, earlier._repeats if earlier else None)
        indices = (find_column(table, name, Option("by")) for name in options.by)
        self._groups = [Column(table, index) for index in dict.fromkeys(indices)]
        self._dates = self._date_column(every_row)
        rating = rating_column(table, options.rating_column, notify)
        self._ratings = rating and Column(table, rating[0])
        self._scale = rating[1] if rating else {}
        self._rating_top: int | None = earlier._rating_top if earlier else None
        if rating:
            self._adopt_scale(rating[1])
        self._first_unread: tuple[int, str] | None = None
        self._unread_dates = 0
        # Later tables may spell a heading otherwise, or number it.
        names = tuple(column.name for column in self._groups)
        self.by: tuple[str, ...] = earlier.by if earlier else names
        unasked = [("",) * len(table.text_columns)] * len(table.sample)
        self._tell_language(self._words.read(table.sample, unasked))

    @property
    def columns(self) -> ColumnNames:
        """Ask after the last row, since dates may turn out to be ambiguous far down."""
        dates, ratings = (own.name if own else None for own in (self._dates, self._ratings))
        return ColumnNames(dates, ratings, self._rating_top)

    def read(self, rows: list[Row]) -> Records:
        """A record for each row."""
        if not rows:
            return Records([], self.by)
        words = self._words.read(rows, self._questions.of(rows))
        self._tell_language(words)
        texts, reasons, answers = words
        usual = self._lang or "zh"
        langs = languages(texts, usual)
        left_out = self._left_out(rows, texts, reasons, langs)
        days, is_date_unread = self._days(rows, left_out)
        groups = [column.cells(rows) for column in self._groups]
        ratings = self._ratings.cells(rows) if self._ratings else []
        columns = zip(
            repeat(self._source),
            [row.number for row in rows],
            texts,
            repeat(usual) if self._options.lang else [lang or usual for lang in langs],
            left_out,
            answers,
            zip(*groups, strict=True) if groups else repeat(()),
            days,
            is_date_unread,
            map(self._scale.__getitem__, ratings) if ratings else repeat(None),
            self._are_copies(texts, left_out),
        )
        # This is `Record._make` without a call in Python for each row.
        return Records(list(map(tuple.__new__, repeat(Record), columns)), self.by)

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

    def _adopt_scale(self, scale: Scale) -> None:
        self._rating_top = top = self._rating_top or scale.length
        if top and scale.length not in (None, top):
            scale.factor = top / (scale.length or top)
            self._notify(
                Message(
                    "{source}: its ratings are out of {own}, and are converted to the earlier "
                    "tables' scale of {top}.",
                    source=self._table.source,
                    own=scale.length,
                    top=top,
                )
            )

    def _left_out(
        self, rows: list[Row], texts: Sequence[str], reasons: list[str | None], langs: list[str]
    ) -> list[str | None]:
        """The first reason that holds: whose words they are, a repeat, and then the language."""
        if self._options.count_all:
            return [EMPTY if reason == EMPTY else None for reason in reasons]
        reasons = self._speakers.left_out(rows, reasons)
        for at in self._repeats.duplicates(rows, texts):
            reasons[at] = reasons[at] or "duplicate"
        return [
            reason or (None if lang else "unfamiliar")
            for reason, lang in zip(reasons, langs, strict=True)
        ]

    def _are_copies(self, texts: Sequence[str], left_out: list[str | None]) -> list[bool]:
        is_copy = np.zeros(len(texts), bool)
        lengths = np.fromiter(map(len, texts), np.intp, len(texts))
        long = np.flatnonzero(lengths >= SHORTEST_COPY).tolist()
        long = [at for at in long if not left_out[at] and is_long(texts[at])]
        is_copy[long] = self._repeats.copies([texts[at] for at in long])
        return is_copy.tolist()

    def _days(
        self, rows: list[Row], left_out: list[str | None]
    ) -> tuple[Iterable[date | None], Iterable[bool]]:
        """Each row's day, and whether it has a date that cannot be read."""
        if self._dates is None:
            return repeat(None), repeat(False)
        cells = self._dates.cells(rows)
        try:
            days = self._dates.days(cells, rows, self._lang or "zh")
        except BushuError as error:
            self._drop_dates(error)
            return repeat(None), repeat(False)
        is_unread = [day is None and cell != "" for day, cell in zip(days, cells, strict=True)]
        for at in compress(range(len(rows)), is_unread):
            if not left_out[at]:
                self._unread_dates += 1
                self._first_unread = self._first_unread or (rows[at].number, cells[at])
        return days, is_unread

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

    def _tell_language(self, words: Words) -> None:
        """From the first texts that there are, since a survey may begin with many blank rows."""
        if self._lang is not None:
            return
        texts = [t for t, left_out in zip(words.texts, words.left_out, strict=True) if not left_out]
        lang = usual_language(texts)
        if lang is None:
            foreign = list(compress(texts, (not own for own in languages(texts, "zh"))))
            if not foreign:
                return
            raise BushuError(
                "{source}: texts such as {samples} are neither Chinese nor Japanese, and only "
                "those can be analysed. Choose another column with {option}, or name the language "
                "with {lang_option}.",
                source=self._table.source,
                samples=Listed(foreign[:2]),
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
