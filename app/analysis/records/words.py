"""The customer's own words in each row, out of one column or several."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from bushu.analysis.records.columns import texts_in
from bushu.analysis.records.notices import NOTICE_CUE
from bushu.analysis.records.placeholders import (
    MARK_START,
    is_non_answer,
    recurring_notices,
    without_placeholders,
)
from bushu.analysis.records.record import EMPTY, Answer
from bushu.core.values import join_surrogates
from bushu.tables import Row, Table
from bushu.tables.replies import REPLY_CUE, is_reply, without_reply

_CUE = re.compile(f"{REPLY_CUE.pattern}|{NOTICE_CUE.pattern}")


class Words(NamedTuple):
    """Of a batch of rows. One that is left out keeps what its cells had."""

    texts: list[str]
    left_out: list[str | None]
    answers: list[tuple[Answer, ...]]


class WordsReader:
    def __init__(self, table: Table) -> None:
        self._columns, self._reads_replies = table.text_columns, table.reads_replies
        self._notices = recurring_notices([v for c in self._columns for v in table.values(c)])

    def read(self, rows: list[Row], questions: Sequence[tuple[str, ...]]) -> Words:
        """`questions` has for each row the question of each text column, or a blank."""
        columns = [self._of_cells(texts_in(rows, column)) for column in self._columns]
        if len(columns) == 1:
            texts, reasons = columns[0]
            answers: list[tuple[Answer, ...]] = [
                (Answer(question, 0, len(text)),) if question and reason != EMPTY else ()
                for (question,), text, reason in zip(questions, texts, reasons, strict=True)
            ]
            return Words(texts, reasons, answers)
        words = Words([], [], [])
        cells = zip(*(zip(*column, strict=True) for column in columns), strict=True)
        for own, asked in zip(cells, questions, strict=True):
            _add_joined(words, own, asked)
        return words

    def _of_cells(self, cells: list[str]) -> tuple[list[str], list[str | None]]:
        whole = "".join(cells)
        texts = cells if join_surrogates(whole) is whole else list(map(join_surrogates, cells))
        reasons: list[str | None] = [None] * len(texts)
        notices, may_be_mark, has_cue = self._notices, MARK_START.match, _CUE.search
        for at, text in enumerate(texts):
            # Nearly every cell is the customer's as it stands, and fails these quick tests.
            if (
                not text
                or may_be_mark(text)
                or has_cue(text)
                or (notices and text.strip() in notices)
            ):
                texts[at], reasons[at] = self._of_cell(text)
        return texts, reasons

    def _of_cell(self, cell: str) -> tuple[str, str | None]:
        """The customer's words, or else the cell and why it has none."""
        if not cell or cell.isspace():
            return cell, EMPTY
        text = cell if self._reads_replies else without_reply(cell)
        if not text or (not self._reads_replies and REPLY_CUE.search(text) and is_reply(text)):
            return cell, "staff"
        own = "" if text.strip() in self._notices else without_placeholders(text)
        return (own, None) if own else (text, "placeholder")


def _add_joined(
    words: Words, cells: Sequence[tuple[str, str | None]], questions: Sequence[str]
) -> None:
    parts = [at for at, (_, reason) in enumerate(cells) if reason is None]
    if len(parts) > 1:  # beside an opinion, "nothing in particular" would only blur it
        parts = [at for at in parts if not is_non_answer(cells[at][0])] or parts
    parts = parts or [at for at, (_, reason) in enumerate(cells) if reason != EMPTY]
    texts, answers, start = [cells[at][0] for at in parts], [], 0
    for at, text in zip(parts, texts, strict=True):
        if questions[at]:
            answers.append(Answer(questions[at], start, start + len(text)))
        start += len(text) + 1
    words.texts.append("\n".join(texts))
    words.left_out.append(cells[parts[0]][1] if parts else EMPTY)
    words.answers.append(tuple(answers))
