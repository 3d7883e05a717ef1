"""Rows to check, as workbooks inside the page.

A CSV would not do: Excel runs a text that starts with "=", and escaping it would change the text.
"""

import base64
import io
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

from bushu.classify.diagnostics import Conflict, Suspect
from bushu.core.messages import Message, ignore
from bushu.core.translations import wording
from bushu.tables import limits
from bushu.tables.write.new_workbook import write_new_workbook

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_ROW_TEXT_LABEL = [Message("row"), Message("text"), Message("labelled")]


def suspects_url(suspects: Sequence[Suspect], ui_lang: str) -> str:
    header = [*_ROW_TEXT_LABEL, Message("model says"), Message("confidence")]
    rows = ([s.row, s.text, s.label, s.prediction, round(s.confidence, 4)] for s in suspects)
    return _data_url(header, rows, ui_lang)


def conflicts_url(conflicts: Sequence[Conflict], ui_lang: str) -> str:
    rows = (
        [row, conflict.text, label]
        for conflict in conflicts
        for label, numbers in conflict.rows_by_label.items()
        for row in numbers
    )
    return _data_url(_ROW_TEXT_LABEL, rows, ui_lang)


def _data_url(header: list[Message], rows: Iterable[list[Any]], ui_lang: str) -> str:
    file, names = io.BytesIO(), list(map(wording(ui_lang).render, header))
    write_new_workbook(file, islice(chain([names], rows), limits.EXCEL_ROWS), None, ignore)
    return f"data:{_XLSX};base64,{base64.b64encode(file.getvalue()).decode()}"
