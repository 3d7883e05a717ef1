"""The questions that a table's texts answer: its headings, or the cells of one column."""

from bushu.analysis.records.columns import Column
from bushu.core.messages import Message, Notify
from bushu.tables import Row, Table
from bushu.tables.detect import headings
from bushu.tables.detect.names import name_key, unused_names


class Questions:
    """`earlier` is that of the table before, whose questions count towards the limit."""

    def __init__(self, table: Table, notify: Notify, earlier: "Questions | None") -> None:
        self._source, self._notify = table.source, notify
        self._of_columns = _of_columns(table)
        self._column: Column | None = None
        self._known: set[str] = earlier._known if earlier else set()
        self._is_full = False
        if (index := question_column(table)) is not None:
            self._column = Column(table, index)
            notify(
                Message(
                    "{source}: the question is in {columns}, such as {samples}.",
                    source=table.source,
                    columns=table.choices([index]),
                    samples=table.samples([index]),
                )
            )

    def of(self, rows: list[Row]) -> list[tuple[str, ...]]:
        """For each row, the question of each text column, or a blank."""
        if self._column is None:
            return [self._of_columns] * len(rows)
        cells = self._column.cells(rows)
        asked = {cell: (self._admitted(_tidy(cell)),) for cell in dict.fromkeys(cells)}
        return list(map(asked.__getitem__, cells))

    def _admitted(self, question: str) -> str:
        if question and len(self._known) < headings.MOST_QUESTIONS:
            self._known.add(question)
        if not question or question in self._known:
            return question
        if not self._is_full:
            self._is_full = True
            self._notify(
                Message(
                    "{source}: only the first {limit} questions are shown apart. "
                    "Answers to the others count in the whole.",
                    source=self._source,
                    limit=headings.MOST_QUESTIONS,
                )
            )
        return ""


def question_column(table: Table) -> int | None:
    """The one that says which question each text answers, in a survey in long form."""
    if len(table.text_columns) != 1:
        return None
    others = (c for c in range(len(table.header)) if c not in table.text_columns)
    return next((c for c in others if headings.names_questions(table, c)), None)


def _of_columns(table: Table) -> tuple[str, ...]:
    """A title, a body and a follow-up are one review, and answer no question."""
    wordings = [_tidy(table.wording(column)) for column in table.text_columns]
    keys = list(map(name_key, wordings))
    bodies = [
        wording
        for wording, key in zip(wordings, keys, strict=True)
        if not headings.TITLE.match(key) and not headings.FOLLOW_UP.search(key)
    ]
    has_names = table.header_row is not None or not wordings[0].startswith("column_")
    if not has_names or not (bodies[1:] or any(map(headings.is_question, bodies))):
        return ("",) * len(wordings)
    numbered = (own or str(c + 1) for own, c in zip(wordings, table.text_columns, strict=True))
    questions = unused_names(numbered, [])[: headings.MOST_QUESTIONS]
    if headings.TITLE.match(keys[0]):
        questions[0] = ""
    return (*questions, *[""] * (len(wordings) - len(questions)))


def _tidy(question: str) -> str:
    return " ".join(question[:300].split())
